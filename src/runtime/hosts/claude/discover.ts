import path from 'node:path';
import { groupBy } from '../../collections.ts';
import type { Environment } from '../../environment.ts';
import type { Discovery, FoundSkill } from '../../model/skill.ts';
import type { RootFindings } from '../../skills/read-skills.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import { bundledSkills } from './bundled.ts';
import { readSkillUsage } from './counters.ts';
import { byName } from './names.ts';
import { type DiscoveryOwn, ownOfSkill } from './own.ts';
import { type KindOfRoot, type RootKind, rootsOf } from './places.ts';
import { commandsOf, skillsOf } from './plugin-roots.ts';
import { installedPlugins, personalPlugins } from './plugins.ts';
import { renewedSizes } from './renewal.ts';
import { alwaysAwake, type RootScan, scanRoot } from './root.ts';
import { newestListings } from './transcripts.ts';

const SCANS: Record<RootKind, (root: KindOfRoot) => RootScan> = {
  skills: (root) => ({
    root,
    search: (walk) => walk.skillsIn(root.path),
    identify: ({ key }, { wording }) => ({ id: key, own: wording }),
  }),
  commands: (root) => ({
    root,
    search: (walk) => walk.commandsIn(root.path),
    identify: ({ key }, reading) => ({ id: key.replaceAll('/', ':'), own: alwaysAwake(reading, undefined) }),
  }),
  workflows: (root) => ({
    root,
    search: (walk) => walk.workflowsIn(root.path),
    identify: (_, reading) =>
      reading.name && !reading.wording.undescribed
        ? { id: reading.name, own: alwaysAwake(reading, undefined) }
        : undefined,
  }),
};

const skillsIn = (scans: readonly RootFindings[]) => ([] as FoundSkill[]).concat(...scans.map(({ skills }) => skills));

/** Commands of all roots form one list, and so do workflows. The sort keeps copies in order of precedence. */
const asOneList = (scans: readonly RootFindings[]) => skillsIn(scans).sort((a, b) => byName(a.id, b.id));

export async function discover(env: Environment, scanner: Scanner, depth: ScanDepth): Promise<Discovery> {
  // All the roots first, since only the first folders that a scan looks at are watched.
  const roots = groupBy(
    rootsOf(env).filter((root) => scanner.tryLstat(root.path)),
    ({ kind }) => kind,
  );
  const scanned: RootFindings[] = [];
  async function scanAll(scans: readonly RootScan[]): Promise<RootFindings[]> {
    const first = scanned.length;
    for (const scan of scans) scanned.push(await scanRoot(scanner, scan, depth));
    return scanned.slice(first);
  }
  const scanKind = (kind: RootKind) => scanAll((roots.get(kind) ?? []).map(SCANS[kind]));

  const skills = skillsIn(await scanKind('skills'));
  const commands = asOneList(await scanKind('commands'));
  const workflows = asOneList(await scanKind('workflows'));
  const installed = installedPlugins(env, scanner);
  const personal = personalPlugins(env, scanner);
  const plugins = [...installed.plugins, ...personal.plugins];
  const inPlugins = await scanAll([commandsOf, skillsOf].flatMap((of) => plugins.map((plugin) => of(scanner, plugin))));
  for (const { key, folder } of personal.plugins) {
    const skill = skills.find((candidate) => path.dirname(candidate.path) === folder);
    if (skill) skill.own = { ...ownOfSkill(skill), partOf: key };
  }

  const found = skills.concat(commands, workflows, skillsIn(inPlugins));
  const { here, anywhere } = await newestListings(env, scanner);
  const own: DiscoveryOwn = {
    usage: await readSkillUsage(env, scanner),
    logged: here,
    notes: [...installed.notes, ...personal.notes],
  };
  const isPluginPart = (file: string) => personal.plugins.some(({ folder }) => file.startsWith(folder + path.sep));
  return {
    skills: found.concat(bundledSkills(renewedSizes(anywhere, found))),
    unseen: scanned
      .flatMap(({ unseen }) => unseen)
      .filter(({ scope, path }) => scope === 'plugin' || !isPluginPart(path)),
    diagnostics: scanned.flatMap(({ diagnostics }) => diagnostics),
    own,
  };
}
