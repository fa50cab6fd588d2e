// The dialog that shows a change before it is made, or tells why there is none to make.

import { dialogTextWidth } from '../../components/Dialog.tsx';
import type { Line, Tone } from '../../components/line.ts';
import { span } from '../../components/line.ts';
import type { Paragraph, Passage } from '../../components/prose.ts';
import { BLANK, wrapped } from '../../components/prose.ts';
import { clamp, memoizeLast } from '../../runtime/model/collections.ts';
import type { NamedSkill } from '../../runtime/model/effect.ts';
import type { Environment } from '../../runtime/model/environment.ts';
import type { Result } from '../../runtime/model/result.ts';
import { formatNumber, listed, sentence } from '../../runtime/model/wording.ts';
import type { ChangeReport } from '../../runtime/session/changes.ts';
import { describeEffects, describeFiles, describeNotes } from '../present/change.ts';
import type { App } from './app.ts';
import { layoutOf } from './layout.ts';
import type { Command } from './screen.ts';

export interface DialogContent {
  /** In place of the change's effect on the catalog. */
  told?: readonly Paragraph[];
  diff?: readonly Line[];
}

interface DialogSpec extends DialogContent {
  /** Absent, as is `apply`, where there is no change. */
  preview?: ChangeReport;
  apply?(): void;
  replan?(): Promise<Result<ChangeReport>>;
}

const LABEL_WIDTH = 16;

export class Dialog {
  readonly #app: App;
  #spec: DialogSpec;
  top = 0;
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

  /** The fullest wording that fits in `height`: the notes and the file matter more than names and blank lines. */
  readonly #lines = memoizeLast((spec: DialogSpec, width: number, height: number): readonly Line[] => {
    const { env } = this.#app;
    const roomy = [...wrapped(describe(env, spec, 6), width)];
    if (roomy.length <= height || spec.diff) return roomy;
    return [
      ...wrapped(
        describe(env, spec, 2).filter((part) => part !== BLANK),
        width,
      ),
    ];
  });

  /** The lines that are in sight. A dialog with a diff takes the whole width. */
  get shown() {
    const { body } = layoutOf(this.#app);
    const [width, height] = [dialogTextWidth(body.width, this.#spec.diff !== undefined), Math.max(body.height - 2, 1)];
    const all = this.#lines(this.#spec, width, height);
    const top = clamp(this.top, 0, all.length - height);
    return { lines: all.slice(top, top + height), textWidth: width, top, more: top + height < all.length };
  }
}

function describeSwitch({ switched, effects: [own] }: ChangeReport, mostNames: number): Paragraph[] {
  if (!own) return [];
  const group = (label: string, tone: Tone, skills: readonly NamedSkill[]): Paragraph => {
    const count = skills.length > 0 ? formatNumber(skills.length) : '';
    return {
      lead: span(`${`${label} ${count}`.padEnd(LABEL_WIDTH - 1)} `, tone),
      text:
        listed(
          skills.map((skill) => skill.label),
          mostNames,
        ) || 'none',
    };
  };
  const { entered, left, grew, shrank } = own.effect;
  return [
    ...(switched.length > 0 ? [group('Switched', 'special', switched)] : []),
    group('Coming in', 'good', entered),
    group('Going out', 'warn', left),
    ...(grew.length > 0 ? [group('Longer', 'good', grew)] : []),
    ...(shrank.length > 0 ? [group('Shorter', 'warn', shrank)] : []),
  ];
}

function describe(env: Environment, { preview, told, diff = [] }: DialogSpec, mostNames: number): Passage[] {
  if (!preview) return [...(told ?? [])];
  const parts: (readonly Passage[])[] = [
    [{ text: `${sentence(preview.title).slice(0, -1)}?`, tone: 'title' }],
    told ?? (preview.across ? describeEffects(preview) : describeSwitch(preview, mostNames)),
    diff,
    [...describeNotes(env, preview), ...describeFiles(env, preview)],
  ];
  return parts.filter(({ length }) => length > 0).flatMap((part, index) => (index > 0 ? [BLANK, ...part] : part));
}

const scrolling = (keys: string[], label: string, by: number): Command => ({
  keys,
  label,
  needs: 'nothing',
  run({ app: { dialog } }) {
    if (dialog) dialog.top = dialog.shown.top + by;
  },
});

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
  {
    ...scrolling(['j', 'down', 'J'], 'Scroll down', 1),
    hint: ({ app }) => (app.dialog?.shown.more ? 'more' : undefined),
  },
  scrolling(['k', 'up', 'K'], 'Scroll up', -1),
  scrolling(['space', 'pagedown', 'ctrl+d'], 'Further down', 10),
  scrolling(['pageup', 'ctrl+u'], 'Further up', -10),
  {
    keys: ['esc', 'n', 'q'],
    label: 'Leave it',
    hint: ({ app }) => (app.dialog?.hasChange ? 'cancel' : 'close'),
    needs: 'nothing',
    run: ({ app }) => app.showDialog(undefined),
  },
];
