// What a session tells a front end about the library. All of it is plain data, so it can cross to another thread.

import type { GroupShare, Loss, Share } from '../catalog/demand.ts';
import type { Explanation } from '../catalog/explain.ts';
import type { RowGroup } from '../catalog/groups.ts';
import type * as catalog from '../catalog/rows.ts';
import type { EventReceipt } from '../features/receipts/events.ts';
import type { SkillChange } from '../features/review/difference.ts';
import type { Effect } from '../model/effect.ts';
import type { Environment } from '../model/environment.ts';
import type { Agreement, BudgetSetting, Fitting, Host } from '../model/host.ts';
import type { Origin } from '../model/origin.ts';
import type { Remedy } from '../model/problem.ts';
import type { CostScale, Decision, Overhead, SelectionContext, SkillSelectionReport } from '../model/report.ts';
import type { Refusal } from '../model/result.ts';
import type { Grouping, Sorting, Status, Tally, Verdict } from '../model/row.ts';
import type { Review, SettingsState, Skill } from '../model/skill.ts';
import type { Likeness } from '../scan/fingerprint.ts';
import type { ShownPowers } from './powers.ts';
import type { ChangeDiff, MarkedLine } from './review-diff.ts';

export type { BudgetSetting, ChangeDiff, GroupShare, Likeness, MarkedLine, Share, SkillChange };

/** A host without its code. */
export interface HostInfo
  extends Pick<
    Host,
    | 'id'
    | 'label'
    | 'abilities'
    | 'layers'
    | 'keepsSwitchesInProject'
    | 'checkedAgainst'
    | 'defaultWindow'
    | 'ignoresWindow'
    | 'shortName'
    | 'estimated'
    | 'sendsSummaries'
    | 'wording'
  > {
  /** Whether `set` has any key, and whether one of those bears on the budget. */
  hasSettings: boolean;
  hasBudgetSettings: boolean;
  /** It works its window out from a model's id and its own settings. */
  followsModel: boolean;
  hasUsageRecords: boolean;
  hasRunTrace: boolean;
  hasManagedSources: boolean;
  /** Its word for a plugin, if skilltop knows of any. */
  pluginNoun?: string;
}

/** All that it takes to open a session: which host, where, and with what window. */
export interface Start {
  host: HostInfo;
  env: Environment;
  context: SelectionContext;
  /** What the command line gave, if that was for another host. A window given there holds for all hosts. */
  given?: { hostId: string; context: SelectionContext };
}

/** A report without its parts. */
export interface CatalogTotals extends Omit<SkillSelectionReport, 'decisions' | 'overhead'> {
  tally: Tally;
  /** Whether the budget costs the model an entry, or part of one. */
  overflows: boolean;
}

/** The library in a few figures. */
export interface Overview {
  /** Grows with every change, so whatever was read under a smaller one may be out of date. */
  version: number;
  host: HostInfo;
  /** The one in effect, which is not a saved window that the host's own settings beat. */
  context: SelectionContext;
  catalog: CatalogTotals;
  /** What the catalog adds to each request, and the window that it is a share of. */
  load: { tokens: number; window?: number; share?: number };
  /** The model in effect, if the host has to guess its window. */
  unknownModel?: string;
  tally: Tally;
  /** Another agent is present. Only a session that follows the disk looks for one. */
  hasOtherAgents: boolean;
  rowCount: number;
  /** The migrations and the changed skills, of which those of one plugin count once. */
  reviewCount: number;
  /** Whether the skills have been compared with their accepted versions. */
  changes: 'unread' | 'known' | 'unknown';
  settings: SettingsState;
  /** The host's settings name a model or a window. */
  configuresWindow: boolean;
  notes: readonly string[];
  usage: 'unread' | 'known' | 'unknown';
  /** Where the host looked, if it found no skill. */
  searchedRoots: readonly string[];
  /** There are no skills, and no sign of any agent either. */
  lacksAgents: boolean;
  /** Only a session that follows the disk works it out, soon after each change. Absent where no file has profiles or a fault. */
  profile?: { active?: ActiveProfile; isFaulty?: boolean };
}

/** `drift` counts the switches that using it again would change. */
export interface ActiveProfile {
  name: string;
  drift: number;
}

export interface SkillRow extends Omit<catalog.SkillRow, 'view'> {
  /** The description as the model gets it: empty for a bare name, and absent where nothing is sent or it is not known. */
  sent?: string;
  origin?: Origin;
}

export type Row = SkillRow | catalog.ProblemRow;

/** A skill whose words are like another's. */
export interface Neighbour {
  id: string;
  verdict: Verdict;
  percent: number;
}

export interface Detail extends Omit<Explanation, 'otherCopies' | 'remedy'> {
  row: Row;
  remedy?: Remedy;
  scale: CostScale;
  /** The steps of the doctor's repair, once the job `repair steps` has been asked for them. */
  repair?: readonly string[];
  /** Once the job `powers` has been asked for them. */
  powers?: ShownPowers;
  /** Once the job `neighbours` has been asked for them. */
  neighbours?: readonly Neighbour[];
  otherCopies: readonly { ref: string; status: Status; verdict: Verdict; likeness: Likeness }[];
  /** The review that the skill is under. */
  review?: Review;
  body?: string;
}

/** What decides which way a key switches a skill. */
export type SwitchPosition = Pick<Skill, 'enabled' | 'pinned' | 'mode'> & { isInPlugin: boolean };

export interface Query {
  filter?: string;
  sorting?: Sorting;
  /** Finding origins takes a look into each skill's folder, which a list that shows none can spare. */
  skipOrigins?: boolean;
  /**
   * While this number stays the same, a change moves no row, and a row that the user has switched stays though the
   * filter no longer matches it.
   */
  visit?: number;
}

/** The rows on both sides of a cursor. */
export interface Range {
  /** The row under the cursor. Where it is gone, `index` counts. A new cursor has neither. */
  key?: string;
  index?: number;
  eachSide: number;
}

export interface Item {
  /** Stays the same across rescans. */
  key: string;
  /** A cursor steps over it. */
  isHeading?: boolean;
  /** For the row of a group, how many rows are folded into it. */
  standsFor?: number;
}

/** A part of a list. */
export interface Page<Shown extends Item = Item, Summary = unknown> {
  items: readonly Shown[];
  /** The index of the first of them in the whole list, and the length of that. */
  start: number;
  total: number;
  /** Where a new cursor starts. */
  first: number;
  /** The rows of the whole list, and those before this page. Folded rows count, and headings and groups do not. */
  rowCount: number;
  rowsBefore: number;
  summary: Summary;
  /** Why the filter matches nothing, if it cannot be applied. */
  problem?: Refusal;
}

/** Rows that the user has marked: by key, between two keys, or all that the query matches. */
export interface Marks {
  keys?: readonly string[];
  between?: readonly [string, string];
  all?: boolean;
}

export interface Marked {
  /** Of the rows that are there and have a switch. */
  keys: readonly string[];
  /** The positions that occur among their switches, for each host of the list. */
  switches: readonly (readonly SwitchPosition[])[];
  /** The groups of which every such row is marked. */
  groups: readonly string[];
}

/** A number is for a group that shows only so many of its rows. */
export type Fold = 'open' | 'folded' | number;

/** By the group's key. */
export type Folds = Readonly<Record<string, Fold>>;

export interface OutlineQuery extends Query {
  grouping: Grouping;
  folds?: Folds;
  /** The lines of a screen, to which the groups that have no fold yet are folded. */
  height?: number;
  /** The key of a row that no fold may hide. */
  reveal?: string;
}

export interface OutlineSummary {
  /** Those of the query, and those that the session has chosen. */
  folds: Folds;
  isAnyOpen: boolean;
}

export interface GroupHeader extends Item, Omit<RowGroup, 'rank'> {
  standsFor: number;
  /** Only where it holds all the skills of a plugin, whose switch it then stands for. */
  isPluginOn?: boolean;
  /** How many of its members are listed below it. The others are listed among the broken. */
  listedCount: number;
  /** For a row that stands for a part of a group: the rest of one that is shown in part, or its disabled skills. */
  part?: 'more' | 'disabled';
  parent?: string;
}

/** Under a filter, only the matches count. */
export interface GroupTotals {
  count: number;
  tally: Tally;
  /** In the host's unit. */
  cost: number;
  use?: { count: number; last: number };
  switches: readonly SwitchPosition[];
}

export type GroupItem = GroupHeader & GroupTotals & { isGroup: true };

/** `parent` is the key of its group. */
export type OutlineRow = Row & { isGroup?: undefined; parent?: string; shortName?: string };

export type OutlineItem = GroupItem | OutlineRow;

/** The keys of a group's skills. The others are invalid or unseen. */
export interface Members {
  switchable: readonly string[];
  others: readonly string[];
}

export interface GroupDetail {
  costliest: readonly { name: string; cost: number }[];
  /** What its dropped skills would cost. */
  needs: number;
  /** How many of its skills are in the catalog, or would be with room. */
  entryCount: number;
  usedCount: number;
  /** Who would gain if it were disabled. */
  gains?: Pick<Effect, 'entered' | 'grew'>;
}

/** The line below which the budget takes the same from every entry. */
export interface LossLine extends Pick<Decision, 'cause' | 'remedy'> {
  loss: Loss;
  count: number;
}

/** One thing that is charged to the budget or would be if it fitted, the total of them all, or a line between them. */
export interface Charge<ChargedRow = Row> extends Item, Share {
  name: string;
  row?: ChargedRow;
  /** The label of the row's place. */
  group?: string;
  overhead?: Overhead;
  isTotal?: boolean;
  line?: LossLine;
}

/** Windows that give the same catalog, from the smallest, with the budget of each. */
export interface WindowGroup {
  sizes: readonly (number | undefined)[];
  budgets: readonly number[];
  tally: Tally;
}

export interface BudgetSummary {
  groups: readonly GroupShare[];
  overhead: Share;
  /** What the catalog would cost with room for everything, and the most that one part of it would. */
  needs: number;
  highestNeed: number;
  /** Where the unfiltered list has its first line. Absent if the budget takes nothing. */
  firstLine?: { key: string; index: number };
  windows: readonly WindowGroup[];
  /** How many entries are sent whose text skilltop does not know. */
  untoldCount: number;
  /** The tokens of the text that is sent without being charged to the budget. */
  unchargedTokens: number;
  /** Without a budget, what the heaviest skills cost together, if there are others. */
  heaviest?: { count: number; cost: number };
  /** For a model that the host does not know, a sentence that names the nearest ones that it does. */
  modelNote?: string;
  /** The settings that would make everything fit. */
  fitting: Fitting | null;
  agreement?: Agreement;
  /** The catalog that was last really sent, once the receipts have been read. */
  lastSent?: EventReceipt;
}

/** Anything that waits for a decision. */
export type ReviewItem = MigrationItem | ChangeItem;

/** `key` is that of its row, and may be given as a target. */
export type ShownChange = SkillChange & { key: string; diff?: ChangeDiff };

/** A skill that appeared, changed or left, or with `standsFor` all those of one plugin. A heading has no changes. */
export interface ChangeItem extends Item {
  kind: 'change';
  changes: readonly ShownChange[];
  isInGroup?: boolean;
  row?: SkillRow;
}

/** A copy whose id has an old preference, or without one the heading of that id. */
export interface MigrationItem extends Item {
  kind: 'migration';
  review: Review;
  /** The copy that wins is disabled, so the model gets none. */
  isWithoutCopy: boolean;
  /** The index of that heading. */
  groupStart: number;
  copy?: ReviewedCopy;
}

export interface ReviewedCopy {
  row: SkillRow;
  decided: boolean;
  /** To the copy that wins, which itself has none. */
  likeness?: Likeness;
}

export interface ReviewSummary {
  hasMigrations: boolean;
  /** Why changed skills cannot be told, or else why this look could not be recorded. */
  fault?: Refusal;
  whyUnrecorded?: string;
  /** The ids of the skills and plugins that have too many files for all to be compared. */
  partlyCompared?: readonly string[];
  undecided: readonly { key: string; index: number }[];
  /** The ids of which the model gets no copy. */
  idsWithoutCopy: readonly string[];
  settingsFiles: readonly string[];
}

export type SessionEvent =
  /** `effect` is there if something on disk, and no request, is the cause. `renamed` has each new ref by the old one. */
  | { type: 'changed'; overview: Overview; effect?: Effect; renamed?: Record<string, string> }
  | { type: 'scanning'; filesRead: number }
  /** During the first reading of the host's records. */
  | { type: 'reading usage'; share: number }
  | { type: 'scan failed'; message: string };
