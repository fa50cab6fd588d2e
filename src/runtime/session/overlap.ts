// The pairs of skills that do the same job, and the neighbours of one skill. The session keeps the last comparison.

import { linksOf, neighboursOf, pairsIn } from '../features/overlap/overlap.ts';
import type { Links, Pair } from '../features/overlap/types.ts';
import { memoizeWeak } from '../model/collections.ts';
import type { JobOptions } from '../model/job.ts';
import type { Discovery } from '../model/skill.ts';
import type { Item, Neighbour, SkillRow } from './data.ts';
import type { Library } from './library.ts';
import { plainSkillRow } from './skill-lists.ts';

export type Overlap = Item & Pair<SkillRow>;

/** Leaves the cores to the first frame, and waits for a burst of changes to end. */
const DELAY_MS = 400;

/** Comparing more takes seconds and tens of megabytes, so that waits until the user asks for the overlaps. */
const MOST_COMPARED_UNASKED = 2000;

interface State {
  known?: { discovery: Discovery; links: Links };
  pending?: { discovery: Discovery; controller: AbortController };
}

const stateOf = memoizeWeak((_: Library): State => ({}));

function knownLinks(library: Library): Links | undefined {
  const { known } = stateOf(library);
  return known?.discovery === library.view.discovery ? known.links : undefined;
}

async function loadLinks(library: Library, job: JobOptions): Promise<Links> {
  // The library may change while it is compared.
  for (;;) {
    const known = knownLinks(library);
    if (known) return known;
    const { view } = library;
    stateOf(library).known = { discovery: view.discovery, links: await linksOf(view, job) };
  }
}

/** The most alike first. Past `most`, they are only counted. */
export async function findOverlaps(library: Library, { most }: { most: number }, job: JobOptions) {
  const links = await loadLinks(library, job);
  const pairs = pairsIn(library.view, links);
  const items = pairs.slice(0, most).map(
    ({ spare, kept, ...pair }): Overlap => ({
      ...pair,
      key: [spare.key, kept.key].sort().join(' '),
      spare: plainSkillRow(spare),
      kept: plainSkillRow(kept),
    }),
  );
  return { items, count: pairs.length, version: library.version };
}

function compareSoon(library: Library): void {
  const state = stateOf(library);
  const { discovery } = library.view;
  if (state.pending?.discovery === discovery) return;
  state.pending?.controller.abort();
  const controller = new AbortController();
  state.pending = { discovery, controller };
  async function compare(): Promise<void> {
    controller.signal.throwIfAborted();
    const { textOf, links } = await loadLinks(library, { signal: controller.signal });
    if (links.length === textOf.length && links.every(({ length }) => length === 0)) return;
    library.version++;
    library.announce();
  }
  // If it fails, the detail goes without neighbours, and the list of overlaps says why.
  setTimeout(() => compare().catch(() => undefined), DELAY_MS).unref();
}

/** Never waits: until the skills have been compared it gives none, and the session then announces a change. */
export function findNeighbours(library: Library, { ref }: { ref: string }): Neighbour[] {
  const links = knownLinks(library);
  const isWanted =
    stateOf(library).known !== undefined || library.view.inventory.skills.length <= MOST_COMPARED_UNASKED;
  if (!links && isWanted) compareSoon(library);
  const found = links ? neighboursOf(library.view, links, ref) : [];
  return found.map(({ row: { id, verdict }, percent }) => ({ id, verdict, percent }));
}
