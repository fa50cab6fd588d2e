// A group of skills in words: what the model gets of it, what it costs, and who would gain without it.

import { clip, span } from '../../components/line.ts';
import type { Paragraph, Passage } from '../../components/prose.ts';
import { BLANK } from '../../components/prose.ts';
import { describeEffect } from '../../runtime/model/effect.ts';
import { ceilingOf } from '../../runtime/model/report.ts';
import { VERDICT_CLASSES, VERDICTS, type Verdict } from '../../runtime/model/row.ts';
import { counted, formatNumber, sentence } from '../../runtime/model/wording.ts';
import type { CatalogTotals, GroupDetail, GroupItem } from '../../runtime/session/data.ts';
import { percent } from './budget.ts';
import { countTokens, describeVerdicts, formatTokens } from './status.ts';

/** Of the budget, or without one, of the catalog. */
export const shareOf = (cost: number, catalog: CatalogTotals) => cost / (ceilingOf(catalog) || catalog.used || 1);

function describeCost(
  { cost, count }: GroupItem,
  { needs, gains, entryCount }: GroupDetail,
  catalog: CatalogTotals,
): Paragraph[] {
  const share = `${percent(shareOf(cost, catalog))} of the ${ceilingOf(catalog) ? 'budget' : 'catalog'}`;
  const sentences = [
    cost > 0 ? `It costs ${countTokens(cost, catalog)}, ${share}.` : 'It costs nothing.',
    ...(0 < entryCount && entryCount < count
      ? [`Only ${counted(entryCount, 'is an entry', 'are entries')} of the catalog.`]
      : []),
    ...(needs > 0 ? [`What is dropped would take ${formatTokens(needs, catalog)} more.`] : []),
  ];
  const told: Paragraph[] = [{ text: sentences.join(' ') }];
  if (!gains) return told;
  const gain =
    gains.entered.length + gains.grew.length > 0
      ? describeEffect({ ...gains, left: [], shrank: [], reread: [] }, 0)
      : 'no other skill gains';
  return [...told, { lead: span('→ ', 'accent'), text: sentence(`Without it, ${gain}`) }];
}

function describeKeys({ isPluginOn, switches, count }: GroupItem, pluginNoun = 'plugin'): Paragraph[] {
  if (switches.length === 0) return [];
  const verb = (isPluginOn ?? switches.some(({ enabled }) => enabled)) ? 'disables' : 'enables';
  const what = isPluginOn !== undefined ? `the ${pluginNoun}` : count > 1 ? 'them all' : 'it';
  return [{ lead: span('space ', 'accent'), text: `${verb} ${what}.` }];
}

export function describeGroup(
  group: GroupItem,
  detail: GroupDetail,
  {
    catalog,
    isFiltered,
    width,
    pluginNoun,
  }: { catalog: CatalogTotals; isFiltered: boolean; width: number; pluginNoun?: string },
): Passage[] {
  const { label, part, plugin, count, listedCount, tally, use } = group;
  const size = `${counted(count, part ? `${part} skill` : 'skill')}${isFiltered ? ' under the filter' : ''}`;
  const lifted = span(count > listedCount ? ', under Broken' : '', 'dim');
  const faults: readonly Verdict[] = VERDICT_CLASSES.broken;
  const costliest = detail.costliest.map(({ name, cost }) =>
    clip([span(`${formatTokens(cost, catalog).padStart(6)} `, 'dim'), span(name)], width),
  );
  return [
    { text: label, tone: 'title' },
    { text: plugin === undefined ? size : `${size} of ${plugin}`, tone: 'dim' },
    ...describeVerdicts(tally, faults).map((line) => [...line, lifted]),
    ...describeVerdicts(
      tally,
      VERDICTS.filter((verdict) => !faults.includes(verdict)),
    ),
    BLANK,
    ...describeCost(group, detail, catalog),
    ...describeKeys(group, pluginNoun),
    ...(use ? [BLANK, { text: `Used: ${formatNumber(detail.usedCount)} of ${formatNumber(count)}` }] : []),
    ...(costliest.length > 1 ? [BLANK, { text: 'Costliest', tone: 'strong' } as const, ...costliest] : []),
  ];
}
