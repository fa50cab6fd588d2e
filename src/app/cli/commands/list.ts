// The commands that list one agent's skills: list and usage.

import type { Line } from '../../../components/line.ts';
import { span } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { wholeTable } from '../../../components/table.ts';
import { keepEnd, visible } from '../../../components/text.ts';
import type { Environment } from '../../../runtime/model/environment.ts';
import { shortPath } from '../../../runtime/model/environment.ts';
import { describeAtLine } from '../../../runtime/model/problem.ts';
import type { CostScale } from '../../../runtime/model/report.ts';
import { toTokens } from '../../../runtime/model/report.ts';
import { ok } from '../../../runtime/model/result.ts';
import type { Sorting, Tally, VerdictClass } from '../../../runtime/model/row.ts';
import { countInClass, findMisreading, USAGE_COLUMNS, VERDICT_CLASSES } from '../../../runtime/model/row.ts';
import { firstError, withReason } from '../../../runtime/model/skill.ts';
import { formatNumber } from '../../../runtime/model/wording.ts';
import type { Overview, Row, SkillRow } from '../../../runtime/session/data.ts';
import { whyUsageIsUnknown } from '../../../runtime/session/hosts.ts';
import { whereItLooked } from '../../present/skill.ts';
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
import { suggestCommand } from '../../present/verdict.ts';
import { dottedLines, settingsWarning } from '../answers.ts';
import type { Run } from '../command.ts';
import { scanFor } from '../command.ts';

/** `cost` is in the agent's own unit. The fields are spelled out, since a spread with added keys is slow. */
export const skillJson = ({ skill, status, verdict, decision, sent, use, origin }: SkillRow, scale: CostScale) => ({
  ref: skill.ref,
  id: skill.id,
  name: skill.name,
  description: skill.description,
  scope: skill.scope,
  source: skill.source,
  path: skill.path,
  realPath: skill.realPath,
  provenance: skill.provenance,
  origin,
  valid: skill.valid,
  declaredTools: skill.declaredTools,
  requiredTools: skill.requiredTools,
  requiredCapabilities: skill.requiredCapabilities,
  issues: skill.issues,
  hints: skill.hints.map(({ code, message, line }) => ({ code, message, line })),
  traits: skill.traits,
  bodiless: skill.bodiless,
  plugin: skill.plugin,
  mode: skill.mode,
  enabled: skill.enabled,
  pinned: skill.pinned,
  needsReview: skill.needsReview,
  shadowedBy: skill.shadowedBy,
  status,
  verdict,
  fit: decision.fit,
  cost: decision.cost,
  tokens: decision.cost === undefined ? undefined : toTokens(decision.cost, scale),
  sentDescription: sent,
  usage: use && useJson(use),
});

export const countsJson = (tally: Tally) => ({
  ...Object.fromEntries(
    (Object.keys(VERDICT_CLASSES) as VerdictClass[]).map((name) => [name, countInClass(tally, name)]),
  ),
  byVerdict: tally,
});

/** How much of a shortened description is quoted, to show where it ends. */
const END_LENGTH = 30;

function noteOn(row: Row): string {
  if (!row.skill) return row.message;
  const fault = row.verdict === 'misread' ? findMisreading(row.skill) : firstError(row.skill);
  if (fault) return describeAtLine(fault);
  const { shadowedBy, missing, fit } = row.decision;
  return [
    row.name === row.id && row.key.endsWith(row.id) ? '' : `"${row.name}"`,
    fit === 'shortened' && row.sent && `ends at "${keepEnd(visible(row.sent.slice(-4 * END_LENGTH)), END_LENGTH)}"`,
    shadowedBy && `by ${shadowedBy}`,
    missing && `requires ${missing.join(', ')}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** "Claude Code: 70 whole · 295 cut". */
export function tallyLines(label: string, tally: Tally, width: number): Line[] {
  const [first = [], ...others] = describeTally(tally);
  return dottedLines([[span(`${label}: `, 'strong'), ...first], ...others], width);
}

/** The counts, and the commands that help. `host` is the `--host` that they must repeat. */
function headline({ host: { label }, tally, catalog }: Overview, host: string | undefined, width: number): Line[] {
  const help = [
    ...(countInClass(tally, 'broken') > 0 ? [suggestCommand('mend what is broken', 'doctor --fix', host)] : []),
    ...(catalog.overflows ? [suggestCommand('make room', 'fit', host)] : []),
  ];
  return [...tallyLines(label, tally, width), ...wrapped(help, width)];
}

export const listColumns = (env: Environment, { usage, catalog }: Overview): Column<Row>[] => [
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
    options: { sort, reverse, host },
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
  const skipOrigins = !request.options.json;
  const matches = () => session.rows({ list: 'inventory', filter, sorting, skipOrigins }).items;
  return ok({
    json() {
      const { unseen, diagnostics, state } = session.selection().inventory;
      const skills = sorting
        ? matches().filter((row) => row.skill !== undefined)
        : session.rows({ list: 'skills', filter }).items;
      const shown = new Set(unseen.length > 0 ? matches().flatMap(({ skill, path }) => (skill ? [] : path)) : []);
      return {
        host: overview.host.id,
        unit: overview.catalog.unit,
        counts: countsJson(overview.tally),
        skills: skills.map((row) => skillJson(row, overview.catalog)),
        unseen: unseen.filter(({ path }) => shown.has(path)).map(withReason),
        diagnostics: diagnostics.map(withReason),
        state,
      };
    },
    lines(width) {
      const warning = settingsWarning(overview.settings, width);
      if (overview.rowCount === 0) return [...wrapped(whereItLooked(env, overview), width), ...warning];
      const rows = matches();
      const counts = headline(overview, host, width);
      const notes = overview.notes.map((text): Paragraph => ({ text, tone: 'dim' }));
      // A long list scrolls its first lines out of a terminal.
      const closing = [
        ...(process.stdout.isTTY && rows.length + counts.length + 3 > process.stdout.rows ? counts : []),
        ...wrapped(notes, width),
      ];
      return [
        ...counts,
        [],
        ...(rows.length > 0 ? wholeTable(listColumns(env, overview), rows) : [[span('Nothing matches the filter.')]]),
        ...(closing.length > 0 ? [[], ...closing] : []),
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
