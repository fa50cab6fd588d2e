// The palette: every command of the table by name. It runs one on the screen and row that it was opened from.

import { distance } from 'fastest-levenshtein';
import { span } from '../../../components/line.ts';
import type { Column } from '../../../components/table.ts';
import { formatNumber } from '../../../runtime/model/wording.ts';
import type { Item } from '../../../runtime/session/data.ts';
import { pickerKeys } from '../actions/common.ts';
import type { App } from '../app.ts';
import { wholePage } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen } from '../screen.ts';

/** What the palette needs of the keymap. */
export interface CommandTable {
  groups: Record<string, readonly Command[]>;
  has(command: Command): boolean;
  /** Those that a screen takes while no text is typed. */
  of(screen: Screen): readonly Command[];
  run(app: App, command: Command): void | Promise<void>;
}

interface Entry extends Item {
  command: Command;
  /** The screen that takes it: the one that the palette was opened from, else a pane. */
  screen: Screen | undefined;
  /** Why it cannot run. */
  refusal: string | undefined;
  /** Where it works, if that is not here. */
  note: string;
  words: readonly string[];
}

/** From this width on, a command that cannot run has its reason beside it. */
const WIDTH_FOR_REASONS = 110;

/** What people also type for a word of a label. */
const SYNONYMS = new Map(
  Object.entries({
    disable: ['switch', 'toggle', 'turn', 'off', 'on'],
    plugins: ['plugin', 'extension', 'package', 'list', 'cost', 'turn', 'on', 'disable', 'enable', 'unpack'],
    repair: ['fix', 'mend'],
    filter: ['search', 'find'],
    create: ['new', 'add'],
    agent: ['host', 'switch'],
    project: ['cd', 'switch', 'directory'],
    quit: ['exit'],
  }),
);

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\d+]+/gu) ?? [];

/** From 3 for the same word down to 1 for a slip of the finger or another ending, and 0 for no match. */
function likeness(typed: string, word: string): number {
  if (word.startsWith(typed)) return word === typed ? 3 : 2;
  if (typed.length < 4 || word.length < 3) return 0;
  const start = word.slice(0, typed.length);
  const isSwapped = [...typed].sort().join('') === [...start].sort().join('');
  const edits = Math.min(distance(typed, word), distance(typed, start));
  return word.includes(typed) || (word.length > 3 && typed.startsWith(word)) || edits <= (isSwapped ? 2 : 1) ? 1 : 0;
}

/** The entries that match the most words, the best first. A key that is typed alone finds its command. */
function narrow(entries: readonly Entry[], text: string): readonly Entry[] {
  if (text === '') return entries;
  const typed = wordsOf(text);
  const scored = entries.map((entry) => {
    const best = typed.map((each) => Math.max(...entry.words.map((word) => likeness(each, word))));
    if (entry.command.keys.includes(text)) return { entry, matched: Math.max(typed.length, 1), score: 99 };
    const leads = likeness(typed[0] ?? '', entry.words[0] ?? '') > 1;
    return {
      entry,
      matched: best.filter(Boolean).length,
      score: best.reduce((sum, each) => sum + each, leads ? 1 : 0),
    };
  });
  const most = Math.max(...scored.map(({ matched }) => matched), 1);
  return scored
    .filter(({ matched }) => matched === most)
    .sort((a, b) => b.score - a.score)
    .map(({ entry }) => entry);
}

/** Those that can run here come first, each in the table's order. */
function entriesFor(origin: Screen, table: CommandTable): Entry[] {
  const { app } = origin;
  const screens = [...new Set([origin, app.pane, ...app.tabs])];
  const taken = screens.map((screen) => new Set(table.of(screen)));
  const entries = Object.entries(table.groups).flatMap(([group, commands]) =>
    commands.filter(table.has).map((command): Entry => {
      const screen = screens.find((_, at) => taken[at]?.has(command));
      // The key of an overlay is on no pane, and its label or else its group names that overlay.
      const place = screen?.title ?? /^(\w+):/.exec(command.label)?.[1] ?? group;
      const elsewhere = screen ? undefined : `That works only in ${place}.`;
      const refusal = screen === origin ? command.unavailable?.(origin) : elsewhere;
      const note = screen === origin || command.label.startsWith(place) ? '' : `in ${place}`;
      const hint = screen === origin && !refusal ? command.hint?.(origin) : undefined;
      const words = wordsOf(
        [command.label, hint ?? '', group, ...command.keys.filter((key) => key.length > 1)].join(' '),
      );
      return {
        key: `${group} ${command.label}`,
        command,
        screen,
        refusal,
        note,
        words: words.flatMap((word) => [word, ...(SYNONYMS.get(word) ?? [])]),
      };
    }),
  );
  const rank = ({ screen, refusal }: Entry) => (refusal ? 2 : screen === origin ? 0 : 1);
  return entries.sort((a, b) => rank(a) - rank(b));
}

export class PaletteScreen extends Screen<Entry> {
  readonly title = 'Commands';
  readonly keys = [];
  override readonly field = { label: () => ':', countsMatches: true };
  override readonly typingHint = 'a few words of what you want to do';
  override readonly typingKeys: readonly Command[] = pickerKeys<PaletteScreen>(
    {
      label: 'Run this command',
      hint: () => 'run',
      writesHere: ({ current }) => current?.command.writes === true,
      unavailable: ({ current }) => (current ? current.refusal : 'No command matches.'),
      run: (palette) => palette.#run(),
    },
    () => this.#close(),
  );
  readonly #origin: Screen;
  /** The row that the cursor was on. */
  readonly #rowKey: string | undefined;
  readonly #table: CommandTable;
  readonly #entries: readonly Entry[];

  constructor(origin: Screen, table: CommandTable) {
    super(origin.app);
    this.#origin = origin;
    this.#rowKey = origin.list.key;
    this.#table = table;
    this.#entries = entriesFor(origin, table);
    this.startTyping();
  }

  /** Unlike other overlays, it leaves the screen below it just as it was, with any open range of marks. */
  #close(): void {
    const { app } = this;
    app.overlay = this.#origin === app.pane ? undefined : this.#origin;
  }

  async #run(): Promise<void> {
    const { app } = this;
    const { command, screen } = this.current as Entry;
    this.#close();
    if (screen && screen !== this.#origin) {
      if (screen === app.pane) while (app.overlay) app.closeOverlay();
      else app.showPane(screen);
      // The user has not seen the row that it would act on there.
      if (screen.keys.includes(command) && (command.writes || command.unavailable)) {
        const how = command.keys.length > 0 ? `press ${command.keys[0]}` : 'run it again';
        return app.tell(`That works here, in ${screen.title}. Pick a row, and ${how}.`);
      }
    }
    for (let work = app.refresh(); work; work = app.refresh()) await work;
    if (command.writes && screen === this.#origin && screen.list.key !== this.#rowKey)
      return app.tell('Nothing changed: the row that the cursor was on is gone.', 'warn');
    await this.#table.run(app, command);
  }

  protected loadPage() {
    return wholePage(narrow(this.#entries, this.filter.trim()));
  }

  columns(width: number): Column<Entry>[] {
    const origin = this.#origin;
    const marked = origin.marks?.keys.size;
    const subject = marked ? `${formatNumber(marked)} marked` : (origin.currentRow?.name ?? origin.currentGroup?.label);
    return [
      { title: 'KEY', width: 9, cell: ({ command }) => [span(command.keys[0] ?? '', 'accent')] },
      {
        title: subject ? `COMMAND  on ${subject}` : 'COMMAND',
        cell: (entry) => [
          span(entry.command.label, entry.refusal ? 'dim' : 'plain'),
          span(`  ${(width > WIDTH_FOR_REASONS && entry.refusal) || entry.note}`.trimEnd(), 'dim'),
        ],
      },
    ];
  }
}
