// The commands that list plugins, and copy skills out of one.

import { span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { wholeTable } from '../../../components/table.ts';
import type { CostScale } from '../../../runtime/model/report.ts';
import { toTokens } from '../../../runtime/model/report.ts';
import { ok, refuse } from '../../../runtime/model/result.ts';
import { counted } from '../../../runtime/model/wording.ts';
import type { PluginItem } from '../../../runtime/session/plugins.ts';
import { pluginColumns } from '../../present/plugins.ts';
import { describeTally, dotted, formatTokens } from '../../present/status.ts';
import { settingsWarning } from '../answers.ts';
import { changeCommand } from '../changes.ts';
import type { Run } from '../command.ts';
import { scan } from '../command.ts';

const pluginJson = ({ label: _, noun: __, setIn, tally, ...plugin }: PluginItem, scale: CostScale) => ({
  ...plugin,
  setIn: setIn && { scope: setIn.layer, path: setIn.path },
  verdicts: tally,
  tokens: toTokens(plugin.cost, scale),
});

function columnsFor(noun: string, scale: CostScale): Column<PluginItem>[] {
  const { state, tokens } = pluginColumns(scale);
  return [
    state,
    tokens,
    {
      title: noun.toUpperCase(),
      cell: ({ name, marketplace }) => [span(name), span(marketplace ? `@${marketplace}` : '', 'dim')],
    },
    { title: 'VERSION', cell: ({ version }) => [span(version ?? '-', 'dim')] },
    { title: 'SET IN', cell: ({ setIn }) => [span(setIn?.layer ?? 'default', 'dim')] },
    {
      title: 'SKILLS',
      cell: ({ skillCount, tally }) => (skillCount > 0 ? dotted(describeTally(tally)) : [span('none', 'dim')]),
    },
  ];
}

export const plugins: Run = async (request) => {
  const { session, start, args } = request;
  const { label, id, pluginNoun: noun } = start.host;
  if (!noun) return refuse('unsupported', `No plugins are known for ${label}.`);
  const { catalog, settings } = await scan(request);
  const found = await session.run({ kind: 'plugins', filter: args.join(' ') });
  if (!found.ok) return found;
  const items = found.value;
  return ok({
    json: () => ({
      host: id,
      unit: catalog.unit,
      plugins: items.map((item) => pluginJson(item, catalog)),
      state: settings,
    }),
    lines(width) {
      const on = items.filter(({ enabled }) => enabled);
      const cost = on.reduce((sum, plugin) => sum + plugin.cost, 0);
      const brackets = items.some(({ enabled, cost }) => !enabled && cost > 0)
        ? ` A cost in brackets is for one that is off.`
        : '';
      const summary =
        items.length > 0
          ? `${label}: ${on.length} of ${counted(items.length, noun)} on, for ${formatTokens(cost, catalog)} of the catalog's ${formatTokens(catalog.used, catalog)} tokens.${brackets}`
          : args.length > 0
            ? 'Nothing matches the filter.'
            : `${label} has no ${noun} installed here.`;
      const problems = on.flatMap(({ key, problem }) =>
        problem ? ({ text: `${key}: ${problem}`, tone: 'bad' } as const) : [],
      );
      return [
        ...(items.length > 0 ? [...wholeTable(columnsFor(noun, catalog), items), []] : []),
        ...wrapped([{ text: summary }, ...problems], width),
        ...settingsWarning(settings, width),
      ];
    },
  });
};

export const unpack: Run<{ except: boolean }> = async (request) => {
  const {
    args: [plugin, ...skills],
    options: { except, scope: layer },
  } = request;
  if (except && skills.length === 0) return refuse('usage', 'Name the skills to leave out.');
  await scan(request);
  return changeCommand(request, { kind: 'unpack', plugin, skills, except, layer });
};
