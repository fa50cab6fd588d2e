// A change in words: its notes, its reach, its effect on each catalog, and its files.

import { basename, dirname, isAbsolute } from 'node:path';
import { span, type Tone } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { groupBy, isRecord } from '../../runtime/model/collections.ts';
import {
  changesOf,
  describeEffect,
  isEmptyEffect,
  type NamedSkill,
  passesRoomOn,
  ROOM_IS_TAKEN,
} from '../../runtime/model/effect.ts';
import type { Environment } from '../../runtime/model/environment.ts';
import { isInside, shortPath } from '../../runtime/model/environment.ts';
import { ALL_HOSTS } from '../../runtime/model/row.ts';
import { counted, formatNumber, listedInFull } from '../../runtime/model/wording.ts';
import type { ChangeReport, KeyChange, MoveSummary } from '../../runtime/session/changes.ts';
import type { CatalogTotals } from '../../runtime/session/data.ts';
import { listHosts } from '../../runtime/session/hosts.ts';
import { describePowersOfChange } from './power-lines.ts';
import type { FrontEnd } from './remedy.ts';
import { describeRemedy, withRemedy } from './remedy.ts';
import { describeFit, tokensText } from './status.ts';

/** "It holds in this project only." */
export function describeReach(env: Environment, { reaches, project: origin }: ChangeReport): string[] {
  const project = reaches.find(({ onlyIn }) => onlyIn)?.onlyIn;
  const isHere = origin === env.project || isInside(project ?? '', env.project ?? env.home);
  const confined = project && `in ${isHere ? 'this project' : shortPath(env, project)} only`;
  const wide = reaches.filter(({ onlyIn }) => !onlyIn);
  if (wide.length === 0) return confined ? [`It holds ${confined}.`] : [];
  const everywhere = `in all your projects${wide.some(({ byName }) => byName) ? ', for every skill of that name' : ''}`;
  if (!confined) return [`It holds ${everywhere}.`];
  const labels = [...new Set(wide.flatMap(({ hostLabel }) => hostLabel ?? []))];
  const part = labels.length > 0 ? `For ${listedInFull(labels)}` : 'In part';
  return [`${part} it holds ${everywhere}, and otherwise ${confined}.`];
}

/** All that a plan has to tell beyond its effect on the catalog, the gravest first. */
export const describeNotes = (env: Environment, report: ChangeReport, isBrief = false): Paragraph[] => [
  ...report.warnings.map((text): Paragraph => ({ text, tone: 'warn' })),
  ...describePowersOfChange(report.powers, isBrief),
  ...[...report.notes, ...describeReach(env, report)].map((text) => ({ text })),
];

/** For a sync: the entries that it cannot install, with each cause once. */
export const describeFailures = ({ skipped = [] }: ChangeReport): string[] =>
  Array.from(
    groupBy(skipped, ({ message }) => message),
    ([cause, same]) =>
      `${same[0]?.isProfile ? 'Profile not used' : 'Not installed'}: ${listedInFull(same.map(({ id }) => id))}. ${cause}`,
  );

/** Where the model does not get the copy that the user would expect. */
export const describeSurprises = ({ effects }: ChangeReport, frontEnd: FrontEnd) =>
  effects.flatMap(({ surprises }) => surprises.map((surprise) => describeRemedy(surprise, frontEnd)));

/** What a profile asks for and does not get. */
export const describeUnmet = ({ unmet = [] }: Pick<ChangeReport, 'unmet'>, frontEnd: FrontEnd): Paragraph[] =>
  unmet.map((each) => ({ text: withRemedy(each, frontEnd), tone: 'warn' }));

/** A line for each agent whose catalog changes. */
export function describeEffects({ effects }: ChangeReport): Paragraph[] {
  const affected = effects.filter(({ effect }) => !isEmptyEffect(effect));
  const width = Math.max(...affected.map(({ host }) => host.label.length));
  return affected.map(({ host, effect }) => ({
    lead: span(`${host.label.padEnd(width)}  `, 'accent'),
    text: describeEffect(effect),
  }));
}

/** "62 whole, 321 cut; ~10k of 10k tokens". */
export const describeCatalog = (catalog: CatalogTotals) => `${describeFit(catalog)}; ${tokensText(catalog)}`;

export const labelled = (label: string, text: string, tone?: Tone, width = 12): Paragraph => ({
  lead: span(`${label} `.padEnd(width), 'dim'),
  text,
  tone,
});

/** Each catalog that changes, before and after. */
export function describeTotals({ effects }: ChangeReport): Paragraph[] {
  const changed = effects
    .map(({ host, before, after, effect }) => ({
      host,
      effect,
      was: describeCatalog(before),
      is: describeCatalog(after),
      isTaken: tokensText(before) === tokensText(after) && passesRoomOn(effect),
    }))
    .filter(({ was, is, effect }) => was !== is || !isEmptyEffect(effect));
  if (effects.length > 0 && changed.length === 0) return [{ text: 'The catalog stays as it is.' }];
  const hostWidth = Math.max(...changed.map(({ host }) => host.label.length)) + 2;
  const row = (agent: string, when: string, text: string, tone?: Tone) =>
    effects.length > 1
      ? labelled(agent.padEnd(hostWidth) + when, text, tone, hostWidth + 8)
      : labelled(when, text, tone);
  return changed.flatMap(({ host, was, is, isTaken }) => [
    row(host.label, 'Before', was),
    row('', 'After', is, 'strong'),
    ...(isTaken ? [row('', '', ROOM_IS_TAKEN, 'dim')] : []),
  ]);
}

/** What becomes of a skill, said of one and of several, and for which agents. */
interface Fate {
  name: string;
  /** The plan is for this skill. Otherwise its fate is a side effect. */
  isOwn: boolean;
  words: readonly string[];
  agents: string;
  tone: Tone;
}

const FATE_TONES = { entered: 'good', grew: 'good', reread: 'plain', left: 'warn', shrank: 'warn' } as const;
const UNAFFECTED = ['makes no difference to the model', 'make no difference to the model'];

/** Of each skill that a plan touches, but for those that its files name and those whose ref is in `told`. */
function fatesOf({ effects, switched, moves = [] }: ChangeReport, told: ReadonlySet<string>): Fate[] {
  // One file has another ref for each agent.
  const nameOf = ({ name, label }: NamedSkill) => (effects.length > 1 ? name : label);
  const own = new Set(switched.map(nameOf));
  const folders = new Set(moves.map(({ kind, path }) => `${kind === 'trash'} ${basename(path)}`));
  const isMoved = ({ name, ref }: NamedSkill, toTrash: boolean) =>
    [name, ref.split(':').at(-1)].some((folder) => folders.has(`${toTrash} ${folder}`));
  const isTold = (skill: NamedSkill, enters = false) =>
    told.has(skill.ref) || ((enters || own.has(nameOf(skill))) && isMoved(skill, !enters));

  const changes = effects
    .flatMap(({ host, effect }) => changesOf(effect).map((change) => ({ ...change, host, name: nameOf(change.skill) })))
    .filter(({ skill, kind }) => !isTold(skill, kind === 'entered'));
  const hasSubjects = own.size + moves.length + told.size > 0;
  const fates = Array.from(groupBy(changes, ({ name, outcome }) => `${outcome[0]} ${name}`).values(), (same): Fate => {
    const { name, kind, outcome } = same[0] as (typeof changes)[number];
    const agents = effects.length > 1 ? ` for ${listedInFull([...new Set(same.map(({ host }) => host.label))])}` : '';
    return { name, isOwn: own.has(name) || !hasSubjects, words: outcome, agents, tone: FATE_TONES[kind] };
  });
  const unaffected = new Set(switched.filter((skill) => !isTold(skill)).map(nameOf));
  for (const { name } of fates) unaffected.delete(name);
  for (const name of unaffected) fates.push({ name, isOwn: true, words: UNAFFECTED, agents: '', tone: 'plain' });
  return fates.sort((a, b) => Number(b.isOwn) - Number(a.isOwn));
}

/** Names the skills that a plan touches, under what becomes of them: first those that it is for, then the others. */
export function describeSkills(report: ChangeReport, told: ReadonlySet<string> = new Set()): Paragraph[] {
  const titleWords = new Set(report.title.split(' '));
  const groups = groupBy(fatesOf(report, told), ({ isOwn, words, agents }) => `${isOwn} ${words[0]}${agents}`);
  return Array.from(groups.values(), (same) => {
    const { name, isOwn, words, agents, tone } = same[0] as Fate;
    const [fate, count] = [`${words[same.length > 1 ? 1 : 0]}${agents}`, formatNumber(same.length)];
    if (isOwn && same.length === 1 && titleWords.has(name)) return { text: `It ${fate}.`, tone };
    const who = !isOwn ? counted(same.length, 'other') : same.length > 1 && titleWords.has(count) ? 'They' : count;
    return { text: `${who} ${fate}`, tone, items: same.map((each) => each.name).sort() };
  });
}

export function describeMove(env: Environment, { kind, path, from, linkTo, copyOf, keptAt }: MoveSummary): string {
  const short = (file: string) => shortPath(env, file);
  if (kind === 'trash') return `${short(path)} (to ${keptAt ? short(keptAt) : "skilltop's trash"})`;
  if (from) return `${short(path)} (was ${short(from)})`;
  if (linkTo) return `${short(path)} (a link to ${isAbsolute(linkTo) ? short(linkTo) : linkTo})`;
  return `${short(path)} (${copyOf ? `a copy of ${short(copyOf)}` : 'added'})`;
}

/** From this many moves of one kind in one folder, the folder is named once. */
const FEWEST_MOVES_GROUPED = 4;

/** The same move of a folder's files, but for their names. Nothing for a move that changes a name. */
function describeMoveIn(env: Environment, move: MoveSummary): string | undefined {
  const { path, from, linkTo, copyOf, keptAt } = move;
  const source = linkTo ?? copyOf;
  if (from || keptAt || (source && basename(source) !== basename(path))) return undefined;
  const folder = source && (isAbsolute(source) ? shortPath(env, dirname(source)) : dirname(source));
  const how =
    move.kind === 'trash'
      ? "to skilltop's trash"
      : linkTo
        ? `links into ${folder}`
        : copyOf
          ? `copies from ${folder}`
          : 'added';
  return `In ${shortPath(env, dirname(path))} (${how})`;
}

/** Every file that a plan writes, after its host if it has just one. */
export function describeFiles(
  env: Environment,
  { host, files: edits, moves = [] }: ChangeReport,
  withKeys = false,
): Paragraph[] {
  const nameOf = (id: string) => listHosts().find((each) => each.id === id)?.shortName ?? id;
  const line = (text: string, owner = host): Paragraph => ({
    lead: owner === ALL_HOSTS ? undefined : span(`${nameOf(owner)}: `, 'dim'),
    text,
    tone: 'dim',
  });
  return [
    ...edits.flatMap((edit) => [
      line(`${shortPath(env, edit.path)}${edit.isRemoved ? ' (removed)' : ''}`, edit.host),
      ...(withKeys ? describeKeys(edit.keys) : []),
    ]),
    ...[...groupBy(moves, (move) => describeMoveIn(env, move))].flatMap(([place, same]) =>
      place && same.length >= FEWEST_MOVES_GROUPED
        ? { ...line(place), items: same.map(({ path }) => basename(path)).sort() }
        : same.map((move) => line(describeMove(env, move))),
    ),
  ];
}

const isTimestamp = (key: string | undefined) => key === 'updatedAt';

function describeValue(value: unknown): string {
  if (value === undefined) return 'unset';
  if (!isRecord(value)) return JSON.stringify(value);
  const fields = Object.entries(value).filter(([key]) => !isTimestamp(key));
  return `{${fields.map(([key, field]) => `${key}: ${JSON.stringify(field)}`).join(', ')}}`;
}

/** The keys whose values change, apart from timestamps. */
export const describeKeys = (keys: readonly KeyChange[]): Paragraph[] =>
  keys
    .filter(({ path, before, after }) => before !== after && !isTimestamp(path.at(-1)))
    .map(({ path, before, after }) => ({
      lead: span('· ', 'dim'),
      text: `${path.join('.')}: ${describeValue(before)} → ${describeValue(after)}`,
    }));
