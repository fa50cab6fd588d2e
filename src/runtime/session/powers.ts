// Powers as the front ends show them: a mark for each row, those of one skill or plugin, and those that a change brings in
// or leaves running.

import path from 'node:path';
import { rowsByRef } from '../catalog/targets.ts';
import type { LibraryView } from '../catalog/view.ts';
import type { PlannedChange } from '../changes/commit.ts';
import { resolveLinks } from '../disk/files.ts';
import { auditFolder, auditInstalled, auditPlanned, auditView, FOR_ANOTHER_AGENT } from '../features/audit/audit.ts';
import { groupBy } from '../model/collections.ts';
import { type JobOptions, timeSlices } from '../model/job.ts';
import { type FolderContent, type PlannedMove, summarizeMove } from '../model/plan.ts';
import { type Plugin, pluginOf } from '../model/plugin.ts';
import { type Audit, actsByItself, type Power, type PowerMark, powerKey } from '../model/power.ts';
import type { Skill } from '../model/skill.ts';
import type { BudgetSetting } from './data.ts';
import type { Library } from './library.ts';

const markOf = ({ powers }: Audit): PowerMark => ({
  kinds: [...new Set(powers.map(({ kind }) => kind))],
  actsByItself: powers.some(actsByItself),
});

/** Only these skills and plugins, in that order. The work does not grow with the library's other files. */
async function auditSome(view: LibraryView, wanted: readonly Skill[], keys: readonly string[], job: JobOptions = {}) {
  if (wanted.length + keys.length === 0) return [];
  const { host, env, inventory } = view;
  const plugins = keys.length > 0 ? (host.plugins?.list(inventory) ?? []) : [];
  const folders = plugins.filter(({ key }) => keys.includes(key)).map((plugin) => plugin.path + path.sep);
  const chosen = new Set(wanted);
  // A plugin's audit leaves out the files of its skills only if it knows them.
  const isNeeded = (skill: Skill) => chosen.has(skill) || folders.some((folder) => skill.path.startsWith(folder));
  const agent = { host, env, inventory: { ...inventory, skills: inventory.skills.filter(isNeeded) } };
  const isWanted = ({ skill, plugin }: { skill?: Skill; plugin?: Plugin }) =>
    chosen.has(skill as Skill) || keys.includes(plugin?.key ?? '');
  return auditInstalled([agent], job, isWanted);
}

/** Leaves out what only another agent would act on, and then each audit that has nothing left. */
const withPowers = (audits: readonly Audit[], test: (power: Power) => boolean = () => true) =>
  audits
    .map((audit) => ({
      ...audit,
      powers: audit.powers.filter((power) => power.cause !== FOR_ANOTHER_AGENT && test(power)),
    }))
    .filter(({ powers }) => powers.length > 0);

/** By ref. No switch bears on a mark. */
export async function findMarks(
  { host, env, inventory }: LibraryView,
  job: JobOptions,
): Promise<Map<string, PowerMark>> {
  const audits = withPowers([...(await auditView({ host, env, inventory }, job)).skills.values()]);
  return new Map(audits.map((audit) => [audit.ref as string, markOf(audit)]));
}

export interface ShownPowers {
  /** That of the skill, then that of the plugin around it. One without powers is left out. */
  audits: readonly Audit[];
  /** The agent's switches that would stop a whole kind of those that are in effect. */
  switches: readonly BudgetSetting[];
}

/** `place` is for a skill that the agent may not have. */
export async function findPowers(
  { view }: Library,
  { ref, plugin, place }: { ref?: string; plugin?: string; place?: string },
): Promise<ShownPowers> {
  const skill = ref === undefined ? undefined : rowsByRef(view).get(ref)?.skill;
  const key = plugin ?? (skill && pluginOf(skill));
  const audits = withPowers(
    place && !skill
      ? [await auditFolder(place, [view])]
      : await auditSome(view, skill ? [skill] : [], key === undefined ? [] : [key]),
  );
  const acting = audits.flatMap(({ powers }) => powers.filter(isInEffect));
  const settings = view.host.budgetSettings?.list(view.inventory) ?? [];
  const switches = settings.filter(
    ({ stops, value, layer }) =>
      value !== stops?.value && layer !== 'managed' && acting.some(({ kind }) => kind === stops?.kind),
  );
  return { audits, switches };
}

const isInEffect = ({ agents }: Power) => agents.length > 0;

export interface PowersOfChange {
  /** All those of a skill that comes in or is updated, and of one that is switched on, those that act by themselves. */
  gained: readonly (Audit & { powers: readonly (Power & { isNew?: boolean })[] })[];
  /** What goes on running although a skill is switched off. */
  lingering: readonly Audit[];
}

/** Before it is made, a new folder is read where its content lies now. */
async function auditArrival(move: PlannedMove, isDone: boolean, agents: readonly LibraryView[]): Promise<Audit[]> {
  if (move.kind !== 'create' || 'bytes' in move.content) return [];
  const { linkTo, ...planned } = move.content as FolderContent & { linkTo?: string };
  const source = linkTo === undefined ? planned.copyOf : path.resolve(resolveLinks(path.dirname(move.path)), linkTo);
  if (!isDone && 'trashed' in move.content) return [];
  const audit = await (isDone
    ? auditFolder(move.path, agents)
    : auditPlanned(move.path, { ...planned, copyOf: source }, agents));
  return [{ ...audit, id: path.basename(move.path) }];
}

async function auditSwitches(step: PlannedChange, before: LibraryView, after: LibraryView, job: JobOptions) {
  const covered = new Set(step.refs);
  const switchedIn = ({ host, inventory }: LibraryView): Switched => ({
    skills: inventory.skills.filter(({ ref }) => covered.has(ref)),
    plugins: host.plugins?.list(inventory) ?? [],
  });
  const [earlier, later] = [switchedIn(before), switchedIn(after)];
  const wasOff = new Set([...earlier.skills, ...earlier.plugins].filter(({ enabled }) => !enabled).map(keyOf));
  const cameOn = (switched: Switched['skills' | 'plugins'][number]) => switched.enabled && wasOff.has(keyOf(switched));
  const started = later.plugins.filter(cameOn).map(keyOf);
  // Where the marks are read, they spare a look into most folders.
  const mayHave = ({ ref }: Skill) => before.powers?.get(ref)?.actsByItself ?? !before.powers;
  const gained = await auditSome(after, later.skills.filter(cameOn).filter(mayHave), started, job);

  // A plugin may act while a skill is off: the one around the skill, or the one that its folder also is.
  const off = later.skills.filter(({ ref, enabled }) => !enabled && (step.type === 'change' || !wasOff.has(ref)));
  const places = new Set(off.flatMap((skill) => [pluginOf(skill), path.dirname(skill.path)]));
  const running = later.plugins.filter(({ key, path, enabled }) => enabled && (places.has(key) || places.has(path)));
  const lingering = await auditSome(
    after,
    (await after.host.powers?.())?.actsWhileOff ? off.filter(mayHave) : [],
    running.map(keyOf),
    job,
  );
  return {
    gained: withPowers(gained, (power) => actsByItself(power) && isInEffect(power)),
    lingering: withPowers(lingering, (power) => actsByItself(power) && isInEffect(power)),
  };
}

interface Switched {
  skills: LibraryView['inventory']['skills'];
  plugins: readonly Plugin[];
}

const keyOf = (switched: Switched['skills' | 'plugins'][number]) => ('ref' in switched ? switched.ref : switched.key);

/** It goes by the plan alone, so any kind of change that adds a folder or throws a switch is covered. */
export async function findPowersOfChange(
  step: PlannedChange & { done: boolean },
  views: readonly LibraryView[],
  afterwards: readonly (LibraryView | undefined)[],
  job: JobOptions,
): Promise<PowersOfChange> {
  const own = views.filter(({ host }) => host.id === step.host);
  const agents = own.length > 0 ? own : views;
  const [gained, lingering]: [Audit[], Audit[]] = [[], []];
  const slices = timeSlices(job);
  const arrived = new Set<string>();
  for (const move of step.moves ?? []) {
    const { linkTo } = summarizeMove(move);
    // A link to a folder of the same plan brings in nothing more.
    if (linkTo && arrived.has(path.resolve(path.dirname(move.path), linkTo))) continue;
    if (move.kind === 'create') arrived.add(move.path);
    gained.push(...(await auditArrival(move, step.done, agents)));
    if (slices.isOver()) await slices.next();
  }
  for (const view of step.edits.some(({ keys }) => keys.length > 0) || step.action === 'disable' ? views : []) {
    const after = afterwards.find((other) => other?.host === view.host);
    const switched = after && (await auditSwitches(step, view, after, job));
    gained.push(...(switched?.gained ?? []));
    lingering.push(...(switched?.lingering ?? []));
  }
  return { gained: merged(withPowers(gained)), lingering: merged(lingering) };
}

/** One audit for a skill that several agents get, with each power once. */
const merged = (audits: readonly Audit[]): Audit[] =>
  Array.from(groupBy(audits, ({ type, id }) => `${type} ${id}`).values(), (same) => {
    const alike = groupBy(
      same.flatMap(({ powers }) => powers),
      (power) => powerKey(power) + power.line,
    );
    const powers = Array.from(alike.values(), (copies) => ({
      ...(copies.find(isInEffect) ?? (copies[0] as Power)),
      agents: [...new Set(copies.flatMap(({ agents }) => agents))],
    }));
    return { ...(same[0] as Audit), powers };
  });
