// A budget as a picture, for its command and its pane: the total, a bar for each group, and the other windows.

import { shortfallBar } from '../../components/charts.ts';
import type { Line } from '../../components/line.ts';
import { fit, gap, joined, lineWidth, span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { wrapped } from '../../components/prose.ts';
import type { Column } from '../../components/table.ts';
import { tableOf } from '../../components/table.ts';
import { widthOf } from '../../components/text.ts';
import { clamp } from '../../runtime/model/collections.ts';
import { ceilingOf, formatWindow, UNIT_WORDS } from '../../runtime/model/report.ts';
import { countInClass } from '../../runtime/model/row.ts';
import { formatNumber } from '../../runtime/model/wording.ts';
import type { BudgetSummary, GroupShare, Overview, WindowGroup } from '../../runtime/session/data.ts';
import { exactColumns, percent, tokenColumns } from './budget.ts';
import { budgetText, formatTokens, tokensText } from './status.ts';

const STAND_IN_WINDOWS = [200_000, 1_000_000];

/** What the catalog costs in tokens and in the agent's own unit. Without a budget, that is held against the window. */
function describeTotal({ host, catalog, load: { tokens, window } }: Overview, summary: BudgetSummary): Paragraph[] {
  const ceiling = ceilingOf(catalog);
  if (ceiling !== null) {
    const used = catalog.unit === 'tokens' ? budgetText(catalog) : `${tokensText(catalog)} (${budgetText(catalog)})`;
    const all = host.sendsSummaries ? 'All first sentences' : 'All whole';
    const needs = summary.firstLine ? ` ${all} would need ${formatTokens(summary.needs, catalog)}.` : '';
    // Where a catalog is larger than its budget and loses nothing, only the rule can explain that.
    const rule = !summary.firstLine && catalog.used > ceiling ? [{ text: `${host.wording.budgetRule}.` }] : [];
    return [{ text: `Uses ${used}.${needs}`, tone: 'strong' }, ...rule];
  }
  const shares = (window ? [window] : STAND_IN_WINDOWS).map(
    (size) => `${percent(tokens / size)} of ${window ? 'the' : 'a'} ${formatWindow(size)} window`,
  );
  const { heaviest } = summary;
  const heavy = heaviest
    ? ` The ${heaviest.count} heaviest skills make up ${percent(heaviest.cost / catalog.used)}.`
    : '';
  const cost = `${tokensText(catalog)} (${formatNumber(catalog.used)} ${UNIT_WORDS[catalog.unit]})`;
  return [
    {
      text: `Every request carries ${cost}: ${shares.join(', or ')}.`,
      tone: window && tokens > window ? 'bad' : 'strong',
    },
    {
      text: `${catalog.isThreshold ? host.wording.budgetRule : `${host.label} has no budget, so nothing is cut`}.${heavy}`,
    },
  ];
}

/** At most `most` rows. The groups that stay are those with the largest share of either the cost or the need. */
function groupsToShow({ catalog }: Overview, summary: BudgetSummary, most: number): GroupShare[] {
  const { cost } = summary.overhead;
  const overhead = cost > 0 ? [{ label: '(overhead)', count: 0, losers: 0, cost, needs: summary.overhead.needs }] : [];
  const all = [...summary.groups, ...overhead];
  if (all.length <= most) return all;
  const weightOf = ({ cost, needs }: GroupShare) => Math.max(cost / (catalog.used || 1), needs / (summary.needs || 1));
  const kept = new Set(summary.groups.toSorted((a, b) => weightOf(b) - weightOf(a)).slice(0, most - 1));
  const rest = all.filter((group) => !kept.has(group));
  const sumOf = (field: 'count' | 'losers' | 'cost' | 'needs') => rest.reduce((sum, group) => sum + group[field], 0);
  const others = { count: sumOf('count'), losers: sumOf('losers'), cost: sumOf('cost'), needs: sumOf('needs') };
  return [...all.filter((group) => kept.has(group)), { label: `(${rest.length} others)`, ...others }];
}

const NARROW = 60;
const WIDE = 110;

function groupBars(overview: Overview, summary: BudgetSummary, width: number, most: number): Line[] {
  const { catalog } = overview;
  const groups = groupsToShow(overview, summary, most);
  const highest = Math.max(...groups.map(({ cost, needs }) => Math.max(cost, needs)), 1);
  const hasLosses = summary.firstLine !== undefined;
  const countColumn = (title: string, field: 'count' | 'losers'): Column<GroupShare> => ({
    title,
    width: title.length,
    align: 'right',
    cell: (group) => (group.count > 0 ? [span(formatNumber(group[field]))] : []),
  });
  const label: Column<GroupShare> = {
    title: 'GROUP',
    width: clamp(Math.max(...groups.map(({ label }) => widthOf(label))), 5, Math.floor(width * 0.35)),
    cell: ({ label }) => [span(label, label.startsWith('(') ? 'dim' : 'plain')],
  };
  const bar: Column<GroupShare> = {
    title: hasLosses ? ' ━━ gets  ╌╌ lacks' : '',
    cell: ({ cost, needs }, room) => [gap(1), ...shortfallBar(cost / highest, needs / highest, room - 1)],
  };
  const share: Column<GroupShare> = {
    title: 'SHARE',
    width: 5,
    align: 'right',
    cell: ({ cost }) => [span(wholePercent(cost / ((ceilingOf(catalog) ?? catalog.used) || 1)))],
  };
  const tokens = tokenColumns(catalog, hasLosses);
  const more = [...exactColumns(catalog), ...(hasLosses ? [countColumn(' NOT WHOLE', 'losers')] : [])];
  const columns =
    width < NARROW
      ? [label, ...tokens, bar]
      : [label, countColumn('ENTRIES', 'count'), share, ...tokens, ...(width < WIDE ? [] : more), bar];
  const table = tableOf(columns, width);
  return [...table.heading, ...groups.map((group) => table.row(group))];
}

const wholePercent = (share: number) => (share > 0 && share < 0.005 ? '<1%' : `${Math.round(100 * share)}%`);

/** `32k-[128k]-200k`: the ends of a run of windows, and in brackets the one in effect. */
function nameWindows({ sizes }: WindowGroup, own: number | undefined): string {
  const name = (size: number | undefined) => (size === own ? `[${formatWindow(size)}]` : formatWindow(size));
  const known = sizes.filter((size) => size !== undefined);
  const run = known.filter((size, at) => size === own || at === 0 || at === known.length - 1).map(name);
  return [sizes.includes(undefined) && name(undefined), run.join('-')].filter(Boolean).join(', ');
}

/** The same library under other windows. Those farthest from the one in effect give way first. */
function windowsTable(
  { catalog, load }: Overview,
  { windows }: BudgetSummary,
  width: number,
  isBrief: boolean,
): Line[] {
  const losses = (['cut', 'dropped'] as const).filter((name) => windows.some(({ tally }) => countInClass(tally, name)));
  const classes = isBrief && losses.length > 0 ? losses : (['whole', ...losses] as const);
  const budgetsOf = ({ budgets }: WindowGroup) =>
    [...new Set([Math.min(...budgets), Math.max(...budgets)].map((size) => formatTokens(size, catalog)))].join(' to ');
  const labels = ['window', ...(isBrief ? [] : ['budget']), ...classes];
  const columns = windows.map((group) => ({
    isOwn: group.sizes.includes(load.window),
    cells: [
      nameWindows(group, load.window),
      ...(isBrief ? [] : [budgetsOf(group)]),
      ...classes.map((name) => formatNumber(countInClass(group.tally, name))),
    ],
  }));
  const draw = () =>
    labels.map((label, at) => {
      const cells = columns.map(({ cells, isOwn }) =>
        fit([span(cells[at] ?? '', isOwn ? 'title' : 'plain')], Math.max(...cells.map(widthOf)), 'right'),
      );
      return joined([fit([span(label.toUpperCase(), 'dim')], 'dropped'.length), ...cells], gap(width < NARROW ? 2 : 3));
    });
  while (columns.length > 1 && lineWidth(draw()[0] ?? []) > width) {
    const ownAt = columns.findIndex(({ isOwn }) => isOwn);
    columns.splice(2 * ownAt >= columns.length - 1 ? 0 : -1, 1);
  }
  return [[span('With other context windows (yours is in brackets)', 'strong')], ...draw()];
}

/** From this height on there is room for blank lines, and for all rows of the table of windows. */
const ROOMY = 16;
const FEWEST_GROUPS = 2;

/** In at most `height` lines, where that is enough for the total. The bars give way first, and then the windows. */
export function budgetPicture(overview: Overview, summary: BudgetSummary, width: number, height: number): Line[] {
  const isBrief = height < ROOMY;
  const space: Line[] = isBrief ? [] : [[]];
  const total = [...wrapped(describeTotal(overview, summary), width)];
  const windows = summary.windows.length > 0 ? [...space, ...windowsTable(overview, summary, width, isBrief)] : [];
  const spare = height - total.length - windows.length;
  if (spare < 0) return total;
  const most = spare - space.length - 1;
  const bars = most < FEWEST_GROUPS ? [] : [...space, ...groupBars(overview, summary, width, most)];
  return [...total, ...bars, ...windows];
}
