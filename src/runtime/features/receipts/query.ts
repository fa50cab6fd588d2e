// Filters and figures over receipts that have been read.

import { compileFilter } from '../../model/filter.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { foldText } from '../../model/wording.ts';
import type { EventReceipt } from './events.ts';
import type { Receipt, ReceiptLog } from './log.ts';

/** The word by which a filter knows each type. */
const KINDS = {
  change: 'change',
  undo: 'change',
  redo: 'change',
  skill_loaded: 'load',
  skill_load_failed: 'failure',
  skill_searched: 'search',
  skill_catalog_built: 'catalog',
} as const satisfies Record<Receipt['type'], string>;

const STATES = {
  skill_loaded: 'loaded',
  skill_load_failed: 'failed',
  skill_searched: 'search',
  skill_catalog_built: 'catalog',
} as const;

const SOURCES = ['journal', 'run', 'server', 'agent'];

export type ReceiptTest = (receipt: Receipt) => boolean;

export const newestFirst = (...lists: (readonly Receipt[])[]) => lists.flat().sort((a, b) => b.ts - a.ts);

/** The server's trace names its project. The agent's names none, so its latest build may be another project's. */
export const lastCatalogBuild = ({ receipts }: ReceiptLog, project: string | undefined) =>
  receipts.find(
    (receipt): receipt is EventReceipt =>
      receipt.type === 'skill_catalog_built' && (receipt.source === 'agent' || receipt.project === project),
  );

export const refsOf = (receipt: Receipt): readonly string[] =>
  receipt.source === 'journal' ? receipt.data.refs : receipt.data.skillRef ? [receipt.data.skillRef] : [];

export function stateOf(receipt: Receipt) {
  if (receipt.source !== 'journal') return STATES[receipt.type];
  return receipt.type !== 'change' ? receipt.type : receipt.data.undone ? 'undone' : 'applied';
}

/** Each ref, id and name that a receipt is about. */
function skillNames(receipt: Receipt): string[] {
  const refs = refsOf(receipt).flatMap((ref) => [ref, ref.split(':').slice(2).join(':')]);
  const { skillId, skillName, request } =
    receipt.source === 'journal' ? ({} as Record<string, undefined>) : receipt.data;
  return [...refs, skillId, skillName, request].flatMap((name) => (name ? foldText(name) : []));
}

function searchableText(receipt: Receipt): string {
  const own = receipt.source === 'journal' ? [receipt.data.summary] : [receipt.data.reason];
  return foldText([receipt.type, KINDS[receipt.type], stateOf(receipt), ...own, ...skillNames(receipt)].join('\n'));
}

export function ofKind(kind: string): Result<ReceiptTest> {
  const isMeant = (type: Receipt['type']) => type === kind || KINDS[type].startsWith(kind);
  return (Object.keys(KINDS) as Receipt['type'][]).some(isMeant)
    ? ok(({ type }) => isMeant(type))
    : refuse('bad_filter', `The kinds are ${[...new Set(Object.values(KINDS))].join(', ')}.`);
}

export const aboutSkill =
  (skill: string): ReceiptTest =>
  (receipt) =>
    skill === '' || skillNames(receipt).includes(foldText(skill));

function termTest(text: string): Result<ReceiptTest> {
  const [, field, value = ''] = /^(kind|skill|from):(.*)$/.exec(text) ?? [];
  if (field === 'kind') return ofKind(value);
  if (field === 'skill') return ok(aboutSkill(value));
  if (field !== 'from') return ok((receipt) => searchableText(receipt).includes(text));
  return SOURCES.some((source) => source.startsWith(value))
    ? ok(({ source }) => source.startsWith(value))
    : refuse('bad_filter', `from: takes ${SOURCES.join(', ')}.`);
}

/** Words, `kind:load`, `skill:pdf` and `from:server`, each of which `!` negates. */
export const parseReceiptFilter = (filter: string) => compileFilter(filter, termTest);

/** How good searches were: of the loads that followed one, how many skills it had ranked in its top 1, 5 and 20. */
export interface HitRates {
  loads: number;
  top1: number;
  top5: number;
  top20: number;
}

export function hitRates(receipts: readonly Receipt[]): HitRates {
  const measured = receipts.flatMap((receipt) =>
    receipt.type === 'skill_loaded' && receipt.data.shadowHitAt20 !== undefined ? [receipt.data] : [],
  );
  const hits = (flag: 'shadowHitAt1' | 'shadowHitAt5' | 'shadowHitAt20') =>
    measured.filter((data) => data[flag]).length;
  return {
    loads: measured.length,
    top1: hits('shadowHitAt1'),
    top5: hits('shadowHitAt5'),
    top20: hits('shadowHitAt20'),
  };
}
