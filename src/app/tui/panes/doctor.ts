import path from 'node:path';
import { span } from '../../../components/line.ts';
import { BLANK } from '../../../components/prose.ts';
import { oncePer, rememberLast } from '../../../runtime/collections.ts';
import type { Checkup, Finding } from '../../../runtime/doctor/types.ts';
import { briefPath } from '../../../runtime/environment.ts';
import { matchesWords } from '../../../runtime/model/filter.ts';
import { SEVERITIES } from '../../../runtime/model/problem.ts';
import { NEAR_MISS } from '../../../runtime/model/skill.ts';
import { describeCheckup, findingDetail, SEVERITY_TONES } from '../../present/findings.ts';
import type { Pane } from './pane.ts';

export interface FindingItem {
  key: string;
  subject: string;
  finding: Finding;
}

export const subjectOfFile = (file: string) =>
  path.basename(NEAR_MISS.test(path.basename(file)) ? path.dirname(file) : file);

const rankOf = ({ severity, repair }: Finding) => 2 * SEVERITIES.indexOf(severity) + (repair ? 0 : 1);

/** The gravest first, and among equals those that can be repaired. */
const itemsOf = oncePer(({ findings }: Checkup) =>
  findings
    .map(
      (finding, index): FindingItem => ({
        key: `${index} ${finding.path}`,
        subject: subjectOfFile(finding.path),
        finding,
      }),
    )
    .sort((a, b) => rankOf(a.finding) - rankOf(b.finding)),
);

const shownItems = rememberLast((checkup: Checkup | undefined, filter: string) =>
  (checkup ? itemsOf(checkup) : []).filter(({ subject, finding: { severity, code, message } }) =>
    matchesWords(filter, `${severity} ${subject} ${code} ${message}`),
  ),
);

export const doctorPane: Pane<FindingItem> = {
  title: 'Doctor',
  sideBySideFrom: 160,
  items: ({ checkup, lists }) => shownItems(checkup, lists.doctor.filter),
  summary: ({ checkup }) => (checkup ? [span(describeCheckup(checkup))] : []),

  columns: (_, width) => [
    { title: 'DOCTOR', width: 7, cell: ({ finding }) => [span(finding.severity, SEVERITY_TONES[finding.severity])] },
    { title: 'SKILL', width: Math.min(Math.floor(width / 4), 32), cell: ({ subject }) => [span(subject)] },
    { title: 'FIX', width: 3, cell: ({ finding }) => [span(finding.repair ? 'yes' : '', 'good')] },
    { title: 'FINDING', cell: ({ finding }) => [span(finding.message, 'dim')] },
  ],

  detail: ({ env }, { finding }, width) => findingDetail(finding, (file) => briefPath(env, file), width),

  empty: ({ checkup }) => [
    { text: checkup ? describeCheckup(checkup) : 'Checking', tone: 'strong' },
    ...(checkup ? [BLANK, { text: 'Press esc to go back.', tone: 'dim' as const }] : []),
  ],
};
