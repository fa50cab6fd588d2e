// Receipts as columns and in words, for their command and their pane.

import type { Line, Tone } from '../../components/line.ts';
import { span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { BLANK } from '../../components/prose.ts';
import type { Column } from '../../components/table.ts';
import { shortPath } from '../../runtime/model/environment.ts';
import { counted, formatOptional, sentence } from '../../runtime/model/wording.ts';
import type { HostInfo, Start } from '../../runtime/session/data.ts';
import type { ChangeReceipt, EventReceipt, HitRates, ReceiptItem } from '../../runtime/session/receipts.ts';
import { describeKeys, describeMove } from './change.ts';
import { section } from './skill.ts';
import { formatTime } from './status.ts';

/** How often whoever follows the receipts looks for new ones. */
export const RECEIPT_POLL_MS = 400;

const STATE_TONES: Record<ReceiptItem['state'], Tone> = {
  applied: 'good',
  undone: 'warn',
  undo: 'dim',
  redo: 'dim',
  loaded: 'accent',
  failed: 'bad',
  search: 'plain',
  catalog: 'dim',
};

function eventSummary({ type, data }: EventReceipt): string {
  switch (type) {
    case 'skill_loaded': {
      const searched = data.shadowRank
        ? `, search rank ${data.shadowRank}`
        : data.shadowHitAt20 === false
          ? ', missed by the search'
          : '';
      return `${data.skillRef ?? data.skillName ?? 'a skill'}${searched}${data.truncated ? ', cut' : ''}`;
    }
    case 'skill_load_failed':
      return `${data.request ?? 'a request'}: ${data.reason ?? 'no reason given'}`;
    case 'skill_searched':
      return `${formatOptional(data.matchedCount)} of ${formatOptional(data.totalEligible)} matched, ${formatOptional(data.resultCount)} returned`;
    case 'skill_catalog_built':
      return `${formatOptional(data.advertisedCount)} in, ${formatOptional(data.omittedCount)} out, ${formatOptional(data.usedChars)}/${formatOptional(data.budgetChars)} chars`;
  }
}

function summaryLine({ receipt }: ReceiptItem): Line {
  if (receipt.source !== 'journal') return [span(eventSummary(receipt))];
  const { type, data } = receipt;
  return [type === 'change' ? span(data.summary) : span(`of ${data.change}: ${data.summary}`, 'dim')];
}

const sourceWord = ({ receipt: { source } }: ReceiptItem, host: HostInfo) =>
  source === 'agent' ? host.label : source === 'server' ? source : 'you';

/** Only a change has an id to type. */
export const receiptColumns = (host: HostInfo, idWidth: number, time: Column<ReceiptItem>): Column<ReceiptItem>[] => [
  {
    title: 'ID',
    width: idWidth,
    align: 'right',
    cell: ({ receipt: { id, source } }) => [span(source === 'journal' ? id : '', 'dim')],
  },
  time,
  { title: 'FROM', width: Math.max(host.label.length, 6), cell: (item) => [span(sourceWord(item, host), 'dim')] },
  { title: 'STATE', width: 7, cell: ({ state }) => [span(state, STATE_TONES[state])] },
  { title: 'WHAT', cell: summaryLine },
];

export const timeColumn: Column<ReceiptItem> = {
  title: 'WHEN',
  width: 19,
  cell: ({ receipt }) => [span(formatTime(receipt.ts), 'dim')],
};

export function hitRateLines({ loads, top1, top5, top20 }: HitRates): Line[] {
  const rate = (top: number, hits: number) => [
    span(`  Top-${top} `, 'dim'),
    span(`${Math.round((100 * hits) / loads)}%`, 'strong'),
  ];
  return loads > 0
    ? [[span(`${counted(loads, 'load')} after a search:`), ...rate(1, top1), ...rate(5, top5), ...rate(20, top20)]]
    : [];
}

function changeDetail({ env }: Start, { type, ts, data }: ChangeReceipt): Paragraph[] {
  const title = type === 'change' ? data.summary : `${type} of "${data.summary}"`;
  const next = data.undone
    ? `Change ${data.change} is undone. ctrl+r makes it again.`
    : `Change ${data.change} is in effect. u undoes it.`;
  const files = data.files.flatMap(({ path, keys }): Paragraph[] => [
    ...section('Keys', describeKeys(keys)),
    ...section('File', [{ text: shortPath(env, path), tone: 'dim' }]),
  ]);
  return [
    { text: sentence(title).slice(0, -1), tone: 'title' },
    { text: formatTime(ts), tone: 'dim' },
    BLANK,
    { text: next },
    ...files,
    ...section('Files', data.moves?.map((move) => ({ text: describeMove(env, move), tone: 'dim' })) ?? []),
    ...section('Made in', data.project ? [{ text: shortPath(env, data.project), tone: 'dim' }] : []),
  ];
}

const EVENT_TITLES = {
  skill_loaded: 'A skill was loaded',
  skill_load_failed: 'A load failed',
  skill_searched: 'The model searched',
  skill_catalog_built: 'A catalog was sent',
};

function eventDetail({ host, env }: Start, receipt: EventReceipt): Paragraph[] {
  const { type, ts, source, project, data } = receipt;
  const origin = {
    run: 'You tried it in this run. It is not stored.',
    server: `From skilltop serve${project ? ` in ${shortPath(env, project)}` : ''}.`,
    agent: `From ${host.label}'s own run trace, which names no project.`,
  }[source];
  const fields = Object.entries(data).filter(([, value]) => value !== undefined);
  return [
    { text: EVENT_TITLES[type], tone: 'title' },
    { text: formatTime(ts), tone: 'dim' },
    BLANK,
    { text: eventSummary(receipt) },
    { text: origin },
    ...section(type, [
      { text: fields.map(([key, value]) => `${key}: ${JSON.stringify(value)}`).join('\n'), tone: 'dim' },
    ]),
  ];
}

export const describeReceipt = (start: Start, { receipt }: ReceiptItem) =>
  receipt.source === 'journal' ? changeDetail(start, receipt) : eventDetail(start, receipt);
