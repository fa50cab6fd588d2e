// The findings of a checkup as a list of plain data, in which those of one kind fold into one row.

import { describeCode } from '../features/doctor/codes.ts';
import type * as doctor from '../features/doctor/types.ts';
import { groupBy, memoizeWeak } from '../model/collections.ts';
import { matchesWords } from '../model/filter.ts';
import type { Severity } from '../model/problem.ts';
import type { Item, Query } from './data.ts';

export interface Finding extends Item, Omit<doctor.Finding, 'file' | 'effects'> {
  /** Present where it is the first of several of one kind, and stands for them all. */
  repeats?: Repeats;
  /** Findings with the same harm, severity and code are of one kind. */
  kind: string;
  ref?: string;
  effects: readonly (Omit<doctor.HostEffect, 'host'> & { host: string; hostLabel: string })[];
  /** The file is someone else's, so it is repaired only when the user names it. */
  needsNaming: boolean;
  /** A settings file may hold secrets, so it is never opened as a draft. */
  isSettings: boolean;
}

export interface Repeats {
  count: number;
  skillCount: number;
  /** How many of them have a repair. */
  repairCount: number;
  /** What their code means, without the docs' Markdown. */
  meaning?: string;
  /** The first skills, each with the place of its first finding. */
  skills: readonly (Pick<doctor.Finding, 'skill' | 'path' | 'line'> & { count: number })[];
}

export interface FindingsQuery extends Query {
  /** Findings of one kind are folded into their first, unless a filter is given. */
  folded?: boolean;
  /** The kinds that stay unfolded. */
  unfolded?: readonly string[];
}

export interface CheckupSummary {
  hosts: readonly { id: string; label: string }[];
  skillCount: number;
  counts: Record<Severity, number>;
  /** How many files a repair of everything would change. */
  repairableCount: number;
  /** Whether any finding has a repair, counting those of files that must be named. */
  hasRepairs: boolean;
  notes: doctor.Checkup['notes'];
}

const needsNaming = ({ file }: doctor.Finding) => file.ownership !== undefined && !file.isNamed;

export const summarize = memoizeWeak(({ hosts, files, findings, notes }: doctor.Checkup): CheckupSummary => {
  const count = (wanted: Severity) => findings.filter(({ severity }) => severity === wanted).length;
  const repairable = findings.filter(({ repair }) => repair);
  return {
    hosts: hosts.map(({ id, label }) => ({ id, label })),
    skillCount: files.filter(({ analysis }) => analysis).length,
    counts: { error: count('error'), warning: count('warning'), note: count('note') },
    repairableCount: new Set(repairable.flatMap((finding) => (needsNaming(finding) ? [] : finding.path))).size,
    hasRepairs: repairable.length > 0,
    notes,
  };
});

interface Entry extends Item {
  finding: doctor.Finding;
  /** All that a folded entry stands for. */
  members?: readonly doctor.Finding[];
}

const kindOf = ({ harm, severity, code }: doctor.Finding) => `${harm} ${severity} ${code}`;

const MOST_SKILLS_NAMED = 30;

function describeRepeats(members: readonly doctor.Finding[]): Repeats {
  const bySkill = [...groupBy(members, ({ file }) => file).values()] as [doctor.Finding, ...doctor.Finding[]][];
  return {
    count: members.length,
    skillCount: bySkill.length,
    repairCount: members.filter(({ repair }) => repair).length,
    meaning: describeCode(members[0]?.code ?? '')?.meaning.replace(/[`[]|\]\(.*?\)/g, ''),
    skills: bySkill
      .slice(0, MOST_SKILLS_NAMED)
      .map(({ 0: { skill, path, line }, length: count }) => ({ skill, path, line, count })),
  };
}

export function plainFinding({ key, finding, members }: Entry): Finding {
  const { file, effects, ...problem } = finding;
  return {
    ...problem,
    key,
    kind: kindOf(finding),
    repeats: members && describeRepeats(members),
    standsFor: members?.length,
    ref: file.verdicts.find(({ metadata }) => metadata)?.key,
    effects: effects.map(({ host, ...effect }) => ({ host: host.id, ...effect, hostLabel: host.label })),
    needsNaming: needsNaming(finding),
    isSettings: file.settings !== undefined,
  };
}

export const entriesOf = memoizeWeak(({ findings }: doctor.Checkup) =>
  findings.map((finding, index): Entry => ({ key: `${index} ${finding.path}`, finding })),
);

export const kindsOf = memoizeWeak((checkup: doctor.Checkup) =>
  groupBy(entriesOf(checkup), ({ finding }) => kindOf(finding)),
);

/** This many findings of one kind are each worth reading, if they are about different skills and say different things. */
const FEW = 3;

function fold(kind: string, entries: readonly Entry[]): readonly Entry[] {
  const members = entries.map(({ finding }) => finding);
  const differIn = (part: 'file' | 'message') => new Set(members.map((each) => each[part])).size === members.length;
  if (members.length <= FEW && differIn('file') && differIn('message')) return entries;
  return [{ key: kind, finding: members[0] as doctor.Finding, members }];
}

export function listFindings(checkup: doctor.Checkup, { filter, folded, unfolded }: FindingsQuery) {
  const matches = ({ finding: { severity, skill, code, message } }: Entry) =>
    matchesWords(filter ?? '', `${severity} ${skill} ${code} ${message}`);
  const items = filter
    ? entriesOf(checkup).filter(matches)
    : [...kindsOf(checkup)].flatMap(([kind, all]) => (folded && !unfolded?.includes(kind) ? fold(kind, all) : all));
  return { items, summary: summarize(checkup), toPlain: plainFinding };
}
