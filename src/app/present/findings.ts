// The doctor's findings in words, for its command and its screen.

import type { Line, Tone } from '../../components/line.ts';
import { gap, span } from '../../components/line.ts';
import type { Passage } from '../../components/prose.ts';
import { wrapped } from '../../components/prose.ts';
import { keepEnd, startOf, visible, widthOf } from '../../components/text.ts';
import { groupBy } from '../../runtime/model/collections.ts';
import type { Severity } from '../../runtime/model/problem.ts';
import { HARMS, SEVERITIES } from '../../runtime/model/problem.ts';
import { VERDICT_WORDS } from '../../runtime/model/row.ts';
import { counted, formatNumber, listed, listedInFull, sentence } from '../../runtime/model/wording.ts';
import type { CheckupSummary, Finding, Repeats } from '../../runtime/session/findings.ts';
import { describeRemedy } from './remedy.ts';

type HostEffect = Finding['effects'][number];

/** How a front end writes a path. */
export type PathShown = (file: string) => string;

export const SEVERITY_TONES: Record<Severity, Tone> = { error: 'bad', warning: 'warn', note: 'accent' };

const GUTTER = 6;
const below = (text: string, tone: Tone = 'dim') => ({ lead: span(`${' '.repeat(GUTTER)}= `, 'dim'), text, tone });

const placeOf = ({ path, line, column }: Pick<Finding, 'path' | 'line' | 'column'>, shown: PathShown) =>
  [shown(path), line, column].filter((part) => part !== undefined).join(':');

/** The findings of a report stay within this many lines, which leaves room for what follows them. */
const MOST_LINES = 270;

/** Under a heading for each harm. A folded report that is still long names fewer skills, and then keeps only first lines. */
export function reportLines(findings: readonly Finding[], shown: PathShown, width: number, isWhole: boolean): Line[] {
  const layOut = (linesOf: (finding: Finding) => Line[]) =>
    [...groupBy(findings, ({ harm }) => harm)].flatMap(([harm, group]): Line[] => [
      [span(HARMS[harm], 'title')],
      ...group.flatMap(linesOf),
    ]);
  const full = (named: number) => (finding: Finding) => [
    ...findingLines(finding, shown, width),
    ...repeatLines(finding, shown, width, named),
    [],
  ];
  const brief = (finding: Finding) => [firstLine(finding, shown), ...repeatLines(finding, shown, width, 0)];
  let lines: Line[] = [];
  for (const linesOf of [full(5), full(0), brief]) {
    lines = layOut(linesOf);
    if (isWhole || lines.length <= MOST_LINES) break;
  }
  return lines;
}

/** "212 times in 200 skills". */
const describeRepeats = ({ count, skillCount }: Repeats) =>
  skillCount === 1
    ? `${formatNumber(count)} times in this skill`
    : `${count > skillCount ? `${formatNumber(count)} times ` : ''}in ${formatNumber(skillCount)} skills`;

const nameWithCount = ({ skill, count }: Repeats['skills'][number]) => (count > 1 ? `${skill} (${count})` : skill);

function describeOthers({ skills, skillCount }: Repeats): string {
  const rest = skillCount > skills.length ? [`${formatNumber(skillCount - skills.length)} more`] : [];
  return `Also in ${listedInFull([...skills.slice(1).map(nameWithCount), ...rest])}.`;
}

/** The count of a folded finding, and where it is in up to `named` further skills. */
function repeatLines({ repeats }: Finding, shown: PathShown, width: number, named: number): Line[] {
  if (!repeats) return [];
  const others = repeats.skills.slice(1, named + 1);
  const rest = repeats.skillCount - 1 - others.length;
  const indent = gap(GUTTER + 2);
  return [
    ...wrapped([below(`Found ${describeRepeats(repeats)}.${others.length > 0 ? ' Also in:' : ''}`, 'strong')], width),
    ...others.map((each) => [indent, span(nameWithCount(each)), span(`  ${placeOf(each, shown)}`, 'dim')]),
    ...(others.length > 0 && rest > 0 ? [[indent, span(`and ${formatNumber(rest)} more`, 'dim')]] : []),
  ];
}

/** It is never wrapped, so that editors and CI can read it. The skill is named where its path does not do that. */
function firstLine(finding: Finding, shown: PathShown): Line {
  const { severity, code, message, skill, path } = finding;
  return [
    span(`${placeOf(finding, shown)}: `, 'strong'),
    span(`${severity}: `, SEVERITY_TONES[severity]),
    span(shown(path).split(/[\\/]/).includes(skill.replace(/.*:/, '')) ? message : `${skill}: ${message}`),
    span(` [${code}]`, 'dim'),
  ];
}

/** As a compiler prints it. */
export function findingLines(finding: Finding, shown: PathShown, width: number): Line[] {
  const { remedy, repair, effects } = finding;
  const advice = repair
    ? below(`--fix can ${repair}${finding.needsNaming ? ', if you name the skill' : ''}.`, 'good')
    : remedy && below(describeRemedy(remedy, 'command'), 'plain');
  return [
    firstLine(finding, shown),
    ...excerptLines(finding, width),
    ...wrapped([...describeEffects(effects).map((text) => below(text)), ...(advice ? [advice] : [])], width),
  ];
}

/** For the app, whose key stands in for `--fix`. */
export function findingDetail(finding: Finding, shown: PathShown, width: number): Passage[] {
  const { message, remedy, repair, effects } = finding;
  const advice = repair
    ? `r can ${repair}${finding.repeats && finding.needsNaming ? ', once enter has listed each' : ''}.`
    : remedy && describeRemedy(remedy, 'app');
  return [
    {
      text: `${HARMS[finding.harm]}${finding.repeats ? `: found ${describeRepeats(finding.repeats)}` : ''}`,
      tone: 'title',
    },
    { text: placeOf(finding, shown), tone: 'strong' },
    { text: message },
    ...excerptLines(finding, width),
    ...describeEffects(effects).map((text) => below(text)),
    ...(advice ? [below(advice, repair ? 'good' : 'plain')] : []),
    ...(finding.repeats && finding.repeats.skillCount > 1 ? [below(describeOthers(finding.repeats))] : []),
  ];
}

function excerptLines({ excerpt, line, severity }: Finding, width: number): Line[] {
  if (!excerpt) return [];
  const { text, start, length } = excerpt;
  const fault = visible(text.slice(start, start + length));
  const rest = fault + visible(text.slice(start + length));
  const lead = visible(text.slice(0, start));
  const room = Math.max(width - GUTTER - 3, 20);
  // No character is wider than two columns, and measuring is slow.
  const fits = 2 * (lead.length + rest.length) <= room;
  const before = fits ? lead : keepEnd(lead, Math.max(room - widthOf(rest), Math.floor(room / 3)));
  const kept = fits ? rest : startOf(rest, room - widthOf(before));
  const mark = `^${'~'.repeat(Math.max(widthOf(fault.slice(0, kept.length)) - 1, 0))}`;
  const gutter = (label = '') => span(`${label.padStart(GUTTER - 1)} | `, 'dim');
  return [
    [gutter(String(line)), span(before + kept + (kept === rest ? '' : '…'))],
    [gutter(), gap(widthOf(before)), span(mark, SEVERITY_TONES[severity])],
  ];
}

/** Completes a sentence that starts with one agent's name, or with those of several. */
function outcomeOf({ status, severity }: HostEffect): readonly [one: string, many: string] {
  const cause = severity === 'error' ? '' : ' for another fault';
  if (status === 'invalid') return [`skips the skill${cause}`, `skip the skill${cause}`];
  if (status === 'unseen') return ['does not see the skill', 'do not see the skill'];
  if (status === 'blocked_path' || status === 'read_failed') return ['cannot use it', 'cannot use it'];
  const state = status === 'valid' || status === 'advertised' ? '' : ` (${VERDICT_WORDS[status]})`;
  return [`accepts the skill${state}`, `accept the skill${state}`];
}

const tells = ({ severity, status, detail }: HostEffect) =>
  severity === 'error' || detail || (severity && status === 'unseen');

/** A sentence for each group of agents that fare alike. That an agent goes on as before is said only beside one that does not. */
function describeEffects(effects: readonly HostEffect[]): string[] {
  const isAnySkipped = effects.some(({ severity }) => severity === 'error');
  const groups = groupBy(
    effects.filter((effect) => isAnySkipped || tells(effect)),
    (effect) => `${outcomeOf(effect)[0]} ${effect.detail}`,
  );
  return Array.from(groups.values(), (group) => {
    const [first] = group as [HostEffect];
    const labels = group.map(({ hostLabel }) => hostLabel);
    return `${listed(labels, labels.length)} ${outcomeOf(first)[group.length > 1 ? 1 : 0]}. ${first.detail ?? ''}`.trim();
  });
}

/** "Checked 300 skills for Maka: 2 errors and 1 note." */
export function describeCheckup({ hosts, skillCount, counts }: CheckupSummary): string {
  const found = SEVERITIES.flatMap((severity) => (counts[severity] > 0 ? counted(counts[severity], severity) : []));
  const agents = hosts.length > 3 ? counted(hosts.length, 'agent') : listed(hosts.map(({ label }) => label));
  return sentence(`checked ${counted(skillCount, 'skill')} for ${agents}: ${listed(found) || 'no findings'}`);
}

export function findingJson(finding: Finding) {
  const { path, line, column, severity, code, message, remedy, excerpt, repair, ref, effects, skill, harm } = finding;
  return {
    ...{ path, line, column, severity, code, message, skill, harm, other: finding.other },
    remedy: remedy && describeRemedy(remedy, 'command'),
    ...{ repair, ref, text: excerpt?.text },
    effects: effects.map(({ hostLabel: _, ...effect }) => effect),
  };
}
