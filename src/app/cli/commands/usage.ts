import { span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import { type Column, wholeTable } from '../../../components/table.ts';
import { parseFilter, scanDepthFor } from '../../../runtime/catalog/filter.ts';
import { type Row, skillRows } from '../../../runtime/catalog/rows.ts';
import { sortRows } from '../../../runtime/catalog/sort.ts';
import { isSpare } from '../../../runtime/lifecycle/copies.ts';
import { needsUsage } from '../../../runtime/model/filter.ts';
import type { Sorting } from '../../../runtime/model/row.ts';
import { ok } from '../../../runtime/result.ts';
import { formatNumber } from '../../../runtime/wording.ts';
import { whereItLooked } from '../../present/skill.ts';
import { statusColumn } from '../../present/status.ts';
import { lastUseColumn, useJson, usesColumn, weeksColumn, whyUnknown } from '../../present/usage.ts';
import { loadView, type Run } from '../command.ts';
import { withKnownUsage, withUsage } from '../with-usage.ts';

const COLUMNS: Column<Row>[] = [
  usesColumn,
  lastUseColumn,
  weeksColumn,
  statusColumn,
  { title: 'SKILL', cell: ({ key }) => [span(key)] },
];

export const run: Run<Sorting> = async ({ setting, args, options: { sort = 'uses', reverse } }) => {
  const filter = parseFilter(args.join(' '), isSpare, true);
  if (!filter.ok) return filter;
  const scanned = await loadView(setting, scanDepthFor(args.join(' ')));
  const loaded = needsUsage(args.join(' ')) ? await withKnownUsage(scanned) : ok(await withUsage(scanned));
  if (!loaded.ok) return loaded;
  const view = loaded.value;
  const rows = sortRows(sortRows(skillRows(view).filter(filter.value), 'last-use'), sort, reverse);
  return ok({
    json: () => ({
      host: view.host.id,
      known: view.usage !== undefined,
      skills: rows.map(({ key, id, name, status, use }) => ({
        ref: key,
        id,
        name,
        status,
        usage: use && useJson(use),
      })),
    }),
    lines(width) {
      if (skillRows(view).length === 0) return wrapped(whereItLooked(view), width);
      if (!view.usage) return wrapped([{ text: whyUnknown(view.host) }], width);
      if (rows.length === 0) return [[span('Nothing matches the filter.')]];
      const used = rows.filter(({ use }) => use?.count).length;
      const summary = `${view.host.label}: ${formatNumber(used)} used, ${formatNumber(rows.length - used)} with no use on record.`;
      return [...wholeTable(COLUMNS, rows), [], ...wrapped([{ text: summary }], width)];
    },
  });
};
