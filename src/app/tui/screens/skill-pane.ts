// What the Inventory, Budget and Review panes share: each row is a skill of the open agent, and takes the same keys.

import { filterTerms } from '../../../runtime/model/filter.ts';
import { VERDICT_TERMS } from '../../../runtime/model/row.ts';
import { counted } from '../../../runtime/model/wording.ts';
import type { Detail, Item, Marked, Row } from '../../../runtime/session/data.ts';
import { type ListName, type QueryOf, switchPositions } from '../../../runtime/session/lists.ts';
import { withRepair } from '../../present/verdict.ts';
import { COPY_REF } from '../actions/common.ts';
import { EDIT, REMOVE } from '../actions/files.ts';
import { FIT_KEYS } from '../actions/fit.ts';
import type { Markable } from '../actions/marks.ts';
import { MARK_KEYS, Marks } from '../actions/marks.ts';
import { SWITCH_KEYS } from '../actions/switches.ts';
import type { Command } from '../screen.ts';
import { Screen } from '../screen.ts';
import { OPEN_COPIES } from './copies.ts';
import { REPAIR } from './doctor.ts';
import { UPDATE } from './updates.ts';

export const SKILL_KEYS: readonly Command[] = [
  ...SWITCH_KEYS,
  ...FIT_KEYS,
  REPAIR,
  EDIT,
  OPEN_COPIES,
  UPDATE,
  REMOVE,
  COPY_REF,
  ...MARK_KEYS,
];

export abstract class SkillPane<Shown extends Item, Summary> extends Screen<Shown, Summary> implements Markable {
  override readonly typingHint: string = 'words  !word  a or b  db-*  is:cut  is:broken  scope:user';
  override readonly marks: Marks = new Marks(this);
  #isDetailPartial = false;
  #detailEdition = 0;

  abstract query(): QueryOf<ListName>;

  /** A verdict's word is sought in the text too, so the note names the term that is not. */
  override describeMatches(): string {
    const { of: count } = this.list.position;
    const terms = filterTerms(this.filter);
    const matchesMore = ({ text, negated }: (typeof terms)[number]) => {
      const verdicts = negated || /\||\bor\b/i.test(this.filter) ? undefined : VERDICT_TERMS.get(text);
      if (!verdicts) return false;
      const own = verdicts.reduce((sum, verdict) => sum + (this.app.overview?.tally[verdict] ?? 0), 0);
      const rows = this.page?.items.flatMap((item) => this.rowOf?.(item) ?? []) ?? [];
      return count > own || rows.some(({ verdict }) => !verdicts.includes(verdict));
    };
    const word = terms.find(matchesMore)?.text;
    return counted(count, 'match', 'matches') + (word ? `, text too; is:${word} is the verdict alone` : '');
  }

  /** Only a valid skill has switches. */
  currentSwitches(): Marked['switches'] {
    if (this.currentGroup) return this.currentGroup.switches.length > 0 ? [this.currentGroup.switches] : [];
    const skill = this.currentRow?.skill;
    return skill?.valid ? [switchPositions([skill])] : [];
  }

  /**
   * Parts of the detail take a job to find out. They must not hold up the first frame or a moving cursor, and a session
   * that is busy with another job would put them off. So they are left out then, and the detail is asked for again later.
   */
  protected unlessBusy<Value>(ask: () => Promise<Value>): Promise<Value> | undefined {
    if (!this.#isBusy) return ask();
    this.#isDetailPartial = true;
    return undefined;
  }

  get #isBusy(): boolean {
    const { job, isStarting, detailLevel } = this.app;
    return job !== undefined || isStarting || detailLevel !== 'whole';
  }

  protected override detailInputs(): readonly unknown[] {
    if (this.#isDetailPartial && !this.#isBusy) {
      this.#isDetailPartial = false;
      this.#detailEdition++;
    }
    return [this.#detailEdition];
  }

  /** Nothing for a row that has just gone. */
  protected async detailOf({ key }: Row, withBody = false): Promise<Detail | undefined> {
    const skipWhatIfs = this.app.detailLevel === 'skipWhatIfs';
    const found = await this.app.session.call('detail', key, { skipWhatIfs, withBody });
    const findSteps = async (key: string) =>
      (await this.unlessBusy(() => this.app.session.run({ kind: 'repair steps', key }))) ?? [];
    return found.ok ? withRepair(found.value, findSteps) : undefined;
  }
}
