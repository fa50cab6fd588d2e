// Hosts word one fault in several ways, and disagree on how severe it is. Here their problems become one finding.

import path from 'node:path';
import { readStart } from '../../disk/files.ts';
import { groupBy } from '../../model/collections.ts';
import type { Host } from '../../model/host.ts';
import { LIMITS } from '../../model/limits.ts';
import { type Problem, SEVERITIES, type Severity } from '../../model/problem.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { decodeText } from '../../scan/content.ts';
import { PORTABILITY_CODES } from './collect.ts';
import type { CheckedFile, Finding, HostEffect, HostVerdict, RepairableProblem } from './types.ts';

/** A problem and who reports it: a host, or without one, skilltop's own checks. */
interface Reported {
  problem: Problem;
  host?: Host;
  /** Present where the problem is one that the analysis can repair. */
  repairable?: RepairableProblem;
}

const LONGEST_EXCERPT = 200;
/** How much of a long line is shown before the fault. */
const LEAD_IN = 60;
const SYNTAX_CODES = ['repaired_yaml', 'comment_in_value', 'invalid_description', 'invalid_name'];

/** 0 for an error, and more for what is less severe. */
export const severityRank = ({ severity }: { severity: Severity }) => SEVERITIES.indexOf(severity);

/** The findings of a file in the order of its lines, followed by those of the files beside it. */
export function toFindings(file: CheckedFile, hosts: readonly Host[]): Finding[] {
  const { verdicts, analysis, problems } = file;
  // A host reports only the first syntax error, but any later one would make it skip the skill as well.
  const isSkipped = verdicts.some(({ host, status }) => status === 'invalid' && hosts.includes(host));
  const reported: Reported[] = [
    ...verdicts.flatMap(({ host, problems }) => problems.map((problem) => ({ host, problem }))),
    ...[...problems, ...(analysis?.problems ?? [])].map((problem) => ({ problem })),
    ...(analysis?.repairable ?? []).map((repairable): Reported => {
      const isFatal = isSkipped && repairable.code === 'malformed_frontmatter';
      return { repairable, problem: isFatal ? { ...repairable, severity: 'error' } : repairable };
    }),
  ];
  if (reported.length === 0) return [];
  const readExcerpt = excerptReader(file);
  return Array.from(groupBy(reported, (each) => each.repairable ?? faultKey(each, file)).values(), (group) => {
    const finding = merge(file, group, hosts);
    return { ...finding, ...readExcerpt(finding) };
  }).sort(
    (a, b) =>
      Number(a.path !== file.path) - Number(b.path !== file.path) ||
      (a.line ?? 0) - (b.line ?? 0) ||
      (a.column ?? 0) - (b.column ?? 0),
  );
}

/** Problems with the same key describe one fault. Where that fault has a repair, its problem is the key. */
function faultKey({ problem, host }: Reported, file: CheckedFile): string | RepairableProblem {
  const { code, field, line = 0, column, path = '' } = problem;
  const repairable = file.analysis?.repairable ?? [];
  if (code === 'description_from_body') {
    // The host fell back on the body, which is only a consequence if it could not read the frontmatter.
    const problems = file.verdicts.find((verdict) => verdict.host === host)?.problems;
    const cause = problems?.find((other) => other.field === 'frontmatter');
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

/** The most severe problem of a group gives the finding its words, and the most exact one its position. */
function merge(file: CheckedFile, group: readonly Reported[], hosts: readonly Host[]): Finding {
  // What troubles only another host is one step less severe.
  const rank = ({ host, problem }: Reported) =>
    Math.min(severityRank(problem) + (host && !hosts.includes(host) ? 1 : 0), SEVERITIES.length - 1);
  const [worst] = group.toSorted((a, b) => rank(a) - rank(b) || severityRank(a.problem) - severityRank(b.problem)) as [
    Reported,
  ];
  const repairable = group.find((each) => each.repairable)?.repairable;
  const { code, message, remedy, path = file.path } = worst.problem;
  const { line, column, length } = repairable ?? group.find(({ problem }) => problem.column)?.problem ?? worst.problem;
  const verdictsByHost = groupBy(file.verdicts, ({ host }) => host);
  const effects = Array.from(verdictsByHost.values(), (verdicts) => effectOnHost(verdicts, path, group, worst));
  const severity = SEVERITIES[rank(worst)] as Severity;
  const repair = describeRepair(file, code, repairable);
  return { file, path, line, column, length, severity, code, message, remedy, effects, repair };
}

/** `verdicts` are one host's, one for each path by which it reaches the file. */
function effectOnHost(
  verdicts: readonly HostVerdict[],
  path: string,
  group: readonly Reported[],
  worst: Reported,
): HostEffect {
  const { host, status } = verdicts.find((verdict) => verdict.path === path) ?? (verdicts[0] as HostVerdict);
  const problems = group.filter((each) => each.host === host).map(({ problem }) => problem);
  const differsOnlyInHost = (message: string) =>
    worst.host !== undefined && message.replaceAll(host.label, worst.host.label) === worst.problem.message;
  const details = problems
    .filter(({ message }) => !differsOnlyInHost(message))
    .map(({ message }) => message.replace(worst.problem.message, '').trim());
  const severity = SEVERITIES.find((level) => problems.some((problem) => problem.severity === level));
  return { host, status, severity, detail: [...new Set(details)].join(' ').trim() || undefined };
}

function describeRepair(file: CheckedFile, code: string, problem: RepairableProblem | undefined): string | undefined {
  if (file.settings?.isOnlyBom) return 'remove the BOM';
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
