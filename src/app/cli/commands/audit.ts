// The audit command: what each skill and plugin can make an agent run, allow or send.

import { type Line, span } from '../../../components/line.ts';
import { type Passage, wrapped } from '../../../components/prose.ts';
import { groupBy } from '../../../runtime/model/collections.ts';
import { briefPath } from '../../../runtime/model/environment.ts';
import {
  type Audit,
  actsByItself,
  POWER_WORDS,
  type Power,
  type Unread,
  WHEN_WORDS,
} from '../../../runtime/model/power.ts';
import { ok } from '../../../runtime/model/result.ts';
import { counted, listed, listedInFull } from '../../../runtime/model/wording.ts';
import { type AuditReport, withoutOtherAgents } from '../../../runtime/session/audit.ts';
import { groupForLines, placeOf } from '../../present/power-lines.ts';
import { namedHosts, type Run, showingProgress } from '../command.ts';

const [WHEN_WIDTH, KIND_WIDTH] = [12, 15];
const MOST_NAMED = 4;
const INDENT = span(' '.repeat(4));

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

/** What limits the output for several skills. One that is asked for alone is shown in full. */
interface Room {
  width: number;
  names: number;
  characters: number;
}

/** One line where that fits, and otherwise the text below its facts. */
function powerPassages(group: readonly Power[], { hosts }: AuditReport, room: Room): Passage[] {
  const power = group[0] as Power;
  const { kind, when, detail, agents, cause } = power;
  const labels = hosts.filter(({ id }) => agents.includes(id)).map(({ label }) => label);
  const facts = [
    kind === 'script' ? undefined : placeOf(power),
    detail,
    isLive(power) ? labels.length < hosts.length && `for ${listedInFull(labels)}` : `not in effect: ${cause}`,
  ]
    .filter(Boolean)
    .join(', ');
  const word = kind === 'script' ? counted(group.length, 'script') : POWER_WORDS[kind][Math.min(group.length - 1, 1)];
  const tone = !isLive(power) ? 'dim' : actsByItself(power) ? 'warn' : 'plain';
  const lead = span(`  ${WHEN_WORDS[when].padEnd(WHEN_WIDTH)}${word?.padEnd(KIND_WIDTH)}`, tone);
  const texts = group.map(({ text }) => text);
  const whole = kind === 'script' ? listed(texts, room.names) : texts.join(', ');
  const excess = kind === 'grant' ? 0 : whole.length - room.characters;
  const text = excess > 0 ? `${whole.slice(0, room.characters)}... (${counted(excess, 'more character')})` : whole;
  const single = [lead, span(text), span(facts && `  ${facts}`, 'dim')];
  if (!text.includes('\n') && single.reduce((sum, part) => sum + part.width, 0) <= room.width) return [single];
  if (!facts) return [{ lead, text }];
  return [
    { lead, text: facts, tone: 'dim' },
    { lead: INDENT, text },
  ];
}

const unreadPassages = (unread: readonly Unread[], lead: string) =>
  Array.from(
    groupBy(unread, ({ reason }) => reason),
    ([reason, files]): Passage => {
      const names = files.map(({ file }) => file);
      const why = names.length > 1 ? `in each case, ${reason}` : reason;
      return { lead: span(lead, 'dim'), text: `${listed(names, MOST_NAMED)}: ${why}`, tone: 'dim' };
    },
  );

function summarize({ hosts, audits }: AuditReport): string {
  const plugins = audits.filter(({ type }) => type === 'plugin');
  const byNoun = groupBy(plugins, ({ noun, type }) => noun ?? type);
  const what = [
    counted(audits.length - plugins.length, 'skill'),
    ...Array.from(byNoun, ([noun, { length }]) => counted(length, noun)),
  ];
  const [powerful, acting] = [audits.filter(({ powers }) => powers.length > 0).length, audits.filter(actsNow).length];
  const found =
    powerful === 0
      ? 'No power was found.'
      : `${counted(powerful, 'has', 'have')} powers, and ${acting > 0 ? counted(acting, 'has', 'have') : 'none has'} one in effect that acts by itself.`;
  return `Read ${listedInFull(what)} for ${listedInFull(hosts.map(({ label }) => label))}. ${found}`;
}

export const audit: Run = async (request) => {
  const { session, start, args } = request;
  const from = process.cwd();
  const found = await showingProgress((job) =>
    session.run({ kind: 'audit', targets: args, from, hosts: namedHosts(request) }, job),
  );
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
      const all = Number.POSITIVE_INFINITY;
      const room =
        audits.length === 1 ? { width, names: all, characters: all } : { width, names: MOST_NAMED, characters: 300 };
      const shown = (file: string) => briefPath({ ...start.env, project: from }, file) || '.';
      // What only an absent agent would do is noise in a whole library. It is still told of a skill that is named.
      const told = args.length > 0 ? audits : audits.map(withoutOtherAgents);
      const ranked = told.flatMap((each) => (each.powers.length > 0 ? { ...each, rank: rankOf(each) } : []));
      for (const { id, type, noun = type, path, powers, unread } of ranked.sort((a, b) => a.rank - b.rank)) {
        const title = [span(id, 'strong'), span(`${type === 'plugin' ? `  ${noun}` : ''}  ${shown(path)}`, 'dim')];
        const lines = groupForLines(powers).flatMap((group) => powerPassages(group, report, room));
        const left = unreadPassages(unread, '  not read'.padEnd(2 + WHEN_WIDTH));
        yield* wrapped([title, ...lines, ...left, []], width);
      }
      const unreadElsewhere = told.flatMap(({ id, powers, unread }) =>
        powers.length > 0 ? [] : unread.map(({ file, reason }) => ({ file: `${id}/${file}`, reason })),
      );
      yield* wrapped(unreadPassages(unreadElsewhere, 'Not read: '), width);
      const notes = hosts.flatMap(({ label, unknown }) =>
        unknown ? { text: unknown.includes(label) ? unknown : `${label}: ${unknown}`, tone: 'dim' as const } : [],
      );
      const limit = { text: 'Plain instructions can also ask an agent for anything. They are not judged here.' };
      yield* wrapped(
        [{ text: summarize({ hosts, audits: told }), tone: 'strong' }, ...notes, { ...limit, tone: 'dim' }],
        width,
      );
    },
  });
};
