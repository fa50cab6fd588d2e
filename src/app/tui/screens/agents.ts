// Pane 5: each agent's verdict on each skill file. The cursor is on a cell.

import path from 'node:path';
import { LIST_MARGINS } from '../../../components/List.tsx';
import type { Line } from '../../../components/line.ts';
import { gap, lineWidth, span, spread } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK } from '../../../components/prose.ts';
import { briefPath } from '../../../runtime/model/environment.ts';
import { DISAGREEMENT } from '../../../runtime/model/filter.ts';
import type { JobOptions } from '../../../runtime/model/job.ts';
import { VERDICT_WORDS, VERDICTS } from '../../../runtime/model/row.ts';
import { listed } from '../../../runtime/model/wording.ts';
import type { Marked, Range, SwitchPosition } from '../../../runtime/session/data.ts';
import type { GridAgent, GridCell, GridFile, GridItem, GridSummary } from '../../../runtime/session/grid.ts';
import type { GridColumn } from '../../present/agents.ts';
import {
  describeAgent,
  describeGrid,
  filled,
  gridColumns,
  headingLine,
  headingRowsFor,
  legendOf,
} from '../../present/agents.ts';
import { dotted, VERDICT_TONES } from '../../present/status.ts';
import { AGENT_KEYS } from '../actions/agents.ts';
import { changeDialog, propose } from '../actions/changes.ts';
import { ZOOM } from '../actions/common.ts';
import { EDIT } from '../actions/files.ts';
import type { Markable } from '../actions/marks.ts';
import { MARK_KEYS, Marks } from '../actions/marks.ts';
import { makeOrPropose, toggleAction } from '../actions/switches.ts';
import { startJob } from '../jobs.ts';
import type { Command } from '../screen.ts';
import { editTargetOf, Screen } from '../screen.ts';
import { ChoiceScreen } from './plugin-choice.ts';
import { READ } from './reader.ts';

/** The height of screen from which the heading has each agent's totals. */
const TOTALS_FROM_ROWS = 36;

type Where = 'here' | 'everywhere';

/** As many of the parts as fit on one line, and at least one. */
function fitting(parts: readonly Line[], width: number): Line {
  let count = parts.length;
  while (count > 1 && lineWidth(dotted(parts.slice(0, count))) > width) count--;
  return dotted(parts.slice(0, count));
}

export class AgentsPane extends Screen<GridItem, GridSummary | undefined> implements Markable {
  readonly title = 'Agents';
  readonly keys: readonly Command[] = [...AGENT_KEYS, EDIT, READ, ZOOM, ...MARK_KEYS];
  /** The grid needs the whole width at any size. */
  override readonly sideBySideFrom = Number.POSITIVE_INFINITY;
  override headingRows = headingRowsFor(false);
  override readonly hasCells = true;
  override readonly keepsRowsInPlace = true;
  override readonly typingHint = 'words  disagreement  only:claude  codex:dropped  broken or disabled';
  override readonly marks: Marks = new Marks(this);
  /** The agent whose column the cursor is in. */
  #hostId: string = this.app.host.id;
  #isScanned = false;

  /** The other agents are followed from the first time that the pane opens. */
  override enter(): void {
    super.enter();
    const { app } = this;
    const onCancel = () => this.#isScanned || app.showPane(app.panes.inventory);
    startJob(app, { label: 'Scanning the agents', holdsMoves: true, onCancel }, async (job) => {
      await this.#follow(job);
      this.#isScanned = true;
      this.reload();
    });
  }

  #follow(job?: JobOptions): Promise<void> {
    return this.app.session.run({ kind: 'agents', including: [this.app.host.id], filter: this.filter }, job);
  }

  override belongs(): boolean {
    return this.app.overview?.hasOtherAgents === true;
  }

  query() {
    return { list: 'agents', filter: this.filter, visit: this.visit } as const;
  }

  protected async loadPage(range: Range) {
    if (!this.#isScanned) return undefined;
    // Such a term may need the other agents' usage, or the bodies of their skills.
    if (/is:/i.test(this.filter)) await this.#follow();
    return this.app.session.rows(this.query(), range);
  }

  get #hasTotals(): boolean {
    return this.app.size.rows >= TOTALS_FROM_ROWS;
  }

  override refresh() {
    this.headingRows = headingRowsFor(this.#hasTotals);
    return super.refresh();
  }

  override get isLoading(): boolean {
    return this.page?.summary === undefined;
  }

  get #agents(): readonly GridAgent[] {
    return this.page?.summary?.agents ?? [];
  }

  get #column(): number {
    return Math.max(
      this.#agents.findIndex(({ host }) => host.id === this.#hostId),
      0,
    );
  }

  get agent(): GridAgent | undefined {
    return this.#agents[this.#column];
  }

  get #file(): GridFile | undefined {
    return this.current?.isHeading ? undefined : this.current;
  }

  get cell(): GridCell | undefined {
    return this.#file?.cells[this.#column];
  }

  override get editTarget() {
    return editTargetOf(this.#file?.first);
  }

  #pickAgent(hostId: string | undefined): void {
    this.#hostId = hostId ?? this.#hostId;
    this.detailTop = 0;
  }

  moveColumn(by: number): void {
    this.#pickAgent(this.#agents[this.#column + by]?.host.id);
  }

  /** Puts the cursor on the cell that lies `offset` columns into the row. */
  override click(_: GridItem, offset: number, width: number): boolean {
    let end = 0;
    const { hostId } =
      this.columns(width).find((column) => {
        end += (column.width ?? width) + 1;
        return offset < end;
      }) ?? {};
    const isOtherCell = hostId !== undefined && hostId !== this.agent?.host.id;
    this.#pickAgent(hostId);
    return isOtherCell;
  }

  moveSection(by: 1 | -1): void {
    const { list } = this;
    const starts = this.page?.summary?.sectionStarts ?? [];
    const start =
      by > 0 ? starts.find(({ index }) => index > list.index) : starts.findLast(({ index }) => index < list.index);
    if (!start) return;
    list.goTo(start.key, start.index);
    list.top = start.index - 1;
  }

  currentSwitches(): Marked['switches'] {
    return this.#file?.first.skill.valid ? this.#file.cells.map(({ switches }) => switches) : [];
  }

  /** Of the files that a switch acts on, for the cursor's agent or for all. */
  targetSwitches(where: Where): readonly SwitchPosition[] {
    const byHost = this.marks.targetSwitches;
    return where === 'here' ? (byHost[this.#column] ?? []) : byHost.flat();
  }

  async toggle(where: Where): Promise<void> {
    const { app } = this;
    const positions = this.targetSwitches(where);
    const [action, keys] = [toggleAction(positions), this.marks.targets] as const;
    const wholePlugins = positions.some(({ isInPlugin }) => isInPlugin);
    const host = where === 'here' ? this.agent?.host : undefined;
    const switching = { action, wholePlugins, layer: app.library.layer } as const;
    const request = { kind: 'switch-files', switching, keys, host: host?.id } as const;
    const share = wholePlugins && host && (await app.session.run({ kind: 'plugin share', keys, host: host.id }));
    if (share && share.otherCount > 0) app.openOverlay(new ChoiceScreen(app, share, { action, host, whole: request }));
    else makeOrPropose(this, { request }, wholePlugins);
  }

  share(where: Where): void {
    const { app, marks, agent } = this;
    const to = where === 'here' && agent ? [agent.host.id] : undefined;
    // Only a file that was named for one agent is refused, and not skipped, where it cannot be shared.
    const files = marks.keys.size > 0 || !to ? { keys: marks.targets } : { targets: marks.targets };
    const change = { request: { kind: 'share', ...files, to } } as const;
    propose(app, change, (preview) => {
      if (preview.isEmpty) app.tell(['There is nothing to share.', ...preview.notes].join(' '), 'warn');
      else app.showDialog(changeDialog(app, preview, change));
    });
  }

  get isNarrowed(): boolean {
    return this.filter.split(/\s+/).includes(DISAGREEMENT);
  }

  narrow(): void {
    const others = this.filter.split(/\s+/).filter((term) => term !== DISAGREEMENT);
    this.filter = [...others, this.isNarrowed ? '' : DISAGREEMENT].join(' ').trim();
    this.reload();
  }

  override banner(width: number): Line[] {
    const summary = this.page?.summary;
    if (!summary || summary.fileCount === 0) return [];
    if (summary.agents.length === 1) return [[span(' Another agent gets a column once it has been run.', 'dim')]];
    const parts = describeGrid(summary);
    const key = summary.disagreementCount > 0 && !this.isNarrowed ? [span('d', 'accent'), span(' disagreements ')] : [];
    const counts = [gap(1), ...fitting(parts, width - 2)];
    const hasRoom = lineWidth(counts) + lineWidth(key) + 2 <= width;
    return [hasRoom ? spread(counts, key, width) : counts, ...filled(legendOf(summary, width - LIST_MARGINS), width)];
  }

  /** The totals of the cursor's agent. */
  override summary(): Line {
    const { agent } = this;
    if (!agent) return [];
    const label = span(`${agent.host.label}: `, 'title');
    return [label, ...fitting(describeAgent(agent), this.app.size.columns - label.width - 2)];
  }

  columns(width: number): GridColumn[] {
    const summary = this.page?.summary;
    const cursor = { key: this.list.key, column: this.#column };
    const folderOf = ({ key }: GridFile) => briefPath(this.app.env, path.dirname(path.dirname(key)));
    return summary ? gridColumns(summary, width, { hasTotals: this.#hasTotals, cursor, folderOf }) : [];
  }

  override wholeLine(item: GridItem): Line | undefined {
    return item.isHeading && this.page?.summary ? headingLine(item, this.page.summary) : undefined;
  }

  protected override detailInputs(): readonly unknown[] {
    return [this.#hostId];
  }

  /** The cell under the cursor comes first and then the worst, since a small screen has no room for all. */
  override async loadDetail(file: GridItem): Promise<Paragraph[]> {
    if (file.isHeading) return [];
    const [agents, current] = [this.#agents, this.#column];
    const reasons = await this.app.session.call('cellReasons', file.key);
    const all = file.cells.map((cell, column) => ({
      ...cell,
      ...reasons[column],
      column,
      label: agents[column]?.host.label ?? '',
    }));
    const others = all
      .filter(({ column }) => column !== current)
      .sort((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
    const unaware = others.filter(({ verdict }) => verdict === 'not_seen').map(({ label }) => label);
    const told = [...all.slice(current, current + 1), ...others.filter(({ verdict }) => verdict !== 'not_seen')];
    const leads = told.map(({ label, verdict }) => `${label}: ${VERDICT_WORDS[verdict]}`);
    const leadWidth = Math.max(...leads.map(({ length }) => length));
    return [
      { lead: span(`${file.first.id}  `, 'title'), text: briefPath(this.app.env, file.key), tone: 'dim' },
      ...told.map(({ column, verdict, cause = '', remedy }, at): Paragraph => {
        const lead = `${leads[at]?.padEnd(leadWidth)}  `;
        if (column !== current) return { lead: span(`  ${lead}`, VERDICT_TONES[verdict]), text: cause };
        const toShare = verdict === 'not_seen' ? 'Press s to share it.' : undefined;
        return { lead: span(`→ ${lead}`, 'title'), text: [cause, remedy, toShare].filter(Boolean).join(' ') };
      }),
      ...(unaware.length > 0
        ? [{ lead: gap(2), text: `Not seen by ${listed(unaware, unaware.length)}.`, tone: 'dim' as const }]
        : []),
      BLANK,
      { text: file.first.description, tone: 'dim' },
    ];
  }

  override empty(): Paragraph[] {
    return [
      { text: 'No agent finds a skill file.', tone: 'strong' },
      BLANK,
      { text: 'Press 1 to see where this agent looks, or H to pick another.' },
    ];
  }
}
