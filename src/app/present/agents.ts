// The grid of agents in words and columns, for its command and its pane.

import type { Line, Tone } from '../../components/line.ts';
import { clip, gap, joined, lineWidth, plainText, span } from '../../components/line.ts';
import type { Column } from '../../components/table.ts';
import { widthOf } from '../../components/text.ts';
import type { Verdict, VerdictClass } from '../../runtime/model/row.ts';
import { countInClass, VERDICT_CLASSES, VERDICT_WORDS, VERDICTS } from '../../runtime/model/row.ts';
import { counted, formatNumber, listed } from '../../runtime/model/wording.ts';
import type { GridAgent, GridCell, GridFile, GridHeading, GridItem, GridSummary } from '../../runtime/session/grid.ts';
import { describeTally, formatTokens, tokensText, VERDICT_TONES, verdictSpan } from './status.ts';

/** "only Claude Code sees", "only Maka lacks" or "every agent sees". */
function describeReaders(readers: readonly number[], agents: readonly GridAgent[]): string {
  const labels = (isReader: boolean) =>
    agents.flatMap(({ host }, column) => (readers.includes(column) === isReader ? host.label : []));
  const [seeing, others] = [labels(true), labels(false)];
  if (others.length === 0) return 'every agent sees';
  if (others.length < seeing.length)
    return `only ${listed(others, others.length)} ${others.length === 1 ? 'lacks' : 'lack'}`;
  return `only ${listed(seeing, seeing.length)} ${seeing.length === 1 ? 'sees' : 'see'}`;
}

const DISAGREEMENT_WORDS: Record<NonNullable<GridHeading['disagreement']>, string> = {
  broken: 'broken for some agents, and not for others',
  disabled: 'disabled for some agents, and not for others',
  held_back: 'manual, dormant or incompatible for some agents only',
  dropped: 'dropped by some agents, and listed by others',
};

export function headingLine({ disagreement, readers, count }: GridHeading, { agents }: GridSummary): Line {
  if (disagreement) {
    const tone = disagreement === 'broken' ? 'bad' : 'warn';
    return [span(counted(count, 'disagreement'), tone), span(`: ${DISAGREEMENT_WORDS[disagreement]}`, 'strong')];
  }
  const who = describeReaders(readers, agents);
  const which = count === 1 ? 'this one' : `these ${formatNumber(count)}`;
  return [span(`${who.charAt(0).toUpperCase()}${who.slice(1)} ${which}`, 'strong')];
}

/** "2 disagreements", "only Claude Code sees 295", and so on down to the smallest count. */
export const describeGrid = ({ agents, disagreementCount, seenBy }: GridSummary): Line[] => [
  [disagreementCount > 0 ? span(counted(disagreementCount, 'disagreement'), 'warn') : span('No disagreements', 'good')],
  ...seenBy.map(({ readers, count }) => [
    span(`${describeReaders(readers, agents)} `),
    span(formatNumber(count), 'strong'),
  ]),
];

/** Where its settings cannot be read, what an agent sends cannot be told. */
const isKnown = ({ settings }: GridAgent) => settings.ok || settings.ignored === true;

/** "~10k of 10k tokens", "70 whole", "295 cut". */
export const describeAgent = (agent: GridAgent): Line[] =>
  isKnown(agent)
    ? [[span(tokensText(agent.catalog))], ...describeTally(agent.catalog.tally)]
    : [[span('its settings cannot be read', 'bad')]];

/** For narrow columns. Each starts its word, so `is:` and `HOST:` take it in a filter. */
const BRIEF_WORDS: Partial<Record<Verdict, string>> = {
  invalid: 'inval',
  misread: 'misr',
  unseen: 'unsee',
  budget: 'drop',
  name_only: 'name',
  shortened: 'short',
  dormant: 'dorm',
  manual: 'manu',
  host_incompatible: 'incom',
  shadowed: 'shad',
  disabled: 'disab',
  unknown: 'unkn',
  not_seen: '·',
};

const BRIEF_WIDTH = 5;
const COST_WIDTH = 6;
const LEAST_WORD_WIDTH = 8;
const LEAST_NAME_WIDTH = 18;
/** Costs are shown only where the names keep this much room. */
const USUAL_NAME_WIDTH = 30;
const WIDEST_NAME = 48;
const LEAST_FOLDER_WIDTH = 16;

/** How much a cell tells: its verdict with its cost, its verdict, or the start of that. */
type Density = 'costs' | 'words' | 'brief';

function columnWidth({ host, verdicts }: GridAgent, density: Density): number {
  if (density === 'brief') return BRIEF_WIDTH;
  const longest = Math.max(...verdicts.map((verdict) => VERDICT_WORDS[verdict].length), LEAST_WORD_WIDTH);
  return Math.max(density === 'costs' ? longest + COST_WIDTH + 1 : longest, host.shortName.length);
}

const roomFor = (agents: readonly GridAgent[], density: Density) =>
  agents.reduce((sum, agent) => sum + columnWidth(agent, density) + 1, 0);

function densityFor({ agents }: GridSummary, width: number): Density {
  if (roomFor(agents, 'costs') + USUAL_NAME_WIDTH <= width) return 'costs';
  return roomFor(agents, 'words') + LEAST_NAME_WIDTH <= width ? 'words' : 'brief';
}

/** Two verdicts that sound alike. */
const MEANINGS: Partial<Record<Verdict, string>> = {
  unseen: 'in its folders but passed over',
  not_seen: 'not in its folders',
};

/** What the short words in the cells stand for, and where both occur, what tells those two apart. */
export function legendOf(summary: GridSummary, width: number): Line[] {
  const isBrief = densityFor(summary, width) === 'brief';
  const shown = VERDICTS.filter((verdict) => summary.agents.some(({ verdicts }) => verdicts.includes(verdict)));
  const hasBoth = shown.includes('unseen') && shown.includes('not_seen');
  return shown.flatMap((verdict) => {
    const term = isBrief ? BRIEF_WORDS[verdict] : VERDICT_WORDS[verdict];
    const meaning = (hasBoth && MEANINGS[verdict]) || (isBrief && VERDICT_WORDS[verdict]);
    return term && meaning ? [[span(term, VERDICT_TONES[verdict]), span(`=${meaning}`, 'dim')]] : [];
  });
}

/** All the parts, on as many lines as they need. */
export function filled(parts: readonly Line[], width: number, indent = 1): Line[] {
  const lines: Line[] = [];
  for (const part of parts) {
    const longer = lines.length > 0 && joined([lines.at(-1) ?? [], part], gap(2));
    if (longer && lineWidth(longer) <= width) lines[lines.length - 1] = longer;
    else lines.push([gap(indent), ...part]);
  }
  return lines;
}

/** The start of an id. Where another starts the same, its first letter and its end, as `ocode` and `oclaw`. */
function briefId(id: string, agents: readonly GridAgent[]): string {
  const start = id.slice(0, BRIEF_WIDTH);
  const hasTwin = agents.some(({ host }) => host.shortName !== id && host.shortName.startsWith(start));
  return hasTwin ? id.charAt(0) + id.slice(1 - BRIEF_WIDTH) : start;
}

/** The id, and where several files have it, the root that tells them apart. A plugin's prefix gives way first. */
function fileLabel({ first: { id, scope, source }, hasNamesake }: GridFile, tone: Tone, width: number): Line {
  const root = span(hasNamesake ? ` ${scope}:${source}` : '', 'dim');
  const room = Math.max(width - root.width, Math.floor((width * 2) / 3));
  const name = widthOf(id) > room ? id.replace(/^.*:/, '…:') : id;
  return [...clip([span(name, tone)], room), root];
}

const CLASSES = Object.keys(VERDICT_CLASSES) as VerdictClass[];

/** The rows of the heading: the agent, its catalog's tokens, and with totals a row for each class of verdict. */
export const headingRowsFor = (hasTotals: boolean) => 2 + (hasTotals ? CLASSES.length : 0);

function catalogTokens({ catalog }: GridAgent, density: Density): string {
  if (density === 'costs') return tokensText(catalog).replace(' tokens', '');
  const text = formatTokens(catalog.used, catalog);
  const isTooWide = density === 'brief' && text.length > BRIEF_WIDTH;
  return isTooWide ? text.replace(/[\d.]+/, (number) => Number(number).toFixed(0)) : text;
}

function totalsOf(agent: GridAgent, density: Density, hasTotals: boolean): string {
  const counts = hasTotals ? CLASSES.map((name) => countInClass(agent.catalog.tally, name)) : [];
  const totals = [
    catalogTokens(agent, density),
    ...counts.map((count) => (density === 'brief' ? String(count) : formatNumber(count))),
  ];
  return totals.map((text) => (isKnown(agent) ? text : '?')).join('\n');
}

function cellLine({ verdict, cost }: GridCell, { catalog }: GridAgent, density: Density): Line {
  const word =
    density === 'brief'
      ? span(BRIEF_WORDS[verdict] ?? VERDICT_WORDS[verdict], VERDICT_TONES[verdict])
      : verdictSpan(verdict);
  const hasCost = density === 'costs' && cost !== undefined && verdict !== 'unknown';
  return hasCost ? [word, span(` ${formatTokens(cost, catalog)}`, 'dim')] : [word];
}

export interface GridColumn extends Column<GridItem> {
  /** The id of its agent. */
  hostId?: string;
}

interface GridOptions {
  hasTotals: boolean;
  /** By default, the most that fits. */
  density?: Density;
  /** The key of the file and the column of the agent under the cursor. */
  cursor?: { key: string | undefined; column: number };
  /** For the folder of each file, which is shown in any room that is left. */
  folderOf?(file: GridFile): string;
}

/** The least width in which every agent has a column. */
export const leastWidthOf = ({ agents }: GridSummary) => roomFor(agents, 'brief') + LEAST_NAME_WIDTH;

/** Where even short words leave no room for all agents, those furthest from the cursor give way. */
function columnsInSight(count: number, current: number, width: number): number[] {
  const shown = Math.min(Math.max(Math.floor((width - LEAST_NAME_WIDTH) / (BRIEF_WIDTH + 1)), 1), count);
  const start = Math.min(Math.max(current - Math.floor(shown / 2), 0), count - shown);
  return Array.from({ length: shown }, (_, offset) => start + offset);
}

export function gridColumns(summary: GridSummary, width: number, options: GridOptions): GridColumn[] {
  const { agents } = summary;
  const { hasTotals, cursor, folderOf, density = densityFor(summary, width) } = options;
  const ofFile = (cell: (file: GridFile, room: number) => Line) => (item: GridItem, room: number) =>
    item.isHeading ? [] : cell(item, room);
  const shown = columnsInSight(agents.length, cursor?.column ?? 0, width).map((column): GridColumn => {
    const agent = agents[column] as GridAgent;
    const { id, shortName } = agent.host;
    return {
      hostId: id,
      title: density === 'brief' ? briefId(shortName, agents) : shortName,
      subtitle: totalsOf(agent, density, hasTotals),
      tone: column === cursor?.column ? 'title' : 'strong',
      width: columnWidth(agent, density),
      cell: ofFile(({ key, cells }, room) => {
        const line = cellLine(cells[column] as GridCell, agent, density);
        return key === cursor?.key && column === cursor.column
          ? [span(plainText(line).padEnd(room), 'selected')]
          : line;
      }),
    };
  });
  const room = shown.reduce((left, column) => left - (column.width ?? 0) - 1, width);
  const hidden = agents.length - shown.length;
  const names: GridColumn = {
    title: hidden > 0 ? `SKILL (+${counted(hidden, 'agent')})` : 'SKILL',
    subtitle: ['catalog tokens', ...(hasTotals ? CLASSES : [])].join('\n'),
    width: Math.min(Math.max(room, 1), WIDEST_NAME),
    cell: ofFile((file) =>
      fileLabel(file, file.key === cursor?.key ? 'title' : 'plain', cursor ? (names.width ?? 0) : Infinity),
    ),
  };
  if (!folderOf || room - WIDEST_NAME <= LEAST_FOLDER_WIDTH) return [names, ...shown];
  return [names, ...shown, { title: 'FOLDER', cell: ofFile((file) => [span(folderOf(file), 'dim')]) }];
}
