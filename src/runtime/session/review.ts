// The skills that appeared, changed or left: the session's last look at them, their rows in the review, and accepting.

import { isDeepStrictEqual } from 'node:util';
import { candidatesFor, rowsByRef } from '../catalog/targets.ts';
import type { LibraryView } from '../catalog/view.ts';
import type { Accepted } from '../changes/accepted.ts';
import { confirmChanges, findUnshown, noteShown, planAccept, refuseAsUnseen } from '../features/review/accept.ts';
import type { Change, SkillChange } from '../features/review/difference.ts';
import { look, type Survey } from '../features/review/look.ts';
import { applyPlan } from '../hosts/apply.ts';
import { groupBy, memoizeWeak } from '../model/collections.ts';
import { matchesWords } from '../model/filter.ts';
import { type JobOptions, pauseAfterReading } from '../model/job.ts';
import { didYouMean, nearest } from '../model/nearest.ts';
import { groupByPlugin } from '../model/plugin.ts';
import { ok, type Refusal, type Result, refuse } from '../model/result.ts';
import { foldText } from '../model/wording.ts';
import type { ChangeItem, ReviewItem, ShownChange } from './data.ts';
import type { Library } from './library.ts';
import type { ListSources } from './lists.ts';
import { review as migrations } from './migrations.ts';
import type { PreparedChange } from './plans.ts';
import { plainSkillRow, rowTest, skillsOf } from './skill-lists.ts';

interface LastLook {
  changes: readonly Change[];
  /** Why there is no answer. */
  fault?: Refusal;
  whyUnrecorded?: string;
  survey?: Survey;
  record?: Accepted;
  /** What was looked at, and when the next look is due though that has not changed. */
  inventory?: unknown;
  dueAt: number;
  restsUntil: number;
}

const lastOf = memoizeWeak((_: Library): LastLook => ({ changes: [], dueAt: 0, restsUntil: 0 }));

const LEAST_PAUSE_MS = 10_000;
/** In a library of more skills, a run of changes does not set off a look for each. */
const MOST_SKILLS_WITHOUT_REST = 1500;

export interface LookRequest {
  dryRun?: boolean;
  /** Only if the library has changed since the last look, or that is old. */
  ifDue?: boolean;
}

/** Gives the cause if the changes cannot be told. */
export async function runLook(
  library: Library,
  { dryRun, ifDue }: LookRequest,
  job: JobOptions,
): Promise<Refusal | undefined> {
  const [last, start] = [lastOf(library), performance.now()];
  const isDue = start > last.dueAt || (last.inventory !== library.view.inventory && start > last.restsUntil);
  if (ifDue && (!isDue || library.isWriting)) return undefined;
  const { view } = library;
  if (!(await lookAt(library, view, { ...job, mayWrite: !dryRun }))) return undefined;
  const end = performance.now();
  last.inventory = view.inventory;
  last.dueAt = end + Math.max(LEAST_PAUSE_MS, pauseAfterReading(view.inventory.skills.length, end - start));
  last.restsUntil = view.inventory.skills.length > MOST_SKILLS_WITHOUT_REST ? end + 3 * (end - start) : 0;
  return last.fault;
}

/** False if a write came in between, so that the result may be out of date. */
async function lookAt(library: Library, view: LibraryView, options: Parameters<typeof look>[1]): Promise<boolean> {
  const [last, { writeCount }] = [lastOf(library), library];
  const found = await look(view, { ...options, record: last.record });
  if (library.writeCount !== writeCount) return false;
  const { changes = [], whyUnrecorded, survey, record }: Partial<LastLook> = found.ok ? found.value : {};
  const fault = found.ok ? undefined : found;
  const isSame =
    library.changes !== undefined &&
    isDeepStrictEqual([fault, whyUnrecorded], [last.fault, last.whyUnrecorded]) &&
    isDeepStrictEqual(survey?.partlyCompared, last.survey?.partlyCompared) &&
    isDeepStrictEqual(changes.map(plainChange), last.changes.map(plainChange));
  Object.assign(last, { changes, fault, whyUnrecorded, survey, record });
  if (isSame) return true;
  library.lists.review = review;
  library.changes = {
    kinds: new Map(changes.map(({ ref, kind }) => [ref, kind])),
    count: groupByPlugin(changes).length,
    isKnown: found.ok,
    compareAgain: () => lookAt(library, library.view, { mayWrite: false, earlier: last.survey, ...sliced(library) }),
  };
  library.version++;
  library.announce();
  return true;
}

/** In the app, long work must leave room for reads. */
const sliced = ({ following }: Library): JobOptions => (following ? { onProgress() {} } : {});

function plainChange(change: Change): ShownChange {
  const { id, ref, kind, type, path, plugin, files, newPowers, stamp } = change;
  return { key: keyOf(change), id, ref, kind, type, path, plugin, files, newPowers, stamp };
}

/** It differs from the ref, under which the same skill may stand among the migrations. */
const keyOf = ({ kind, type, ref }: SkillChange) =>
  `${kind === 'removed' || type === 'plugin' ? 'other' : 'skill'} ${ref}`;
const groupKeyOf = ({ plugin }: SkillChange) => `group ${plugin?.key}`;

interface Entry extends Pick<ChangeItem, 'kind' | 'key' | 'standsFor' | 'isInGroup' | 'isHeading'> {
  members: readonly Change[];
}

function entriesOf(changes: readonly Change[]): Entry[] {
  return groupByPlugin(changes).flatMap((members) => {
    const isInGroup = members.length > 1;
    const rows = members.map((change): Entry => ({ kind: 'change', key: keyOf(change), members: [change], isInGroup }));
    return isInGroup
      ? [{ kind: 'change', key: groupKeyOf(members[0] as Change), members, standsFor: 0 }, ...rows]
      : rows;
  });
}

/** The migrations, and after them the changes. */
const review: ListSources['review'] = (library, query) => {
  const first = migrations(library, query);
  const { changes, fault, whyUnrecorded, survey } = lastOf(library);
  const rowOf = ({ kind, ref }: Change) => (kind === 'removed' ? undefined : rowsByRef(library.view).get(ref));
  const test = rowTest(library, query);
  const shown = changes.filter((change) => {
    if (!test?.ok) return !test;
    const [row, words] = [rowOf(change), `${change.ref} is:${change.kind === 'added' ? 'new' : 'changed'}`];
    return row ? test.value(row) : matchesWords(query.filter ?? '', change.kind === 'removed' ? change.ref : words);
  });
  const isChange = (item: object): item is Entry => 'members' in item;
  const entries = entriesOf(shown);
  if (first.items.length > 0 && entries.length > 0)
    entries.unshift({ kind: 'change', key: 'changes', members: [], isHeading: true });
  function toPlain({ members, ...entry }: Entry): ReviewItem {
    const row = members.length === 1 ? rowOf(members[0] as Change) : undefined;
    return { ...entry, changes: members.map(plainChange), row: row && plainSkillRow(row) };
  }
  return {
    ...first,
    items: [...first.items, ...entries],
    summary: { ...first.summary, fault, whyUnrecorded, partlyCompared: survey?.partlyCompared },
    toPlain: (item, index) => (isChange(item) ? toPlain(item) : first.toPlain(item, index)),
    marking: {
      all: [...(first.marking?.all ?? []), ...entriesOf(changes)],
      skillsOf(item) {
        if (!isChange(item)) return first.marking?.skillsOf(item);
        const row = item.members.length === 1 ? rowOf(item.members[0] as Change) : undefined;
        return (row && skillsOf(row)) ?? [[]];
      },
    },
  };
};

/** A target is a row's key, a ref, an id that only one change has, or a plugin. */
function findChanges(library: Library, targets: readonly string[]): Result<Change[]> {
  const { changes, fault } = lastOf(library);
  if (fault) return fault;
  const byKey = groupBy(changes, keyOf);
  const found = new Set<Change>();
  for (const target of targets) {
    const is = (name: string | undefined) => name !== undefined && foldText(name) === foldText(target);
    const inPlugin = () =>
      changes.filter(
        (each) => each.plugin && [groupKeyOf(each), each.plugin.key, `plugin:${each.plugin.key}`].some(is),
      );
    const skills = () => changes.filter(({ type, id, ref }) => type === 'skill' && (is(ref) || is(id)));
    const matches = [
      () => byKey.get(target) ?? [],
      inPlugin,
      skills,
      () => changes.filter((each) => is(each.plugin?.name)),
    ].reduce<Change[]>((some, find) => (some.length > 0 ? some : find()), []);
    const groups = groupByPlugin(matches);
    if (groups.length > 1)
      return refuse(
        'ambiguous',
        `"${target}" fits several changes. Name one: ${matches.map(({ ref }) => ref).join(', ')}`,
      );
    if (groups.length === 0) {
      const close = nearest(target, changes, ({ id, ref }) => [id, ref]).map(({ ref }) => ref);
      return candidatesFor(library.view, target).length > 0
        ? refuse('not_under_review', `${target} has not changed since it was accepted.`)
        : refuse('not_found', `"${target}" is not among the changes.${didYouMean(close)}`);
    }
    for (const change of matches) found.add(change);
  }
  return ok([...found]);
}

export interface ShowRequest {
  /** By default, all. */
  targets?: readonly string[];
  /** Which of them need a diff. */
  diffs?: 'edited' | 'all';
  /** A later `accept` of a command takes only these versions. */
  remember?: boolean;
}

/** Changes of the last look, with their diffs. */
export async function showChanges(library: Library, { targets, diffs, remember }: ShowRequest) {
  const found = targets ? findChanges(library, targets) : ok(lastOf(library).changes);
  if (!found.ok) return found;
  if (remember) await noteShown(library.env, found.value);
  const needsDiff = ({ kind }: Change) => diffs === 'all' || diffs === kind;
  const differ = found.value.some(needsDiff) ? await import('./review-diff.ts') : undefined;
  return ok(
    found.value.map(
      (change): ShownChange => ({
        ...plainChange(change),
        diff: needsDiff(change) ? differ?.diffChange(library.env, change) : undefined,
      }),
    ),
  );
}

export interface AcceptRequest {
  kind: 'accept';
  /** By default, all changes. */
  targets?: readonly string[];
  /** The stamps of the versions that the user sees. By default, those that `show changes` remembered. */
  stamps?: readonly string[];
}

export function prepareAccept(library: Library, { targets, stamps }: AcceptRequest): Result<PreparedChange> {
  const { host, env } = library;
  const { fault, changes: all } = lastOf(library);
  const found = fault ?? (targets ? findChanges(library, targets) : ok(all));
  if (!found.ok) return found;
  const [changes, seen] = [found.value, new Set(stamps)];
  const unseen = stamps ? changes.filter(({ stamp }) => !seen.has(stamp)) : findUnshown(env, changes, !targets);
  if (unseen.length > 0) return refuseAsUnseen(unseen);
  return ok({
    async attempt(dryRun) {
      const confirmed = await confirmChanges(env, changes, dryRun, sliced(library));
      if (!confirmed.ok) lastOf(library).dueAt = 0;
      const made = confirmed.ok
        ? await applyPlan({ host: host.id }, env, () => planAccept(host, env, changes), dryRun)
        : confirmed;
      if (made.ok && made.value.done) await noteShown(env, changes, true);
      return made;
    },
  });
}

/** The changes that these rows of the review stand for, or with none, all that the filter matches. */
export function findShown(library: Library, { keys, filter }: { keys?: readonly string[]; filter: string }) {
  const wanted = keys && new Set(keys);
  const items = review(library, { list: 'review', filter }).items as Entry[];
  const changes = new Set(items.flatMap(({ key, members = [] }) => (!wanted || wanted.has(key) ? members : [])));
  return Array.from(changes, plainChange);
}
