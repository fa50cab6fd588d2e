// The state behind a session: what was scanned for each host, and the views that are made from that.

import { isDeepStrictEqual } from 'node:util';
import { parseFilter } from '../catalog/filter.ts';
import { lockFilesOf } from '../catalog/origins.ts';
import type { SkillRow } from '../catalog/rows.ts';
import { type LibraryView, readView, withContext } from '../catalog/view.ts';
import { loadOf, unknownModelOf } from '../catalog/windows.ts';
import { readFileDigest } from '../disk/files.ts';
import { scanHosts } from '../features/agents/views.ts';
import type { EventReceipt } from '../features/receipts/events.ts';
import { isPresent } from '../hosts/presence.ts';
import { haveSameItems } from '../model/collections.ts';
import type { Effect } from '../model/effect.ts';
import type { Environment } from '../model/environment.ts';
import { abbreviates, type ChangeKind, filterTerms } from '../model/filter.ts';
import type { Host } from '../model/host.ts';
import type { JobOptions, Progress } from '../model/job.ts';
import { type Decision, overflows, type SelectionContext, type SkillSelectionReport } from '../model/report.ts';
import { type Tally, tallyOf, verdictOf } from '../model/row.ts';
import type { Discovery, Inventory } from '../model/skill.ts';
import type { Usage } from '../model/usage.ts';
import { formatNumber } from '../model/wording.ts';
import { type ScanDepth, Scanner } from '../scan/scanner.ts';
import type { CatalogTotals, Overview, SessionEvent, Start } from './data.ts';
import type { Following } from './following.ts';
import type { CellReason } from './grid.ts';
import { hasOtherAgents, hostInfo, knownHost, readSetting } from './hosts.ts';
import type { ListSources } from './lists.ts';

export interface SessionHooks {
  onEvent?(event: SessionEvent): void;
  /** Called every few milliseconds during work that cannot yield. It may answer reads and abort jobs that are waiting. */
  whileBusy?(): void;
  /** Keeps the process from ending until the function that it gives is called. By default, a write holds back signals. */
  holdExit?(): () => void;
}

const BUSY_SLICE_MS = 4;
const PROGRESS_EVERY = 250;

export class Library {
  readonly start: Start;
  readonly host: Host;
  readonly env: Environment;
  /** The lists whose code is loaded only by the job that fills them. */
  readonly lists: Partial<ListSources> = {};
  /** Comes with the list of agents. */
  explainFile: ((library: Library, key: string, column?: number) => CellReason[]) | undefined;
  following: Following | undefined;
  /** Known once the receipts have been read. */
  lastCatalogSent: EventReceipt | undefined;
  /** What waits for review, once the skills have been compared with their accepted versions. */
  changes:
    | { kinds: ReadonlyMap<string, ChangeKind>; count: number; isKnown: boolean; compareAgain(): Promise<unknown> }
    | undefined;
  profile: Overview['profile'];
  depth: ScanDepth = 'head';
  version = 0;
  /** How many writes have begun, and whether one is under way. */
  writeCount = 0;
  isWriting = false;

  readonly hooks: SessionHooks;
  readonly #discoveries = new Map<Host, Discovery>();
  /** A host is in it once its records have been read, even if it has none. */
  readonly #usages = new Map<Host, Usage | undefined>();
  readonly #powers = new Map<Host, LibraryView['powers']>();
  readonly #views = new Map<Host, LibraryView>();
  /** Of the settings files that each view was made from. */
  readonly #settingsDigests = new Map<Host, string>();
  #agents: readonly Host[] = [];
  #agentViews: readonly LibraryView[] | undefined;
  #context: SelectionContext;
  #isSpare: ((row: SkillRow) => boolean) | undefined;
  #hasOtherAgents: boolean | undefined;
  #sliceEnd = 0;

  constructor(start: Start, hooks: SessionHooks = {}) {
    this.start = start;
    this.host = knownHost(start.host.id);
    this.env = start.env;
    this.#context = start.context;
    this.hooks = hooks;
  }

  isScanned = (host = this.host) => this.#discoveries.has(host);

  hasReadUsage = (host = this.host) => this.#usages.has(host);

  discoveryOf = (host: Host) => this.#discoveries.get(host);

  get view(): LibraryView {
    return this.#readView(this.host);
  }

  /** The hosts of the grid, once that has been asked for. They need not include the session's own. */
  get agents(): readonly Host[] {
    return this.#agents;
  }

  setAgents(agents: readonly Host[]): void {
    if (haveSameItems(agents, this.#agents)) return;
    this.#agents = agents;
    this.#agentViews = undefined;
    this.version++;
  }

  /** The same array until something changes. Absent until all the grid's hosts are scanned. */
  get agentViews(): readonly LibraryView[] | undefined {
    if (this.agents.length === 0 || !this.agents.every((host) => this.isScanned(host))) return undefined;
    this.#agentViews ??= this.agents.map((host) => this.#readView(host));
    return this.#agentViews;
  }

  #readView(host: Host): LibraryView {
    const known = this.#views.get(host);
    if (known) return known;
    const discovery = this.#discoveries.get(host);
    if (!discovery) throw new Error(`The skills of ${host.label} have not been scanned.`);
    const setting =
      host === this.host ? { host, env: this.env, context: this.#context } : readSetting(this.start, host);
    // Before the settings are read, so that an edit in between counts as new.
    if (this.following && (this.writeCount > 0 || host !== this.host))
      this.#settingsDigests.set(host, this.#digestSettings(host));
    const view = { ...readView(setting, discovery), usage: this.#usages.get(host), powers: this.#powers.get(host) };
    this.#views.set(host, view);
    return view;
  }

  /** Scans once, without keeping the result. It reports progress, and can be cancelled while it reads files. */
  discover(hosts: readonly Host[], depth: ScanDepth, { signal, onProgress }: JobOptions = {}): Promise<Discovery[]> {
    let filesRead = 0;
    const parsed = () => {
      signal?.throwIfAborted();
      if (++filesRead % PROGRESS_EVERY === 0)
        onProgress?.({ step: `Scanning: ${formatNumber(filesRead)} skills read`, done: filesRead, total: 0 });
    };
    const observer = signal && { watch: this.answerWaiting, poll: this.answerWaiting, parsed };
    return scanHosts(hosts, this.env, depth, new Scanner(this.env, observer));
  }

  /** Views of other hosts for one job, which are not kept. */
  async loadViews(hosts: readonly Host[], depth: ScanDepth, job: JobOptions = {}): Promise<LibraryView[]> {
    return this.viewsFrom(hosts, await this.discover(hosts, depth, job));
  }

  viewsFrom(hosts: readonly Host[], discoveries: readonly Discovery[]): LibraryView[] {
    return hosts.map((host, index) => readView(readSetting(this.start, host), discoveries[index] as Discovery));
  }

  async scan(hosts: readonly Host[], depth: ScanDepth, job: JobOptions = {}): Promise<void> {
    this.depth = depth;
    this.setDiscoveries(hosts, await this.discover(hosts, depth, job));
  }

  /** Resolves when the views show the skill files as they are now. */
  rescan(): Promise<void> {
    return this.following?.catchUp(true) ?? this.scan([...this.#discoveries.keys()], this.depth);
  }

  /** `mayBeEcho` is for a scan that the session's own write may have set off, and which then finds nothing new. */
  setDiscoveries(hosts: readonly Host[], discoveries: readonly Discovery[], mayBeEcho = false): void {
    for (const [index, host] of hosts.entries()) {
      const discovery = discoveries[index] as Discovery;
      const isSame = mayBeEcho && discovery === this.#discoveries.get(host) && !this.#hasNewSettings(host);
      this.#discoveries.set(host, discovery);
      if (!isSame) this.#dropView(host);
    }
  }

  /** After a write. In a large grid it saves much time to keep the views of the hosts that it did not touch. */
  rereadSettings(): void {
    for (const host of this.#discoveries.keys())
      if (host === this.host || this.#hasNewSettings(host)) this.#dropView(host);
  }

  #hasNewSettings(host: Host): boolean {
    const known = this.#settingsDigests.get(host);
    return known === undefined || known !== this.#digestSettings(host);
  }

  #digestSettings(host: Host): string {
    return [...host.settingsFiles(this.env), ...lockFilesOf(this.env)].map(readFileDigest).join();
  }

  #dropView(host: Host): void {
    this.#views.delete(host);
    this.#agentViews = undefined;
    this.version++;
  }

  /** Reads a scanned host's records of use once. */
  async readUsage(host: Host, job: JobOptions): Promise<void> {
    const { readUsage } = await import('../features/usage/read.ts');
    const step = `Reading the records of ${host.label}`;
    const onProgress = job.onProgress && ((progress: Progress) => job.onProgress?.({ ...progress, step }));
    const options = { signal: job.signal, onProgress, now: Date.now() };
    this.setUsage(host, await readUsage(host, this.env, this.#readView(host).discovery, options));
  }

  setUsage(host: Host, usage: Usage | undefined): void {
    this.#usages.set(host, usage);
    const view = this.#views.get(host);
    if (view && view.usage !== usage) this.#replaceView({ ...view, usage });
    else this.version++;
  }

  /** Marks the rows of a scanned host that have powers. */
  async readPowers(host: Host, job: JobOptions): Promise<void> {
    const { findMarks } = await import('./powers.ts');
    const powers = await findMarks(this.#readView(host), job);
    if (isDeepStrictEqual(powers, this.#powers.get(host))) return;
    this.#powers.set(host, powers);
    this.#replaceView({ ...this.#readView(host), powers });
    this.announce();
  }

  setContext(context: SelectionContext): void {
    this.#context = context;
    if (this.isScanned()) this.#replaceView(withContext(this.view, context));
  }

  #replaceView(view: LibraryView): void {
    this.#views.set(view.host, view);
    this.#agentViews = undefined;
    this.version++;
  }

  /** Telling duplicates takes code that few filters need, so it is loaded ahead only for those. No filter means any. */
  async prepareFilter(filter?: string): Promise<void> {
    if (filter === undefined || filterTerms(filter).some(({ text }) => abbreviates(text, 'duplicate')))
      this.#isSpare = (await import('../features/lifecycle/copies.ts')).isSpare;
  }

  parseFilter(
    filter: string,
    hasUsage = this.view.usage !== undefined,
    changes = this.changes?.isKnown ? this.changes.kinds : undefined,
  ) {
    const isSpare = (row: SkillRow) => {
      if (!this.#isSpare) throw new Error('The library was not scanned for this filter.');
      return this.#isSpare(row);
    };
    return parseFilter(filter, isSpare, hasUsage, changes, this.isScanned() ? this.view : undefined);
  }

  emit(event: SessionEvent): void {
    this.hooks.onEvent?.(event);
  }

  /** Tells the front end that what it has read may be out of date. */
  announce(onDisk?: { effect?: Effect; renamed: Record<string, string> }): void {
    this.following?.profiles?.readSoon();
    if (this.hooks.onEvent && this.isScanned()) this.emit({ type: 'changed', overview: this.overview(), ...onDisk });
  }

  /** For loops that cannot yield. Most calls return at once. */
  readonly answerWaiting = (): void => {
    if (!this.hooks.whileBusy || performance.now() < this.#sliceEnd) return;
    // A read that is answered now must not answer others in its turn.
    this.#sliceEnd = Number.POSITIVE_INFINITY;
    try {
      this.hooks.whileBusy();
    } finally {
      this.#sliceEnd = performance.now() + BUSY_SLICE_MS;
    }
  };

  #findOtherAgents(): boolean {
    if (!this.following) return false;
    this.#hasOtherAgents ??= hasOtherAgents(this.host, this.env);
    return this.#hasOtherAgents || this.agents.length > 1;
  }

  overview(): Overview {
    const { view, host, env } = this;
    const { inventory, report } = view;
    const catalog = totalsOf(view);
    return {
      version: this.version,
      host: hostInfo(host),
      context: view.context,
      catalog,
      load: loadOf(view),
      unknownModel: unknownModelOf(view),
      tally: catalog.tally,
      hasOtherAgents: this.#findOtherAgents(),
      rowCount: inventory.skills.length + inventory.unseen.length + inventory.diagnostics.length,
      reviewCount: inventory.reviews.length + (this.changes?.count ?? 0),
      changes: !this.changes ? 'unread' : this.changes.isKnown ? 'known' : 'unknown',
      settings: inventory.state,
      configuresWindow: inventory.configuresWindow === true,
      notes: inventory.notes ?? [],
      usage: view.usage ? 'known' : this.hasReadUsage() ? 'unknown' : 'unread',
      profile: this.profile,
      searchedRoots: report.totalCount === 0 ? host.roots(env).map(({ path }) => path) : [],
      lacksAgents: report.totalCount === 0 && !this.#findOtherAgents() && !isPresent(host, env),
    };
  }
}

export function totalsOf({ inventory, report }: { inventory: Inventory; report: SkillSelectionReport }): CatalogTotals {
  const { decisions: _, overhead: __, ...totals } = report;
  return { ...totals, tally: tallyRows(inventory, report), overflows: overflows(report) };
}

/** Without making the rows, which a command may never need. */
function tallyRows({ skills, unseen, diagnostics }: Inventory, { decisions }: SkillSelectionReport): Tally {
  return tallyOf([
    ...skills.map((skill, index) => ({ verdict: verdictOf(skill, decisions[index] as Decision) })),
    ...unseen.map(() => ({ verdict: 'unseen' as const })),
    ...diagnostics.map(({ code }) => ({ verdict: code })),
  ]);
}

/** Rejects as soon as the job is cancelled. The work itself goes on, since others wait for it too. */
export function untilCancelled(work: Promise<void> | undefined, { signal }: JobOptions): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    signal?.addEventListener('abort', () => reject(signal.reason), { once: true });
    Promise.resolve(work).then(resolve, reject);
  });
}
