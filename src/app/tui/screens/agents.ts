// Pane 5: each agent's verdict on each skill file. The cursor is on a cell.

import type { Line } from '../../../components/line.ts';
import { span } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { briefPath } from '../../../runtime/model/environment.ts';
import { DISPUTED, SPLIT } from '../../../runtime/model/filter.ts';
import type { JobOptions } from '../../../runtime/model/job.ts';
import { VERDICT_WORDS } from '../../../runtime/model/row.ts';
import type { Marked, Range, SwitchPosition } from '../../../runtime/session/data.ts';
import type { GridCell, GridFile, GridSummary } from '../../../runtime/session/grid.ts';
import { briefCost, describeGrid, fileLabel } from '../../present/agents.ts';
import { verdictSpan } from '../../present/status.ts';
import { changeDialog, propose } from '../actions/changes.ts';
import { ZOOM } from '../actions/common.ts';
import { EDIT } from '../actions/files.ts';
import type { Markable } from '../actions/marks.ts';
import { MARK_KEYS, Marks } from '../actions/marks.ts';
import { makeOrPropose, toggleAction, whyBlocked } from '../actions/switches.ts';
import { startJob } from '../jobs.ts';
import type { Command } from '../screen.ts';
import { editTargetOf, Screen, withoutItem } from '../screen.ts';
import { READ } from './reader.ts';

const LEAST_CELL_WIDTH = 8;
const LEAST_NAME_WIDTH = 14;
const WIDEST_NAME = 44;

const roomFor = (columns: readonly Column<GridFile>[]) => columns.reduce((sum, { width = 0 }) => sum + width + 1, 0);

/** On a narrow screen, those furthest from the cursor give way. */
function fitting(columns: readonly Column<GridFile>[], current: number, room: number): Column<GridFile>[] {
  let [start, end] = [0, columns.length];
  while (end - start > 1 && roomFor(columns.slice(start, end)) > room) {
    if (current - start > end - 1 - current) start++;
    else end--;
  }
  return columns.slice(start, end);
}

type Where = 'here' | 'everywhere';

const NARROWINGS = [DISPUTED, SPLIT];

function withoutSwitch(pane: AgentsPane): string | undefined {
  const { cell, agent } = pane;
  if (!cell || !agent) return withoutItem(pane);
  if (pane.targetSwitches('here').length > 0) return whyBlocked(agent.settings);
  return cell.verdict === 'not_seen'
    ? `${agent.host.label} does not see it, so it has no switch. s shares it.`
    : `It is ${VERDICT_WORDS[cell.verdict]} for ${agent.host.label}, so no switch affects it.`;
}

export const AGENT_KEYS: Command<AgentsPane>[] = [
  {
    keys: ['space'],
    label: "Enable or disable for the cursor's agent",
    hint: (pane) => toggleAction(pane.targetSwitches('here')),
    unavailable: withoutSwitch,
    writes: true,
    run: (pane) => pane.toggle('here'),
  },
  {
    keys: ['s'],
    label: "Share it, or the marked skills, with the cursor's agent",
    hint: () => 'share',
    unavailable: (pane) =>
      withoutItem(pane) ??
      (pane.marks.isActive || !pane.cell?.ref ? undefined : `${pane.agent?.host.label} sees it already.`),
    run: (pane) => pane.share('here'),
  },
  {
    keys: ['S'],
    label: 'Share it, or the marked skills, with all agents',
    hint: () => 'share with all',
    unavailable: withoutItem,
    run: (pane) => pane.share('everywhere'),
  },
  {
    keys: ['A'],
    label: 'Enable or disable for all agents, as one change',
    hint: (pane) => `${toggleAction(pane.targetSwitches('everywhere'))} for all`,
    unavailable: (pane) =>
      withoutItem(pane) ??
      (pane.targetSwitches('everywhere').length > 0 ? undefined : 'No agent can load it, so no switch affects it.'),
    writes: true,
    run: (pane) => pane.toggle('everywhere'),
  },
  {
    keys: ['d'],
    label: 'Keep the disputed skills, then the split ones, then all',
    hint: ({ nextNarrowing }) => nextNarrowing?.replace('is:', '') ?? 'show all',
    run: (pane) => pane.narrow(),
  },
  { keys: ['l', 'right'], label: 'Next agent', hint: () => 'next', needs: 'rows', run: (pane) => pane.moveColumn(1) },
  { keys: ['h', 'left'], label: 'Previous agent', needs: 'rows', run: (pane) => pane.moveColumn(-1) },
];

export class AgentsPane extends Screen<GridFile, GridSummary | undefined> implements Markable {
  readonly title = 'Agents';
  readonly keys: readonly Command[] = [...AGENT_KEYS, EDIT, READ, ZOOM, ...MARK_KEYS];
  override readonly sideBySideFrom = 160;
  override readonly headingRows = 2;
  override readonly hasCells = true;
  override readonly keepsRowsInPlace = true;
  override readonly typingHint = 'words  is:disputed  is:split  codex:disabled  !gemini:whole';
  override readonly marks: Marks = new Marks(this);
  /** The agent whose column the cursor is in. */
  #hostId = this.app.host.id;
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

  override get isLoading(): boolean {
    return this.page?.summary === undefined;
  }

  get #agents(): GridSummary['agents'] {
    return this.page?.summary?.agents ?? [];
  }

  get #column(): number {
    return Math.max(
      this.#agents.findIndex(({ host }) => host.id === this.#hostId),
      0,
    );
  }

  get agent(): GridSummary['agents'][number] | undefined {
    return this.#agents[this.#column];
  }

  get cell(): GridCell | undefined {
    return this.current?.cells[this.#column];
  }

  override get editTarget() {
    return editTargetOf(this.current?.first);
  }

  moveColumn(by: number): void {
    this.#hostId = this.#agents[this.#column + by]?.host.id ?? this.#hostId;
    this.detailTop = 0;
  }

  currentSwitches(): Marked['switches'] {
    return this.current?.first.skill.valid ? this.current.cells.map(({ switches }) => switches) : [];
  }

  /** Of the files that a switch acts on, for the cursor's agent or for all. */
  targetSwitches(where: Where): readonly SwitchPosition[] {
    const byHost = this.marks.targetSwitches;
    return where === 'here' ? (byHost[this.#column] ?? []) : byHost.flat();
  }

  toggle(where: Where): void {
    const positions = this.targetSwitches(where);
    const wholePlugins = positions.some(({ isInPlugin }) => isInPlugin);
    const switching = { action: toggleAction(positions), wholePlugins, layer: this.app.library.layer } as const;
    const host = where === 'here' ? this.agent?.host.id : undefined;
    makeOrPropose(this, { request: { kind: 'switch-files', switching, keys: this.marks.targets, host } }, wholePlugins);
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

  /** The term that `narrow` puts in the filter next. After the last there is none. */
  get nextNarrowing(): string | undefined {
    const terms = this.filter.split(/\s+/);
    return NARROWINGS[NARROWINGS.findLastIndex((term) => terms.includes(term)) + 1];
  }

  narrow(): void {
    const others = this.filter.split(/\s+/).filter((term) => !NARROWINGS.includes(term));
    this.filter = [...others, this.nextNarrowing].join(' ').trim();
    this.reload();
  }

  override summary(): Line {
    return this.page?.summary ? [span(describeGrid(this.page.summary))] : [];
  }

  columns(width: number): Column<GridFile>[] {
    const current = this.#column;
    const isCurrent = ({ key }: GridFile) => key === this.list.key;
    const all = this.#agents.map(
      ({ host, catalog, longestVerdict }, column): Column<GridFile> => ({
        title: host.id,
        subtitle: briefCost(catalog),
        tone: column === current ? 'title' : 'dim',
        width: Math.max(longestVerdict, LEAST_CELL_WIDTH),
        cell(file, room) {
          const verdict = verdictSpan((file.cells[column] as GridCell).verdict);
          return isCurrent(file) && column === current ? [span(verdict.text.padEnd(room), 'selected')] : [verdict];
        },
      }),
    );
    const shown = fitting(all, current, width - LEAST_NAME_WIDTH);
    const names: Column<GridFile> = {
      title: 'SKILL',
      subtitle: 'catalog cost',
      width: Math.min(Math.max(width - roomFor(shown), 1), WIDEST_NAME),
      cell: (file, room) => fileLabel(file, isCurrent(file) ? 'title' : 'plain', room),
    };
    return [names, ...shown];
  }

  protected override detailInputs(): readonly unknown[] {
    return [this.#hostId];
  }

  override async loadDetail({ key, first, cells }: GridFile): Promise<Paragraph[]> {
    const [labels, current] = [this.#agents.map(({ host }) => host.label), this.#column];
    const labelWidth = Math.max(...labels.map(({ length }) => length));
    const reasons = (await this.app.session.call('cellReasons', key)).map(({ cause, remedy }, column): Paragraph => {
      const label = labels[column]?.padEnd(labelWidth);
      if (column !== current) return { lead: span(`  ${label}  `, 'dim'), text: cause };
      const toShare = cells[column]?.verdict === 'not_seen' ? 'Press s to share it.' : undefined;
      return { lead: span(`→ ${label}  `, 'title'), text: [cause, remedy, toShare].filter(Boolean).join(' ') };
    });
    return [
      { lead: span(`${first.id}  `, 'title'), text: briefPath(this.app.env, key), tone: 'dim' },
      // The cell under the cursor comes first, since a small screen has no room for all.
      ...reasons.splice(current, 1),
      ...reasons,
      BLANK,
      { text: first.description, tone: 'dim' },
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
