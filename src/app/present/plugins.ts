// A plugin in columns, and in a few lines.

import { span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { BLANK } from '../../components/prose.ts';
import type { Column } from '../../components/table.ts';
import type { Environment } from '../../runtime/model/environment.ts';
import { shortPath } from '../../runtime/model/environment.ts';
import type { CostScale } from '../../runtime/model/report.ts';
import { counted, formatNumber } from '../../runtime/model/wording.ts';
import type { PluginItem } from '../../runtime/session/plugins.ts';
import { countTokens, describeTally, dotted, formatTokens } from './status.ts';

/** One that is on may still not load. */
const stateSpan = ({ enabled, problem }: PluginItem) =>
  enabled ? (problem ? span('broken', 'bad') : span('on', 'good')) : span('off', 'dim');

/** What a plugin that is off would cost is in brackets. */
export const pluginColumns = (scale: CostScale) =>
  ({
    state: { title: 'STATE', width: 6, cell: (plugin) => [stateSpan(plugin)] },
    tokens: {
      title: 'TOKENS',
      width: 7,
      align: 'right',
      cell: ({ enabled, cost }) => [
        enabled || cost === 0
          ? span(formatTokens(cost, scale), cost > 0 ? 'plain' : 'dim')
          : span(`(${formatTokens(cost, scale)})`, 'dim'),
      ],
    },
    skills: { title: 'SKILLS', width: 6, align: 'right', cell: ({ skillCount }) => [span(formatNumber(skillCount))] },
  }) satisfies Record<string, Column<PluginItem>>;

export function describePlugin(env: Environment, scale: CostScale, plugin: PluginItem): Paragraph[] {
  const { name, marketplace, version, enabled, setIn, problem, skillCount, tally, cost } = plugin;
  const origin = [version && `version ${version}`, marketplace && `from ${marketplace}`].filter(Boolean).join(' ');
  const verdicts = dotted(describeTally(tally)).map(({ text }) => text);
  const costs = `${enabled ? 'It takes' : 'Switched on, it would take'} ${countTokens(cost, scale)} of the catalog.`;
  return [
    { text: name, tone: 'title' },
    ...(origin ? [{ text: origin, tone: 'dim' } as const] : []),
    BLANK,
    ...(problem ? [{ text: problem, tone: 'bad' } as const] : []),
    { text: `${enabled ? 'On' : 'Off'}${setIn ? `, in ${setIn.shown}` : ' by default'}.` },
    { text: skillCount > 0 ? `${counted(skillCount, 'skill')}: ${verdicts.join('')}.` : 'It has no skills.' },
    ...(cost > 0 ? [{ text: costs }] : []),
    BLANK,
    { text: shortPath(env, plugin.path), tone: 'dim' },
  ];
}
