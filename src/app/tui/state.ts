import type { Line, Tone } from '../../components/line.ts';
import type { Paragraph, Passage } from '../../components/prose.ts';
import type { Model } from '../../runtime/catalog/models.ts';
import type { Row, SkillRow } from '../../runtime/catalog/rows.ts';
import type { LibraryView, Setting } from '../../runtime/catalog/view.ts';
import type { Outcome, Step } from '../../runtime/changes/commit.ts';
import type { Intent } from '../../runtime/changes/plan.ts';
import type { Checkup } from '../../runtime/doctor/types.ts';
import type { Host } from '../../runtime/hosts/host.ts';
import type { PreparedMessage, SearchResult } from '../../runtime/invocation/types.ts';
import type { Effect } from '../../runtime/model/effect.ts';
import type { ManagedSource } from '../../runtime/model/managed.ts';
import type { SelectionContext } from '../../runtime/model/report.ts';
import type { Sorting } from '../../runtime/model/row.ts';
import type { Discovery } from '../../runtime/model/skill.ts';
import type { Usage } from '../../runtime/model/usage.ts';
import type { EventReceipt } from '../../runtime/receipts/events.ts';
import type { ReceiptLog } from '../../runtime/receipts/log.ts';
import type { Likeness } from '../../runtime/skills/fingerprint.ts';
import { type Cursor, FIRST_ROW } from './cursor.ts';

export const PANE_IDS = ['inventory', 'budget', 'review', 'receipts', 'agents'] as const;

export type PaneId = (typeof PANE_IDS)[number];

/** Lists that open over a pane. */
export type OverlayId = 'help' | 'models' | 'hosts' | 'tuning' | 'trial' | 'doctor' | 'copies' | 'new' | 'install';

export type ListId = PaneId | OverlayId;

export interface ListState extends Cursor {
  filter: string;
}

export interface Size {
  columns: number;
  rows: number;
}

export interface Launch extends Setting {
  /** The settings file that changes go to, of `Host.layers`. */
  layer?: string;
  dryRun: boolean;
}

/** What a key asks of the write path. */
export interface Change {
  attempt(dryRun: boolean): Promise<Outcome>;
  /** For a switch, whose effect is known beforehand. */
  whatIf?: { view: LibraryView; intent: Intent };
  /** Moves on once it is made. */
  onwards?(after: AppState, before: AppState): AppState;
}

export interface Confirmation {
  /** Neither is there where the dialog only tells why nothing can be done. */
  change?: Change;
  plan?: Step;
  effect?: Effect;
  /** What else it would do. */
  told?: readonly Paragraph[];
  diff?: readonly Line[];
  /** Another change to the same end, which the user may look at and apply instead. */
  alternative?: Confirmation;
}

export interface ComparedCopy {
  key: string;
  row: SkillRow;
  /** To the first, which has none. */
  likeness?: Likeness;
  told: readonly Passage[];
}

export interface HelpSection {
  title: string;
  entries: readonly { term: string; meaning: string }[];
}

export interface Trial {
  text: string;
  picks: readonly string[];
  view: LibraryView;
  prepared: PreparedMessage;
  /** Only for a text that requests no skill. */
  found?: SearchResult;
}

export interface AppState extends Launch {
  size: Size;
  /** Absent until the first scan ends. */
  view?: LibraryView;
  filesRead: number;
  /** Absent until the agent's records are read, and where it has none. */
  usage?: Usage;
  /** The share of the first reading that is done. */
  usageRead: number;
  sorting: Sorting;
  /** What the command line gave. Its window holds for the other agents too. */
  launched: Setting;
  /** While a picked window is only a preview, the context that it stands in for. */
  beforePreview?: SelectionContext;
  /** The Agents pane's columns, once it has been opened, and what the others among them found. */
  agents?: readonly Host[];
  others: readonly Discovery[];
  /** By host id. It is read only once that pane's filter asks for it. */
  othersUsage: Readonly<Record<string, Usage | undefined>>;
  column: number;
  /** The Inventory's rows. A change leaves each where it is, and they are sorted again when the list is entered anew. */
  rows: readonly Row[];
  /** The rows that a list showed before a change. They stay, though its filter may no longer match them. */
  kept?: ReadonlySet<string>;
  /** Read while a pane that shows it is open. */
  log?: ReceiptLog;
  /** The receipts of the messages tried in this run, newest first. They are never stored. */
  tried: readonly EventReceipt[];
  /** The refs picked for the message being tried, and what it last came to. */
  picks: readonly string[];
  trial?: Trial;
  /** These are filled when their lists open. */
  checkup?: Checkup;
  compared: readonly ComparedCopy[];
  sources: readonly ManagedSource[];
  models: readonly Model[];
  help: readonly HelpSection[];

  pane: PaneId;
  overlay?: OverlayId;
  confirmation?: Confirmation;
  confirmationTop: number;
  lists: Readonly<Record<ListId, ListState>>;
  /** Set while the open list's filter is being typed. A new `edition` puts the text cursor at the end. */
  typing?: { edition: number };
  marks: ReadonlySet<string>;
  /** The row at which an open range of marks began. */
  rangeStart?: string;
  /** The cursor is moving through a large library, so the detail's what-ifs wait until it rests. */
  hurried?: boolean;
  /** The last key followed another at once, as when one is held. */
  repeating?: boolean;
  /** The cursor is moving at that pace. No one reads the detail then, so only its title is sent. */
  racing?: boolean;
  detailTop: number;
  zoomed: boolean;
  notice?: { text: string; tone: Tone };
}

export const EMPTY_LIST: ListState = { ...FIRST_ROW, filter: '' };

export const NO_MARKS = { marks: new Set<string>(), rangeStart: undefined };

export const initialState = (launch: Launch, size: Size): AppState => ({
  ...launch,
  ...NO_MARKS,
  size,
  filesRead: 0,
  usageRead: 0,
  sorting: { sort: 'status', reverse: false },
  launched: launch,
  others: [],
  othersUsage: {},
  column: 0,
  rows: [],
  tried: [],
  picks: [],
  compared: [],
  sources: [],
  models: [],
  help: [],
  pane: 'inventory',
  lists: {
    inventory: EMPTY_LIST,
    budget: EMPTY_LIST,
    review: EMPTY_LIST,
    receipts: EMPTY_LIST,
    agents: EMPTY_LIST,
    help: EMPTY_LIST,
    models: EMPTY_LIST,
    hosts: EMPTY_LIST,
    tuning: EMPTY_LIST,
    trial: EMPTY_LIST,
    doctor: EMPTY_LIST,
    copies: EMPTY_LIST,
    new: EMPTY_LIST,
    install: EMPTY_LIST,
  },
  confirmationTop: 0,
  detailTop: 0,
  zoomed: false,
});

export const openListId = (state: AppState): ListId => state.overlay ?? state.pane;

export const openList = (state: AppState) => state.lists[openListId(state)];

export const withList = (state: AppState, change: Partial<ListState>, id = openListId(state)): AppState => ({
  ...state,
  lists: { ...state.lists, [id]: { ...state.lists[id], ...change } },
});

export const withNotice = (state: AppState, text: string, tone: Tone = 'plain'): AppState => ({
  ...state,
  notice: { text, tone },
});
