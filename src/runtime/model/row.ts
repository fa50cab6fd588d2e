// The words and orders in which rows are shown.
import type { Reason } from './report.ts';

export type Status = Reason | 'unseen' | 'blocked_path' | 'read_failed';

/** In the order in which rows are shown. */
export const STATUS_WORDS: Record<Status, string> = {
  advertised: 'advertised',
  budget: 'over budget',
  dormant: 'dormant',
  manual: 'manual',
  host_incompatible: 'incompatible',
  disabled: 'disabled',
  shadowed: 'shadowed',
  invalid: 'invalid',
  unseen: 'unseen',
  blocked_path: 'blocked',
  read_failed: 'unreadable',
};

/** What an agent makes of a file, from the most that its model gets to the least. */
export const VERDICT_WORDS = {
  whole: 'whole',
  shortened: 'shortened',
  name_only: 'name only',
  budget: STATUS_WORDS.budget,
  dormant: STATUS_WORDS.dormant,
  manual: STATUS_WORDS.manual,
  host_incompatible: STATUS_WORDS.host_incompatible,
  disabled: STATUS_WORDS.disabled,
  shadowed: STATUS_WORDS.shadowed,
  invalid: STATUS_WORDS.invalid,
  /** Its settings cannot be read, so what it sends cannot be told. */
  unknown: 'unknown',
  not_seen: 'not seen',
} as const;

export type Verdict = keyof typeof VERDICT_WORDS;

export const SORT_COLUMNS = ['status', 'name', 'scope', 'source', 'cost', 'uses', 'last-use'] as const;

export type SortColumn = (typeof SORT_COLUMNS)[number];

export interface Sorting {
  sort: SortColumn;
  reverse: boolean;
}

export const USAGE_COLUMNS: ReadonlySet<SortColumn | undefined> = new Set(['uses', 'last-use']);

/** What `--host` takes for every agent that is present, and the host of a change to them all. */
export const ALL_HOSTS = 'all';
