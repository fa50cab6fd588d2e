// How the help is laid out, which options it hides, and what it tells of a command beyond its one line.

import { type Command, Help, type HelpConfiguration, type Option } from 'commander';
import { ALL_HOSTS } from '../../runtime/model/row.ts';
import type { HostInfo } from '../../runtime/session/data.ts';
import { chooseHost, listHosts } from '../../runtime/session/hosts.ts';
import { environmentAt, placeFrom } from '../process.ts';
import { commaList } from './specs.ts';

const WIDTH = 80;

export const HELP_FOOTER = `
A target is a skill's id, such as pdf, or one copy's ref, as user:agents:pdf.
Filters: word, !word, is:cut, is:unused, scope:user, plugin:docs, from:acme.
"skilltop help COMMAND" tells more. With --host, it has that agent's options.`;

/** The options that mean something only to an agent with this ability. */
const ABILITY_OPTIONS: Partial<Record<keyof HostInfo['abilities'], readonly string[]>> = {
  requirements: ['tools', 'capabilities'],
  review: ['use', 'keep', 'keep-all', 'dismiss'],
  plugins: ['plugin'],
};

/** Whether an option is for every agent, or for one of these. */
function belongsTo(hosts: readonly HostInfo[], option: Option): boolean {
  const owner = listHosts().find(({ options }) => options?.some(({ name }) => name === option.name()));
  if (owner) return hosts.some(({ id }) => id === owner.id);
  const ability = Object.entries(ABILITY_OPTIONS).find(([, names]) => names.includes(option.name()))?.[0];
  return !ability || hosts.some(({ abilities }) => abilities[ability as keyof typeof abilities]);
}

/** The agents that the command would be for, if it ran. */
function hostsInUse(command: Command): HostInfo[] {
  const { host, project } = command.optsWithGlobals<{ host?: string; project?: string }>();
  const place = placeFrom({ project, hostOptions: {} });
  if (!place.ok) return [];
  const named = host === ALL_HOSTS ? listHosts().map(({ id }) => id) : host ? commaList(host) : [undefined];
  return named.flatMap((id) => {
    const chosen = chooseHost(environmentAt(place.value), id);
    return chosen.ok ? chosen.value : [];
  });
}

function inUse(command: Command, options: Option[]): Option[] {
  const hosts = hostsInUse(command);
  return options.filter((option) => belongsTo(hosts, option));
}

const plain = new Help();
plain.showGlobalOptions = true;

/** In full they would push a command's own help off a screen of 24 rows. */
function nameGlobalOptions(command: Command): string {
  const names = inUse(command, plain.visibleGlobalOptions(command)).map(({ long }) => long);
  return `"skilltop --help" explains the global options: ${names.join(', ')}.`;
}

export const HELP_LAYOUT: HelpConfiguration = {
  prepareContext({ helpWidth = WIDTH }) {
    this.helpWidth = Math.min(helpWidth, WIDTH);
  },
  subcommandTerm: (command) => command.name(),
  visibleOptions: (command) => inUse(command, plain.visibleOptions(command)),
  formatHelp(command, helper) {
    const [usage, description, ...lists] = plain.formatHelp(command, helper).trimEnd().split('\n\n');
    const wrap = (paragraph: string) => helper.boxWrap(paragraph, helper.helpWidth ?? WIDTH);
    const details = DETAILS[command.name()]?.map(wrap);
    // Commander puts the options above the commands.
    const ordered = command.parent ? [...lists, wrap(nameGlobalOptions(command))] : [...lists.slice(1), lists[0]];
    return `${[usage, description, ...(details ?? []), ...ordered].join('\n\n')}\n`;
  },
};

/** By command, the rules that its page in the manual leaves to the help. */
const DETAILS: Record<string, readonly string[]> = {
  list: [
    'It opens with the counts of the whole library. The worst verdict comes first. A root is a folder in which the agent looks for skills.',
  ],
  why: [
    "The target may be a ref, an id, a folder's name, the name in a skill's frontmatter, a plugin, or the path of a skill, of a file in it or of a folder of skills. Letter case and a leading / or $ do not matter.",
    "For a skill that the agent does not have, it searches every agent's roots and the project's folders, but not dependencies, build output or other dot folders. If it finds nothing, it exits 1 with the nearest names.",
  ],
  budget: [
    'ENTRIES counts the skills that the model is told of. GETS is their cost now, and NEEDS their cost with room for all. A name that you chose to list alone needs no more than it gets.',
    "Entries are in the order in which the agent gives out room. POSITION is an entry's place in the catalog as it is sent. COLUMNS, where an agent counts in them, are characters, with two for a wide one.",
  ],
  doctor: [
    'With no target it checks your library. Bundled skills and disabled plugins are checked only if you name them. A path may be a SKILL.md, a skill or a repository, installed or not.',
    'Findings come in the order of their harm, and a repeated one is printed once with a count. An error makes the exit code 1. Without --host, it also warns of a file that another of your agents skips. With --host all, they all count alike.',
    "--fix quotes values, saves plain UTF-8, moves frontmatter to the top, renames or moves a misplaced skill, renames a shadowed copy, mends or removes a dead link, removes a ._ file among commands, and sets a script's execute bit. Every other byte stays.",
    "It skips a file whose text could mean several things, that changed after the diff was shown, or that a link leads out of the project. A plugin's, bundled, administrator's or locked skill is repaired only if you name it. Nothing is moved within a plugin or another's clone, or where a link, a switch or a lock relies on its place.",
  ],
  usage: [
    "A use goes to the copy whose path the record names. A record with only a name goes to the copy that wins, and to a project's copy only if the agent was working in that project. A plugin's skill keeps its uses through an update. A skill that you move starts from zero, as does its copy in another git worktree.",
    'Compressed or unreadable logs are left out, and so is a line of over 4 MiB without its long strings. The first read takes a few seconds for each gigabyte, and later ones read only what is new. The cache holds no text of a conversation.',
  ],
  fit: [
    'With no targets it aims at the skills that are pinned, or were used or added in the last 30 days. Uses in other projects count only if none was made here. Skills that came with more than four others, or in a plugin, do not count as added.',
    'It switches on only a skill that you name. No switch helps one that is invalid, shadowed, dormant, manual by its own files, or over a cap for one entry: such a target is left out, or refused if you named it.',
    'It takes the gentlest switches that are enough, and never touches a skill that a target loads with !$. No switch of a plan can be dropped, though another plan may be shorter. Where a plan takes out more than 64 skills, that is tried for the 64 smallest.',
    'Where no switches are enough, it exits 1 and names the budget or window that would do. With no targets at all, it shows the budget that would hold everything, and --apply exits 1 if anything is cut.',
  ],
  plugins: [
    'A cost is what the entries take of the catalog as it is sent, without agents, hooks and servers. For a plugin that is off it is in brackets. A filter takes words, globs, on, off, and a verdict of one of its skills.',
  ],
  unpack: [
    'The copies go to your own skills, or with --scope project or local to those of the project. By default they reach as far as the switch of the plugin does now. They get no updates, and their count of uses starts anew.',
    "A command becomes a skill. A copy whose name is taken gets the plugin's name in front. Agents, hooks, servers and plugins that depend on this one go off with it. If you enable it again, the model gets both the copies and the originals.",
    'A workflow is not copied, nor is a skill that needs a file of its plugin or links out of its folder. If you named it, nothing changes. The plan names any copy that may work otherwise outside the plugin.',
  ],
  disable: [
    'A plugin goes by NAME, NAME@MARKETPLACE or plugin:NAME. One that is off already is left alone, unless --scope names the file that is to say so.',
    "With --host all, an id takes each agent's own copy, and a ref takes its file under any path. If one agent refuses, nothing changes.",
  ],
  audit: [
    "With no target it covers all that your agents have. A path that is not installed is judged as if it were installed and on, and where no agent is present, for all agents. Long texts are shortened unless you name one skill. Where an agent's rules are not known, it says so.",
    "A word such as @param counts as a file only while that file is there. Hidden text is a Markdown comment outside code, or zero-width, direction or tag characters. A plugin's monitors, status line and helpers for headers count as commands.",
    "Of a server's variables and headers only the names are shown. Logins, queries and the values of options such as --token become ***. A shell command is shown as it is written. A file of hooks or servers is read even behind a link, since the agent reads it.",
  ],
  review: [
    'A change to any file of a skill counts, as does one to an execute bit or to the target of a link. A skill has left only once its file is gone, and a plugin once it is uninstalled. A folder that several agents read is accepted once, and so is each version of a plugin.',
    "Opening the app and running review are looks. The first look at a root records its skills in silence, but for those with a power that acts by itself. If that power is not in effect, the skill is listed once it is. A new root's or plugin's skills count as new.",
    "What skilltop writes counts as accepted, file by file. Someone else's change stays listed after your edit, in a copy, and when you bring a removed skill back.",
  ],
  install: [
    "Skills are found at any depth outside node_modules. A name is a skill's name, its folder's name or its path in the source. A skill inside another comes with that one. A path that exists comes before OWNER/REPO. With no source, it lists the sources that the agent manages, if it has any.",
    'The new folder takes the name in the frontmatter, but a local folder that is one skill keeps its own. A lock has one entry for a name, so another skill of that name needs --as, which leaves the frontmatter as it is.',
    'If a named skill exists already, or the agent would skip it, nothing is installed. --all leaves such skills out, and of several with one name takes the one nearest the top.',
    'The plan names what is left out: links that lead out of the source or nowhere, submodules, pipes, devices, unsafe names, and the second of two names that differ only in case. An archive with .. or an absolute path is refused, and so is a local skill with a link that leads out. A link to elsewhere in the source becomes a copy. Of a file in Git LFS only the pointer comes, unless you install from a clone.',
  ],
  update: [
    'The base of the merge is the commit in the lock, or else the version with the recorded hash. Without a base, each file that differs is a conflict, and files that only you have stay.',
    'Renames, execute bits and a move of the skill within its source are followed, and your line ends stay. It is also a conflict if both sides changed a binary file or a link, if one deleted what the other changed, or if the merged frontmatter would be invalid. A version that the agent would skip is not taken.',
    "Conflict markers only go into a draft, which is not saved while it holds one. Another agent's copy of the skill is updated too. A skill of yours that only a project's lock names is skipped, since a stranger may have written that lock.",
    'It exits 1 if a skill is left in conflict or needs --yes, if a source cannot be fetched, or if a named skill can have no update. The others are still updated.',
  ],
  remove: [
    "Of a link it takes only the link, and of a command or a file in a root only that file. Links that would then lead nowhere go too, in the roots of every agent that is present. Where one link brings several skills, or one file has two names, name them all. A lock entry goes with the skill's last copy. A plugin's or bundled skill is refused: disable it instead.",
    "is:duplicate keeps a copy that differs in any file, serves more projects, is committed while the other is not in that repository, is read by another agent, is a link or a link's target, is named by its path, or is the one in effect or pinned. It also keeps it if the other copy is off, a plugin's or bundled. It cannot see a link from another project.",
  ],
  agents: [
    'A link and its target are one row. Skills inside an agent have no row, but count in its totals. Any one agent may meet a term of the filter. Further terms are is:disagreement, only:AGENT,... and AGENT:VERDICT, such as codex:not-seen. A file is is:unused only if no agent with records has used it.',
  ],
  share: [
    "It makes a copy, without .git, if the agent follows no links, if the skill is a plugin's, or if its SKILL.md is a link. A link is relative if both its real ends lie in your home folder or in one project, and otherwise absolute. Where one receiver reads another's root, one entry serves both.",
    "It refuses a skill that every receiver sees already, whose folder name is taken, that the agent would refuse, that needs a file of its plugin, or that has no folder to link or copy. One that a filter chose is skipped instead, with the reason, and so is one whose name a skill of the agent's own has.",
  ],
  profile: [
    'The actions are list, save, use, add and drop. save with no targets takes the skills that are on. It keeps the comments, order and line ends of skilltop.yaml. With use, --scope puts all switches in one settings file.',
    "Bundled skills and an administrator's stay as they are, unless an item names one that is off. So does a copy that shares its switch with a member. A profile counts as drifted if using it would change at most three switches, or no more than you have off.",
  ],
  check: [
    'It sees the project as a teammate gets it: with an empty home and a trusted folder, cloned to /home/user/project. Your settings, variables, plugins and own skilltop.yaml do not count, nor do ignored files or untracked local settings. Other files count before they are added to git.',
    'Without agents in skilltop.yaml or --host, it takes those that have a folder of their own in the project, or else Maka, Codex, Gemini CLI and OpenCode, which read its .agents folder. From a subfolder, the nearest skilltop.yaml up to the top of the repository counts.',
    "A failure has a code of the doctor, or one of required_not_sent, required_missing, max_tokens, void_settings, broken_link, invalid_config and newer_config. Where an agent sends only names by its settings, a required skill's name is enough.",
  ],
  sync: [
    'It takes the locked commit, else the newest version with the recorded hash, and the newest of all only if the entry has neither. A local folder must still have its hash, and one outside the repository is passed over. It overwrites nothing, and leaves the locks as they are.',
    'Copies go to .agents/skills, with links for your agents and those of skilltop.yaml. --scope takes only that lock. An entry that fails is named, the rest are installed, and it exits 1.',
  ],
  edit: [
    'An editor that opens a window must wait until you close it. The common ones are told to. Give any other its own option in $EDITOR. Text that cannot be saved is kept as a draft, and the message names its file.',
  ],
  enable: ['It takes targets and plugins as disable does. A plan names the powers that would then act by themselves.'],
  completion: [
    'bash, in ~/.bashrc: eval "$(skilltop completion bash)"\nzsh, in ~/.zshrc after compinit: eval "$(skilltop completion zsh)"\nfish, in config.fish: skilltop completion fish | source',
  ],
  'demo-shell': [
    'It opens a shell in a sample project, with a throwaway home folder that is removed when you leave with exit. There, acme/skills is a repository on this machine. It needs a POSIX shell and git.',
  ],
};
