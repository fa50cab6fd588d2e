// Hosts word one fault in several ways, and disagree on how severe it is. Here their problems become one finding.

import path from 'node:path';
import { readStart, resolveLinks } from '../../disk/files.ts';
import { groupBy } from '../../model/collections.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import { LIMITS } from '../../model/limits.ts';
import { HARMS, type Harm, type Problem, SEVERITIES, type Severity } from '../../model/problem.ts';
import { type FoundSkill, MISNAMED_SKILL_FILE, SKILL_FILE } from '../../model/skill.ts';
import { decodeText } from '../../scan/content.ts';
import { describeCode } from './codes.ts';
import { PORTABILITY_CODES } from './foreign-fields.ts';
import type { CheckedFile, Finding, HostEffect, HostVerdict, RepairableProblem } from './types.ts';

/** A problem and who reports it: a host, or without one, skilltop's own checks. */
interface Reported {
  problem: Problem;
  host?: Host;
  /** Present where the problem is one that the analysis can repair. */
  repairable?: RepairableProblem;
}

export const MAKE_EXECUTABLE = 'set its execute bit';

const LONGEST_EXCERPT = 200;
/** How much of a long line is shown before the fault. */
const LEAD_IN = 60;
const SYNTAX_CODES = ['repaired_yaml', 'comment_in_value', 'invalid_description', 'invalid_name'];

/** 0 for an error, and more for what is less severe. */
const severityRank = ({ severity }: { severity: Severity }) => SEVERITIES.indexOf(severity);

const HARM_ORDER = Object.keys(HARMS);
const codeRank = ({ code }: Finding) => describeCode(code)?.rank ?? Number.MAX_SAFE_INTEGER;
const compareText = (a: string, b: string) => Number(a > b) - Number(a < b);

/** The most harmful first. Findings of one kind stand together, by skill and then by line. */
export const byHarm = (a: Finding, b: Finding) =>
  (a.harm === b.harm ? 0 : HARM_ORDER.indexOf(a.harm) - HARM_ORDER.indexOf(b.harm)) ||
  (a.severity === b.severity ? 0 : severityRank(a) - severityRank(b)) ||
  (a.code === b.code ? 0 : codeRank(a) - codeRank(b) || compareText(a.code, b.code)) ||
  compareText(a.skill, b.skill) ||
  compareText(a.file.path, b.file.path) ||
  (a.line ?? 0) - (b.line ?? 0) ||
  (a.column ?? 0) - (b.column ?? 0);

const hasProblems = ({ problems, verdicts, analysis }: CheckedFile) =>
  problems.length > 0 ||
  verdicts.some((verdict) => verdict.problems.length > 0) ||
  (analysis !== undefined && analysis.problems.length + analysis.repairable.length > 0);

/** `hosts` were asked for. Of the others that may be `mentioned`, only what makes them skip a skill is a finding. */
export function findingsMaker(env: Environment, hosts: readonly Host[], mentioned: readonly Host[]) {
  const bases = [env.project ?? [], env.home].flat().map((base) => [base, resolveLinks(base)] as const);
  const isAnyLinked = bases.some(([base, real]) => base !== real);
  /** A project or home that is itself behind a link keeps the name that the user knows. */
  function asKnown(real: string): string {
    const [base, realBase] = (isAnyLinked && bases.find(([, each]) => isInside(each, real))) || [];
    return base && realBase && base !== realBase ? path.join(base, path.relative(realBase, real)) : real;
  }
  return (file: CheckedFile): Finding[] => {
    if (!hasProblems(file)) return [];
    const verdicts = file.verdicts.filter(({ host, isIdle }) => mentioned.includes(host) && (!isIdle || file.isNamed));
    return toFindings(file, verdicts, hosts, asKnown);
  };
}

function toFindings(
  file: CheckedFile,
  verdicts: readonly HostVerdict[],
  hosts: readonly Host[],
  asKnown: (real: string) => string,
): Finding[] {
  const { analysis, problems } = file;
  // A host reports only the first syntax error, but any later one would make it skip the skill as well.
  const isSkipped = verdicts.some(({ host, status }) => status === 'invalid' && hosts.includes(host));
  const reported: Reported[] = [
    ...verdicts.flatMap((verdict) =>
      withConsequence(verdict, file).map((problem) => ({ host: verdict.host, problem })),
    ),
    ...[...problems, ...(analysis?.problems ?? [])].map((problem) => ({ problem })),
    ...(analysis?.repairable ?? []).map((repairable): Reported => {
      const isFatal = isSkipped && repairable.code === 'malformed_frontmatter';
      return { repairable, problem: isFatal ? { ...repairable, severity: 'error' } : repairable };
    }),
  ];
  const readExcerpt = excerptReader(file);
  const matters = ({ host, problem }: Reported) => !host || hosts.includes(host) || problem.severity === 'error';
  return [...groupBy(reported, (each) => each.repairable ?? faultKey(each, file)).values()]
    .filter((group) => group.some(matters))
    .map((group) => {
      const finding = merge(file, verdicts, group, hosts);
      finding.other &&= asKnown(finding.other);
      finding.path = asKnown(finding.path);
      if (finding.column === undefined) return Object.assign(finding, readExcerpt(finding));
      // Most findings of a large library are only counted, so a file is read again only for one that is shown.
      return Object.defineProperty(finding, 'excerpt', { enumerable: true, get: () => readExcerpt(finding).excerpt });
    });
}

/** A host that takes a skill without its fields also loses the one that keeps the model from it. */
function withConsequence({ host, metadata, problems }: HostVerdict, { analysis }: CheckedFile): readonly Problem[] {
  if (!analysis?.saysManual || !metadata?.valid || metadata.traits?.userOnly) return problems;
  const cause = problems.find(({ field = '' }) => /^(frontmatter|disable.model.invocation)$/i.test(field));
  const consequence = `So ${host.label} lets the model invoke this skill, which is meant to be manual.`;
  return problems.map((each) => (each === cause ? { ...each, message: `${each.message} ${consequence}` } : each));
}

/** Any fault for which an agent skips the skill hides it, and a mere note on a passed-over or repaired file loses nothing. */
function harmOf(code: string, severity: Severity, effects: readonly HostEffect[]): Harm {
  if (severity === 'error' && effects.some((each) => each.severity === 'error' && each.status === 'invalid'))
    return 'unseen';
  const harm = describeCode(code)?.harm ?? 'weak';
  return (harm === 'unseen' || code === 'repaired_yaml') && severity === 'note' ? 'untidy' : harm;
}

function skillOf({ path: file, verdicts }: CheckedFile): string {
  const { id } = (verdicts.find(({ metadata }) => metadata)?.metadata ??
    verdicts[0]?.problems[0] ??
    {}) as Partial<FoundSkill>;
  return id || path.basename(MISNAMED_SKILL_FILE.test(path.basename(file)) ? path.dirname(file) : file);
}

/** Problems with the same key describe one fault. Where that fault has a repair, its problem is the key. */
function faultKey({ problem, host }: Reported, file: CheckedFile): string | RepairableProblem {
  const { code, field, line = 0, column, path = '' } = problem;
  const repairable = file.analysis?.repairable ?? [];
  if (problem.other) return `${code} ${problem.other}`;
  if (code === 'description_from_body') {
    // The host fell back on the body, which is only a consequence where the frontmatter is at fault.
    const ownFirst = file.verdicts.toSorted((a, b) => Number(b.host === host) - Number(a.host === host));
    const cause = ownFirst
      .flatMap((verdict) => verdict.problems)
      .find((other) => other.field === 'frontmatter' || other.code === 'missing_description');
    if (cause) return faultKey({ problem: cause }, file);
  }
  if (code === 'not_utf8' || code === 'wide_encoding')
    return repairable.find((other) => other.code === 'unreadable_encoding') ?? `frontmatter ${line}`;
  if (field === 'frontmatter' || SYNTAX_CODES.includes(code)) {
    const onLine = repairable.find(({ lines: [first, last] }) => first <= line && line <= last);
    if (onLine && (code !== 'invalid_name' || onLine.code === code)) return onLine;
  }
  if (field === 'frontmatter' || code === 'repaired_yaml') return `frontmatter ${line}`;
  const kind = PORTABILITY_CODES.has(code) ? 'portability' : code;
  const isOnePerLine = code === 'hidden_characters';
  return `${kind} ${line} ${isOnePerLine ? '' : (column ?? '')} ${host ? '' : path}`;
}

const squeezed = (text: string) => text.trim().replace(/\s+/g, ' ');

/** Whether the fault is YAML that is not valid, and that every host reads as its author meant all the same. */
function losesNothing(
  { analysis }: CheckedFile,
  verdicts: readonly HostVerdict[],
  group: readonly Reported[],
  hosts: readonly Host[],
): boolean {
  const meant = analysis?.meantDescription;
  const ofHosts = group.filter(({ host }) => host);
  if (meant === undefined || ofHosts.length === 0) return false;
  const isAsMeant = ({ metadata }: HostVerdict) =>
    !meant || squeezed(metadata?.description ?? meant) === squeezed(meant);
  return (
    ofHosts.every(({ problem }) => problem.code === 'repaired_yaml') &&
    verdicts.every((verdict) => !hosts.includes(verdict.host) || isAsMeant(verdict))
  );
}

/** The most severe problem of a group gives the finding its words, and the most exact one its position. */
function merge(
  file: CheckedFile,
  verdicts: readonly HostVerdict[],
  group: readonly Reported[],
  hosts: readonly Host[],
): Finding {
  // What troubles only another host is one step less severe.
  const rank = ({ host, problem }: Reported) =>
    Math.min(severityRank(problem) + (host && !hosts.includes(host) ? 1 : 0), SEVERITIES.length - 1);
  const isWorse = (a: Reported, b: Reported) =>
    (rank(a) - rank(b) || severityRank(a.problem) - severityRank(b.problem)) < 0;
  const worst = group.reduce((soFar, each) => (isWorse(each, soFar) ? each : soFar));
  const repairable = group.find((each) => each.repairable)?.repairable;
  const { code, message, remedy, other, path = file.realPath } = worst.problem;
  const { line, column, length } = repairable ?? group.find(({ problem }) => problem.column)?.problem ?? worst.problem;
  const verdictsByHost = groupBy(verdicts, ({ host }) => host);
  const effects = Array.from(verdictsByHost.values(), (own) => effectOnHost(own, path, group, worst));
  const severity = losesNothing(file, verdicts, group, hosts) ? 'note' : (SEVERITIES[rank(worst)] as Severity);
  const repair = describeRepair(file, code, repairable);
  const [skill, harm] = [skillOf(file), harmOf(code, severity, effects)];
  return { file, path, skill, harm, line, column, length, severity, code, message, remedy, other, effects, repair };
}

/** `verdicts` are one host's, one for each path by which it reaches the file. */
function effectOnHost(
  verdicts: readonly HostVerdict[],
  path: string,
  group: readonly Reported[],
  worst: Reported,
): HostEffect {
  const { host, status } =
    verdicts.find((verdict) => verdict.path === path && verdict.problems.length > 0) ??
    verdicts.find(({ metadata }) => metadata) ??
    (verdicts[0] as HostVerdict);
  const problems = group.filter((each) => each.host === host).map(({ problem }) => problem);
  if (problems.length === 0) return { host, status, severity: undefined, detail: undefined };
  const differsOnlyInHost = (message: string) =>
    worst.host !== undefined && message.replaceAll(host.label, worst.host.label) === worst.problem.message;
  const details = problems
    .filter(({ message }) => !differsOnlyInHost(message))
    .flatMap(({ message }) => message.split(/(?<=\.) (?=[A-Z])/))
    .filter((sentence) => !worst.problem.message.includes(sentence));
  const severity = SEVERITIES.find((level) => problems.some((problem) => problem.severity === level));
  return { host, status, severity, detail: [...new Set(details)].join(' ').trim() || undefined };
}

function describeRepair(file: CheckedFile, code: string, problem: RepairableProblem | undefined): string | undefined {
  if (file.settings?.isOnlyBom) return 'remove the BOM';
  if (code === 'not_executable') return MAKE_EXECUTABLE;
  if (file.move?.code === code) return file.move.step;
  if (code === 'wrong_file_name') return misnamedPath(file) && `rename it to ${SKILL_FILE}`;
  return file.analysis?.whyNotRepaired ? undefined : problem?.repair;
}

/** The path of a file that was surely meant to be a SKILL.md: its name differs only in case, or it has a skill's fields. */
export function misnamedPath({ verdicts, analysis }: CheckedFile): string | undefined {
  const misnamed = verdicts.find(({ problems }) => problems.some(({ code }) => code === 'wrong_file_name'))?.path;
  const isCaseOnly = misnamed && path.basename(misnamed).toLowerCase() === SKILL_FILE.toLowerCase();
  return analysis && (isCaseOnly || analysis.hasSkillFields) ? misnamed : undefined;
}

/** Quotes only an analysed Markdown file or a script beside it, since a link could lead to any file of the user's. */
function excerptReader(file: CheckedFile): (finding: Finding) => Pick<Finding, 'line' | 'column' | 'excerpt'> {
  const linesByPath = new Map<string, string[]>();
  return (finding) => {
    const { path, line } = finding;
    // A finding about all of a file points at its start, where an editor would open it.
    if (line === undefined) return file.analysis ? { line: 1, column: 1 } : {};
    if (finding.code === 'not_executable') return { column: 1 };
    if (file.analysis && !linesByPath.has(path)) linesByPath.set(path, readLines(path));
    const text = linesByPath.get(path)?.[line - 1];
    return text === undefined ? { column: 1 } : excerptAround(text, finding);
  };
}

function readLines(file: string): string[] {
  try {
    return decodeText(readStart(file, LIMITS.fileBytes).bytes).split('\n');
  } catch {
    return [];
  }
}

/** Without a column, the fault is the whole line. */
function excerptAround(line: string, range: Pick<Problem, 'column' | 'length'>): Pick<Finding, 'column' | 'excerpt'> {
  const whole = line.replace(/\r$/, '');
  const faultStart = range.column === undefined ? Math.max(whole.search(/[^ \t]/), 0) : range.column - 1;
  const from = whole.length > LONGEST_EXCERPT ? Math.max(faultStart - LEAD_IN, 0) : 0;
  const text = whole.slice(from, from + LONGEST_EXCERPT);
  const start = faultStart - from;
  const length = Math.max(Math.min(range.length ?? text.length, text.length - start), 0);
  return { column: faultStart + 1, excerpt: { text, start, length } };
}
