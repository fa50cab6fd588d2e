import { type Line, span, type Tone } from '../../components/line.ts';
import { BLANK, type Paragraph } from '../../components/prose.ts';
import type { Column } from '../../components/table.ts';
import type { Setting } from '../../runtime/catalog/view.ts';
import { shortPath } from '../../runtime/environment.ts';
import type { Host } from '../../runtime/hosts/host.ts';
import type { EventReceipt } from '../../runtime/receipts/events.ts';
import type { ChangeReceipt, Receipt } from '../../runtime/receipts/log.ts';
import { type HitRates, stateOf } from '../../runtime/receipts/query.ts';
import { counted, figure, sentence } from '../../runtime/wording.ts';
import { describeKeys, describeMove } from './change.ts';
import { section } from './skill.ts';
import { formatTime } from './time.ts';

const STATE_TONES: Record<ReturnType<typeof stateOf>, Tone> = {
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
      return `${figure(data.matchedCount)} of ${figure(data.totalEligible)} matched, ${figure(data.resultCount)} returned`;
    case 'skill_catalog_built':
      return `${figure(data.advertisedCount)} in, ${figure(data.omittedCount)} out, ${figure(data.usedChars)}/${figure(data.budgetChars)} chars`;
  }
}

function summaryLine(receipt: Receipt): Line {
  if (receipt.source !== 'journal') return [span(eventSummary(receipt))];
  const { type, data } = receipt;
  return [type === 'change' ? span(data.summary) : span(`of ${data.change}: ${data.summary}`, 'dim')];
}

const sourceWord = ({ source }: Receipt, host: Host) =>
  source === 'agent' ? host.label : source === 'server' ? source : 'you';

/** Only a change has an id to type. */
export const receiptColumns = (host: Host, idWidth: number, time: Column<Receipt>): Column<Receipt>[] => [
  {
    title: 'ID',
    width: idWidth,
    align: 'right',
    cell: ({ id, source }) => [span(source === 'journal' ? id : '', 'dim')],
  },
  time,
  { title: 'FROM', width: Math.max(host.label.length, 6), cell: (receipt) => [span(sourceWord(receipt, host), 'dim')] },
  { title: 'STATE', width: 7, cell: (receipt) => [span(stateOf(receipt), STATE_TONES[stateOf(receipt)])] },
  { title: 'WHAT', cell: summaryLine },
];

export const timeColumn: Column<Receipt> = {
  title: 'WHEN',
  width: 19,
  cell: ({ ts }) => [span(formatTime(ts), 'dim')],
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

function changeDetail({ env }: Setting, { type, ts, data }: ChangeReceipt): Paragraph[] {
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

function eventDetail({ host, env }: Setting, receipt: EventReceipt): Paragraph[] {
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

export const describeReceipt = (setting: Setting, receipt: Receipt) =>
  receipt.source === 'journal' ? changeDetail(setting, receipt) : eventDetail(setting, receipt);
