// Where Qwen Code finds skills, and the custom commands that it lists after them.
import path from 'node:path';
import { briefPath, type Environment, isInside } from '../../model/environment.ts';
import { builtInSkill, type FoundSkill, type Metadata, type Root } from '../../model/skill.ts';
import type { DiscoveryDescription, HostRoot, Scan } from '../../scan/discovery.ts';
import { unseenProblem } from '../../scan/unseen.ts';
import type { WalkedFile, WalkRules } from '../../scan/walk.ts';
import type { Extension } from '../extensions.ts';
import { findInstalledPackage } from '../installed.ts';
import { findProjectBesides } from '../trusted-layers.ts';
import { addOwner, findExtensionRoots, type Owner, renameTakenCommands } from './extensions.ts';
import { LABEL, qwenPath, resolveGivenPath } from './outline.ts';
import { findSettingsFiles, readLayers, trustFilePath } from './settings.ts';

/** What else is known of a skill or command. Most have none of it. */
export interface SkillData {
  whenToUse?: string;
  /** Why it is not listed although it is on. */
  heldBack?: 'manual' | 'dormant';
  isCommand?: true;
  /** The name of an extension's skill without the extension's. */
  bareName?: string;
  /** Its extension has it off, in all projects or in this one. */
  offByDefault?: 'everywhere' | 'here';
  /** For a bundled skill that was not found, the length of its description as it is sent. */
  length?: number;
}

export interface QwenReading extends Metadata {
  data?: SkillData;
  /** What a file other than a SKILL.md is in a folder of commands. */
  asCommand?: QwenReading;
}

export interface QwenDiscoveryData {
  installed: readonly Extension[];
  /** Those of the extensions' skills, in lower case. */
  bareNames: readonly string[];
}

export interface QwenRoot extends HostRoot {
  holdsCommands?: boolean;
  owner?: Owner;
}

const NO_DATA: SkillData = {};

export const dataOf = ({ hostData }: FoundSkill) => (hostData as SkillData | undefined) ?? NO_DATA;

const DIRECTORY = 'dir';

/** As the catalog and `disabledLevels` have it. A folder that a project's settings name has the user's level too. */
export const levelOf = (skill: FoundSkill) =>
  dataOf(skill).isCommand
    ? undefined
    : skill.scope === 'project' && skill.source.startsWith(DIRECTORY)
      ? 'user'
      : skill.scope;

const LEFTOVER = unseenProblem(
  'hidden_folder',
  `${LABEL} takes a folder of that name for a leftover of an installation.`,
  'Rename the folder, or remove it.',
);

const COMMAND_WALK: WalkRules = { extension: ['.md', '.toml'] };

/** The roots that `skills.directories` adds. Each has a source of its own, which is made of its path. */
function findNamedRoots(env: Environment, usual: readonly Root[]): Root[] {
  const roots = [...usual];
  for (const { layer, values } of readLayers(env).layers) {
    for (const folder of (values.directories ?? []).map((given) => resolveGivenPath(env, given))) {
      if (roots.some((root) => root.path === folder) || (env.isThrowaway && !isInside(env.home, folder))) continue;
      const name = [DIRECTORY, ...(briefPath(env, folder).match(/[\p{L}\p{N}]+/gu) ?? [])].join('-');
      const source = roots.some((root) => root.source === name) ? `${name}-${roots.length}` : name;
      roots.push({ scope: layer === 'project' ? layer : 'user', source, path: folder });
    }
  }
  return roots.slice(usual.length);
}

/** The root that wins comes first. A project's skills and commands count even where it is not trusted. */
function findRoots(env: Environment, scan?: Scan): QwenRoot[] {
  // These files decide which roots are read, so a change to one calls for a new scan.
  for (const file of [trustFilePath(env), ...findSettingsFiles(env).map(({ path }) => path)])
    scan?.scanner.tryStat(file);
  const project = findProjectBesides(env, env.home);
  const places = [
    ...(project ? [{ scope: 'project', own: path.join(project, '.qwen'), top: project }] : []),
    { scope: 'user', own: qwenPath(env), top: env.home },
  ];
  const usual = places.flatMap(({ scope, own, top }) => [
    { scope, source: 'qwen', path: path.join(own, 'skills') },
    { scope, source: 'agents', path: path.join(top, '.agents', 'skills') },
  ]);
  const commands = places.map(({ scope, own }) => ({
    scope,
    source: 'commands',
    path: path.join(own, 'commands'),
    holdsCommands: true,
    isRare: true,
  }));
  const roots: QwenRoot[] = [...usual, ...findNamedRoots(env, usual), ...commands, ...findExtensionRoots(env, scan)];
  return roots.map((root) => (root.holdsCommands ? { ...root, walk: COMMAND_WALK } : root));
}

/** A command is named after its path. One in TOML has no Markdown that skilltop could load. */
function toCommand(found: FoundSkill, { key }: WalkedFile, reading: QwenReading, owner?: Owner): FoundSkill {
  const { data, ...metadata } = reading.asCommand ?? { ...reading, valid: true, issues: [] };
  const name = key
    .replace(/\.(md|toml)$/, '')
    .replaceAll(':', '_')
    .replaceAll('/', ':');
  const own = metadata.description || `Custom command from ${path.basename(key)}`;
  const isUndescribed = owner && !metadata.description && !data?.whenToUse;
  return {
    ...found,
    ...metadata,
    ref: found.ref.replace(/\.md$/, ''),
    id: name,
    name,
    description: owner ? `[${owner.title}] ${own}` : own,
    bodiless: key.endsWith('.toml') || undefined,
    hostData: {
      isCommand: true,
      heldBack: data?.heldBack === 'manual' || isUndescribed ? 'manual' : undefined,
    } satisfies SkillData,
  };
}

/** The skills of 0.24.4, each with the length of its description, or with none if only the user may invoke it. */
const BUNDLED = {
  ...{ batch: 202, 'browser-use': 98, 'computer-use': 170, coordinate: 0, dataviz: 273, 'extension-creator': 425 },
  ...{ 'goal-draft': 514, loop: 248, 'new-app': 295, 'qc-helper': 333, review: 676, simplify: 297, stuck: 223 },
  ...{ 'workflow-authoring': 293, 'workflow-creator': 219, 'zvec-grep-install': 0 },
};

const ESTIMATE = 'The qwen command was not found, so the size of its bundled skills is an estimate.';

export const discovery: DiscoveryDescription<QwenRoot, QwenReading> = {
  roots: findRoots,
  async pluginRoots({ env }) {
    const folder = findInstalledPackage(env, 'qwen', '@qwen-code/qwen-code');
    return folder ? [{ scope: 'bundled', source: 'qwen', path: path.join(folder, 'bundled') }] : [];
  },
  walk: { depth: 1, whySkipped: ({ name }) => (/\.(backup|installing)-\d+-\d+$/.test(name) ? LEFTOVER : undefined) },
  frontmatter: () => import('./metadata.ts'),
  adjustSkills:
    ({ holdsCommands, owner }) =>
    (skill, file, reading) => {
      if (holdsCommands) return toCommand(skill, file, reading, owner);
      skill.hostData = reading.data;
      return owner ? addOwner(skill, file.folder.name, owner) : skill;
    },
  finish({ skills }, { env, notes }, scanned) {
    const isInstalled = scanned.some(({ root, exists }) => root.scope === 'bundled' && exists);
    if (!isInstalled && !env.isThrowaway) notes.push(ESTIMATE);
    const estimated = Object.entries(isInstalled ? {} : BUNDLED).map(([name, length], index) =>
      builtInSkill('qwen', name, index, length ? { length } : { heldBack: 'manual' }),
    );
    const all = skills.concat(estimated);
    renameTakenCommands(all, scanned);
    const hostData: QwenDiscoveryData = {
      installed: scanned.flatMap(({ root }) => (root.owner && !root.holdsCommands ? root.owner.extension : [])),
      bareNames: skills.flatMap((skill) => dataOf(skill).bareName?.toLowerCase() ?? []),
    };
    return { skills: all, hostData };
  },
};
