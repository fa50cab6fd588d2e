// How the app makes a change: at once or after a dialog, and what it then says. Undo and redo are changes too.

import { dirname } from 'node:path';
import { PAGE_MARGINS } from '../../../components/Page.tsx';
import { wrapped } from '../../../components/prose.ts';
import type { Effect } from '../../../runtime/model/effect.ts';
import { briefEffects, describeEffect, isEmptyEffect, subjectOf } from '../../../runtime/model/effect.ts';
import type { Environment } from '../../../runtime/model/environment.ts';
import { briefPath, isInside } from '../../../runtime/model/environment.ts';
import { listed, sentence } from '../../../runtime/model/wording.ts';
import type { ChangeReport } from '../../../runtime/session/changes.ts';
import type { Row } from '../../../runtime/session/data.ts';
import type { InstallRequest, NewRequest } from '../../../runtime/session/install.ts';
import type { PlanHandle } from '../../../runtime/session/plans.ts';
import type { ChangeRequest, Direction } from '../../../runtime/session/requests.ts';
import { describeNotes, describeReach, describeSurprises } from '../../present/change.ts';
import type { App } from '../app.ts';
import type { DialogContent } from '../dialog.ts';
import { Dialog } from '../dialog.ts';
import { startJob } from '../jobs.ts';
import type { Command, Screen } from '../screen.ts';
import { whileScanning, withoutItem } from '../screen.ts';

export interface Change {
  /** What to ask of the session, or the plan that it already holds. */
  request: ChangeRequest | PlanHandle;
  /** Called once it is made, to move on. */
  onDone?(report: ChangeReport): void;
  /** It is told for every agent, as any change is in the Agents pane. */
  acrossAgents?: boolean;
}

const optionsFor = (app: App, change?: Change) => ({
  acrossAgents: change?.acrossAgents || app.pane === app.panes.agents,
});

/** Makes a change at once. With `unlessWarned`, it is shown first if replacing one of its files needs a warning. */
export function make(app: App, change: Change, unlessWarned = false): void {
  const { request, onDone } = change;
  const { session, screen } = app;
  const holdsMoves = !screen.keepsRowsInPlace || onDone !== undefined;
  startJob(app, { label: 'Writing the change', isWrite: true, holdsMoves }, async () => {
    const options = optionsFor(app, change);
    const made = await (app.dryRun
      ? session.preview(request, options)
      : session.apply(request, { ...options, unlessWarned }));
    if (!made.ok) app.refuse(made);
    else if (made.value.done) {
      app.pane.marks?.clear();
      app.putOffWhatIfs();
      tellOutcome(app, made.value, typeof request === 'number');
      onDone?.(made.value);
    } else if (unlessWarned && (!app.dryRun || made.value.warnings.length > 0)) {
      return app.showDialog(changeDialog(app, made.value, change));
    } else tellDryRun(app, made.value);
    app.screen.afterWrite?.();
  });
}

/** Words a plan's title by what the cursor is on: a group by its name, and one of several copies by its folder. */
function titlesFor({ app, marks, currentGroup: group, currentRow: row }: Screen) {
  const place = row && (row.skill?.bodiless ? 'built in' : briefPath(app.env, dirname(row.path)));
  return ({ title }: ChangeReport) => {
    if (group && !marks?.keys.size) return /\d skills$/.test(title) ? `${title} of "${group.label}"` : title;
    return row ? title.replace(row.key, () => `${row.id} (${place})`) : title;
  };
}

/** Plans a change, and shows it. `show` may tell more than the usual dialog does, or that there is nothing to do. */
export function propose(
  app: App,
  change: Change & { request: ChangeRequest },
  show?: (preview: ChangeReport) => void,
): void {
  const titleOf = titlesFor(app.screen);
  startJob(app, { label: 'Planning the change' }, async (job) => {
    const preview = await app.session.preview(change.request, { ...optionsFor(app, change), ...job });
    if (!preview.ok) app.refuse(preview);
    else if (show) show(preview.value);
    else app.showDialog(changeDialog(app, preview.value, change, { title: titleOf(preview.value) }));
  });
}

/** Goes to the first skill that a change has added. An agent knows a link under another ref than the copy. */
export function showAdded(app: App, { refs, effects, across }: ChangeReport): void {
  const own = across ? effects.find(({ host }) => host.id === app.host.id) : undefined;
  app.panes.inventory.show(own?.effect.entered[0]?.ref ?? refs[0]);
}

/** Shows a plan that adds skills, and once it is made goes to the first. A refusal leaves the overlay as it is. */
export function proposeAdding(app: App, request: InstallRequest | NewRequest, { keepsOverlay = false } = {}): void {
  const change = {
    request,
    onDone: (report: ChangeReport) => showAdded(app, report),
    acrossAgents: request.to !== undefined,
  };
  propose(app, change, (preview) => {
    if (preview.isEmpty) return app.tell(preview.notes.join(' '), 'warn');
    if (!keepsOverlay) app.closeOverlay();
    app.showDialog(changeDialog(app, preview, change));
  });
}

/** The dialog for a plan that the session holds. */
export function changeDialog(
  app: App,
  preview: ChangeReport,
  { request, onDone, acrossAgents }: Change,
  content: DialogContent = {},
): Dialog {
  const kind = typeof request === 'number' ? undefined : request.kind;
  const isSwitch = kind === 'intent' || kind === 'switch-files';
  return new Dialog(app, {
    preview,
    ...content,
    apply: () => make(app, { request: preview.handle, onDone, acrossAgents }),
    // A switch's effect depends on the rest of the library, which may change while the dialog is open.
    replan: isSwitch ? () => app.session.preview(preview.handle, optionsFor(app)) : undefined,
  });
}

function tellDryRun(app: App, report: ChangeReport): void {
  const { summary, effects, across } = report;
  const effect = effects[0] && !across ? `: ${describeEffect(effects[0].effect, 3, subjectOf(report))}` : '';
  app.tell(`Dry run: this would ${summary}${effect}. Nothing was written.`, 'warn');
}

const MOST_NOTICE_ROWS = 2;

/** The effect is told in ever fewer words until the notice is short. Its notes are left out only if a dialog has shown them. */
function tellOutcome(app: App, report: ChangeReport, wasShown: boolean): void {
  // Where nothing changed, that key would take back an earlier change.
  const reverse = report.id ? [report.type === 'undo' ? 'ctrl+r to redo' : 'u to undo'] : [];
  const notes = wasShown
    ? describeReach(app.env, report)
    : describeNotes(app.env, report, true).map(({ text }) => text);
  const subject = subjectOf(report);
  const wordings: ((effect: Effect) => string | undefined)[] = [
    (effect) => describeEffect(effect, 3, subject),
    (effect) => describeEffect(effect, 0, subject),
    (effect) => briefEffects(effect, subject)[1],
    () => undefined,
  ];
  const notices = wordings.map((wording) =>
    [...describeOutcome(app.env, report, wording), ...notes, ...reverse].join(' '),
  );
  const isShort = (text: string) =>
    [...wrapped([{ text }], app.size.columns - PAGE_MARGINS)].length <= MOST_NOTICE_ROWS;
  // Whoever takes a change back knows its effect and its reach already.
  const bare = [...describeOutcome(app.env, report, () => undefined), ...report.warnings, ...report.notes, ...reverse];
  app.tell(notices.find(isShort) ?? (report.type === 'change' ? (notices[2] as string) : bare.join(' ')));
}

/** "api-docs becomes whole", or across agents, whose catalogs changed. */
function describeOutcome(
  env: Environment,
  report: ChangeReport,
  wording: (effect: Effect) => string | undefined,
): string[] {
  const { summary, effects, across, hostLabel } = report;
  if (report.isEmpty) return [sentence(summary)];
  const affected = effects.filter(({ effect }) => !isEmptyEffect(effect));
  const named = effects.find(({ host }) => host.id === report.host);
  if (!named && hostLabel && affected.length === 0) return [sentence(`${summary} for ${hostLabel}`)];
  const own = named ?? (effects.length === 1 ? effects[0] : undefined);
  if (!own || affected.some((other) => other !== own)) {
    const labels = affected.map(({ host }) => host.label);
    return [
      sentence(
        `${summary}: ${labels.length > 0 ? `the catalog changes for ${listed(labels, 6)}` : 'no catalog changes'}`,
      ),
    ];
  }
  const whose = effects.length > 1 && !across ? ` for ${own.host.label}` : '';
  // Where there is a choice of files, the notice says which it was.
  const files = own.host.layers && !across ? report.files.filter(({ keys }) => keys.length > 0) : [];
  return [
    sentence([summary + whose, wording(own.effect)].filter(Boolean).join(': ')),
    ...describeSurprises(report, 'app'),
    ...files.map(({ path }) => `In ${briefPath(env, path)}.`),
  ];
}

/** The change under the cursor, if the Receipts pane has the keys. */
const currentChange = (screen: Screen) => {
  const { receipts } = screen.app.panes;
  return screen === receipts ? receipts.currentChange : undefined;
};

function withoutChange(screen: Screen): string | undefined {
  if (screen !== screen.app.panes.receipts) return whileScanning(screen);
  return (
    withoutItem(screen) ??
    (currentChange(screen) ? undefined : 'This receipt is no change, so there is nothing to take back.')
  );
}

/** Where the copy under the cursor is taken back, the cursor goes to the skill that it was a copy of. */
function followOriginal(app: App, { key, id, path }: Row, { refs, moves = [] }: ChangeReport): void {
  const isGone = moves.some((move) => move.kind === 'trash' && isInside(move.path, path));
  const original = isGone && refs.find((ref) => ref !== key && ref.replaceAll(':', '-').endsWith(`-${id}`));
  if (original) app.panes.inventory.show(original);
}

/** In Receipts it acts on the change under the cursor, elsewhere on the next in line in this project, for any agent. */
const revertKey = (key: string, direction: Direction, label: string): Command => ({
  keys: [key],
  label: `${label}; in Receipts, the change under the cursor`,
  hint: (screen) => (currentChange(screen)?.undone === (direction === 'redo') ? direction : undefined),
  unavailable: withoutChange,
  writes: true,
  run(screen) {
    const request = { kind: 'revert', direction, id: currentChange(screen)?.change } as const;
    const { app, currentRow: row } = screen;
    make(app, {
      request,
      onDone: row && screen === app.panes.inventory ? (report) => followOriginal(app, row, report) : undefined,
    });
  },
});

export const HISTORY_KEYS = [revertKey('u', 'undo', 'Undo'), revertKey('ctrl+r', 'redo', 'Redo')];
