// The picker: the skills of a source that has been fetched, to read, weigh and install.

import { isAbsolute } from 'node:path';
import { clip, span } from '../../../components/line.ts';
import { BLANK, type Paragraph, type Passage } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { groupBy } from '../../../runtime/model/collections.ts';
import { changesOf } from '../../../runtime/model/effect.ts';
import { briefPath, shortPath } from '../../../runtime/model/environment.ts';
import { matchesWords } from '../../../runtime/model/filter.ts';
import type { Result } from '../../../runtime/model/result.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import { counted, formatNumber, listed } from '../../../runtime/model/wording.ts';
import type { InstallRequest } from '../../../runtime/session/install.ts';
import type { ChoiceCost, PickerItem, PickerListing } from '../../../runtime/session/picker.ts';
import type { Destinations } from '../../../runtime/session/requests.ts';
import { describePowers } from '../../present/power-lines.ts';
import { section } from '../../present/skill.ts';
import { dotted, formatTokens } from '../../present/status.ts';
import { proposeAdding } from '../actions/changes.ts';
import { FILTER, ZOOM } from '../actions/common.ts';
import type { App } from '../app.ts';
import { wholePage } from '../list.ts';
import { type Command, Screen, withoutItem } from '../screen.ts';
import { openReader } from './reader.ts';

export const PICKER_KEYS: Command<PickerScreen>[] = [
  {
    keys: ['i', 'I'],
    label: 'Install the marked skills, else this one',
    hint: ({ marked }) => (marked.size > 0 ? `install ${formatNumber(marked.size)}` : 'install'),
    unavailable: (picker) => (picker.marked.size > 0 ? undefined : withoutItem(picker)),
    run: (picker) => picker.propose(),
  },
  {
    keys: ['enter'],
    label: 'Read the skill before you install it',
    hint: () => 'read',
    unavailable: withoutItem,
    run: ({ app, current }) =>
      current && openReader(app, { id: current.name, path: current.folder, offeredAs: current.key, prefaces: [] }),
  },
  {
    keys: ['x', 'space'],
    label: 'Mark or unmark this skill',
    hint: () => 'mark',
    unavailable: withoutItem,
    run: (picker) => picker.toggle(picker.current ? [picker.current] : []),
  },
  {
    keys: ['a'],
    label: 'Mark or unmark all that are shown and not here yet',
    hint: () => 'all',
    run: (picker) => picker.toggle(picker.page?.items.filter(({ twin }) => !twin) ?? []),
  },
  {
    keys: ['p'],
    label: 'Choose the next place for them',
    hint: () => 'place',
    run: (picker) => picker.stepPlace(),
  },
  {
    keys: ['t'],
    label: 'Give them to this agent, or to all',
    hint: () => 'agents',
    belongs: ({ overview }) => overview?.hasOtherAgents === true,
    unavailable: ({ app }) => (app.overview?.hasOtherAgents ? undefined : 'There is no other agent on this machine.'),
    run: (picker) => picker.toggleAgents(),
  },
];

const MOST_NAMES = 6;
const WIDTH_FOR_DESCRIPTIONS = 70;

/** The cost of the choice, and what becomes of it and of the skills that it pushes aside. */
function describeCost(weighed: Result<ChoiceCost>, count: number): Paragraph[] {
  if (!weighed.ok) return [{ text: weighed.message, tone: 'bad' }];
  const { refs, cost, effect, after } = weighed.value;
  if (refs.length === 0) return [{ text: 'This agent gains nothing by it.', tone: 'warn' }];
  const own = new Set(refs);
  const changes = changesOf(effect);
  const others = changes.filter(({ skill, kind }) => !own.has(skill.ref) && (kind === 'left' || kind === 'shrank'));
  const fates = (some: typeof changes, tone: Paragraph['tone']): Paragraph[] =>
    Array.from(groupBy(some, ({ outcome }) => outcome[0]).values(), (same) => {
      const names = listed(
        same.map(({ skill }) => skill.label),
        MOST_NAMES,
      );
      return { lead: span('→ ', 'accent'), text: `${names} ${same[0]?.outcome[same.length > 1 ? 1 : 0]}.`, tone };
    });
  const leftOut = refs.length - effect.entered.filter(({ ref }) => own.has(ref)).length;
  return [
    { text: `${count > 1 ? 'They cost' : 'It costs'} ${formatTokens(cost, after)} tokens.` },
    ...fates(
      changes.filter(({ skill }) => own.has(skill.ref) && skill.verdict !== 'whole'),
      'warn',
    ),
    ...(leftOut > 0
      ? [{ text: `${count > 1 ? formatNumber(leftOut) : 'It'} would not be in the catalog.`, tone: 'warn' } as const]
      : []),
    ...(others.length > 0 ? fates(others, 'warn') : [{ text: 'No other skill loses anything.', tone: 'dim' } as const]),
  ];
}

export class PickerScreen extends Screen<PickerItem> {
  readonly title = 'Picker';
  readonly keys: readonly Command[] = [...PICKER_KEYS, { ...FILTER, hint: () => 'search' }, ZOOM];
  override readonly unboundHint = 'does nothing here. x marks, i installs, and esc closes the list.';
  /** Replaced at each change, so that the detail follows it. */
  marked: ReadonlySet<string> = new Set();
  readonly #source: Pick<InstallRequest, 'source' | 'from'>;
  readonly #listing: PickerListing;
  readonly #destinations: Destinations;
  #isForAll = false;
  #placeIndex = 0;

  constructor(
    app: App,
    source: Pick<InstallRequest, 'source' | 'from'>,
    listing: PickerListing,
    destinations: Destinations,
  ) {
    super(app);
    this.#source = source;
    this.#listing = listing;
    this.#destinations = destinations;
  }

  protected loadPage() {
    const { skills } = this.#listing;
    return wholePage(
      skills.filter(({ name, key, description = '' }) => matchesWords(this.filter, `${name} ${key} ${description}`)),
    );
  }

  override isMarked(key: string): boolean {
    return this.marked.has(key);
  }

  /** Marks them all, or if they all are marked, unmarks them. */
  toggle(items: readonly PickerItem[]): void {
    if (items.length === 0) this.app.tell('No skill is shown that is not here yet.', 'warn');
    const marked = new Set(this.marked);
    const areAllMarked = items.every(({ key }) => marked.has(key));
    for (const { key } of items) areAllMarked ? marked.delete(key) : marked.add(key);
    this.marked = marked;
  }

  get #places() {
    return this.#isForAll ? this.#destinations.shared : this.#destinations.roots;
  }

  get #place() {
    return this.#places[this.#placeIndex];
  }

  stepPlace(): void {
    if (this.#places.length < 2) this.app.tell('There is no other place for them here.', 'warn');
    else this.#placeIndex = (this.#placeIndex + 1) % this.#places.length;
  }

  /** It keeps to the user's folders, or to the project's. */
  toggleAgents(): void {
    const scope = this.#place?.name.split(':')[0];
    this.#isForAll = !this.#isForAll;
    this.#placeIndex = Math.max(
      this.#places.findIndex(({ name }) => name.startsWith(`${scope}:`)),
      0,
    );
  }

  /** Of several, one that cannot be installed is skipped, and the dialog says so. */
  #request(current: PickerItem | undefined): InstallRequest {
    const keys = this.marked.size > 0 || !current ? [...this.marked] : [current.key];
    const to = this.#isForAll ? ALL_HOSTS : undefined;
    return { kind: 'install', ...this.#source, keys, all: keys.length > 1, root: this.#place?.name, to };
  }

  /** The picker stays behind the dialog, with its marks. */
  propose(skill = this.current): void {
    proposeAdding(this.app, this.#request(skill), { keepsOverlay: true });
  }

  override leave(): void {
    this.app.session.run({ kind: 'close picker' }).catch((error) => this.app.fail(error));
  }

  override banner(width: number) {
    const { app } = this;
    const { label, commit } = this.#listing;
    const key = (name: string) => span(` (${name})`, 'accent');
    const choices = [
      [span('Into '), span(briefPath(app.env, this.#place?.path ?? ''), 'strong'), key('p')],
      [
        span('for '),
        span(this.#isForAll ? 'all agents' : app.host.label, 'strong'),
        ...(app.overview?.hasOtherAgents ? [key('t')] : []),
      ],
    ];
    const source = [
      span(isAbsolute(label) ? shortPath(app.env, label) : label, 'title'),
      span(commit ? ` at ${commit.slice(0, 7)}` : '', 'dim'),
    ];
    return [source, dotted(choices)].map((line) => clip([span(' '), ...line], width));
  }

  override summary() {
    const { skills, notes } = this.#listing;
    const installed = skills.filter(({ twin }) => twin?.isSame).length;
    return dotted([
      [span(counted(skills.length, 'skill'))],
      ...(installed > 0 ? [[span(`${formatNumber(installed)} installed`, 'good')]] : []),
      ...(this.marked.size > 0 ? [[span(`${formatNumber(this.marked.size)} marked`, 'special')]] : []),
      ...notes.map((note) => [span(note, 'warn')]),
    ]);
  }

  columns(width: number): Column<PickerItem>[] {
    const here: Column<PickerItem> = {
      title: 'HERE',
      width: 10,
      cell: ({ twin }) => (twin ? [twin.isSame ? span('installed', 'good') : span('name taken', 'warn')] : []),
    };
    const name: Column<PickerItem> = { title: 'SKILL', cell: (skill) => [span(skill.name)] };
    if (width < WIDTH_FOR_DESCRIPTIONS) return [name, here];
    const longest = Math.max(...this.#listing.skills.map((skill) => skill.name.length), name.title.length);
    return [
      { ...name, width: Math.min(longest, Math.floor(width / 3)) },
      here,
      { title: 'DESCRIPTION', cell: ({ description = '' }) => [span(description.replace(/\s+/g, ' '), 'dim')] },
    ];
  }

  protected override detailInputs() {
    return [this.marked, this.#isForAll, this.#placeIndex];
  }

  override async loadDetail(item: PickerItem): Promise<Passage[]> {
    const { app, marked } = this;
    const { name, key, twin, folder, description } = item;
    const isWeighed = marked.size > 0 || !twin?.isSame;
    const [weighed, powers] = await Promise.all([
      isWeighed ? app.session.run({ kind: 'weigh choice', request: this.#request(item) }) : undefined,
      app.session.run({ kind: 'powers', place: folder }),
    ]);
    const cost = weighed ? describeCost(weighed, marked.size) : [];
    // The key that opens an agent's switches does not work here.
    const powerLines = describePowers({ ...powers, switches: [] }, 'app');
    const here = twin?.isSame
      ? `Installed, as ${twin.ref}.`
      : twin && `You have another skill of this name: ${twin.ref}.`;
    return [
      { text: name, tone: 'title' },
      ...(key === '.' || key === name ? [] : [{ text: key, tone: 'dim' } as const]),
      ...(here ? [{ text: here, tone: twin?.isSame ? 'good' : 'warn' } as const] : []),
      ...(marked.size === 0 && cost.length > 0 ? [BLANK, ...cost] : []),
      ...section('Powers', powerLines),
      ...(marked.size > 0 ? section(`The ${formatNumber(marked.size)} marked`, cost) : []),
      ...section('Description', description ? [{ text: description }] : []),
    ];
  }
}
