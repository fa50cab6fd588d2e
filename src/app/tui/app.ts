// The root of the app's state: the session, the open screen, and what lies over it. Each screen holds the rest itself.

import type { Tone } from '../../components/line.ts';
import { describeEffect, isEmptyEffect } from '../../runtime/model/effect.ts';
import type { Environment } from '../../runtime/model/environment.ts';
import type { SelectionContext } from '../../runtime/model/report.ts';
import type { Refusal } from '../../runtime/model/result.ts';
import { errorMessage } from '../../runtime/model/result.ts';
import type { HostInfo, Overview, Start } from '../../runtime/session/data.ts';
import { withRemedy } from '../present/remedy.ts';
import type { Dialog } from './dialog.ts';
import type { RunningJob } from './jobs.ts';
import type { Screen } from './screen.ts';
import { AgentsPane } from './screens/agents.ts';
import { BudgetPane } from './screens/budget.ts';
import { InventoryPane } from './screens/inventory.ts';
import { ReceiptsPane } from './screens/receipts.ts';
import { ReviewPane } from './screens/review.ts';
import type { WorkerEvent, WorkerSession } from './worker/client.ts';

export interface Size {
  columns: number;
  rows: number;
}

export interface Launch {
  start: Start;
  dryRun: boolean;
  /** The settings file that changes go to, of `Host.layers`. */
  layer?: string;
}

/** What the app can ask of the process that it runs in. */
export interface Ports {
  quit(): void;
  suspend(): void | Promise<void>;
  /** Runs a program that takes the terminal, and then takes it back. */
  lendTerminal<Value>(run: () => Value): Value;
  copy(text: string): void;
  /** Absent where the terminal does not report the mouse. `toggle` gives whether it is then on. */
  mouse?: { toggle(): boolean };
  openSession(start: Start): WorkerSession;
}

/** Past this many rows, a what-if takes longer than a key should. */
const MOST_ROWS_FOR_WHAT_IFS = 1500;
/** The same for the first frame, when the code for what-ifs has not run yet. */
const MOST_ROWS_FOR_FIRST_WHAT_IFS = 500;
/** Keys wait for a new session's first scan, but not so long that the app would seem stuck. */
const FIRST_SCAN_WAIT_MS = 1000;

/** Whoever changes a field calls `changed`, and the app is then drawn anew. */
export class App {
  readonly ports: Ports;
  readonly dryRun: boolean;
  size: Size;
  session: WorkerSession;
  /** All that belongs to the open host. Picking another starts it afresh. */
  library: LibraryState;
  panes: Panes;
  pane: Screen;
  overlay: Screen | undefined;
  dialog: Dialog | undefined;
  job: RunningJob | undefined;
  notice: { text: string; tone: Tone } | undefined;
  /** The last key followed another at once, as when one is held. */
  isKeyRepeating = false;
  /** Until the keys first rest with the list on screen. */
  isStarting = false;
  /** While the cursor moves, the detail leaves out what is slow to work out, or at speed all but its title. */
  detailLevel: 'whole' | 'skipWhatIfs' | 'titleOnly' = 'whole';
  readonly #listeners = new Set<() => void>();

  constructor({ start, dryRun, layer }: Launch, size: Size, session: WorkerSession, ports: Ports) {
    this.ports = ports;
    this.dryRun = dryRun;
    this.size = size;
    this.session = session;
    this.library = newLibraryState(start, layer);
    this.panes = newPanes(this);
    this.pane = this.panes.inventory;
    session.listen((event) => this.#hear(event));
  }

  get screen(): Screen {
    return this.overlay ?? this.pane;
  }

  /** A pane that has nothing for this user keeps its number, and has a tab only while it is open. */
  get tabs(): Screen[] {
    return Object.values<Screen>(this.panes).filter((pane) => pane === this.pane || pane.belongs());
  }

  get host(): HostInfo {
    return this.library.start.host;
  }

  get env(): Environment {
    return this.library.start.env;
  }

  get overview(): Overview | undefined {
    return this.library.overview;
  }

  subscribe(listener: () => void): void {
    this.#listeners.add(listener);
  }

  changed(): void {
    for (const listener of this.#listeners) listener();
  }

  /** Resolves when the test is met, or after `patienceMs`. */
  until(test: () => boolean, patienceMs: number): Promise<void> {
    return new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer);
        this.#listeners.delete(check);
        resolve();
      };
      const check = () => test() && end();
      const timer = setTimeout(end, patienceMs);
      this.subscribe(check);
      check();
    });
  }

  /** Asks the session for whatever the open screen lacks. Gives a promise if some of that is still on its way. */
  refresh(): Promise<unknown> | undefined {
    return this.library.whyStopped === undefined ? this.screen.refresh() : undefined;
  }

  tell(text: string, tone: Tone = 'plain'): void {
    this.notice = { text, tone };
    this.changed();
  }

  refuse(refusal: Refusal): void {
    this.tell(withRemedy(refusal, 'app'), 'bad');
  }

  /** What a key could not do, as for a file that cannot be read, costs that key and not the app. */
  fail(error: unknown): void {
    if (this.library.whyStopped === undefined) this.tell(`That failed: ${errorMessage(error)}`, 'bad');
  }

  resize(size: Size): void {
    this.size = size;
    this.changed();
  }

  /** For a key that changes the row under the cursor. In a large library its what-ifs then wait until the keys rest. */
  putOffWhatIfs(): void {
    this.detailLevel = (this.overview?.rowCount ?? 0) > MOST_ROWS_FOR_WHAT_IFS ? 'skipWhatIfs' : 'whole';
  }

  /** For when no key has come for a moment. */
  rest(): void {
    this.isKeyRepeating = false;
    const hasStarted = this.isStarting && this.screen.hasRows;
    if (this.detailLevel === 'whole' && !hasStarted) return;
    if (hasStarted) this.isStarting = false;
    this.detailLevel = 'whole';
    this.changed();
  }

  /** Looks for what no watcher reports, and has the files on screen watched. */
  async poll(): Promise<void> {
    await Promise.all([this.screen.poll(), this.panes.review.look()]).catch((error) => this.fail(error));
  }

  showPane(pane: Screen): void {
    this.job?.cancel();
    this.pane.marks?.clear();
    while (this.overlay) this.closeOverlay();
    this.pane = pane;
    pane.enter();
    this.putOffWhatIfs();
    this.changed();
  }

  openOverlay(overlay: Screen): void {
    // The overlay has a cursor of its own, which must not extend the range.
    this.pane.marks?.endRange();
    this.overlay = overlay;
    overlay.enter();
    this.changed();
  }

  closeOverlay(): void {
    this.overlay?.leave?.();
    this.overlay = this.overlay?.openedFrom;
    this.changed();
  }

  showDialog(dialog: Dialog | undefined): void {
    this.dialog = dialog;
    this.changed();
  }

  /** All starts afresh but the open pane and the Inventory's filter, so that one skill can be followed from host to host. */
  async restart(start: Start, layer?: string): Promise<void> {
    const { panes, pane } = this;
    void this.session.close();
    this.session = this.ports.openSession(start);
    this.library = newLibraryState(start, layer);
    this.panes = newPanes(this);
    this.panes.inventory.filter = panes.inventory.filter;
    this.dialog = undefined;
    this.session.listen((event) => this.#hear(event));
    this.showPane(Object.values(this.panes).find(({ title }) => title === pane.title) ?? this.panes.inventory);
    await this.until(() => this.overview !== undefined, FIRST_SCAN_WAIT_MS);
  }

  #hear(event: WorkerEvent): void {
    const { library } = this;
    if (event.type === 'scanning') library.filesRead = event.filesRead;
    else if (event.type === 'reading usage') library.usageShare = event.share;
    else if (event.type === 'scan failed') this.tell(`The scan failed: ${event.message}`, 'bad');
    else if (event.type === 'stopped') {
      library.whyStopped = event.message;
      this.dialog = undefined;
      this.notice = undefined;
      this.screen.typing = undefined;
    } else {
      const isFirst = !library.overview;
      library.overview = event.overview;
      if (isFirst && event.overview.rowCount > MOST_ROWS_FOR_FIRST_WHAT_IFS) this.detailLevel = 'skipWhatIfs';
      for (const pane of Object.values(this.panes)) pane.followRenames(event.renamed);
      if (event.effect && !isEmptyEffect(event.effect))
        this.tell(`Changed on disk: ${describeEffect(event.effect)}.`, 'accent');
      if (event.effect) void this.dialog?.renew();
    }
    this.changed();
  }
}

export interface LibraryState {
  start: Start;
  /** Absent until the first scan ends. */
  overview?: Overview;
  filesRead: number;
  /** How far the first reading of the host's records has come. */
  usageShare: number;
  /** The settings file that changes go to, if the user has chosen one. */
  layer?: string;
  /** The window that was asked for, which the host's own settings may beat. */
  context: SelectionContext;
  /** While a picked window is only a preview, the context that it stands in for. */
  beforePreview?: SelectionContext;
  /** Set once the worker has died. */
  whyStopped?: string;
}

const newLibraryState = (start: Start, layer?: string): LibraryState => ({
  start,
  layer,
  context: start.context,
  filesRead: 0,
  usageShare: 0,
});

/** In the order of their tabs. */
const newPanes = (app: App) => ({
  inventory: new InventoryPane(app),
  budget: new BudgetPane(app),
  review: new ReviewPane(app),
  receipts: new ReceiptsPane(app),
  agents: new AgentsPane(app),
});

export type Panes = ReturnType<typeof newPanes>;
