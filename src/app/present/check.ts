// The report of `check` for a terminal, for a pull request, and as GitHub's annotations. A stranger wrote its names.
import { span } from '../../components/line.ts';
import type { Passage } from '../../components/prose.ts';
import { visible } from '../../components/text.ts';
import type { CheckedAgent, CheckFailure, CheckReport, NewPower, VerdictChange } from '../../runtime/model/check.ts';
import { groupBy } from '../../runtime/model/collections.ts';
import { actsByItself, POWER_WORDS, WHEN_WORDS } from '../../runtime/model/power.ts';
import { VERDICT_WORDS, type Verdict } from '../../runtime/model/row.ts';
import { counted, excerpt, formatNumber, listed, listedInFull } from '../../runtime/model/wording.ts';
import { listHosts } from '../../runtime/session/hosts.ts';

const LONGEST_POWER = 300;
/** Of the skills to which the same thing happens. JSON has them all. */
const MOST_NAMED = 20;

const labelsOf = (ids: readonly string[]) =>
  listedInFull(ids.flatMap((id) => listHosts().find((host) => host.id === id)?.label ?? []));

const placeOf = ({ path, line }: { path?: string; line?: number }) => (path && line ? `${path}:${line}` : path);

/** One for all the agents that fail alike. */
const mergedFailures = ({ failures }: CheckReport) =>
  Array.from(groupBy(failures, (failure) => `${placeOf(failure)} ${failure.message}`).values(), (group) => ({
    ...(group[0] as CheckFailure),
    who: labelsOf(group.map(({ host }) => host)),
  }));

export const summarizeCheck = (report: CheckReport) =>
  report.ok
    ? `The check passes${report.agents.length > 0 ? ` for ${labelsOf(report.agents.map(({ host }) => host))}` : ''}.`
    : `The check fails, with ${counted(mergedFailures(report).length, 'fault')}.`;

function describeGain({ tokens, tokensBefore = tokens }: CheckedAgent): string {
  const gain = tokens - tokensBefore;
  return gain === 0 ? 'no change' : `${gain > 0 ? '+' : '-'}${formatNumber(Math.abs(gain))}`;
}

const describeLoad = (agent: CheckedAgent) =>
  `${counted(agent.skillCount, 'skill')} of the project, ${counted(agent.tokens, 'token')}${agent.tokensBefore === undefined ? '' : ` (${describeGain(agent)})`}`;

/** From the verdict that sends the least text. */
const SENT: readonly Verdict[] = ['name_only', 'shortened', 'misread', 'whole'];

function describeChange({ before, after }: VerdictChange): string {
  const [was, is] = [SENT.indexOf(before), SENT.indexOf(after)];
  const verb = was < 0 ? (is < 0 ? 'stays out' : 'enters') : is < 0 ? 'leaves' : is < was ? 'loses text' : 'gains text';
  return `${verb} (${VERDICT_WORDS[before]} to ${VERDICT_WORDS[after]})`;
}

/** What happens to an agent's skills, each with their ids. */
function changesFor(
  { changes = [] }: CheckReport,
  { host, shortenedFurther = [] }: CheckedAgent,
): [string, string[]][] {
  const groups = groupBy(
    changes.filter((change) => change.host === host),
    describeChange,
  );
  const all = Array.from(groups, ([what, group]): [string, string[]] => [what, group.map(({ id }) => id)]);
  return shortenedFurther.length > 0 ? [...all, ['loses text (shortened further)', shortenedFurther]] : all;
}

const powerTitle = ({ kind, when, agents, cause }: NewPower) =>
  `${POWER_WORDS[kind][0]} ${WHEN_WORDS[when]}, ${agents.length > 0 ? `for ${labelsOf(agents)}` : `not in effect: ${cause}`}`;

const powerText = ({ text, detail }: NewPower) =>
  `${excerpt(text, LONGEST_POWER)}${detail ? ` (${excerpt(detail)})` : ''}`;

export function checkPassages(report: CheckReport): Passage[] {
  const indent = span('  ');
  const failures = mergedFailures(report).flatMap((failure): Passage[] => [
    [
      span(failure.path ? `${placeOf(failure)}: ` : '', 'strong'),
      span(failure.who ? `fails for ${failure.who}` : 'fails', 'bad'),
      span(` [${failure.code}]`, 'dim'),
    ],
    { lead: indent, text: visible(failure.message) },
    [],
  ]);
  const powers = (report.newPowers ?? []).flatMap((power): Passage[] => [
    [span(`${placeOf(power)}: `, 'strong'), span(`new ${powerTitle(power)}`, actsByItself(power) ? 'warn' : 'plain')],
    { lead: indent, text: visible(powerText(power)) },
    [],
  ]);
  const agents = report.agents.flatMap((agent): Passage[] => [
    [span(`${agent.label}: `, 'strong'), span(describeLoad(agent))],
    ...changesFor(report, agent).map(([what, ids]) => ({
      lead: indent,
      text: visible(`${what}: ${listed(ids, MOST_NAMED)}`),
    })),
  ]);
  const notes = report.notes.map((text) => ({ text, tone: 'dim' as const }));
  return [...failures, ...powers, ...agents, ...notes];
}

/** Only in a code span does GitHub make no link, mention or emoji of a text. */
function code(text: string): string {
  const shown = visible(text);
  const fence = '`'.repeat((shown.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1);
  return fence.length > 1 ? `${fence} ${shown} ${fence}` : `${fence}${shown || ' '}${fence}`;
}

/** A message holds names anywhere, so each word that is not plainly a word becomes a code span. */
const prose = (text: string) =>
  visible(text).replace(/\S+/g, (token) => {
    const [, before = '', word = '', after = ''] = /^([("]?)(.*?)([.,:;?)"]{0,3})$/su.exec(token) ?? [];
    return /^[\p{L}\p{N}][\p{L}\p{N},'%-]*$/u.test(word) && !/^gh-\d/i.test(word)
      ? token
      : word
        ? before + code(word) + after
        : token;
  });

export function checkMarkdown(report: CheckReport): string {
  const { agents, newPowers = [], base } = report;
  const bullets = (title: string, items: readonly string[]) =>
    items.length > 0 ? [`#### ${title}`, items.map((item) => `- ${item}`).join('\n')] : [];
  const row = (...cells: string[]) => `| ${cells.slice(0, base ? 4 : 3).join(' | ')} |`;
  const table = [
    row('Agent', 'Skills of the project', 'Tokens', 'Change'),
    row('---', '---:', '---:', '---:'),
    ...agents.map((agent) =>
      row(agent.label, formatNumber(agent.skillCount), formatNumber(agent.tokens), describeGain(agent)),
    ),
  ];
  const failures = mergedFailures(report).map((failure) => {
    const place = placeOf(failure);
    return `**${failure.who || 'Every agent'}**${place ? `, ${code(place)}` : ''}: ${prose(failure.message)}`;
  });
  const blocks = [
    `### Skills: ${report.ok ? 'the check passes' : 'the check fails'}`,
    ...(agents.length > 0 ? [table.join('\n')] : []),
    ...bullets('Failures', failures),
    ...bullets(
      'New powers',
      newPowers.map((power) => `${code(placeOf(power) ?? '')}: ${prose(powerTitle(power))}: ${code(powerText(power))}`),
    ),
    ...agents.flatMap((agent) =>
      bullets(
        `Changes for ${agent.label}`,
        changesFor(report, agent).map(([what, ids]) => `${what}: ${listed(ids.map(code), MOST_NAMED)}`),
      ),
    ),
    ...report.notes.map(prose),
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** One line of GitHub's workflow commands. No text can end the line, or a property, and so start a command of its own. */
function annotation(
  level: string,
  title: string,
  message: string,
  { path, line }: { path?: string; line?: number } = {},
) {
  const data = (text: string) => visible(text.replace(/[%\r\n]/g, encodeURIComponent));
  const properties = Object.entries({ file: path, line: path && (line ?? 1), title }).flatMap(([name, value]) =>
    value ? `${name}=${data(String(value)).replace(/[:,]/g, encodeURIComponent)}` : [],
  );
  return `::${level} ${properties.join(',')}::${data(message)}\n`;
}

export function checkAnnotations(report: CheckReport): string {
  const describeAgent = (agent: CheckedAgent) =>
    [
      describeLoad(agent),
      ...changesFor(report, agent).map(([what, ids]) => `${what}: ${listed(ids.map(visible), MOST_NAMED)}`),
    ].join('\n');
  return [
    ...mergedFailures(report).map((failure) =>
      annotation('error', failure.who ? `Fails for ${failure.who}` : 'Fails', failure.message, failure),
    ),
    ...(report.newPowers ?? []).map((power) =>
      annotation(actsByItself(power) ? 'warning' : 'notice', `New ${powerTitle(power)}`, powerText(power), power),
    ),
    ...report.agents.map((agent) => annotation('notice', agent.label, describeAgent(agent))),
    ...report.notes.map((note) => annotation('notice', 'skilltop', note)),
  ].join('');
}
