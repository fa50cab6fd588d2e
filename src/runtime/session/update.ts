// An update has three steps: a check, which fetches and merges in memory; the user's answers to conflicts; and one change.
// The session keeps the last check for the steps after it.

import path from 'node:path';
import { looksPrivate } from '../changes/reach.ts';
import { type FileState, type Snapshot, stateOfBytes } from '../changes/snapshots.ts';
import { readIfPresent } from '../disk/files.ts';
import { otherHosts } from '../features/agents/views.ts';
import { checkInstalled } from '../features/update/check.ts';
import type { NewVersion, UpdateStatus } from '../features/update/compare.ts';
import { readFolder } from '../features/update/folder.ts';
import { findInstalled, type Installed } from '../features/update/installed.ts';
import { type Conflict, type ConflictCause, sameEntry, type Tree } from '../features/update/merge.ts';
import { auditUpdate, type UpdateAudit } from '../features/update/powers.ts';
import {
  checkText,
  conflictsOf,
  isSettled,
  outcomeOf,
  planRenewals,
  prepareRenewal,
  type Renewal,
} from '../features/update/renewal.ts';
import { holdsMarkers, markedText, plainText, type Side, textFor } from '../features/update/text-merge.ts';
import { groupBy, memoizeWeak } from '../model/collections.ts';
import { briefPath, shortPath } from '../model/environment.ts';
import { forEachInJob, type JobOptions } from '../model/job.ts';
import type { Power } from '../model/power.ts';
import { errorMessage, ok, type Refusal, type Result, refuse } from '../model/result.ts';
import { hideSecrets } from '../model/secrets.ts';
import { SKILL_FILE } from '../model/skill.ts';
import type { ScanDepth } from '../scan/scanner.ts';
import type { Item } from './data.ts';
import { discard, writeDraft } from './edit.ts';
import { knownHost } from './hosts.ts';
import type { Library } from './library.ts';
import { attemptFor, type PreparedChange } from './plans.ts';
import { type ChangeDiff, diffSnapshots } from './review-diff.ts';

export type { ConflictCause, Side };

/** In the order of a list. Only a skill that is `behind` can be renewed. A `clone` is behind too, but is left to git. */
const STATES = ['conflict', 'behind', 'clone', 'failed', 'skipped', 'gone', 'pinned', 'current'] as const;

/** Its key is the skill's ref, after its host where two hosts mean different skills by that. */
export interface UpdateItem extends Item {
  id: string;
  state: (typeof STATES)[number];
  source: string;
  /** Commits. */
  from?: string;
  to?: string;
  notes: readonly string[];
  /** Why it is `skipped` or `failed`. */
  refusal?: Refusal;
  /** The top of its working tree. */
  clone?: string;
  /** Those that would change, and those in conflict. */
  files: readonly string[];
  newPowers: readonly Power[];
  /** The answers to its conflicts, once there are any. */
  answers: readonly (Side | 'edited')[];
}

export interface ShownConflict {
  file: string;
  cause: ConflictCause;
  answer?: Side | 'edited';
  /** Each place in a text, with its line in the user's version of the merged file. Absent for what is no text. */
  hunks?: readonly ({ line: number } & Record<Side, readonly string[]>)[];
}

export interface UpdateDetail {
  conflicts: readonly ShownConflict[];
  diff: ChangeDiff;
}

interface Checked {
  item: UpdateItem;
  installed: Installed;
  /** Absent where no file would change. */
  audit?: UpdateAudit;
  renewal?: Renewal;
  /** The skill now, and as it would be. */
  trees?: readonly [Tree, Tree];
  drafts: Map<Conflict, string>;
}

const checksOf = memoizeWeak((_: Library) => new Map<string, Checked>());

const answerOf = ({ choices }: Renewal, conflict: Conflict): ShownConflict['answer'] => {
  const choice = choices.get(conflict);
  return typeof choice === 'object' ? 'edited' : choice;
};

async function compare(checked: Checked, before: Tree, after: Tree): Promise<void> {
  const { view, folder } = checked.installed;
  const names = [...new Set([...before.keys(), ...after.keys()])];
  const files = names.filter((name) => !sameEntry(before.get(name), after.get(name))).sort();
  checked.trees = [before, after];
  checked.audit = files.length > 0 ? await auditUpdate(view, folder, before, after) : undefined;
  const newPowers = checked.audit?.powers.flatMap(({ isNew, ...power }) => (isNew ? power : [])) ?? [];
  checked.item = { ...checked.item, files, newPowers };
}

/** Brings the item in step with the answers, which bear on its files and powers too. */
async function renewItem(checked: Checked, renewal: Renewal): Promise<void> {
  const [own] = renewal.copies;
  await compare(checked, own.mine, outcomeOf(renewal, own));
  const answers = [...new Set(conflictsOf(renewal).flatMap(({ conflict }) => answerOf(renewal, conflict) ?? []))];
  checked.item = { ...checked.item, answers, state: isSettled(renewal) ? 'behind' : 'conflict' };
}

async function mergeNewVersion(checked: Checked, newer: NewVersion): Promise<void> {
  const { installed } = checked;
  const { from, to, notes, base, theirs } = newer;
  const clone = installed.origin?.clone;
  checked.item = { ...checked.item, from, to, notes, ...(clone && { state: 'clone', clone }) };
  if (clone) return compare(checked, base ?? readFolder(installed.folder, () => false), theirs);
  const prepared = await prepareRenewal(installed, newer);
  if (!prepared.ok) checked.item = { ...checked.item, state: 'skipped', refusal: prepared };
  else {
    checked.renewal = prepared.value;
    await renewItem(checked, prepared.value);
  }
}

export interface CheckRequest {
  /** With none, every skill that has an origin. */
  targets: readonly string[];
  ref?: string;
  /** Pass over the targets that have no origin, as in a group. */
  isLenient?: boolean;
  /** Whose skills, besides those of the session's own host. By default, those of all that are present. */
  hosts?: readonly string[];
}

/** The session's own comes first. The others are scanned only if it does not have all the targets. */
async function findAmongHosts(library: Library, { targets, isLenient, hosts }: CheckRequest, job: JobOptions) {
  const views = [library.view];
  const own = targets.length > 0 && findInstalled(views, targets, isLenient);
  if (own && (own.ok || own.reason !== 'not_found')) return own;
  const others = hosts?.map(knownHost).filter(({ id }) => id !== library.host.id) ?? otherHosts(library.view);
  // Only a full scan tells which skills are managed.
  for (const [depth, same] of groupBy(others, ({ managed }): ScanDepth => (managed ? 'full' : 'head')))
    views.push(...(await library.loadViews(same, depth, job)));
  return findInstalled(views, targets, isLenient);
}

export async function checkUpdates(library: Library, request: CheckRequest, job: JobOptions) {
  const { env } = library;
  const found = await findAmongHosts(library, request, job);
  if (!found.ok) return found;
  const statuses = await checkInstalled(env, found.value, { ...job, ref: request.ref });
  const all = new Map<string, Checked>();
  await forEachInJob(job, 'Merging', found.value, (installed) => {
    const { view, skill, origin } = installed;
    const source = origin?.source ?? 'a managed source';
    const status = statuses.get(installed) as UpdateStatus;
    const item: UpdateItem = {
      key: all.has(skill.ref) ? `${view.host.id}:${skill.ref}` : skill.ref,
      id: skill.id,
      state: status.state,
      source: path.isAbsolute(source) ? shortPath(env, source) : source,
      notes: 'message' in status ? [status.message] : [],
      files: [],
      newPowers: [],
      answers: [],
      refusal: 'refusal' in status ? status.refusal : undefined,
    };
    const checked: Checked = { item, installed, drafts: new Map() };
    all.set(item.key, checked);
    if (status.state !== 'behind') return undefined;
    return mergeNewVersion(checked, status).catch((error) => {
      checked.renewal = undefined;
      checked.item = { ...item, state: 'failed', refusal: refuse('read_failed', errorMessage(error)) };
    });
  });
  job.signal?.throwIfAborted();
  const checks = checksOf(library);
  checks.clear();
  for (const [key, checked] of all) checks.set(key, checked);
  return ok(
    Array.from(all.values(), ({ item }) => item).sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state)),
  );
}

function hunksOf({ file, text }: Conflict): ShownConflict['hunks'] {
  const linesOf = (part: string) =>
    hideSecrets(Buffer.from(part, 'latin1').toString(), file).text.split('\n').slice(0, -1);
  let line = 1;
  return text?.segments.flatMap((segment) => {
    const start = line;
    line += textFor([segment], 'mine').split('\n').length - 1;
    return typeof segment === 'string'
      ? []
      : { line: start, mine: linesOf(segment.mine), theirs: linesOf(segment.theirs) };
  });
}

function snapshotOf(tree: Tree, names: readonly string[]): Snapshot {
  const snapshot = new Map<string, FileState>();
  for (const name of names) {
    const { kind, bytes } = tree.get(name) ?? {};
    const isExecutable = kind === 'executable' || undefined;
    if (kind === 'link') snapshot.set(name, { digest: '', linkTo: String(bytes), whyNoText: 'is a link' });
    else if (bytes) snapshot.set(name, { ...stateOfBytes(name, bytes, name === SKILL_FILE), isExecutable });
  }
  return snapshot;
}

export function describeUpdate(library: Library, { key }: { key: string }): UpdateDetail {
  const { renewal, trees, item } = checksOf(library).get(key) ?? {};
  const conflicts = (renewal ? conflictsOf(renewal) : []).map(({ copy, conflict }) => ({
    file: copy === renewal?.copies[0] ? conflict.file : briefPath(library.env, path.join(copy.folder, conflict.file)),
    cause: conflict.cause,
    answer: renewal && answerOf(renewal, conflict),
    hunks: looksPrivate(path.basename(conflict.file)) ? undefined : hunksOf(conflict),
  }));
  const [before, after] = [new Map(trees?.[0]), new Map(trees?.[1])];
  // An open conflict in a text shows as its two sides, so the diff has only the rest of that file.
  for (const conflict of renewal?.copies[0].merge.conflicts ?? [])
    if (conflict.text && conflict.sides.mine && !renewal?.choices.has(conflict))
      after.set(conflict.file, conflict.sides.mine);
  const diffs = diffSnapshots(snapshotOf(before, item?.files ?? []), snapshotOf(after, item?.files ?? []));
  return { conflicts, diff: { notes: [], files: diffs } };
}

/** The files to open in the editor, each with the line of its first conflict. One that was left unfinished is given again. */
export function openConflictDrafts(library: Library, { key }: { key: string }) {
  const { renewal, drafts } = checksOf(library).get(key) ?? {};
  const opened = (renewal ? conflictsOf(renewal) : []).flatMap(({ conflict }) => {
    const { file, text } = conflict;
    if (!text || !drafts) return [];
    const earlier = renewal?.choices.get(conflict);
    const bytes = typeof earlier === 'object' ? earlier : text.encode(markedText(text.segments));
    const draft = drafts.get(conflict) ?? writeDraft(library.env, file, bytes);
    drafts.set(conflict, draft);
    return { draft, line: hunksOf(conflict)?.[0]?.line };
  });
  return opened.length > 0 ? ok(opened) : refuse('no_text', 'None of its conflicts is in a text, so pick a side.');
}

async function readAnswer({ env }: Library, { installed }: Renewal, conflict: Conflict, draft: string) {
  const bytes = readIfPresent(draft);
  const kept = `Your text is in ${shortPath(env, draft)}.`;
  if (!bytes) return refuse('no_file', `The draft of ${conflict.file} is gone.`);
  if (holdsMarkers(plainText(bytes), conflict.text?.segments ?? []))
    return refuse('conflict', `${conflict.file} still holds conflict markers, so it is not saved. ${kept}`);
  const readable = await checkText(installed, conflict.file === SKILL_FILE ? bytes : undefined, 'the draft');
  return readable.ok ? ok(bytes) : refuse(readable.reason, `${readable.message} ${kept}`);
}

/** A side answers the conflicts that are open, or if none is, all of them anew. `edited` takes what the drafts hold. */
export async function settleConflicts(
  library: Library,
  { key, answer }: { key: string; answer: Side | 'edited' },
): Promise<Result<UpdateItem>> {
  const checked = checksOf(library).get(key);
  const renewal = checked?.renewal;
  if (!checked || !renewal) return refuse('not_found', 'That update is no longer there.');
  const answers = new Map(isSettled(renewal) && answer !== 'edited' ? [] : renewal.choices);
  for (const { conflict } of conflictsOf(renewal)) {
    const draft = checked.drafts.get(conflict);
    if (answer !== 'edited') answers.set(conflict, answers.get(conflict) ?? answer);
    else if (draft) {
      const read = await readAnswer(library, renewal, conflict, draft);
      if (!read.ok) return read;
      answers.set(conflict, read.value);
    }
  }
  renewal.choices = answers;
  await renewItem(checked, renewal);
  return ok(checked.item);
}

/** Renews those of the items that are behind and in no conflict. Their drafts go once that is done. */
export function prepareUpdate(library: Library, keys: readonly string[]): Result<PreparedChange> {
  const ready = keys.flatMap((key) => checksOf(library).get(key) ?? []).filter(({ item }) => item.state === 'behind');
  const renewals = ready.flatMap(({ renewal }) => renewal ?? []);
  const gained = ready.flatMap(({ audit, item }) =>
    audit && item.newPowers.length > 0 ? { ...audit, id: item.id } : [],
  );
  const [view = library.view, ...others] = new Set(renewals.map(({ installed }) => installed.view));
  return ok({
    attempt: attemptFor(library, { views: [view], areSeveral: others.length > 0 }, () => planRenewals(view, renewals)),
    powers: { gained, lingering: [] },
    extras(isDone) {
      if (isDone) for (const { drafts } of ready) for (const draft of drafts.values()) discard(path.dirname(draft));
      return {};
    },
  });
}
