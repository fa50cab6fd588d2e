// What a host's selection decides for each skill, and the context that it selects for.
import { memoizeWeak } from './collections.ts';
import type { Inventory } from './skill.ts';

export type Reason =
  'advertised' | 'budget' | 'disabled' | 'invalid' | 'host_incompatible' | 'shadowed' | 'manual' | 'dormant';

export interface Decision {
  ref: string;
  id: string;
  name: string;
  reason: Reason;
  shadowedBy?: string;
  /** When advertised: the position in the catalog from 1, what it is charged, and the text sent. */
  rank?: number;
  cost?: number;
  fit?: 'full' | 'shortened' | 'name_only';
  entry?: string;
  /** The user has set it to be listed by name, so more room would not give it its description. */
  isCutByChoice?: true;
  /** It has all the room that it can use, but the host sends only the start of so long a description. */
  isCapped?: true;
  /** The host's own words for its verdict or its fit, where the usual ones would be wrong. */
  cause?: string;
  remedy?: string;
  /** When over budget: what its entry would cost. */
  needs?: number;
  /** When incompatible: the required tools and capabilities that are not offered. */
  missing?: readonly string[];
}

/** A part of the catalog that is no skill's entry. Its cost is what the budget is charged, which may be nothing. */
export interface Overhead {
  label: string;
  position: 'before' | 'after';
  cost: number;
  text: string;
  /** The text is skilltop's wording of what the host sends. */
  isParaphrase?: true;
  /** The text has all the entries that are only a name. */
  holdsNames?: true;
}

export interface SkillSelectionReport {
  host: string;
  unit: 'chars' | 'tokens' | 'columns';
  /** How many of that unit the host takes a token to be, where it has a rate of its own. */
  unitsPerToken?: number;
  /** What the budget was worked out from, for a host that has a model of its own. */
  model?: string;
  contextWindow?: number;
  budget: number | null;
  /** The budget is only the size above which entries are shortened once. It drops none, so the catalog may be far larger. */
  isThreshold?: boolean;
  used: number;
  totalCount: number;
  eligibleCount: number;
  advertisedCount: number;
  omittedCount: number;
  overhead: readonly Overhead[];
  /** One for each skill of the inventory, in the same order. */
  decisions: readonly Decision[];
}

export interface SelectionContext {
  /** In tokens. Absent when unknown. */
  contextWindow?: number;
  /** An id from `Host.models`, or any other, in place of the configured model. `contextWindow` beats its window. */
  model?: string;
  /** The window and model are those saved in the app, so the host's settings beat them. */
  remembered?: boolean;
  /** What the host offers to skills. Absent means that nothing is gated. */
  offered?: { tools: readonly string[]; capabilities: readonly string[] };
}

/** What a host's own selection is given. */
export interface CatalogContext extends SelectionContext {
  /** Asks what each entry would cost with room for all, whatever the window and the budget settings. */
  isUnlimited?: boolean;
  /** Asks for the catalog as if this folder lay elsewhere. A catalog that holds paths writes them with `relocated`. */
  relocation?: { from: string; to: string };
}

export const relocated = (file: string, { relocation }: CatalogContext) =>
  relocation && file.startsWith(relocation.from) ? relocation.to + file.slice(relocation.from.length) : file;

/** A budget that no catalog reaches. Unlike infinity, costs can be taken from it. */
export const UNLIMITED = Number.MAX_SAFE_INTEGER;

/** Whether the user has picked neither a window nor a model. */
export const isEmptyPick = ({ contextWindow, model }: SelectionContext) =>
  contextWindow === undefined && model === undefined;

export interface Selection {
  inventory: Inventory;
  report: SkillSelectionReport;
}

export const UNIT_WORDS = { chars: 'characters', tokens: 'tokens', columns: 'columns' } as const;

/** What it takes to turn a host's unit into tokens. A report is one. */
export type CostScale = Pick<SkillSelectionReport, 'unit' | 'unitsPerToken'>;

/** The usual rule of thumb for English. The model's own tokenizer is not at hand. */
const CHARS_PER_TOKEN = 4;

/** An estimate, unless the host itself counts tokens. */
export const toTokens = (cost: number, { unit, unitsPerToken = CHARS_PER_TOKEN }: CostScale) =>
  unit === 'tokens' ? cost : Math.ceil(cost / unitsPerToken);

/** What a catalog adds to each request, with the text that the host does not charge to its budget. */
export const tokensSent = (report: Omit<SkillSelectionReport, 'host'>) =>
  toTokens(
    report.overhead.reduce((sum, { cost, text }) => (cost === 0 ? sum + text.length : sum), report.used),
    report,
  );

/** Whether it is in the catalog with less than its whole entry. */
export const isCut = ({ fit }: Decision) => fit !== undefined && fit !== 'full';

/** Whether the budget costs the model an entry, or part of one. */
export const overflows = memoizeWeak(
  ({ omittedCount, decisions }: SkillSelectionReport) =>
    omittedCount > 0 || decisions.some((decision) => isCut(decision) && !decision.isCutByChoice),
);

/** The size within which the host tries to keep its catalog, or null if there is none. */
export const ceilingOf = ({ budget, isThreshold }: Pick<SkillSelectionReport, 'budget' | 'isThreshold'>) =>
  isThreshold ? null : budget;

export const advertisedInOrder = (report: SkillSelectionReport): Decision[] =>
  report.decisions.filter(({ rank }) => rank !== undefined).sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0));

/** The catalog as the model reads it. */
export function catalogText(report: SkillSelectionReport): string {
  const fixed = (position: Overhead['position']) =>
    report.overhead.filter((part) => part.position === position).map(({ text }) => text);
  const hasNamesApart = report.overhead.some(({ holdsNames }) => holdsNames);
  const entries = advertisedInOrder(report).filter(({ fit }) => !hasNamesApart || fit !== 'name_only');
  return [...fixed('before'), ...entries.flatMap(({ entry }) => entry ?? []), ...fixed('after')].join('\n');
}

/** Context windows that current models have, in tokens. */
export const USUAL_WINDOWS = [32_000, 128_000, 200_000, 256_000, 400_000, 1_000_000];

const SCALES: Record<string, number> = { '': 1, k: 1e3, m: 1e6 };

/** `200000`, `200,000`, `200k` or `1.5m`. */
export function parseWindow(text: string): number | undefined {
  const match = /^(\d+(?:[,_]\d{3})*)(\.\d+(?=\s*[km]))?\s*([km]?)$/.exec(text.trim().toLowerCase());
  if (!match) return undefined;
  const [, whole = '', fraction = '', suffix = ''] = match;
  const tokens = Math.round(Number(whole.replace(/\D/g, '') + fraction) * (SCALES[suffix] ?? 1));
  return tokens > 0 && Number.isSafeInteger(tokens) ? tokens : undefined;
}

export function formatWindow(tokens: number | undefined): string {
  if (tokens === undefined) return 'unknown';
  if (tokens >= 999_950) return `${Number((tokens / 1e6).toFixed(2))}m`;
  return tokens >= 1e3 ? `${Number((tokens / 1e3).toFixed(1))}k` : String(tokens);
}
