// Finds the skills that do the same job twice, and each skill's nearest neighbours.

import { crc32 } from 'node:zlib';
import { originOf } from '../../catalog/origins.ts';
import { type SkillRow, skillRows } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { groupBy, memoizeWeak } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import type { JobOptions } from '../../model/job.ts';
import { pluginOf } from '../../model/plugin.ts';
import { type Discovery, type Fingerprint, isBundled, realFileOf } from '../../model/skill.ts';
import { foldText } from '../../model/wording.ts';
import { CacheTable } from '../../scan/cache.ts';
import { isSettled } from '../../scan/fingerprint.ts';
import { nameOf, pickPairs } from './pairs.ts';
import type { Candidate, Links, Pair } from './types.ts';

/** The result's key already holds the fingerprint of every file. */
const FIXED_FINGERPRINT: Fingerprint = [0, 0, 0, 0];

/** A warm run pays for little else, so it spares itself the loading of a hash function and the printing of numbers. */
function keyOf(skills: readonly Candidate[]): string {
  const fingerprints = new Float64Array(FIXED_FINGERPRINT.length * skills.length);
  for (let at = 0; at < skills.length; at++)
    fingerprints.set((skills[at] as Candidate).fingerprint, FIXED_FINGERPRINT.length * at);
  const places = skills.map(({ name, realPath }) => `${name}\0${realPath}`).join('\0');
  return `${skills.length} ${crc32(places)} ${crc32(new Uint8Array(fingerprints.buffer))}`;
}

/** From the cache, while none of the files has changed. */
export async function linksAmong(
  env: Environment,
  cacheName: string,
  skills: readonly Candidate[],
  job: JobOptions,
): Promise<Links> {
  if (skills.length < 2) return { textOf: skills.map(() => 0), links: [] };
  const table = new CacheTable<Links>(env, `overlap ${cacheName}`);
  const key = keyOf(skills);
  const known = table.get(key, FIXED_FINGERPRINT);
  if (known) return known;
  const now = Date.now();
  const links = await (await import('./compare.ts')).compareAll(env, cacheName, skills, job);
  if (skills.every(({ fingerprint }) => isSettled(fingerprint, now))) {
    table.readAndKeep(key, FIXED_FINGERPRINT, () => links);
    table.save();
  }
  return links;
}

/** `index` is its place in the inventory. */
type Installed = Candidate & { index: number };

/** Disabled skills are compared too, so that a switch calls for no new comparison. */
const candidatesOf = memoizeWeak(({ skills }: Discovery) =>
  skills.flatMap((skill, index): Installed | [] => {
    if (!skill.valid || skill.bodiless || isBundled(skill)) return [];
    const { id, path, description, fingerprint } = skill;
    const prefix = id.includes(':') ? id.slice(0, id.indexOf(':')) : undefined;
    return { index, name: nameOf(path), prefix, description, realPath: realFileOf(skill), fingerprint };
  }),
);

/** They hold for every view of the same discovery. */
export const linksOf = ({ env, host, discovery }: LibraryView, job: JobOptions) =>
  linksAmong(env, `${host.id} ${env.project}`, candidatesOf(discovery), job);

const isInUse = ({ skill, status }: SkillRow) =>
  skill.valid && skill.enabled && skill.shadowedBy === undefined && status !== 'host_incompatible';

function sharedSource(a: SkillRow, b: SkillRow) {
  if (pluginOf(a) !== undefined && pluginOf(a) === pluginOf(b)) return 'plugin';
  const [first, second] = [a, b].map(({ view, skill }) => originOf(view, skill)?.source);
  return first !== undefined && first === second ? 'collection' : undefined;
}

export function pairsIn(view: LibraryView, links: Links, isWanted?: (row: SkillRow) => boolean): Pair<SkillRow>[] {
  const rows = skillRows(view);
  const rowOf = ({ index }: Installed) => rows[index] as SkillRow;
  const pairs = pickPairs(candidatesOf(view.discovery), links, {
    counts: (skill) => isInUse(rowOf(skill)) && isWanted?.(rowOf(skill)) !== false,
    // Where their uses are equal, the one to switch off is the one that has a switch of its own.
    claim: (skill) => 2 * (rowOf(skill).use?.count ?? 0) + Number(rowOf(skill).skill.plugin !== undefined),
    // The doctor compares the copies of one id anyway.
    areExempt: (a, b) => a.name === b.name && foldText(rowOf(a).id) === foldText(rowOf(b).id),
    sharedSource: (a, b) => sharedSource(rowOf(a), rowOf(b)),
  });
  return pairs.map((pair) => ({ ...pair, spare: rowOf(pair.spare), kept: rowOf(pair.kept) }));
}

const MOST_NEIGHBOURS = 3;

const byText = memoizeWeak(({ textOf }: Links) => groupBy(textOf.keys(), (at) => textOf[at]));

/** The skills most like this one, without the other copies of its id. */
export function neighboursOf(view: LibraryView, found: Links, ref: string): { row: SkillRow; percent: number }[] {
  const [rows, skills] = [skillRows(view), candidatesOf(view.discovery)];
  const rowAt = (at: number) => rows[skills[at]?.index ?? -1] as SkillRow;
  const own = skills.findIndex(({ index }) => rows[index]?.key === ref);
  const text = found.textOf[own];
  if (text === undefined) return [];
  const isOther = (at: number) =>
    rowAt(at).id !== rowAt(own).id &&
    rowAt(at).skill.shadowedBy === undefined &&
    skills[at]?.realPath !== skills[own]?.realPath;
  return [[text, 100] as const, ...(found.links[text] ?? [])]
    .flatMap(([other, percent]) =>
      (byText(found).get(other) ?? []).filter(isOther).map((at) => ({ row: rowAt(at), percent })),
    )
    .sort((a, b) => b.percent - a.percent)
    .slice(0, MOST_NEIGHBOURS);
}
