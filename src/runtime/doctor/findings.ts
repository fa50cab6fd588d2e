// Hosts word one fault in several ways, and disagree on how grave it is. Here it becomes one finding.
import { groupBy } from '../collections.ts';
import { readStart } from '../files.ts';
import type { Host } from '../hosts/host.ts';
import { LIMITS } from '../limits.ts';
import { SKILL_FILE } from '../model/skill.ts';
import { textOf } from '../skills/content.ts';
import { misnamedPathOf } from './misnamed.ts';
import { PORTABILITY } from './sightings.ts';
import { excerptOf } from './spots.ts';
import {
  type CheckedFile,
  type Finding,
  type HostEffect,
  type Remark,
  SEVERITIES,
  type Severity,
  type Sighting,
  type Slip,
} from './types.ts';

/** A remark, and the host that makes it. skilltop's own have none. */
interface Voice {
  remark: Remark;
  host?: Host;
  slip?: Slip;
}

export const rankOf = ({ severity }: { severity: Severity }) => SEVERITIES.indexOf(severity);

const isAboutSyntax = ({ code, field }: Remark) =>
  field === 'frontmatter' ||
  ['repaired_yaml', 'comment_in_value', 'invalid_description', 'invalid_name'].includes(code);

/** Remarks on one topic are one finding. */
function topicOf({ remark, host }: Voice, file: CheckedFile): string | Slip {
  const { code, line = 0, column, path = '' } = remark;
  if (code === 'description_from_body') {
    const remarks = file.sightings.find((sighting) => sighting.host === host)?.remarks;
    const cause = remarks?.find(({ field }) => field === 'frontmatter');
    if (cause) return topicOf({ remark: cause }, file);
  }
  if (code === 'not_utf8' || code === 'wide_encoding')
    return file.examination?.slips.find((slip) => slip.code === 'unreadable_encoding') ?? `frontmatter ${line}`;
  if (isAboutSyntax(remark)) {
    const slip = file.examination?.slips.find(({ lines: [first, last] }) => first <= line && line <= last);
    if (slip && (code !== 'invalid_name' || slip.code === code)) return slip;
  }
  if (remark.field === 'frontmatter' || code === 'repaired_yaml') return `frontmatter ${line}`;
  const isOnePerLine = code === 'hidden_characters';
  return `${PORTABILITY.has(code) ? 'portability' : code} ${line} ${isOnePerLine ? '' : (column ?? '')} ${host ? '' : path}`;
}

export function findingsOf(file: CheckedFile, judges: readonly Host[]): Finding[] {
  const { sightings, examination, remarks } = file;
  // A host stops at the first fault, so those after it are as grave as its verdict.
  const isRefused = sightings.some(({ host, status }) => status === 'invalid' && judges.includes(host));
  const voices: Voice[] = [
    ...sightings.flatMap(({ host, remarks }) => remarks.map((remark) => ({ host, remark }))),
    ...[...remarks, ...(examination?.remarks ?? [])].map((remark) => ({ remark })),
    ...(examination?.slips ?? []).map((slip): Voice => {
      const severity = isRefused && slip.code === 'malformed_frontmatter' ? 'error' : 'warning';
      return { slip, remark: { ...slip, severity } };
    }),
  ];
  if (voices.length === 0) return [];
  const excerptFor = excerptsOf(file);
  return Array.from(groupBy(voices, (voice) => voice.slip ?? topicOf(voice, file)).values(), (topic) => {
    const finding = merge(file, topic, judges);
    return { ...finding, ...excerptFor(finding) };
  }).sort(
    (a, b) =>
      Number(a.path !== file.path) - Number(b.path !== file.path) ||
      (a.line ?? 0) - (b.line ?? 0) ||
      (a.column ?? 0) - (b.column ?? 0),
  );
}

function merge(file: CheckedFile, voices: readonly Voice[], judges: readonly Host[]): Finding {
  // What troubles only another agent is one step less grave.
  const weigh = ({ host, remark }: Voice) => Math.min(rankOf(remark) + (host && !judges.includes(host) ? 1 : 0), 2);
  const [lead] = voices.toSorted((a, b) => weigh(a) - weigh(b) || rankOf(a.remark) - rankOf(b.remark)) as [Voice];
  const slip = voices.find((voice) => voice.slip)?.slip;
  const { code, message, remedy, path = file.path } = lead.remark;
  const { line, column, length } = slip ?? voices.find(({ remark }) => remark.column)?.remark ?? lead.remark;
  const sightingsByHost = groupBy(file.sightings, ({ host }) => host);
  const effects = Array.from(sightingsByHost.values(), (sightings) => effectOn(sightings, path, voices, lead));
  const severity = SEVERITIES[weigh(lead)] as Severity;
  return {
    file,
    path,
    line,
    column,
    length,
    severity,
    code,
    message,
    remedy,
    effects,
    repair: repairFor(file, code, slip),
  };
}

function effectOn(sightings: readonly Sighting[], path: string, voices: readonly Voice[], lead: Voice): HostEffect {
  const { host, status } = sightings.find((sighting) => sighting.path === path) ?? (sightings[0] as Sighting);
  const remarks = voices.filter((voice) => voice.host === host).map(({ remark }) => remark);
  const saysNothingNew = (message: string) =>
    lead.host !== undefined && message.replaceAll(host.label, lead.host.label) === lead.remark.message;
  const details = remarks
    .filter(({ message }) => !saysNothingNew(message))
    .map(({ message }) => message.replace(lead.remark.message, '').trim());
  const severity = SEVERITIES.find((grade) => remarks.some((remark) => remark.severity === grade));
  return { host, status, severity, detail: [...new Set(details)].join(' ').trim() || undefined };
}

function repairFor(file: CheckedFile, code: string, slip: Slip | undefined): string | undefined {
  if (file.settings?.isOnlyBom) return 'remove the BOM';
  if (code === 'wrong_file_name') return misnamedPathOf(file) && `rename it to ${SKILL_FILE}`;
  return file.examination?.doubt ? undefined : slip?.repair;
}

/** Only a file that was examined, or a script beside it, is quoted: a link could lead to any file of the user's. */
function excerptsOf(file: CheckedFile): (finding: Finding) => Pick<Finding, 'line' | 'column' | 'excerpt'> {
  const linesByPath = new Map<string, string[]>();
  return (finding) => {
    const { path, line } = finding;
    // A finding about all of a file points at its start, where an editor would open it.
    if (line === undefined) return file.examination ? { line: 1, column: 1 } : {};
    if (file.examination && !linesByPath.has(path)) linesByPath.set(path, linesOf(path));
    const text = linesByPath.get(path)?.[line - 1];
    return text === undefined ? { column: 1 } : excerptOf(text, finding);
  };
}

function linesOf(file: string): string[] {
  try {
    return textOf(readStart(file, LIMITS.fileBytes).bytes).split('\n');
  } catch {
    return [];
  }
}
