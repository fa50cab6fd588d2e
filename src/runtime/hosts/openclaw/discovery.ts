// Where OpenClaw looks for skills, and its limits on each root.
import fs from 'node:fs';
import path from 'node:path';
import { childPath, readIfPresent, resolveLinks } from '../../disk/files.ts';
import { groupBy, memoizeWeak } from '../../model/collections.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import { jsonOrNothing, valueAt } from '../../model/json.ts';
import type { FoundSkill, Skill, Unseen } from '../../model/skill.ts';
import { formatNumber } from '../../model/wording.ts';
import { collatedOrder } from '../../scan/collation.ts';
import type { DiscoveryDescription, HostRoot, Scan } from '../../scan/discovery.ts';
import type { Folder, Listing } from '../../scan/listing.ts';
import { UNSEEN, unseenProblem } from '../../scan/unseen.ts';
import type { WalkRules } from '../../scan/walk.ts';
import { asText } from '../../settings/json.ts';
import type { DuplicateRule } from '../description.ts';
import { firstWins } from '../strategies.ts';
import { findAgents, namesIn, readConfig, variablesOf } from './config.ts';
import type { Gates } from './gates.ts';
import { findInstallation } from './installation.ts';
import { readLoggedCatalog } from './logs.ts';
import type { OpenClawMetadata } from './metadata.ts';
import { configFolder, LABEL, statePath, usualStatePath } from './outline.ts';

export interface SkillData {
  /** What the settings call it. */
  key: string;
  /** Its path as the catalog gives it. */
  location: string;
  /** Its place among all skills in the order of their names. */
  rank: number;
  isHidden?: true;
  /** OpenClaw never reads the skills of a plugin that is off. */
  plugin?: { id: string; isOn: boolean };
  gates?: Gates;
}

export const dataOf = ({ hostData }: FoundSkill) => hostData as SkillData;

export const isPluginOff = (skill: FoundSkill) => dataOf(skill).plugin?.isOn === false;

interface OpenClawRoot extends HostRoot {
  mostSkills: number;
  plugin?: SkillData['plugin'];
}

/** The limits under `skills.limits`: the default of each, and the least value that OpenClaw starts with. */
export const LIMITS = {
  maxCandidatesPerRoot: [300, 1],
  maxSkillsLoadedPerSource: [200, 1],
  maxSkillFileBytes: [256_000, 0],
  maxSkillsInPrompt: [150, 0],
  maxSkillsPromptChars: [18_000, 0],
} as const;

const [DEPTH, EXTRA_DEPTH] = [6, 2];

const NOT_FOUND = `${LABEL}'s figures are an estimate: its installation was not found, so they lack its bundled skills. About 20 of those usually take a third of the budget.`;

const raise = (key: keyof typeof LIMITS) =>
  `Raise skills.limits.${key} in openclaw.json, or move skills to another root. Disabling a skill makes no room here.`;

const placesIn = memoizeWeak(
  ({ folders = [] }: Listing) =>
    new Map(folders.filter((name) => name[0] !== '.' && name !== 'node_modules').map((name, at) => [name, at])),
);

const topOf = (folder: Folder): Folder => (folder.parent ? topOf(folder.parent) : folder);

/** A link may lead into the root or into one of `linkTargets`. Without those, it may lead anywhere. */
function whySkipped(folder: Folder, depth: number, mostFolders: number, linkTargets?: readonly string[]) {
  const { key, name, real, parent } = folder;
  if (parent?.listing && key !== 'skills' && (placesIn(parent.listing).get(name) ?? 0) >= mostFolders) {
    const message = `${LABEL} looks at only the first ${formatNumber(mostFolders)} folders in a folder, and this one comes later.`;
    return unseenProblem('folder_limit', message, raise('maxCandidatesPerRoot'));
  }
  // A folder called skills directly in the root counts as no level, and is always searched to the full depth.
  const deepest = key.startsWith('skills/') ? DEPTH + 1 : depth;
  if (folder.depth > deepest) return UNSEEN.tooDeep(LABEL, '', deepest, true);
  if (!folder.isLink || !linkTargets || [topOf(folder).real, ...linkTargets].some((top) => isInside(top, real)))
    return undefined;
  return unseenProblem(
    'symlinked_folder',
    `${name} is a link that leads out of this root, and ${LABEL} does not follow such a link here.`,
    'Put the real folder here, or the link in ~/.openclaw/skills. For a workspace or an extra folder, skills.load.allowSymlinkTargets can allow its target.',
  );
}

/** The root that wins comes first. */
function findRoots(env: Environment, scan?: Scan): OpenClawRoot[] {
  const config = readConfig(env);
  for (const { file } of config.files) scan?.scanner.tryStat(file.path);
  const [agent] = findAgents(env, config);
  const { pathIn } = variablesOf(env, config);
  const pathsAt = (key: string) =>
    (namesIn(valueAt(config.document, ['skills', 'load', key])) ?? []).flatMap((written) => pathIn(written) ?? []);
  const limit = (key: keyof typeof LIMITS) => {
    const value = valueAt(config.document, ['skills', 'limits', key]);
    return typeof value === 'number' ? value : LIMITS[key][0];
  };
  const allowed = pathsAt('allowSymlinkTargets').map(resolveLinks);
  const mostFolders = limit('maxCandidatesPerRoot');

  function root(scope: string, source: string, folder: string, linkTargets?: string[], isExtra = false) {
    const isShallow = isExtra && path.basename(folder) !== 'skills';
    const walk: WalkRules = {
      insideSkills: 'skip',
      dotFolders: 'skip',
      skippedNames: ['node_modules'],
      maxFileBytes: limit('maxSkillFileBytes'),
      hardLinks: scope === 'bundled' ? undefined : 'skip',
      whySkipped: (each) => whySkipped(each, isShallow ? EXTRA_DEPTH : DEPTH, mostFolders, linkTargets),
    };
    return { scope, source, path: folder, walk, mostSkills: limit('maxSkillsLoadedPerSource') };
  }

  const { bundled, plugins } = findInstallation(env, config, scan);
  if (!bundled && !env.isThrowaway) scan?.notes.push(NOT_FOUND);
  const own = env.trustsProject ? 'project' : 'workspace';
  const custodian = bundled && agent.isSystem && path.join(bundled, '../custodian-skills');
  return [
    root(own, 'openclaw', path.join(agent.workspace, 'skills'), allowed),
    root(own, 'agents', path.join(agent.workspace, '.agents/skills'), allowed),
    ...(statePath(env) === usualStatePath(env) ? [root('user', 'agents', path.join(env.home, '.agents/skills'))] : []),
    root('user', 'openclaw', path.join(configFolder(env), 'skills')),
    { ...root('workshop', 'openclaw', path.join(agent.folder, 'workshop-skills'), []), isRare: true },
    ...(bundled ? [root('bundled', 'openclaw', bundled, [])] : []),
    ...(custodian ? [{ ...root('bundled', 'openclaw', custodian, []), refPrefix: 'custodian/' }] : []),
    ...plugins.map(({ id, folder, isBundled, isOn }, at) => {
      // The skills of a plugin that comes with OpenClaw are no more the user's than its other bundled ones.
      const [scope, source, prefix] = isBundled ? ['bundled', 'openclaw', `${id}/`] : ['plugin', id, ''];
      const isFirst = plugins.findIndex((other) => other.id === id) === at;
      const refPrefix = isFirst ? prefix : `${prefix}${path.basename(folder)}/`;
      return { ...root(scope, source, folder, allowed, true), plugin: { id, isOn }, refPrefix };
    }),
    ...pathsAt('extraDirs')
      .map((folder, at) => root('config', at > 0 ? `extra-${at + 1}` : 'extra', folder, allowed, true))
      .reverse(),
  ];
}

/** OpenClaw's installer records in a skill's folder the key that its settings are to have. */
function readInstalledKey({ path: file }: FoundSkill): string | undefined {
  const record = `${file.slice(0, -'SKILL.md'.length)}.openclaw/source-origin.json`;
  try {
    const text = fs.existsSync(record) && readIfPresent(record)?.toString();
    return text ? asText(asText(valueAt(jsonOrNothing(text), ['slug']))?.trim()) : undefined;
  } catch {
    return undefined;
  }
}

function collate({ env }: Scan, by: 'ref' | 'name', root: HostRoot, skills: readonly FoundSkill[]): FoundSkill[] {
  const texts = skills.map((skill) => skill[by]);
  const order = collatedOrder(env, texts, { list: `openclaw ${by} ${root.path}`, locale: 'en' });
  return order.map((index) => skills[index] as FoundSkill);
}

export const discovery: DiscoveryDescription<OpenClawRoot, OpenClawMetadata> = {
  roots: findRoots,
  frontmatter: () => import('./metadata.ts'),

  adjustSkills({ scope, plugin }, { env }) {
    const homes = [env.home, resolveLinks(env.home)].map((home) => childPath(home, ''));
    return (skill, { folder, path: file, realPath }, { skillKey, isHidden, gates }) => {
      if (realPath && folder.real !== path.dirname(realPath) && !isInside(folder.real, realPath))
        return UNSEEN.linkedFile(LABEL, file, true);
      let location = scope === 'user' ? childPath(folder.real, 'SKILL.md') : file;
      if (plugin && folder.depth <= 1)
        location = path.join(configFolder(env), 'plugin-skills', folder.name, 'SKILL.md');
      const home = homes.find((each) => location.startsWith(each));
      if (home) location = `~/${location.slice(home.length).replaceAll(path.sep, '/')}`;
      skill.name = skill.id;
      skill.hostData = { key: skillKey ?? '', location, rank: 0, isHidden, plugin, gates } satisfies SkillData;
      return skill;
    };
  },

  async finish(found, scan, roots) {
    const [skills, unseen]: [FoundSkill[], Unseen[]] = [[], [...found.unseen]];
    for (const { root, skills: inRoot } of roots) {
      const message = `${LABEL} loads only ${formatNumber(root.mostSkills)} skills of a root, in the order of their folders' names, and this one comes later.`;
      const problem = unseenProblem('skill_limit', message, raise('maxSkillsLoadedPerSource'));
      let room = root.mostSkills;
      for (const skill of collate(scan, 'ref', root, inRoot)) {
        const { path: file, scope, source, id, name, description, valid } = skill;
        if (valid && room-- <= 0) unseen.push({ ...problem, path: file, scope, source, id, name, description });
        else {
          dataOf(skill).key ||= readInstalledKey(skill) ?? name;
          skills.push(skill);
        }
      }
    }
    for (const [rank, skill] of collate(scan, 'name', roots[0]?.root as HostRoot, skills).entries())
      dataOf(skill).rank = rank;
    const workshop = roots.find(({ root }) => root.scope === 'workshop')?.root as HostRoot;
    return { skills, unseen, hostData: await readLoggedCatalog(scan, path.dirname(workshop.path)) };
  },
};

/** Within one root, the later folder wins. */
export const duplicates: DuplicateRule<unknown> = {
  mark(skills, ...rest) {
    const read = skills.filter((skill) => !isPluginOff(skill));
    const byRoot = groupBy(read, (skill) => dataOf(skill).plugin?.id ?? `${skill.scope}:${skill.source}`);
    const winnersFirst = ([] as Skill[]).concat(...Array.from(byRoot.values(), (inRoot) => inRoot.reverse()));
    firstWins({ by: 'name' }).mark(winnersFirst, ...rest);
  },
};
