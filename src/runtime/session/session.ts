// The one API that front ends call. Commands and the server hold a session in process, and the app holds one in its
// worker, so every argument and result is plain data. Reads answer at once from what has been scanned. Changes and
// jobs are asynchronous, and their code is loaded only when it is first needed.

import { scanDepthFor } from '../catalog/filter.ts';
import { rowsOf, skillRows } from '../catalog/rows.ts';
import { resolveTarget, skillsFor, splitTargets, withMatches } from '../catalog/targets.ts';
import { type LibraryView, withContext } from '../catalog/view.ts';
import { effectBetween, reportAfterSetting } from '../catalog/what-if.ts';
import { budgetSettings, fittingOf } from '../catalog/windows.ts';
import { memoizeWeak } from '../model/collections.ts';
import type { Effect } from '../model/effect.ts';
import { filterTerms, isChangeTerm, needsPowers, needsUsage } from '../model/filter.ts';
import type { SetIntent, Switch, SwitchIntent } from '../model/intent.ts';
import type { JobOptions } from '../model/job.ts';
import type { SelectionContext } from '../model/report.ts';
import { catalogText } from '../model/report.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { budget } from './budget.ts';
import type { ChangeOptions, ChangeReport } from './changes.ts';
import type {
  CatalogTotals,
  Detail,
  GroupDetail,
  Item,
  Marked,
  Marks,
  Members,
  Overview,
  Range,
  Start,
} from './data.ts';
import { type DetailOptions, readDetail } from './detail.ts';
import { describeGroup, type Header } from './folding.ts';
import type { Following } from './following.ts';
import type { CellReason } from './grid.ts';
import { whyUsageIsUnknown } from './hosts.ts';
import { inventory, outline } from './inventory.ts';
import { type Job, type JobName, type JobResult, runJob } from './jobs.ts';
import { Library, type SessionHooks, totalsOf } from './library.ts';
import {
  findMarked,
  type ListName,
  type ListSources,
  type Matches,
  type PageOf,
  pageOf,
  type QueryOf,
} from './lists.ts';
import { review } from './migrations.ts';
import type { PlanHandle } from './plans.ts';
import type { ChangeRequest, RevertRequest } from './requests.ts';
import { skills } from './skill-lists.ts';

/** What a command needs to have read, beyond each skill's frontmatter. */
export interface Needs {
  bodies?: boolean;
  /** `required` is for an answer that would be wrong without it. */
  usage?: 'optional' | 'required';
  /** Whatever this filter needs. */
  filter?: string;
}

/** The catalog under another window or other settings, and how it differs from the present one. */
export interface Simulation {
  catalog: CatalogTotals;
  effect: Effect;
}

type AnyMatches = Matches<Item, Item, unknown>;

/** The last matches of each list. They hang on the view, so that they do not keep an old one alive. */
const matchesOf = memoizeWeak(
  (_: LibraryView | Library) => new Map<ListName, { signature: string; matches: AnyMatches }>(),
);

export class Session {
  readonly #library: Library;

  constructor(start: Start, hooks?: SessionHooks) {
    this.#library = new Library(start, hooks);
  }

  /** Reads the library once. */
  async scan({ bodies, usage, filter = '' }: Needs = {}, job: JobOptions = {}): Promise<Result<Overview>> {
    const library = this.#library;
    const test = library.parseFilter(filter, true, new Map());
    if (!test.ok) return test;
    await library.prepareFilter(filter);
    await library.scan([library.host], bodies ? 'full' : scanDepthFor(filter));
    if (needsPowers(filter)) await library.readPowers(library.host, job);
    if (filterTerms(filter).some(({ text }) => isChangeTerm(text))) {
      const fault = await runJob(library, { kind: 'look', dryRun: true }, job);
      if (fault) return fault;
    }
    const isRequired = usage === 'required' || needsUsage(filter);
    if (usage || isRequired) await library.readUsage(library.host, job);
    if (isRequired && !library.view.usage) return refuse('usage_unknown', whyUsageIsUnknown(library.start.host));
    return ok(library.overview());
  }

  /** Reads the library and its usage, and goes on following them. Each change is an event. */
  async follow(): Promise<void> {
    const { Following } = await import('./following.ts');
    await this.#library.prepareFilter();
    this.#library.following ??= new Following(this.#library, {
      depth: 'full',
      readsUsage: true,
      readsPowers: true,
      readsProfiles: true,
    });
  }

  /** In a large library, only the skill files on screen are watched, and the rest are checked every few seconds. */
  watchOnly(...files: Parameters<Following['setOnScreen']>): void {
    this.#library.following?.setOnScreen(...files);
  }

  /** Resolves when every change on disk so far has been seen. */
  rescan(): Promise<void> {
    return this.#library.rescan();
  }

  overview(): Overview {
    return this.#library.overview();
  }

  rows<Name extends ListName>(query: QueryOf<Name>, range?: Range): PageOf<Name> {
    return pageOf(this.#matches(query), range) as PageOf<Name>;
  }

  /** The catalog as the model reads it. */
  catalogText(): string {
    return catalogText(this.#library.view.report);
  }

  marked(query: QueryOf<ListName>, marks: Marks): Marked {
    return findMarked(this.#matches(query), marks);
  }

  /** The rows of a group of the outline, folded or not. */
  members(query: QueryOf<ListName>, key: string): Members {
    const rows = this.#header(query, key)?.members ?? [];
    return {
      switchable: rows.filter(({ skill }) => skill?.valid).map(({ key }) => key),
      others: rows.filter(({ skill, status }) => (skill ? !skill.valid : status === 'unseen')).map(({ key }) => key),
    };
  }

  /** Nothing for a group that has just gone. */
  groupDetail(query: QueryOf<'outline'>, key: string, skipWhatIfs?: boolean): GroupDetail | undefined {
    const header = this.#header(query, key);
    return header && describeGroup(this.#library.view, header, skipWhatIfs);
  }

  #header(query: QueryOf<ListName>, key: string): Header | undefined {
    return this.#matches(query).marking?.groups?.find((group) => group.key === key) as Header | undefined;
  }

  #matches(query: QueryOf<ListName>): AnyMatches {
    const library = this.#library;
    const known = matchesOf(library.isScanned() ? library.view : library);
    const signature = `${library.version} ${JSON.stringify(query)}`;
    const last = known.get(query.list);
    if (last?.signature === signature) return last.matches;
    const sources: Partial<ListSources> = { inventory, outline, skills, budget, review, ...library.lists };
    const source = sources[query.list] as ((library: Library, query: QueryOf<ListName>) => AnyMatches) | undefined;
    if (!source) throw new Error(`The ${query.list} list is there only after its job has run.`);
    const matches = source(library, query);
    known.set(query.list, { signature, matches });
    return matches;
  }

  /** The target is a row's key, or an id with one copy. */
  detail(target: string, options?: DetailOptions): Result<Detail> {
    const { view } = this.#library;
    // One pass is quicker than the index of refs, which each change would make anew.
    const exact = rowsOf(view).find(({ key }) => key === target);
    const row = exact ? ok(exact) : resolveTarget(view, target);
    return row.ok ? ok(readDetail(view, row.value, options)) : row;
  }

  /** For a file of the list of agents, why each host has its verdict, or only the host of one column. */
  cellReasons(key: string, column?: number): CellReason[] {
    return this.#library.explainFile?.(this.#library, key, column) ?? [];
  }

  /** The refs of the skills that the targets name, then of the valid ones that the filter matches. */
  findRefs(targets: readonly string[], filter?: string): Result<string[]> {
    const library = this.#library;
    const named = skillsFor(library.view, targets);
    if (!named.ok) return named;
    const rows = withMatches(named.value, filter, {
      noun: 'valid skill',
      parse: (text) => library.parseFilter(text),
      list: () => skillRows(library.view).filter(({ skill }) => skill.valid),
    });
    return rows.ok ? ok(rows.value.map(({ key }) => key)) : rows;
  }

  /** As `findRefs`, for a switch, whose targets may also name plugins. */
  findSwitchTargets(
    action: Switch,
    targets: readonly string[],
    filter?: string,
  ): Result<Pick<SwitchIntent, 'refs' | 'plugins'>> {
    const { view } = this.#library;
    const split = splitTargets([view], targets, action);
    if (!split.ok) return split;
    const refs = this.findRefs(split.value.skills, filter);
    return refs.ok ? ok({ refs: refs.value, plugins: split.value.plugins.get(view) }) : refs;
  }

  /** The whole inventory and report, for a program. They grow with the library, so a screen asks for `rows` instead. */
  selection() {
    const { inventory, report } = this.#library.view;
    return { inventory, report };
  }

  /** How the prediction compares with the newest catalog that the host logged. */
  agreement() {
    const { view } = this.#library;
    return view.host.agreement?.(view);
  }

  /** The host's settings for its budget, and the values that would make everything fit. */
  budgetSettings() {
    const { view } = this.#library;
    return { settings: budgetSettings(view), fitting: fittingOf(view) };
  }

  simulate(change: SetIntent | { context: SelectionContext }): Simulation {
    const { view } = this.#library;
    const report = 'context' in change ? withContext(view, change.context).report : reportAfterSetting(view, change);
    return { catalog: totalsOf({ ...view, report }), effect: effectBetween(view, { ...view, report }) };
  }

  /** Shows the library under another window from now on. Gives the effect, once there is a library. */
  setContext(context: SelectionContext): Effect | undefined {
    const library = this.#library;
    const before = library.isScanned() ? library.view : undefined;
    library.setContext(context);
    library.announce();
    return before && effectBetween(before, library.view);
  }

  /** Plans a change and writes nothing. The report's handle names the plan until another is previewed. */
  async preview(change: ChangeRequest | PlanHandle, options: ChangeOptions = {}): Promise<Result<ChangeReport>> {
    return (await import('./changes.ts')).previewChange(this.#library, change, options);
  }

  /** Makes a change. It is planned again under the write lock, so it never overwrites what has changed meanwhile. */
  async apply(change: ChangeRequest | PlanHandle, options: ChangeOptions = {}): Promise<Result<ChangeReport>> {
    return (await import('./changes.ts')).applyChange(this.#library, change, options);
  }

  /** Takes back the change that is named, else the newest in this project. With `direction`, it can redo one instead. */
  undo(which: Omit<RevertRequest, 'kind'> = {}, options: ChangeOptions = {}): Promise<Result<ChangeReport>> {
    return this.apply({ kind: 'revert', ...which }, options);
  }

  /** Runs work that may take long. With a signal, it leaves the session free to answer reads meanwhile. */
  run<Name extends JobName>(job: Job<Name>, options: JobOptions = {}): Promise<JobResult<Name>> {
    return runJob(this.#library, job, options);
  }

  async close(): Promise<void> {
    await this.#library.following?.close();
  }
}
