// The dialog that shows a change before it is made, or tells why there is none to make.

import { dialogTextWidth } from '../../components/Dialog.tsx';
import { type Line, span } from '../../components/line.ts';
import type { Paragraph, Passage } from '../../components/prose.ts';
import { BLANK, take, wrapped } from '../../components/prose.ts';
import { clamp, memoizeLast } from '../../runtime/model/collections.ts';
import type { Environment } from '../../runtime/model/environment.ts';
import type { Result } from '../../runtime/model/result.ts';
import { sentence } from '../../runtime/model/wording.ts';
import type { ChangeReport } from '../../runtime/session/changes.ts';
import { describeFiles, describeReach, describeSkills, describeTotals, describeUnmet } from '../present/change.ts';
import { describePowersOfChange } from '../present/power-lines.ts';
import type { App } from './app.ts';
import { layoutOf } from './layout.ts';
import type { Command, Screen } from './screen.ts';

export interface DialogContent {
  /** In place of the plan's own. */
  title?: string;
  /** In place of the catalog before and after. */
  told?: readonly Paragraph[];
  /** The skills that `told` names. */
  toldRefs?: ReadonlySet<string>;
  diff?: readonly Line[];
}

interface DialogSpec extends DialogContent {
  /** Absent, as is `apply`, where there is no change. */
  preview?: ChangeReport;
  apply?(): void;
  replan?(): Promise<Result<ChangeReport>>;
}

export class Dialog {
  readonly #app: App;
  #spec: DialogSpec;
  #top = 0;
  /** Another change to the same end, which the user may look at and apply instead. */
  alternative: Dialog | undefined;
  /** Set while the change is planned again. */
  renewal: Promise<void> | undefined;

  constructor(app: App, spec: DialogSpec) {
    this.#app = app;
    this.#spec = spec;
  }

  get hasChange(): boolean {
    return this.#spec.apply !== undefined;
  }

  apply(): void {
    this.#app.showDialog(undefined);
    this.#spec.apply?.();
  }

  /** After a change on disk it shows the new effect, or closes if the plan no longer stands as it was shown. */
  renew(): void {
    const app = this.#app;
    const renewal = this.#spec
      .replan?.()
      .then((planned) => {
        const refs = new Set(planned.ok ? planned.value.refs : []);
        const stands = planned.ok && this.#spec.preview?.refs.every((ref) => refs.has(ref));
        if (stands) this.#spec = { ...this.#spec, preview: planned.value };
        else if (app.dialog === this) app.dialog = undefined;
      })
      .catch((error) => app.fail(error))
      .then(() => {
        if (this.renewal === renewal) this.renewal = undefined;
        app.changed();
      });
    this.renewal = renewal;
  }

  /** A dialog that has a diff, or that would have to scroll, is wider. */
  readonly #layOut = memoizeLast((spec: DialogSpec, width: number, height: number) => {
    const { env } = this.#app;
    const question = spec.preview
      ? [{ text: `${sentence(spec.title ?? spec.preview.title).slice(0, -1)}?`, tone: 'title' as const }]
      : [];
    const passages = [...question, ...describe(env, spec)];
    const isWide =
      spec.diff !== undefined || take(wrapped(passages, dialogTextWidth(width, false)), height + 1).length > height;
    const textWidth = dialogTextWidth(width, isWide);
    // The question stays in sight, unless that would leave little room for the rest.
    const fixed = take(wrapped(question, textWidth), height).length;
    return { all: [...wrapped(passages, textWidth)], fixed: fixed <= height / 4 ? fixed : 0, textWidth };
  });

  /** The lines that are in sight, and which part they are of those that scroll. */
  get shown() {
    const { body } = layoutOf(this.#app);
    const rows = Math.max(body.height - 2, 1);
    const { all, fixed, textWidth } = this.#layOut(this.#spec, body.width, rows);
    const top = clamp(this.#top, 0, all.length - rows);
    const lines = [...all.slice(0, fixed), ...all.slice(fixed + top, rows + top)];
    return { lines, textWidth, top, height: rows - fixed, total: all.length - fixed };
  }

  /** By so many lines, or as far as there are any. */
  scroll(by: number): void {
    this.#top = this.shown.top + by;
  }
}

/** A list of more names than this goes last, so that it pushes nothing else out of sight. */
const MOST_NAMES_IN_SUMMARY = 4;

const isLong = ({ items = [] }: Paragraph) => items.length > MOST_NAMES_IN_SUMMARY;

/** First what the change comes to and how far it reaches, then all that it touches. */
function describe(env: Environment, { preview, told, toldRefs, diff = [] }: DialogSpec): Passage[] {
  if (!preview) return [...(told ?? [])];
  // A repair's diff is headed by its file.
  const inDiff = new Set(preview.repairs?.made.map(({ path }) => path));
  const edits = preview.files.filter(({ path }) => !inDiff.has(path));
  const files = describeFiles(env, { ...preview, files: edits }).map((file, at) => {
    const owner = preview.across && !preview.moves ? file.lead?.text : '';
    return { ...file, lead: at < edits.length ? span(`${owner}Writes `, 'dim') : undefined };
  });
  const summary = told ?? describeTotals(preview);
  const skills = describeSkills(preview, toldRefs);
  // The others are remedies, whose keys do not work here.
  const surprises = preview.effects.flatMap((host) => host.surprises).filter((remedy) => typeof remedy === 'string');
  const parts: (readonly Passage[])[] = [
    [...preview.warnings, ...surprises].map((text) => ({ text, tone: 'warn' })),
    describeUnmet(preview, 'app'),
    describePowersOfChange(preview.powers),
    summary.filter((part) => !isLong(part)),
    [
      ...[...describeReach(env, preview), ...preview.notes].map((text) => ({ text })),
      ...files.filter((part) => !isLong(part)),
    ],
    diff.at(-1)?.length === 0 ? diff.slice(0, -1) : diff,
    ...[...files, ...summary].filter(isLong).map((list) => [list]),
    ...(skills.some(isLong) ? skills.map((list) => [list]) : [skills]),
  ];
  return parts.filter(({ length }) => length > 0).flatMap((part) => [BLANK, ...part]);
}

const scrolling = (keys: string[], label: string, lines: (height: number) => number): Command => ({
  keys,
  label,
  needs: 'nothing',
  run: ({ app: { dialog } }) => dialog?.scroll(lines(dialog.shown.height)),
});

const whereItScrolls = (word: string) => (screen: Screen) => {
  const shown = screen.app.dialog?.shown;
  return shown && shown.total > shown.height ? word : undefined;
};

export const DIALOG_KEYS: Command[] = [
  {
    keys: ['enter', 'y'],
    label: 'Apply the change',
    hint: ({ app }) => (app.dialog?.hasChange ? 'apply' : undefined),
    writes: true,
    run: ({ app }) => app.dialog?.apply(),
  },
  {
    keys: ['tab'],
    label: 'Show the other way',
    hint: ({ app }) => app.dialog?.alternative && 'other way',
    run: ({ app }) => app.showDialog(app.dialog?.alternative ?? app.dialog),
  },
  { ...scrolling(['j', 'down', 'J'], 'Scroll down', () => 1), hint: whereItScrolls('scroll') },
  scrolling(['k', 'up', 'K'], 'Scroll up', () => -1),
  { ...scrolling(['space', 'pagedown'], 'A page down', (height) => height), hint: whereItScrolls('page') },
  scrolling(['b', 'pageup'], 'A page up', (height) => -height),
  scrolling(['ctrl+d'], 'Half a page down', (height) => Math.ceil(height / 2)),
  scrolling(['ctrl+u'], 'Half a page up', (height) => -Math.ceil(height / 2)),
  scrolling(['g', 'home'], 'To the top', () => Number.NEGATIVE_INFINITY),
  { ...scrolling(['G', 'end'], 'To the end', () => Number.POSITIVE_INFINITY), hint: whereItScrolls('end') },
  {
    keys: ['esc', 'n', 'q'],
    label: 'Leave it',
    hint: ({ app }) => (app.dialog?.hasChange ? 'cancel' : 'close'),
    needs: 'nothing',
    run: ({ app }) => app.showDialog(undefined),
  },
];
