// The doctor's findings, and the keys that repair them.

import type { Line } from '../../../components/line.ts';
import { span } from '../../../components/line.ts';
import type { Paragraph, Passage } from '../../../components/prose.ts';
import { BLANK } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { briefPath } from '../../../runtime/model/environment.ts';
import { counted, formatNumber } from '../../../runtime/model/wording.ts';
import type { Range } from '../../../runtime/session/data.ts';
import type { CheckupSummary, Finding } from '../../../runtime/session/findings.ts';
import type { RepairRequest } from '../../../runtime/session/repairs.ts';
import { repairLines, skippedLines } from '../../present/diffs.ts';
import { describeCheckup, findingDetail, SEVERITY_TONES } from '../../present/findings.ts';
import { changeDialog, HISTORY_KEYS, propose } from '../actions/changes.ts';
import { FILTER } from '../actions/common.ts';
import { EDIT, fileKeys } from '../actions/files.ts';
import type { App } from '../app.ts';
import { startJob } from '../jobs.ts';
import type { Command } from '../screen.ts';
import { Screen, whileScanning, withoutItem } from '../screen.ts';
import { OPEN_OVERLAPS } from './overlaps.ts';
import { READ } from './reader.ts';

export const OPEN_DOCTOR: Command = {
  keys: ['c'],
  label: 'Doctor: check the library, and list its faults',
  hint: ({ app }) => (app.pane === app.panes.inventory ? 'doctor' : undefined),
  unavailable: whileScanning,
  run: ({ app }) => app.openOverlay(new DoctorScreen(app)),
};

function whyNoRepair({ currentRow: row, editTarget }: Screen): string {
  const advice = row && !row.skill ? row.remedy : editTarget?.path && 'e opens the file.';
  return `skilltop has no repair for that. ${advice || ''}`.trim();
}

function proposeRepairs(app: App, which: Omit<RepairRequest, 'kind'> = {}): void {
  const change = { request: { kind: 'repair', ...which } } as const;
  propose(app, change, (preview) => {
    const { repairs } = preview;
    if (!repairs?.made.length) return app.tell(repairs?.skipped[0]?.message ?? whyNoRepair(app.screen), 'warn');
    const shown = (file: string) => briefPath(app.env, file);
    const diff = [...repairLines(repairs, shown), ...skippedLines(repairs, shown)];
    app.showDialog(changeDialog(app, preview, change, { diff }));
  });
}

export const REPAIR: Command = {
  keys: ['r'],
  label: 'Repair the marked files, else this one',
  hint: (screen) =>
    screen instanceof DoctorScreen && (screen.current?.repair || screen.current?.repeats?.repairCount)
      ? 'repair'
      : undefined,
  unavailable: withoutItem,
  run: (screen) =>
    proposeRepairs(
      screen.app,
      screen instanceof DoctorScreen ? { finding: screen.list.key } : { targets: fileKeys(screen) },
    ),
};

export const REPAIR_KEYS: Command<DoctorScreen>[] = [
  REPAIR,
  {
    keys: ['R'],
    label: 'Doctor: repair all that can be, as one change',
    hint: ({ page }) => (page?.summary.hasRepairs ? 'repair all' : undefined),
    run: ({ app }) => proposeRepairs(app),
  },
];

/** Where a name is too long, its plugin's part goes first, since that does not tell the skills apart. */
function skillCell({ skill, repeats }: Finding, width: number): Line {
  const name = skill.length + (repeats ? 2 : 0) > width ? skill.replace(/.*:/, '') : skill;
  return [span(repeats ? `▸ ${repeats.skillCount > 1 ? counted(repeats.skillCount, 'skill') : name}` : name)];
}

const findingCell = ({ message, repeats }: Finding): Line =>
  repeats
    ? [span(`${formatNumber(repeats.count)}× `), span(repeats.meaning ?? message, 'dim')]
    : [span(message, 'dim')];

export const FOLD_KEYS: Command<DoctorScreen>[] = [
  {
    keys: ['enter', 'l', 'right'],
    label: 'Doctor: list each finding of this kind',
    hint: ({ current }) => (current?.repeats ? 'list each' : undefined),
    takesKey: ({ current }) => current?.repeats !== undefined,
    run: (screen) => screen.toggleKind(),
  },
  {
    keys: ['h', 'left'],
    label: 'Doctor: fold the findings of this kind',
    hint: (screen) => (screen.isUnfolded ? 'fold' : undefined),
    run: (screen) => (screen.isUnfolded ? screen.toggleKind() : undefined),
  },
];

class DoctorScreen extends Screen<Finding, CheckupSummary> {
  readonly title = 'Doctor';
  readonly keys: readonly Command[] = [
    ...FOLD_KEYS,
    ...REPAIR_KEYS,
    ...HISTORY_KEYS,
    FILTER,
    EDIT,
    READ,
    OPEN_OVERLAPS,
  ];
  override readonly sideBySideFrom = 160;
  #isChecked = false;
  readonly #unfolded = new Set<string>();

  get isUnfolded(): boolean {
    return !this.filter && this.#unfolded.has(this.current?.kind ?? '');
  }

  /** Lists each finding of the kind under the cursor, or folds them again. The cursor goes to the first of them. */
  toggleKind(): void {
    const { current, list } = this;
    if (!current || this.filter) return;
    if (current.repeats) this.#unfolded.add(current.kind);
    else if (this.#unfolded.delete(current.kind)) list.goTo(current.kind);
    this.edition++;
    this.app.changed();
  }

  override enter(): void {
    this.#check();
  }

  override afterWrite(): void {
    this.#check();
  }

  #check(): void {
    const { app } = this;
    // Findings from before a change would mislead, so a check that is cancelled closes the list.
    startJob(app, { label: 'Checking', holdsMoves: true, onCancel: () => app.closeOverlay() }, async (job) => {
      const checked = await app.session.run({ kind: 'doctor' }, job);
      if (!checked.ok) return app.refuse(checked);
      this.#isChecked = true;
      this.reload();
    });
  }

  protected loadPage(range: Range) {
    const query = { list: 'doctor', filter: this.filter, folded: true, unfolded: [...this.#unfolded] } as const;
    return this.#isChecked ? this.app.session.rows(query, range) : undefined;
  }

  /** Settings may hold secrets, which a draft and the journal must not. */
  override get editTarget() {
    const finding = this.current;
    return finding && !finding.isSettings ? { id: finding.skill, path: finding.path, line: finding.line } : undefined;
  }

  override summary(): Line {
    return this.page ? [span(describeCheckup(this.page.summary))] : [];
  }

  columns(width: number): Column<Finding>[] {
    const skillWidth = Math.min(Math.floor(width / 4), 32);
    return [
      { title: 'DOCTOR', width: 7, cell: ({ severity }) => [span(severity, SEVERITY_TONES[severity])] },
      { title: 'SKILL', width: skillWidth, cell: (finding) => skillCell(finding, skillWidth) },
      {
        title: 'FIX',
        width: 3,
        cell: ({ repair, repeats }) => [span(repair || repeats?.repairCount ? 'yes' : '', 'good')],
      },
      { title: 'FINDING', cell: findingCell },
    ];
  }

  override loadDetail(finding: Finding, width: number): Passage[] {
    return findingDetail(finding, (file) => briefPath(this.app.env, file), width);
  }

  override empty(): Paragraph[] {
    if (!this.page) return [{ text: 'Checking', tone: 'strong' }];
    return [
      { text: describeCheckup(this.page.summary), tone: 'strong' },
      BLANK,
      { text: 'Press esc to go back.', tone: 'dim' },
    ];
  }
}
