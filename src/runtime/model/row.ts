// The words and orders in which rows are shown.
import type { Problem } from './problem.ts';
import type { Decision, Reason } from './report.ts';
import type { Metadata } from './skill.ts';

/** What JSON calls a row: the host's reason, or why the host has none. People are shown its verdict instead. */
export type Status = Reason | 'unseen' | 'blocked_path' | 'read_failed';

/** What an agent makes of a file, in the one word that every pane, command and filter has for it. The worst comes first. */
export const VERDICT_WORDS = {
  invalid: 'invalid',
  misread: 'misread',
  unseen: 'unseen',
  blocked_path: 'blocked',
  read_failed: 'unreadable',
  budget: 'dropped',
  name_only: 'name only',
  shortened: 'shortened',
  whole: 'whole',
  dormant: 'dormant',
  manual: 'manual',
  host_incompatible: 'incompatible',
  shadowed: 'shadowed',
  disabled: 'disabled',
  // Only the grid of agents has these two. The first is for an agent whose settings cannot be read.
  unknown: 'unknown',
  not_seen: 'not seen',
} as const;

export type Verdict = keyof typeof VERDICT_WORDS;

export const VERDICTS = Object.keys(VERDICT_WORDS) as Verdict[];

/** The words of the headline, each with the verdicts that it sums up. */
export const VERDICT_CLASSES = {
  whole: ['whole'],
  cut: ['name_only', 'shortened'],
  dropped: ['budget'],
  broken: ['invalid', 'misread', 'unseen', 'blocked_path', 'read_failed'],
} as const satisfies Record<string, readonly Verdict[]>;

export type VerdictClass = keyof typeof VERDICT_CLASSES;

export const isInClass = (verdict: Verdict, name: VerdictClass) =>
  (VERDICT_CLASSES[name] as readonly Verdict[]).includes(verdict);

/** Each word that a list of one agent's skills has for a verdict or for several, as it is typed in a filter. */
export const VERDICT_TERMS: ReadonlyMap<string, readonly Verdict[]> = new Map<string, readonly Verdict[]>([
  ...Object.entries(VERDICT_CLASSES),
  ...VERDICTS.filter((verdict) => verdict !== 'unknown' && verdict !== 'not_seen').map(
    (verdict): [string, Verdict[]] => [VERDICT_WORDS[verdict].replace(' ', '-'), [verdict]],
  ),
]);

/** The agent takes a file with one of these faults, but reads something other than its author wrote. */
const MISREADINGS = new Set([
  'comment_in_value',
  'frontmatter_cut_short',
  'invalid_description',
  'malformed_frontmatter',
  'misplaced_frontmatter',
  'miswritten_field',
  'unreadable_encoding',
  'wrong_format',
  'not_downloaded',
  'link_as_text',
  'shortcut',
  'macos_metadata',
]);

const isMisreading = ({ code }: Problem) => MISREADINGS.has(code);

export const findMisreading = ({ issues, hints }: Metadata) => issues.find(isMisreading) ?? hints.find(isMisreading);

/** A misread skill is called so however little room it gets, since more room would not mend it. */
export function verdictOf(skill: Metadata, { reason, fit = 'full', isCapped }: Decision): Verdict {
  if (reason !== 'advertised' && reason !== 'budget') return reason;
  if (findMisreading(skill)) return 'misread';
  if (reason === 'budget') return reason;
  return fit !== 'full' ? fit : isCapped ? 'shortened' : 'whole';
}

/** How many rows have each verdict. One that no row has is left out. */
export type Tally = Partial<Record<Verdict, number>>;

export function tallyOf(rows: Iterable<{ verdict: Verdict }>): Tally {
  const tally: Tally = {};
  for (const { verdict } of rows) tally[verdict] = (tally[verdict] ?? 0) + 1;
  return tally;
}

export const countInClass = (tally: Tally, name: VerdictClass) =>
  VERDICT_CLASSES[name].reduce((count, verdict) => count + (tally[verdict] ?? 0), 0);

export const SORT_COLUMNS = ['status', 'name', 'scope', 'source', 'cost', 'uses', 'last-use'] as const;

export type SortColumn = (typeof SORT_COLUMNS)[number];

export interface Sorting {
  sort: SortColumn;
  reverse: boolean;
}

/** The ways to group the inventory, in the order in which the app steps through them. */
export const GROUPING_WORDS = {
  place: 'Grouped by place, origin and plugin',
  verdict: 'Grouped by verdict',
  flat: 'Not grouped',
} as const;

export type Grouping = keyof typeof GROUPING_WORDS;

export const USAGE_COLUMNS: ReadonlySet<SortColumn | undefined> = new Set(['uses', 'last-use']);

export type HostId =
  'maka' | 'claude' | 'codex' | 'gemini' | 'opencode' | 'mevedel' | 'copilot' | 'pi' | 'openclaw' | 'qwen';

/** What `--host` takes for every agent that is present, and the host of a change to them all. */
export const ALL_HOSTS = 'all';
