// The audit command: what each skill and plugin can make an agent run, allow or send.

import { type Line, span } from '../../../components/line.ts';
import { type Passage, wrapped } from '../../../components/prose.ts';
import { groupBy } from '../../../runtime/model/collections.ts';
import { briefPath } from '../../../runtime/model/environment.ts';
import { type Audit, actsByItself, POWER_WORDS, type Power, WHEN_WORDS } from '../../../runtime/model/power.ts';
import { ok } from '../../../runtime/model/result.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import { counted, listed, listedInFull } from '../../../runtime/model/wording.ts';
import type { AuditReport } from '../../../runtime/session/audit.ts';
import { type Run, showingProgress } from '../command.ts';

const [WHEN_WIDTH, KIND_WIDTH] = [12, 14];
const INDENT = span(' '.repeat(4));
/** How many scripts or unread files of a skill are named, unless it was asked for alone. */
const MOST_NAMED = 4;

const isLive = (power: Power) => power.agents.length > 0;
const actsNow = ({ powers }: Audit) => powers.some((power) => isLive(power) && actsByItself(power));

/** What starts comes first, then what runs on load, and so on. A skill of which nothing is in effect comes last. */
function rankOf({ powers }: Audit): number {
  const times = Object.keys(WHEN_WORDS);
  const ranks = powers
    .filter(isLive)
    .map((power) => (power.kind === 'hidden_text' ? 2.5 : times.indexOf(power.when) + Number(power.kind === 'script')));
  return Math.min(times.length + 1, ...ranks);
}

/** Scripts share a line, and so do the grants of one file. */
const lineKey = (power: Power) =>
  power.kind === 'script' || power.kind === 'grant'
    ? [power.kind, power.kind === 'grant' && power.file, power.agents, power.cause].join()
    : power;

function* auditPassages(audit: Audit, { hosts }: AuditReport, shownPath: string, most: number): Generator<Passage> {
  yield [span(audit.id, 'strong'), span(`${audit.type === 'plugin' ? '  plugin' : ''}  ${shownPath}`, 'dim')];
  for (const group of groupBy(audit.powers, lineKey).values()) {
    const power = group[0] as Power;
    const { kind, when, file, line, detail, agents, cause } = power;
    const labels = hosts.filter(({ id }) => agents.includes(id)).map(({ label }) => label);
    const facts = [
      kind === 'script' ? undefined : line === undefined ? file : `${file}:${line}`,
      detail,
      isLive(power) ? hosts.length > 1 && `for ${listedInFull(labels)}` : `not in effect: ${cause}`,
    ].filter(Boolean);
    const word = group.length > 1 && kind === 'script' ? counted(group.length, 'script') : POWER_WORDS[kind][0];
    const tone = !isLive(power) ? 'dim' : actsByItself(power) ? 'warn' : 'plain';
    const lead = span(`  ${WHEN_WORDS[when].padEnd(WHEN_WIDTH)}${word.padEnd(KIND_WIDTH)}`, tone);
    const texts = group.map(({ text }) => text);
    const text = kind === 'script' ? listed(texts, most) : texts.join(', ');
    if (kind === 'script') yield { lead, text: facts.length > 0 ? `${text} (${facts.join(', ')})` : text, tone: 'dim' };
    else
      yield* [
        { lead, text: facts.join(', '), tone: 'dim' as const },
        { lead: INDENT, text },
      ];
  }
  for (const [reason, files] of groupBy(audit.unread, (unread) => unread.reason)) {
    const names = listed(
      files.map(({ file }) => file),
      most,
    );
    yield {
      lead: span('  not read'.padEnd(2 + WHEN_WIDTH + KIND_WIDTH), 'dim'),
      text: `${names}: ${reason}`,
      tone: 'dim',
    };
  }
  yield [];
}

function summarize({ hosts, audits }: AuditReport): string {
  const plugins = audits.filter(({ type }) => type === 'plugin').length;
  const what = [counted(audits.length - plugins, 'skill'), ...(plugins > 0 ? [counted(plugins, 'plugin')] : [])];
  const [powerful, acting] = [audits.filter(({ powers }) => powers.length > 0).length, audits.filter(actsNow).length];
  const found =
    powerful === 0
      ? 'No power was found.'
      : `${counted(powerful, 'has', 'have')} powers, and in ${acting || 'none'} of them one is in effect that acts by itself.`;
  return `Read ${listed(what)} for ${listedInFull(hosts.map(({ label }) => label))}. ${found}`;
}

export const audit: Run = async ({ session, start, args, options }) => {
  const onlyThisHost = options.host !== undefined && options.host !== ALL_HOSTS;
  const from = process.cwd();
  const found = await showingProgress((job) => session.run({ kind: 'audit', targets: args, from, onlyThisHost }, job));
  if (!found.ok) return found;
  const report = found.value;
  const { hosts, audits } = report;
  return ok({
    json: () => ({
      hosts: hosts.map(({ id }) => id),
      unknown: hosts.flatMap(({ id, unknown }) => (unknown ? { host: id, message: unknown } : [])),
      skills: audits,
    }),
    *lines(width): Generator<Line> {
      const most = audits.length === 1 ? Number.POSITIVE_INFINITY : MOST_NAMED;
      const shown = audits.filter(({ powers, unread }) => powers.length + unread.length > 0);
      const ranked = shown.map((each) => ({ each, rank: rankOf(each) })).sort((a, b) => a.rank - b.rank);
      for (const { each } of ranked) {
        const place = briefPath({ ...start.env, project: from }, each.path) || '.';
        yield* wrapped(auditPassages(each, report, place, most), width);
      }
      const notes = hosts.flatMap(({ unknown }) => (unknown ? { text: unknown, tone: 'dim' as const } : []));
      const limit = { text: 'Plain instructions can also ask an agent for anything. They are not judged here.' };
      yield* wrapped([{ text: summarize(report), tone: 'strong' }, ...notes, { ...limit, tone: 'dim' }], width);
    },
  });
};
