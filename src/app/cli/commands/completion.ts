// Shell completion: each shell's script, and the candidates that it asks for.

import type { Command, Option } from 'commander';
import { visible } from '../../../components/text.ts';
import { groupBy } from '../../../runtime/model/collections.ts';
import { TRAIT_NAMES } from '../../../runtime/model/filter.ts';
import { ok, refuse } from '../../../runtime/model/result.ts';
import { ALL_HOSTS, VERDICT_TERMS } from '../../../runtime/model/row.ts';
import { HOST_NAMES, listHosts } from '../../../runtime/session/hosts.ts';
import { Session } from '../../../runtime/session/session.ts';
import type { Run } from '../command.ts';
import { startFrom } from '../start.ts';

// Each asks skilltop for candidates, a line each, and hands them to the shell as plain values that it then quotes.
const SCRIPTS: Record<string, string> = {
  bash: `_skilltop() {
  local words line=\${COMP_LINE:0:COMP_POINT} candidate typed replaced
  # Without -r, read takes the backslashes out. COMP_WORDS would split a ref at its colons.
  read -a words <<< "$line"
  [[ $line == *[^\\\\]' ' ]] && words+=('')
  typed=\${words[\${#words[@]}-1]}
  # Bash replaces only $2, the part after the last word break.
  IFS= read replaced <<< "$2"
  local kept=\${typed%"$replaced"}
  COMPREPLY=()
  while IFS= read -r candidate; do
    printf -v candidate %q "\${candidate#"$kept"}"
    COMPREPLY+=("$candidate")
  done < <(skilltop complete -- "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _skilltop skilltop
`,
  zsh: `#compdef skilltop
_skilltop() {
  local -a candidates
  candidates=(\${(f)"$(skilltop complete -- "\${(@Q)words[2,CURRENT-1]}" "\${(Q)PREFIX}" 2>/dev/null)"})
  compadd -a candidates || _files
}
if [[ $funcstack[1] == _skilltop ]]; then _skilltop; else compdef _skilltop skilltop; fi
`,
  fish: `function __skilltop
    set -l words (commandline -opc)
    set -e words[1]
    set -l typed (commandline -ct | string unescape)
    skilltop complete -- $words "$typed" 2>/dev/null; or __fish_complete_path "$typed"
end
complete -c skilltop -f -a '(__skilltop)'
`,
};

/** What the words before the cursor come to. */
interface Typed {
  command?: Command;
  options: readonly Option[];
  values: Record<string, string | boolean>;
  argumentCount: number;
  /** The option whose value comes next. */
  awaiting?: Option;
}

function read(program: Command, words: readonly string[]): Typed {
  const typed: Typed = { options: program.options, values: {}, argumentCount: 0 };
  for (const word of words) {
    const [, flag, value] = /^(--[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const option = typed.options.find(({ long }) => long === flag);
    if (typed.awaiting) {
      typed.values[typed.awaiting.attributeName()] = word;
      typed.awaiting = undefined;
    } else if (option?.required && value === undefined) typed.awaiting = option;
    else if (option) typed.values[option.attributeName()] = value ?? true;
    else if (typed.command) typed.argumentCount++;
    else {
      typed.command = program.commands.find((command) => command.name() === word);
      typed.options = [...(typed.command?.options ?? []), ...program.options];
    }
  }
  return typed;
}

/** An id stands for its ref where it has one copy. */
function targetsIn(session: Session): string[] {
  const { skills } = session.selection().inventory;
  const byId = groupBy(skills, ({ id }) => id.toLowerCase());
  return skills.flatMap(({ ref, id }) => (byId.get(id.toLowerCase())?.length === 1 ? [id, ref] : [ref]));
}

const pluginsIn = async (session: Session) => {
  const found = await session.run({ kind: 'plugins' });
  return found.ok ? found.value.flatMap(({ label, key }) => [label, `plugin:${key}`]) : [];
};

const filtersIn = (session: Session) => [
  ...[...VERDICT_TERMS.keys()].map((word) => `status:${word}`),
  ...TRAIT_NAMES.map((trait) => `is:${trait}`),
  ...session.selection().inventory.skills.flatMap(({ scope, source }) => [`scope:${scope}`, `source:${source}`]),
];

/** By the name of the option or argument. */
const FROM_LIBRARY: Record<string, (session: Session) => readonly string[] | Promise<readonly string[]>> = {
  target: targetsIn,
  targets: targetsIn,
  other: targetsIn,
  skill: targetsIn,
  'path|target': targetsIn,
  plugin: pluginsIn,
  async profile(session) {
    const found = await session.run({ kind: 'profiles' });
    return found.ok ? found.value.flatMap(({ profiles }) => profiles.map(({ name }) => name)) : [];
  },
  filter: filtersIn,
  root: async (session) => (await session.run({ kind: 'destinations' })).roots.map(({ name }) => name),
  source: async (session) => (await session.run({ kind: 'destinations' })).sources.map(({ id }) => id),
  key: (session) => session.budgetSettings().settings.map(({ key }) => key),
  model: async (session) => (await session.run({ kind: 'models', onlyOwn: true })).map(({ id }) => id),
};

async function valuesFor(name: string, { values, command }: Typed): Promise<readonly string[]> {
  if (name === 'host' || name === 'to') return [...HOST_NAMES, ALL_HOSTS];
  if (name === 'shell') return Object.keys(SCRIPTS);
  if (name === 'action') return ['list', 'save', 'use', 'add', 'drop'];
  const fromLibrary = FROM_LIBRARY[name === 'name' && command?.name() === 'profile' ? 'profile' : name];
  if (!fromLibrary) return [];
  const { host, model, contextWindow, tools, capabilities, ...place } = values;
  const start = await startFrom({
    ...place,
    host: listHosts().find(({ id, shortName = id }) => id === host || shortName === host)?.id,
  });
  if (!start.ok) return [];
  const session = new Session(start.value);
  await session.scan();
  const takesPlugins = name === 'targets' && /able$|^profile$/.test(command?.name() ?? '');
  return [...(await fromLibrary(session)), ...(takesPlugins ? await pluginsIn(session) : [])];
}

async function allFor(program: Command, before: readonly string[], current: string): Promise<readonly string[]> {
  const typed = read(program, before);
  const { command, awaiting, options, argumentCount } = typed;
  if (awaiting) return awaiting.argChoices ?? valuesFor(awaiting.attributeName(), typed);
  const flag = /^--[^=]+(?==)/.exec(current)?.[0];
  if (flag) {
    const values = options.some(({ long, required }) => long === flag && required)
      ? await allFor(program, [...before, flag], '')
      : [];
    return values.map((value) => `${flag}=${value}`);
  }
  if (current.startsWith('-')) return options.flatMap(({ long }) => long ?? []);
  if (!command || (command.name() === 'help' && argumentCount === 0))
    return program
      .createHelp()
      .visibleCommands(program)
      .map((each) => each.name());
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[argumentCount] ?? (last?.variadic ? last : undefined);
  return argument ? valuesFor(argument.name(), typed) : [];
}

/** What the last of `words` may become. A name that would act on the terminal, or span lines, is not offered. */
async function candidatesFor(program: Command, words: readonly string[]): Promise<string[]> {
  const current = words.at(-1) ?? '';
  const all = await allFor(program, words.slice(0, -1), current);
  return [...new Set(all)].filter((candidate) => candidate.startsWith(current) && visible(candidate) === candidate);
}

/** `completion` prints a shell's script, which calls `complete`. That fails where the shell should offer files. */
export const completion: Run = async ({ name, program, args }) => {
  if (name === 'complete') {
    const candidates = await candidatesFor(program, args);
    return ok({ json: () => ({ candidates }), text: candidates.join('\n'), failed: candidates.length === 0 });
  }
  const [shell = ''] = args;
  const script = Object.hasOwn(SCRIPTS, shell) ? SCRIPTS[shell] : undefined;
  return script
    ? ok({ json: () => ({ script }), text: script })
    : refuse('usage', 'The shells are bash, zsh and fish.');
};
