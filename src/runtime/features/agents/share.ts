// Plans the links and copies that make skills visible to more agents, and foretells what each agent then gets.
import path from 'node:path';
import { copiesOf } from '../../catalog/rows.ts';
import { type LibraryView, readView } from '../../catalog/view.ts';
import { isPresent } from '../../changes/atomic.ts';
import { readIfPresent, resolveLinks } from '../../disk/files.ts';
import { findCommonProject, findOwningProject } from '../../disk/write-target.ts';
import { groupBy, memoize, memoizeWeak } from '../../model/collections.ts';
import { type Environment, isInside, shortPath } from '../../model/environment.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import type { Content, Plan, PlannedMove } from '../../model/plan.ts';
import { ok, type Refusal, type Result, refuse } from '../../model/result.ts';
import { VERDICT_WORDS } from '../../model/row.ts';
import { describeOwner, SKILL_FILE } from '../../model/skill.ts';
import { counted, formatNumber, listed, listedInFull } from '../../model/wording.ts';
import { PlanScanner } from '../../scan/planned.ts';
import { checkReadable } from '../lifecycle/add.ts';
import { planFolderCopy } from '../lifecycle/folder-contents.ts';
import { chooseRoot, resolveRoot, rootsByRealPath } from '../lifecycle/locations.ts';
import { findNeededVariable } from '../plugins/unpack.ts';
import type { Cell, GridRow } from './grid.ts';

export interface Sharing {
  /** The files that the user named one by one. If one of them cannot be shared, nothing is. */
  named: readonly GridRow[];
  /** Those of a filter or of marks. One that cannot be shared, or that would be a duplicate, is skipped. */
  matched: readonly GridRow[];
  /** The agents that should see them. */
  receivers: readonly LibraryView[];
  /** By default, that of each skill. */
  scope?: string;
  /** Also where a link would do. */
  copy?: boolean;
}

/** A link or a copy in a root. */
interface NewEntry {
  file: GridRow;
  path: string;
  /** Its root, with links resolved. */
  realRoot: string;
  /** The skill's real folder. */
  source: string;
  isLink: boolean;
}

/** A file that one agent does not get. */
export interface Skipped extends Pick<Refusal, 'reason' | 'message'> {
  id: string;
  path: string;
  host: string;
  /** `id` is the name of a profile that was not used. */
  isProfile?: true;
}

export interface Shares extends Pick<Sharing, 'receivers'> {
  entries: readonly NewEntry[];
  skipped: readonly Skipped[];
}

const isReadBy = (view: LibraryView, { realRoot, isLink }: NewEntry) =>
  rootsByRealPath(view).has(realRoot) && (!isLink || view.host.abilities.links === true);

const cellOf = ({ cells }: GridRow, { host }: LibraryView) => cells.find(({ view }) => view.host === host) as Cell;

/** The agent's copy of this file, or of another with its id. */
const twinOf = (file: GridRow, view: LibraryView) => cellOf(file, view).rows[0] ?? copiesOf(view, file.first.id)[0];

const pluginsOf = memoizeWeak(({ host, inventory }: LibraryView) => host.plugins?.list(inventory) ?? []);

/** The first variable in a skill that its agent fills in only within a plugin. */
function findPluginVariable({ first: { view, skill } }: GridRow): string | undefined {
  const variables = skill.plugin === undefined ? undefined : view.host.plugins?.ties?.variables;
  return variables && String(readIfPresent(skill.path) ?? '').match(variables)?.[0];
}

function whyUnshareable({ first, key, cells }: GridRow): Refusal | undefined {
  const folder = path.dirname(first.path);
  const isRoot = cells.some(({ view }) => [...rootsByRealPath(view).values()].includes(folder));
  if (path.basename(first.path) !== SKILL_FILE || isRoot)
    return refuse('not_shareable', `${shortPath(first.view.env, key)} has no skill folder of its own to share.`);
  const plugin = pluginsOf(first.view).find((each) => each.key === first.skill.plugin);
  const ties = first.view.host.plugins?.ties;
  const needed = plugin && ties && findNeededVariable(first.skill, plugin, ties);
  return needed ? refuse('needs_plugin', `${first.id} uses ${needed}, which works only in its plugin.`) : undefined;
}

/** Gathers the entries one by one, each with the earlier ones in mind. */
class EntryPlanner {
  readonly entries: NewEntry[] = [];
  readonly #sharing: Sharing;
  readonly #byFile = new Map<GridRow, NewEntry[]>();
  /** By the real path of each entry, and by each receiver's id with the id of the skill. */
  readonly #taken = new Map<string, NewEntry>();
  readonly #rootsFor = memoizeWeak((view: LibraryView) => memoize((scope) => chooseRoot(view, { scope })));
  readonly #realRoot = memoize(resolveRoot);

  constructor(sharing: Sharing) {
    this.#sharing = sharing;
  }

  rootFor = ({ first }: GridRow, view: LibraryView) =>
    this.#rootsFor(view)(this.#sharing.scope ?? (first.scope === 'project' ? 'project' : 'user'));

  /** An agent whose root others read too comes first, since its entry may serve them all. */
  inTurn(file: GridRow): LibraryView[] {
    const { receivers } = this.#sharing;
    const readerCount = (view: LibraryView) => {
      const root = this.rootFor(file, view);
      return root.ok
        ? receivers.filter((other) => rootsByRealPath(other).has(this.#realRoot(root.value.path))).length
        : 0;
    };
    return receivers.toSorted((a, b) => readerCount(b) - readerCount(a));
  }

  /** Gives the reason if the agent cannot get the file. */
  async add(file: GridRow, view: LibraryView, allowsTwin: boolean): Promise<Refusal | undefined> {
    const [{ first, key }, { host, env }] = [file, view];
    const { verdict, rows } = cellOf(file, view);
    if (rows[0])
      return refuse(
        'seen',
        `${host.label} sees ${first.id} already, as ${rows[0].key}. It is ${VERDICT_WORDS[verdict]} there.`,
      );
    const nameKey = `${host.id} ${first.id.toLowerCase()}`;
    const earlier = this.#byFile.get(file) ?? [];
    const served = earlier.find((entry) => isReadBy(view, entry));
    if (served) return void this.#taken.set(nameKey, served);
    const unshareable = whyUnshareable(file);
    if (unshareable) return unshareable;
    const twin = allowsTwin ? undefined : (twinOf(file, view) ?? this.#taken.get(nameKey)?.file.first);
    if (twin) return refuse('duplicate', `${host.label} would have ${first.id} twice, with ${twin.key}.`);
    const readable = await checkReadable(host, first.path, first.id);
    if (!readable.ok) return readable;
    const root = this.rootFor(file, view);
    if (!root.ok) return root;

    const [name, source] = [path.basename(path.dirname(first.path)), resolveLinks(path.dirname(first.path))];
    const [place, realRoot] = [path.join(root.value.path, name), this.#realRoot(root.value.path)];
    const rival = this.#taken.get(path.join(realRoot, name));
    if (rival)
      return refuse('exists', `${first.id} and ${rival.file.first.key} would both be ${shortPath(env, place)}.`);
    if (isPresent(place)) return refuse('exists', `${shortPath(env, place)} exists, and skilltop overwrites nothing.`);
    // A folder that is not the user's may go with the next update.
    const needsCopy = path.dirname(key) !== source || !host.abilities.links || describeOwner(first.skill);
    const entry = { file, path: place, realRoot, source, isLink: !this.#sharing.copy && !needsCopy };
    const content = contentOf(env, entry);
    if (!content.ok) return content;
    this.entries.push(entry);
    this.#byFile.set(file, [...earlier, entry]);
    this.#taken.set(path.join(realRoot, name), entry).set(nameKey, entry);
    return undefined;
  }
}

/** Of two files with one name, the one that its agents use should get that name. */
const isShadowed = ({ cells }: GridRow) => cells.every(({ rows }) => rows.every(({ status }) => status === 'shadowed'));

/** Decides where each file goes for each agent. This is the slow part, and is done once for a change. */
export async function chooseEntries(sharing: Sharing, job: JobOptions): Promise<Result<Shares>> {
  const named = new Set(sharing.named);
  const matched = sharing.matched.filter((file) => !named.has(file));
  const files = [...named, ...matched.filter((file) => !isShadowed(file)), ...matched.filter(isShadowed)];
  const { receivers } = sharing;
  const planner = new EntryPlanner(sharing);
  const skipped: Skipped[] = [];
  let refusal: Refusal | undefined;
  await forEachInJob(job, 'Planning the links and copies', files, async (file) => {
    const [isNamed, seenBy] = [named.has(file), receivers.filter((view) => cellOf(file, view).rows.length > 0)];
    for (const view of refusal ? [] : planner.inTurn(file)) {
      const cause = await planner.add(file, view, isNamed);
      // Among several agents, some always see the file already.
      if (!cause || (cause.reason === 'seen' && seenBy.length < receivers.length)) continue;
      const { reason, message } = cause;
      if (isNamed) refusal ??= reason === 'seen' ? refuse('not_shareable', message) : cause;
      else skipped.push({ id: file.first.id, path: file.key, host: view.host.id, reason, message });
    }
  });
  return refusal ?? ok({ receivers, entries: planner.entries, skipped });
}

/**
 * A link is relative where it moves together with its target, since both lie in one project or in the home folder.
 * Real paths decide that, because a link is followed from the folder in which it really lies.
 */
function linkTarget(env: Environment, { realRoot, source }: NewEntry): string {
  const holdsBoth = (folder: string | undefined) =>
    folder !== undefined && [realRoot, source].every((each) => isInside(resolveLinks(folder), each));
  const movesTogether = holdsBoth(env.home) || holdsBoth(findCommonProject(env, [realRoot, source]));
  return movesTogether ? path.relative(realRoot, source) : source;
}

function contentOf(env: Environment, entry: NewEntry): Result<Content> {
  if (!isPresent(entry.source)) return refuse('not_found', `${shortPath(env, entry.source)} is no longer there.`);
  return entry.isLink ? ok({ linkTo: linkTarget(env, entry) }) : planFolderCopy(entry.source);
}

const idsOf = (entries: readonly NewEntry[]) =>
  [...new Set(entries.map(({ file }) => file))].map(({ first }) => first.id);

function describeKinds(env: Environment, entries: readonly NewEntry[]): string[] {
  const copies = entries.filter(({ isLink }) => !isLink).length;
  const projectOf = memoize((root) => findOwningProject(env, root));
  const leadOut = entries.filter(({ isLink, realRoot, source }) => {
    const project = projectOf(realRoot);
    return isLink && project !== undefined && !isInside(resolveLinks(project), source);
  });
  const notes: string[] = [];
  if (copies > 0) {
    const which = entries.length === 1 ? 'It is a copy' : `${counted(copies, 'is a copy', 'are copies')}`;
    notes.push(`${which}, so later edits to one do not reach the other.`);
  }
  const tied = entries.filter(({ file }) => findPluginVariable(file));
  if (tied[0])
    notes.push(
      `Outside a plugin, variables such as ${findPluginVariable(tied[0].file)} stay plain text: ${listed(idsOf(tied))}.`,
    );
  if (leadOut.length > 0)
    notes.push(
      `The project will link to ${listedInFull(idsOf(leadOut))} outside itself. In a clone, only a copy would work.`,
    );
  return notes;
}

/** What the entries mean for one agent, beyond what was asked for. */
function describeReader(view: LibraryView, { entries, receivers }: Shares): string[] {
  const read = entries.filter((entry) => isReadBy(view, entry));
  const twins = read.flatMap(({ file }) => twinOf(file, view)?.key ?? []);
  const gained = idsOf(read.filter(({ file }) => !twinOf(file, view)));
  const isReceiver = receivers.includes(view);
  const reads = isReceiver ? view.host.label : `${view.host.label} reads that folder too, and`;
  const duplicates = twins.length === 1 ? 'the new entry is a duplicate' : 'the new entries are duplicates';
  return [
    ...(twins.length > 0 ? [`${reads} has ${listedInFull(twins)} already, so ${duplicates} for it.`] : []),
    ...(gained.length > 0 && !isReceiver
      ? [
          `${reads} will get ${gained.length > 3 && gained.length === idsOf(entries).length ? 'them' : listedInFull(gained)} as well.`,
        ]
      : []),
  ];
}

/** A sentence for each reason, however many files it holds for. */
function describeSkipped(skipped: readonly Skipped[], receivers: readonly LibraryView[]): string[] {
  const groups = groupBy(skipped, ({ reason, host }) => (reason === 'seen' ? reason : `${reason} ${host}`));
  return Array.from(groups.values(), (group) => {
    const ids = [...new Map(group.map(({ path, id }) => [path, id])).values()];
    const { reason, message } = group[0] as Skipped;
    const which = ids.length > 3 ? `${formatNumber(ids.length)} (${listedInFull(ids)})` : listed(ids);
    if (reason !== 'seen') return `Skipped ${which}. ${ids.length > 1 ? 'For example: ' : ''}${message}`;
    return `Skipped ${ids.length > 3 ? formatNumber(ids.length) : which}, which ${receivers.length > 1 ? 'each of these agents' : receivers[0]?.host.label} sees already.`;
  });
}

/** The plan for the chosen entries, from their folders as they are now. */
export function planShares(views: readonly LibraryView[], shares: Shares): Result<Plan> {
  const { entries, receivers, skipped } = shares;
  const { env } = views[0] as LibraryView;
  const moves: PlannedMove[] = [];
  for (const entry of entries) {
    const content = contentOf(env, entry);
    if (!content.ok) return content;
    moves.push({ kind: 'create', path: entry.path, content: content.value });
  }
  const ids = idsOf(entries);
  const gains = (view: LibraryView) =>
    entries.some((entry) => isReadBy(view, entry) && cellOf(entry.file, view).rows.length === 0);
  const labels = (entries.length > 0 ? receivers.filter(gains) : receivers).map(({ host }) => host.label);
  return ok({
    action: 'share',
    subject: `${ids.length === 1 ? ids[0] : counted(ids.length, 'skill')} with ${labels.length > 2 ? counted(labels.length, 'agent') : listed(labels)}`,
    refs: [...new Set(entries.map(({ file }) => file.first.key))],
    notes: [
      ...describeKinds(env, entries),
      ...views.flatMap((view) => describeReader(view, shares)),
      ...describeSkipped(skipped, receivers),
    ],
    edits: [],
    moves,
  });
}

/** The entries that lie in an agent's roots, each under the path by which that agent knows it. */
export const entriesIn = (view: LibraryView, { entries }: Shares) =>
  entries.flatMap((entry) => {
    const [root, name] = [rootsByRealPath(view).get(entry.realRoot), path.basename(entry.path)];
    return root === undefined ? [] : { ...entry, path: path.join(root, name), entry: path.join(entry.realRoot, name) };
  });

/** The agent's view once the entries are there. Nothing if it does not read their roots. */
export async function viewWithShares(view: LibraryView, shares: Shares): Promise<LibraryView | undefined> {
  const folders = entriesIn(view, shares);
  if (folders.length === 0) return undefined;
  return readView(view, await view.host.discover(view.env, new PlanScanner(view.env, folders), 'head'));
}
