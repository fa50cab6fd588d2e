// The commands that list and explain one agent's skills: list, usage and why.

import { span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { wholeTable } from '../../../components/table.ts';
import type { Environment } from '../../../runtime/model/environment.ts';
import { shortPath } from '../../../runtime/model/environment.ts';
import { ok } from '../../../runtime/model/result.ts';
import type { Sorting } from '../../../runtime/model/row.ts';
import { USAGE_COLUMNS } from '../../../runtime/model/row.ts';
import { firstError, withReason } from '../../../runtime/model/skill.ts';
import { formatNumber } from '../../../runtime/model/wording.ts';
import type { Overview, Row, SkillRow } from '../../../runtime/session/data.ts';
import { whyUsageIsUnknown } from '../../../runtime/session/hosts.ts';
import { describeRow, whereItLooked } from '../../present/skill.ts';
import {
  costColumn,
  describeTally,
  flagsColumn,
  lastUseColumn,
  useJson,
  usesColumn,
  verdictColumn,
  weeksColumn,
} from '../../present/status.ts';
import { dottedLines, effectJson, settingsWarning } from '../answers.ts';
import type { Run } from '../command.ts';
import { scanFor } from '../command.ts';

const skillJson = ({ skill, status, use }: SkillRow) => ({
  ...skill,
  hints: skill.hints.map(({ code, message, line }) => ({ code, message, line })),
  fingerprint: undefined,
  hostData: undefined,
  status,
  usage: use && useJson(use),
});

function noteOn(row: Row): string {
  if (!row.skill) return row.message;
  const error = firstError(row.skill);
  if (error) return `${error.line ? `Line ${error.line}: ` : ''}${error.message}`;
  const { shadowedBy, missing } = row.decision;
  return [
    row.name === row.id && row.key.endsWith(row.id) ? '' : `"${row.name}"`,
    shadowedBy && `by ${shadowedBy}`,
    missing && `requires ${missing.join(', ')}`,
  ]
    .filter(Boolean)
    .join(' ');
}

const listColumns = (env: Environment, { usage, catalog }: Overview): Column<Row>[] => [
  flagsColumn,
  verdictColumn,
  costColumn(catalog),
  ...(usage === 'known' ? [usesColumn, lastUseColumn] : []),
  {
    title: 'SKILL',
    cell(row) {
      const note = noteOn(row);
      return [span(row.skill ? row.key : shortPath(env, row.path)), span(note && `  ${note}`, 'dim')];
    },
  },
];

export const list: Run<Sorting> = async (request) => {
  const {
    session,
    start: { env },
    args,
    options: { sort, reverse },
  } = request;
  const filter = args.join(' ');
  const scanned = await scanFor(request, {
    bodies: true,
    filter,
    usage: USAGE_COLUMNS.has(sort) ? 'required' : undefined,
  });
  if (!scanned.ok) return scanned;
  const overview = scanned.value;
  const sorting = sort !== undefined || reverse ? { sort: sort ?? 'status', reverse: reverse === true } : undefined;
  const matches = () => session.rows({ list: 'inventory', filter, sorting }).items;
  return ok({
    json() {
      const { unseen, diagnostics, state } = session.selection().inventory;
      const skills = sorting
        ? matches().filter((row) => row.skill !== undefined)
        : session.rows({ list: 'skills', filter }).items;
      const shown = new Set(unseen.length > 0 ? matches().flatMap(({ skill, path }) => (skill ? [] : path)) : []);
      return {
        host: overview.host.id,
        skills: skills.map(skillJson),
        unseen: unseen.filter(({ path }) => shown.has(path)).map(withReason),
        diagnostics: diagnostics.map(withReason),
        state,
      };
    },
    lines(width) {
      const warning = settingsWarning(overview.settings, width);
      if (overview.rowCount === 0) return [...wrapped(whereItLooked(env, overview), width), ...warning];
      const rows = matches();
      const [first = [], ...others] = describeTally(overview.tally);
      return [
        ...(rows.length > 0 ? wholeTable(listColumns(env, overview), rows) : [[span('Nothing matches the filter.')]]),
        [],
        ...dottedLines([[span(`${overview.host.label}: `), ...first], ...others], width),
        ...wrapped(
          overview.notes.map((text) => ({ text, tone: 'dim' })),
          width,
        ),
        ...warning,
      ];
    },
  });
};

const USAGE_TABLE: Column<Row>[] = [
  usesColumn,
  lastUseColumn,
  weeksColumn,
  verdictColumn,
  { title: 'SKILL', cell: ({ key }) => [span(key)] },
];

export const usage: Run<Sorting> = async (request) => {
  const {
    session,
    start: { env, host },
    args,
    options: { sort = 'uses', reverse = false },
  } = request;
  const filter = args.join(' ');
  const scanned = await scanFor(request, { filter, usage: 'optional' });
  if (!scanned.ok) return scanned;
  const isKnown = scanned.value.usage === 'known';
  const rows = session.rows({ list: 'skills', filter, sorting: { sort, reverse } }).items;
  return ok({
    json: () => ({
      host: host.id,
      known: isKnown,
      skills: rows.map(({ key, id, name, status, use }) => ({
        ref: key,
        id,
        name,
        status,
        usage: use && useJson(use),
      })),
    }),
    lines(width) {
      if (scanned.value.catalog.totalCount === 0) return wrapped(whereItLooked(env, scanned.value), width);
      if (!isKnown) return wrapped([{ text: whyUsageIsUnknown(host) }], width);
      if (rows.length === 0) return [[span('Nothing matches the filter.')]];
      const used = rows.filter(({ use }) => use?.count).length;
      const summary = `${host.label}: ${formatNumber(used)} used, ${formatNumber(rows.length - used)} with no use on record.`;
      return [...wholeTable(USAGE_TABLE, rows), [], ...wrapped([{ text: summary }], width)];
    },
  });
};

export const why: Run = async (request) => {
  const {
    session,
    start,
    args: [target = ''],
  } = request;
  await scanFor(request, { bodies: true, usage: 'optional' });
  const found = session.detail(target);
  if (!found.ok) return found;
  const { row, cause, remedy, switches, otherCopies } = found.value;
  return ok({
    json: () => ({
      host: start.host.id,
      ...(row.skill
        ? { ...skillJson(row), ...row.decision }
        : { id: row.id, name: row.name, path: row.path, status: row.status }),
      cause,
      remedy,
      switches: switches.map(({ action, effect }) => ({ action, ...effectJson(effect) })),
      otherCopies,
    }),
    lines: (width) => wrapped(describeRow(start, found.value, 'command'), width),
  });
};
