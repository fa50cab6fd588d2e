// Pane 1: every copy in every root, with its verdict, in groups that fold.

import type { Paragraph, Passage } from '../../../components/prose.ts';
import { BLANK } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { pluginOf } from '../../../runtime/model/plugin.ts';
import type { Grouping, Sorting } from '../../../runtime/model/row.ts';
import { GROUPING_WORDS, SORT_COLUMNS, USAGE_COLUMNS } from '../../../runtime/model/row.ts';
import { formatNumber } from '../../../runtime/model/wording.ts';
import type { Folds, GroupItem, OutlineItem, OutlineSummary, Range, Row } from '../../../runtime/session/data.ts';
import { describeGroup } from '../../present/group.ts';
import { describeRow, section, whereItLooked } from '../../present/skill.ts';
import { ZOOM } from '../actions/common.ts';
import { USE_COPY } from '../actions/switches.ts';
import { headline } from '../headline.ts';
import { layoutOf } from '../layout.ts';
import type { Command } from '../screen.ts';
import { withoutItem } from '../screen.ts';
import { inventoryColumns } from './inventory-columns.ts';
import { READ } from './reader.ts';
import { SKILL_KEYS, SkillPane } from './skill-pane.ts';

const following = <Value>(values: readonly Value[], present: Value) =>
  values[(values.indexOf(present) + 1) % values.length] as Value;

export const SORT_KEYS: Command<InventoryPane>[] = [
  {
    keys: ['s'],
    label: 'Sort by the next column',
    run(pane) {
      const columns = SORT_COLUMNS.filter((column) => pane.hasUsage || !USAGE_COLUMNS.has(column));
      pane.sortBy({ sort: following(columns, pane.sorting.sort), reverse: false });
    },
  },
  {
    keys: ['S'],
    label: 'Reverse the order',
    run: (pane) => pane.sortBy({ ...pane.sorting, reverse: !pane.sorting.reverse }),
  },
];

const withoutGroups = (pane: InventoryPane) =>
  pane.grouping === 'flat' ? 'This list is flat. B puts it in groups.' : withoutItem(pane);

export const GROUP_KEYS: Command<InventoryPane>[] = [
  {
    keys: ['enter'],
    label: 'On a group: fold or unfold it',
    hint: ({ currentGroup }) => (currentGroup?.standsFor ? 'unfold' : 'fold'),
    takesKey: ({ currentGroup }) => currentGroup !== undefined,
    unavailable: (pane) => withoutGroups(pane) ?? (pane.currentGroup ? undefined : 'This row is not a group.'),
    run: (pane) => pane.toggleGroup(pane.list.key ?? ''),
  },
  {
    keys: ['h', 'left'],
    label: "Fold this group, or go to this row's group",
    needs: 'rows',
    unavailable: withoutGroups,
    run(pane) {
      const { current, currentGroup: group } = pane;
      if (group?.standsFor === 0) pane.toggleGroup(group.key);
      else if (current?.parent !== undefined) pane.list.moveTo(current.parent);
    },
  },
  {
    keys: ['l', 'right'],
    label: 'Unfold this group, or go into it',
    needs: 'rows',
    unavailable: withoutGroups,
    run(pane) {
      const { currentGroup: group } = pane;
      if (group?.standsFor) pane.toggleGroup(group.key);
      else if (group) pane.list.move(1);
    },
  },
  {
    keys: ['Z'],
    label: 'Fold all groups, or unfold all',
    hint: ({ page }) => (page?.summary.isAnyOpen ? 'fold all' : 'unfold all'),
    unavailable: withoutGroups,
    run: (pane) => pane.toggleAll(),
  },
  {
    keys: ['B'],
    label: 'Group by place, by verdict, or not at all',
    hint: () => 'group',
    run: (pane) => pane.groupBy(following(Object.keys(GROUPING_WORDS) as Grouping[], pane.grouping)),
  },
];

export class InventoryPane extends SkillPane<OutlineItem, OutlineSummary> {
  readonly title = 'Inventory';
  readonly keys: readonly Command[] = [...SKILL_KEYS, ...SORT_KEYS, ...GROUP_KEYS, USE_COPY, READ, ZOOM];
  override readonly keepsRowsInPlace = true;
  sorting: Sorting = { sort: 'status', reverse: false };
  grouping: Grouping = 'place';
  /** The session chooses for a group that is not in here yet. */
  #unfiltered: Folds = {};
  /** Each filter starts with its matches unfolded, and leaves the folds of the whole list as they were. */
  #filtered: { filter: string; folds: Folds } | undefined;

  /** The height of screen that the session folded the groups to. Absent once the user has folded any. */
  #fittedTo: number | undefined = this.app.size.rows;

  override refresh() {
    const { rows } = this.app.size;
    if (this.#fittedTo !== undefined && this.#fittedTo !== rows) {
      [this.#fittedTo, this.#unfiltered] = [rows, {}];
      this.edition++;
    }
    return super.refresh();
  }

  get hasUsage(): boolean {
    return this.app.overview?.usage === 'known';
  }

  get #isFiltered(): boolean {
    return this.filter.trim() !== '';
  }

  get #folds(): Folds | undefined {
    if (!this.#isFiltered) return this.#unfiltered;
    return this.#filtered?.filter === this.filter ? this.#filtered.folds : undefined;
  }

  set #folds(folds: Folds) {
    if (this.#isFiltered) this.#filtered = { filter: this.filter, folds };
    else [this.#unfiltered, this.#filtered] = [folds, undefined];
  }

  query() {
    const { filter, sorting, visit, grouping } = this;
    return { list: 'outline', filter, sorting, visit, grouping, folds: this.#folds } as const;
  }

  protected loadPage(range: Range) {
    if (!this.app.overview) return undefined;
    const query = { ...this.query(), height: layoutOf(this.app).listRows, reveal: range.key };
    return this.app.session.rows(query, range).then((page) => {
      if (query.filter === this.filter && query.folds === this.#folds) this.#folds = page.summary.folds;
      return page;
    });
  }

  #refold(folds: Folds): void {
    this.#folds = { ...this.#folds, ...folds };
    if (!this.#isFiltered) this.#fittedTo = undefined;
    this.edition++;
    this.app.putOffWhatIfs();
    this.app.changed();
  }

  /** Folds or unfolds a group whose row is on screen, and puts the cursor on that row. */
  toggleGroup(key: string): void {
    const group = this.page?.items.find((item) => item.key === key);
    if (!group?.isGroup) return;
    if (key !== this.list.key) this.list.moveTo(key);
    if (group.part === 'more') this.#refold({ [group.parent ?? '']: 'open' });
    else this.#refold({ [key]: group.standsFor > 0 ? 'open' : 'folded' });
  }

  override click(item: OutlineItem): boolean {
    if (item.isGroup) this.toggleGroup(item.key);
    return item.isGroup === true;
  }

  toggleAll(): void {
    const { folds = {}, isAnyOpen } = this.page?.summary ?? {};
    // The row under the cursor is never hidden, so the cursor goes to the group first.
    if (isAnyOpen) this.list.moveTo(this.current?.parent ?? this.list.key);
    this.#refold(Object.fromEntries(Object.keys(folds).map((key) => [key, isAnyOpen ? 'folded' : 'open'])));
  }

  groupBy(grouping: Grouping): void {
    [this.grouping, this.#unfiltered, this.#filtered] = [grouping, {}, undefined];
    this.reloadFromTop();
    this.app.tell(`${GROUPING_WORDS[grouping]}.`);
  }

  sortBy(sorting: Sorting): void {
    this.sorting = sorting;
    this.reloadFromTop();
    this.app.tell(`Sorted by ${sorting.sort.replace('-', ' ')}${sorting.reverse ? ', in reverse' : ''}.`);
  }

  /** Opens the pane on this skill. */
  show(ref: string | undefined): void {
    this.app.showPane(this);
    this.filter = '';
    this.list.goTo(ref);
  }

  override rowOf(item: OutlineItem): Row | undefined {
    return item.isGroup ? undefined : item;
  }

  override get currentGroup(): GroupItem | undefined {
    const { current } = this;
    return current?.isGroup ? current : undefined;
  }

  override badge() {
    const { overview } = this.app;
    return overview && ({ text: formatNumber(overview.rowCount), tone: 'dim' } as const);
  }

  override banner(width: number) {
    return headline(this.app, width);
  }

  columns(width: number): Column<OutlineItem>[] {
    const { sorting, hasUsage, grouping, app } = this;
    const catalog = app.overview?.catalog;
    return catalog ? inventoryColumns({ sorting, hasUsage, catalog, showsPlaces: grouping === 'place' }, width) : [];
  }

  override async loadDetail(row: OutlineItem, width: number): Promise<Passage[]> {
    if (row.isGroup) return this.#describeGroup(row, width);
    const detail = await this.detailOf(row, true);
    if (!detail) return [];
    const { session } = this.app;
    // A skill without a mark has no powers of its own, so its folder need not be read.
    if (row.powers || pluginOf(row))
      detail.powers = await this.unlessBusy(() => session.run({ kind: 'powers', ref: row.key }));
    if (row.skill?.valid)
      detail.neighbours = await this.unlessBusy(() => session.run({ kind: 'neighbours', ref: row.key }));
    const body = section(row.skill?.valid ? 'Body' : 'File', detail.body ? [{ text: detail.body }] : []);
    return [...describeRow(this.app.library.start, detail, 'app', { width, height: this.app.size.rows }), ...body];
  }

  async #describeGroup(group: GroupItem, width: number): Promise<Passage[]> {
    const { app } = this;
    const detail = await app.session.call('groupDetail', this.query(), group.key, app.detailLevel === 'skipWhatIfs');
    const catalog = app.overview?.catalog;
    const showing = { isFiltered: this.#isFiltered, width, pluginNoun: app.host.pluginNoun };
    return detail && catalog ? describeGroup(group, detail, { catalog, ...showing }) : [];
  }

  override empty(): Paragraph[] {
    const { env, overview } = this.app;
    const hint: Paragraph = { text: 'A new skill appears here as soon as it is saved.', tone: 'dim' };
    return overview ? [...whereItLooked(env, overview), BLANK, hint] : [];
  }
}
