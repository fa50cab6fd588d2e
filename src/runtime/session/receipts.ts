// The list of receipts: the stored ones, and those of the messages that the user has tried in this session.

import { copiesOf } from '../catalog/rows.ts';
import { rowsByRef } from '../catalog/targets.ts';
import type { SkillInvocationReceipt } from '../features/invocation/types.ts';
import { type EventReceipt, explicitReceipt } from '../features/receipts/events.ts';
import type { ChangeReceipt } from '../features/receipts/log.ts';
import { type Receipt, type ReceiptLog, receiptReader } from '../features/receipts/log.ts';
import {
  aboutSkill,
  type HitRates,
  hitRates,
  lastCatalogBuild,
  newestFirst,
  ofKind,
  parseReceiptFilter,
  refsOf,
  stateOf,
} from '../features/receipts/query.ts';
import { memoizeWeak } from '../model/collections.ts';
import { ok } from '../model/result.ts';
import type { Item, Query } from './data.ts';
import type { Library } from './library.ts';
import { applyFilter, type ListSources } from './lists.ts';

export type { ChangeReceipt, EventReceipt, HitRates };

export interface ReceiptItem extends Item {
  receipt: Receipt;
  state: ReturnType<typeof stateOf>;
  /** The first of its skills that is still there, once the library has been scanned. */
  ref?: string;
}

export interface ReceiptsQuery extends Query {
  kind?: string;
  /** A ref, an id or a name. */
  skill?: string;
}

export interface ReceiptsSummary {
  /** Among the matches. */
  hitRates: HitRates;
  gaps: ReceiptLog['gaps'];
  /** Whatever the filter. */
  count: number;
  newestChangeId?: string;
}

interface Entry extends Item {
  receipt: Receipt;
}

interface State {
  read?(): Promise<ReceiptLog>;
  log?: ReceiptLog;
  /** Newest first. They are never stored. */
  tried: readonly EventReceipt[];
  entries: readonly Entry[];
}

const receiptsOf = memoizeWeak((_: Library): State => ({ tried: [], entries: [] }));

function publish(library: Library): void {
  const state = receiptsOf(library);
  const receipts = newestFirst(state.tried, state.log?.receipts ?? []);
  state.entries = receipts.map((receipt) => ({ key: `${receipt.source} ${receipt.id}`, receipt }));
  library.lastCatalogSent = state.log && lastCatalogBuild(state.log, library.env.project);
  library.lists.receipts = receiptsList;
  library.version++;
  library.announce();
}

/**
 * Gives whether there is anything new. If not, it costs only a few `stat` calls, so it may be called often. Of a long
 * journal it reads only the newest changes, unless the first call asks for everything.
 */
export async function readReceipts(library: Library, { everything }: { everything?: boolean }): Promise<boolean> {
  const state = receiptsOf(library);
  state.read ??= receiptReader(library.host, library.env, everything ? Number.POSITIVE_INFINITY : undefined);
  const log = await state.read();
  if (log === state.log) return false;
  state.log = log;
  publish(library);
  return true;
}

export function keepTriedReceipts(
  library: Library,
  { receipts }: { receipts: readonly SkillInvocationReceipt[] },
): void {
  const state = receiptsOf(library);
  const fresh = receipts.map((receipt, index) =>
    explicitReceipt(receipt, String(state.tried.length + index + 1), Date.now()),
  );
  state.tried = [...fresh.reverse(), ...state.tried];
  publish(library);
}

/** A failed request may name a skill that cannot load. */
function findRef(library: Library, receipt: Receipt): string | undefined {
  if (!library.isScanned()) return undefined;
  const request = (receipt.source === 'run' && receipt.data.request) || '';
  const known = rowsByRef(library.view);
  return [...refsOf(receipt), request].find((ref) => known.has(ref)) ?? copiesOf(library.view, request)[0]?.key;
}

function entryTest({ filter = '', kind = '', skill = '' }: ReceiptsQuery) {
  const [matches, isOfKind, isAbout] = [parseReceiptFilter(filter), ofKind(kind.toLowerCase()), aboutSkill(skill)];
  if (!matches.ok) return matches;
  if (!isOfKind.ok) return isOfKind;
  return ok(({ receipt }: Entry) => matches.value(receipt) && isOfKind.value(receipt) && isAbout(receipt));
}

const receiptsList: ListSources['receipts'] = (library, query) => {
  const { entries, log } = receiptsOf(library);
  const { items, problem } = applyFilter(entries, entryTest(query));
  return {
    items,
    problem,
    summary: {
      hitRates: hitRates(items.map(({ receipt }) => receipt)),
      gaps: log?.gaps ?? [],
      count: entries.length,
      newestChangeId: log?.receipts.find(({ source }) => source === 'journal')?.id,
    },
    toPlain: ({ key, receipt }: Entry) => ({ key, receipt, state: stateOf(receipt), ref: findRef(library, receipt) }),
  };
};
