// What the app's picker shows of a source: which of its skills are here already, and what a choice of them would cost.

import { isAbsolute } from 'node:path';
import { originOf } from '../catalog/origins.ts';
import { copiesOf } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import { effectBetween } from '../catalog/what-if.ts';
import { folderOfKey } from '../features/sources/find-skills.ts';
import type { SourceChoice } from '../features/sources/offer.ts';
import { memoizeWeak } from '../model/collections.ts';
import type { Effect } from '../model/effect.ts';
import { shortPath } from '../model/environment.ts';
import type { JobOptions } from '../model/job.ts';
import { gitOrigin } from '../model/origin.ts';
import { ok, type Result } from '../model/result.ts';
import type { CatalogTotals } from './data.ts';
import {
  closeSource,
  type InstallRequest,
  type ListedSkill,
  listSource,
  prepareInstall,
  type SourceListing,
} from './install.ts';
import { type Library, totalsOf } from './library.ts';

export interface PickerItem extends ListedSkill {
  /** Holds its files while the picker is open. */
  folder: string;
  /** The agent's copy of it, or else its skill of the same name. */
  twin?: { ref: string; isSame: boolean };
}

export interface PickerListing extends Omit<SourceListing, 'skills'> {
  skills: readonly PickerItem[];
}

function findTwin(
  view: LibraryView,
  label: string,
  { key, copies, name, declaredName }: ListedSkill,
): PickerItem['twin'] {
  const sources = [label, gitOrigin('lock', { url: label }).source];
  const folders = [key, ...copies].map(folderOfKey);
  const twins = [...copiesOf(view, name), ...copiesOf(view, declaredName ?? name)].map(({ skill }) => {
    const { source = '', folder } = originOf(view, skill) ?? {};
    const isFromHere = sources.includes(source) || (isAbsolute(source) && shortPath(view.env, source) === label);
    return { ref: skill.ref, isSame: isFromHere && (folder === undefined || folders.includes(folder)) };
  });
  return twins.find(({ isSame }) => isSame) ?? twins[0];
}

export async function openPicker(
  library: Library,
  { source, from }: SourceChoice,
  job: JobOptions,
): Promise<Result<PickerListing>> {
  const listing = await listSource(library, { source, from }, job);
  if (!listing.ok) return listing;
  const { label, skills } = listing.value;
  const outer = skills.filter(({ isInner }) => !isInner);
  const items = outer.map((skill) => ({
    ...skill,
    folder: skill.folder ?? '',
    twin: findTwin(library.view, label, skill),
  }));
  return ok({ ...listing.value, skills: items });
}

/** What installing a choice would do to the catalog of the session's own agent. */
export interface ChoiceCost {
  /** The refs that the agent would gain. */
  refs: readonly string[];
  /** Of their entries, in the agent's unit, whether or not they fit. */
  cost: number;
  effect: Effect;
  before: CatalogTotals;
  after: CatalogTotals;
}

async function findCost(library: Library, request: InstallRequest): Promise<Result<ChoiceCost>> {
  const prepared = await prepareInstall(library, request, {});
  const planned = prepared.ok ? await prepared.value.attempt(true) : prepared;
  if (!planned.ok) return planned;
  const { view } = library;
  const after = (prepared.ok && prepared.value.simulate?.(view)) || view;
  const known = new Set(view.inventory.skills.map(({ ref }) => ref));
  const added = after.report.decisions.filter(({ ref }) => !known.has(ref));
  return ok({
    refs: added.map(({ ref }) => ref),
    cost: added.reduce((sum, { cost, needs }) => sum + (cost ?? needs ?? 0), 0),
    effect: effectBetween(view, after),
    before: totalsOf(view),
    after: totalsOf(after),
  });
}

const lastAsked = memoizeWeak((_: Library): { key?: string; answer?: Promise<Result<ChoiceCost>> } => ({}));

/** Unlike a preview, it holds no plan, so it leaves an open dialog valid. Marks stay the same as the cursor moves. */
export function weighChoice(library: Library, { request }: { request: InstallRequest }): Promise<Result<ChoiceCost>> {
  const [last, key] = [lastAsked(library), JSON.stringify([library.version, request])];
  if (last.key !== key || !last.answer) last.answer = findCost(library, request);
  last.key = key;
  return last.answer;
}

/** It waits for a choice that is still being weighed, which would otherwise fetch the source again. */
export async function closePicker(library: Library, _: object): Promise<void> {
  const last = lastAsked(library);
  await last.answer?.catch(() => {});
  last.key = last.answer = undefined;
  closeSource(library);
}
