// Lists the pairs of skills that do the same job, sets the two of a pair side by side, and keeps one.

import { dirname } from 'node:path';
import { fit, gap, type Line, span, type Tone } from '../../../components/line.ts';
import { BLANK, type Paragraph, type Passage, wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { briefPath } from '../../../runtime/model/environment.ts';
import { VERDICT_WORDS } from '../../../runtime/model/row.ts';
import { realFileOf } from '../../../runtime/model/skill.ts';
import { counted, formatNumber } from '../../../runtime/model/wording.ts';
import type { SkillRow } from '../../../runtime/session/data.ts';
import type { Overlap } from '../../../runtime/session/overlap.ts';
import { countTokens, describeUse } from '../../present/status.ts';
import { HISTORY_KEYS, make, propose } from '../actions/changes.ts';
import { offerPluginChoice, whyBlocked } from '../actions/switches.ts';
import type { App } from '../app.ts';
import { startJob } from '../jobs.ts';
import { wholePage } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen, whileScanning, withoutItem } from '../screen.ts';
import { openCopies } from './copies.ts';

const MOST_PAIRS = 500;
const GUTTER = 3;

const KIND_WORDS: Record<Overlap['kind'], string> = { equal: 'equal', backup: 'backup', similar: 'same job' };

export const OPEN_OVERLAPS: Command = {
  keys: ['T'],
  label: 'List the skills that do the same job, side by side',
  unavailable: whileScanning,
  run: ({ app, editTarget }) => app.openOverlay(new OverlapsScreen(app, editTarget?.path)),
};

/** Switches the other one off. */
async function keep(app: App, other: SkillRow): Promise<void> {
  const wholePlugins = other.skill.plugin !== undefined;
  const intent = { action: 'disable', refs: [other.key], layer: app.library.layer, wholePlugins } as const;
  const change = { request: { kind: 'intent', intent } } as const;
  if (!wholePlugins) make(app, change, true);
  else if (!(await offerPluginChoice(app, intent))) propose(app, change);
}

const keeping = (key: string, side: string, otherOf: (pair: Overlap) => SkillRow): Command<OverlapsScreen> => ({
  keys: [key],
  label: `Keep the ${side} skill, and disable the other`,
  hint: ({ current }) => current && `keep ${side}`,
  writes: true,
  unavailable: (screen) => whyBlocked(screen.app.overview?.settings) ?? withoutItem(screen),
  run: ({ app, current }) => current && keep(app, otherOf(current)),
});

export const KEEP_ONE_KEYS = [keeping('<', 'left', ({ spare }) => spare), keeping('>', 'right', ({ kept }) => kept)];

const DIFF: Command<OverlapsScreen> = {
  keys: ['d'],
  label: 'Diff the two',
  hint: ({ current }) => current && 'diff',
  unavailable: withoutItem,
  run: (screen) => screen.current && openCopies(screen.app, [screen.current.kept.key, screen.current.spare.key]),
};

class OverlapsScreen extends Screen<Overlap> {
  readonly title = 'Overlaps';
  readonly keys: readonly Command[] = [...KEEP_ONE_KEYS, DIFF, ...HISTORY_KEYS];
  /** The two columns need the whole width, and most of a short screen. */
  override readonly sideBySideFrom = Number.POSITIVE_INFINITY;
  override readonly leastDetailRows = 13;
  #found: { items: readonly Overlap[]; count: number; version: number } | undefined;
  /** The file whose pair the cursor starts on. */
  #wanted: string | undefined;

  constructor(app: App, file: string | undefined) {
    super(app);
    this.#wanted = file;
  }

  override enter(): void {
    this.#compare();
  }

  override afterWrite(): void {
    this.#compare();
  }

  /** The overlay above it may have removed a skill, and so may another program. */
  override async poll(): Promise<void> {
    const { job, dialog, overview } = this.app;
    if (this.#found && !job && !dialog && overview && overview.version > this.#found.version) this.#compare();
  }

  #compare(): void {
    const { app } = this;
    startJob(app, { label: 'Comparing skills', holdsMoves: true, onCancel: () => app.closeOverlay() }, async (job) => {
      this.#found = await app.session.run({ kind: 'overlaps', most: MOST_PAIRS }, job);
      const isWanted = ({ path, skill }: SkillRow) => path === this.#wanted || realFileOf(skill) === this.#wanted;
      const first = this.#found.items.find(({ spare, kept }) => isWanted(spare) || isWanted(kept));
      this.#wanted = undefined;
      if (first) this.list.goTo(first.key);
      this.reload();
    });
  }

  protected loadPage() {
    return this.#found && wholePage(this.#found.items);
  }

  override summary(): Line {
    const { count = 0 } = this.#found ?? {};
    const shown = count > MOST_PAIRS ? `, of which the ${formatNumber(MOST_PAIRS)} most alike are listed` : '';
    return count > 0 ? [span(counted(count, 'pair') + shown)] : [];
  }

  columns(width: number): Column<Overlap>[] {
    return [
      { title: 'OVERLAP', width: 8, cell: ({ kind }) => [span(KIND_WORDS[kind], 'warn')] },
      { title: 'ALIKE', width: 5, align: 'right', cell: ({ percent }) => [span(`${percent}%`)] },
      { title: 'LEFT', width: Math.min(Math.floor((width - 16) / 2), 40), cell: ({ kept }) => [span(kept.id)] },
      { title: 'RIGHT', cell: ({ spare }) => [span(spare.id)] },
    ];
  }

  /** What is said of each skill, in an order that both columns share. */
  #facts({ id, path, verdict, decision, use, origin, skill, description }: SkillRow): [string, Tone][] {
    const { env, overview } = this.app;
    const cost = overview && countTokens(decision.cost ?? decision.needs ?? 0, overview.catalog);
    const source = skill.plugin ?? origin?.source;
    return [
      [id, 'title'],
      [`${cost}, ${VERDICT_WORDS[verdict]}`, 'plain'],
      [(use && describeUse(use)[0]?.text) ?? 'Its uses are not known.', 'plain'],
      [source === undefined ? briefPath(env, dirname(path)) : `From ${source}`, 'dim'],
      ['', 'plain'],
      [description, 'plain'],
    ];
  }

  override loadDetail({ kept, spare, kind, sharedWords }: Overlap, width: number): Passage[] {
    const column = Math.floor((width - GUTTER) / 2);
    const cellsOf = (row: SkillRow) => this.#facts(row).map(([text, tone]) => [...wrapped([{ text, tone }], column)]);
    const rightCells = cellsOf(spare);
    const lines = cellsOf(kept).flatMap((left, fact) => {
      const right = rightCells[fact] ?? [];
      return Array.from(
        { length: Math.max(left.length, right.length) },
        (_, at): Line => [...fit(left[at] ?? [], column), gap(GUTTER), ...(right[at] ?? [])],
      );
    });
    const shared = kind === 'equal' ? 'their whole description and instructions' : sharedWords.join(', ');
    return [...(shared ? [{ lead: span('They share ', 'dim'), text: shared, tone: 'accent' } as const] : []), ...lines];
  }

  override empty(): Paragraph[] {
    if (!this.#found) return [{ text: 'Comparing skills', tone: 'strong' }];
    return [
      { text: 'No two enabled skills do the same job.', tone: 'strong' },
      BLANK,
      { text: 'Press esc to go back.', tone: 'dim' },
    ];
  }
}
