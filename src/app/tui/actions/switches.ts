// The keys that switch skills, and the one that picks the settings file which they write.

import type { Mode, SettingsState } from '../../../runtime/model/skill.ts';
import type { SwitchPosition } from '../../../runtime/session/data.ts';
import type { ChangeRequest, Intent, Switch } from '../../../runtime/session/requests.ts';
import type { App } from '../app.ts';
import type { Command, Screen } from '../screen.ts';
import { withoutRow, withoutValidSkill } from '../screen.ts';
import { ChoiceScreen } from '../screens/plugin-choice.ts';
import type { Change } from './changes.ts';
import { make, propose } from './changes.ts';
import type { MarkingPane } from './marks.ts';

type Positions = readonly SwitchPosition[];

export const toggleAction = (skills: readonly { enabled: boolean }[]) =>
  skills.some(({ enabled }) => enabled) ? 'disable' : 'enable';
const pinAction = (skills: Positions) => (skills.some(({ pinned }) => !pinned) ? 'pin' : 'unpin');
const modeAction = (mode: Mode) => (skills: Positions) =>
  skills.every((skill) => skill.mode === mode) ? 'enable' : mode;

const targetsOf = ({ marks }: MarkingPane) => marks.targetSwitches[0] ?? [];

/** A change to the cursor's row applies at once. One to any other marked row, or to a whole plugin, is shown first. */
export function makeOrPropose(
  pane: MarkingPane,
  change: Change & { request: ChangeRequest },
  wholePlugins: boolean,
): void {
  if (pane.marks.areAtCursor && !wholePlugins) make(pane.app, change, true);
  else propose(pane.app, change);
}

/** A pane may want to move its cursor on once a skill is switched. */
export type SwitchingPane = MarkingPane & {
  afterSwitch?(action: Intent['action']): (() => void) | undefined;
  /** For a row that stands for a plugin, and is no group. */
  currentPlugin?: { key: string; enabled?: boolean };
};

/** That is shown first, since a plugin may hold more than skills. */
export function switchPlugin(app: App, { key, enabled }: { key: string; enabled: boolean }): void {
  const action = enabled ? 'disable' : 'enable';
  propose(app, { request: { kind: 'intent', intent: { action, refs: [], plugins: [key], layer: app.library.layer } } });
}

/** Asks what to do where a switch would take more of a plugin than these skills. Gives whether it has asked. */
export async function offerPluginChoice(
  app: App,
  { action, refs, layer }: { action: 'enable' | 'disable'; refs: readonly string[]; layer?: string },
): Promise<boolean> {
  const whole = { kind: 'intent', intent: { action, refs, layer, wholePlugins: true } } as const;
  const share = await app.session.run({ kind: 'plugin share', keys: refs });
  if (share.otherCount > 0) app.openOverlay(new ChoiceScreen(app, share, { action, host: app.host, whole }));
  return share.otherCount > 0;
}

export async function switchTargets(pane: SwitchingPane, action: Switch | 'keep'): Promise<void> {
  const { app } = pane;
  const [refs, { layer }] = [pane.marks.targets, app.library];
  const wholePlugins =
    (action === 'enable' || action === 'disable') && targetsOf(pane).some(({ isInPlugin }) => isInPlugin);
  if (wholePlugins && (await offerPluginChoice(app, { action, refs, layer }))) return;
  const intent = { action, refs, wholePlugins, layer };
  makeOrPropose(pane, { request: { kind: 'intent', intent }, onDone: pane.afterSwitch?.(action) }, wholePlugins);
}

/** Why no switch can be written while the host cannot read its settings. */
export const whyBlocked = (settings: SettingsState | undefined) =>
  settings?.ok === false && !settings.ignored ? settings.remedy : undefined;

export const withoutTargets = (pane: MarkingPane) =>
  whyBlocked(pane.app.overview?.settings) ?? (pane.marks.keys.size > 0 ? undefined : withoutValidSkill(pane));

const hasModes = ({ host }: App) => host.abilities.modes === true;

export const hasReviews = ({ host }: App) => host.abilities.review === true;

function withoutModes(pane: MarkingPane): string | undefined {
  const { host } = pane.app;
  return host.abilities.modes ? withoutTargets(pane) : `${host.label} has only on and off.`;
}

const switching = (actionFor: (skills: Positions) => Switch) => ({
  writes: true,
  run: (pane: SwitchingPane) => switchTargets(pane, actionFor(targetsOf(pane))),
});

/** The plugin whose group the cursor is on, unless marks come first. */
function pluginAtCursor({ marks, currentGroup, currentPlugin }: SwitchingPane) {
  const { key = currentGroup?.plugin, enabled = currentGroup?.isPluginOn } = currentPlugin ?? {};
  return marks.keys.size > 0 || key === undefined || enabled === undefined ? undefined : { key, enabled };
}

export const SWITCH_KEYS: Command<SwitchingPane>[] = [
  {
    keys: ['space'],
    label: 'Enable or disable the marked rows, else this row or group',
    hint(pane) {
      const plugin = pluginAtCursor(pane);
      return toggleAction(plugin ? [plugin] : targetsOf(pane));
    },
    // A plugin has a switch even if none of its skills is valid.
    unavailable: (pane) => (pluginAtCursor(pane) ? whyBlocked(pane.app.overview?.settings) : withoutTargets(pane)),
    writes: true,
    run(pane) {
      const plugin = pluginAtCursor(pane);
      return plugin ? switchPlugin(pane.app, plugin) : switchTargets(pane, toggleAction(targetsOf(pane)));
    },
  },
  {
    keys: ['p'],
    label: 'Pin or unpin: pinned skills enter the catalog first',
    belongs: ({ host }) => host.abilities.pins === true,
    hint: (pane) => pinAction(targetsOf(pane)),
    unavailable: (pane) =>
      pane.app.host.abilities.pins ? withoutTargets(pane) : `${pane.app.host.label} has no pins.`,
    ...switching(pinAction),
  },
  {
    keys: ['n'],
    label: 'List only the name, or the whole entry again',
    hint: (pane) => (modeAction('name-only')(targetsOf(pane)) === 'enable' ? 'whole' : 'name only'),
    belongs: hasModes,
    unavailable: withoutModes,
    ...switching(modeAction('name-only')),
  },
  {
    keys: ['o'],
    label: 'Keep it from the model but not from you, and back',
    belongs: hasModes,
    unavailable: withoutModes,
    ...switching(modeAction('user-only')),
  },
];

/** That is shown first, since other copies may have to go. */
export const USE_COPY: Command = {
  keys: ['t'],
  label: 'Review: use this copy, and remove any that shadow it',
  belongs: hasReviews,
  hint: ({ app }) => (app.pane === app.panes.review && app.panes.review.migration ? 'use this' : undefined),
  unavailable: (screen) =>
    screen.app.host.abilities.review ? withoutRow(screen) : `${screen.app.host.label} has no reviews.`,
  run({ app, currentRow: row }) {
    if (row?.skill) propose(app, { request: { kind: 'use-copy', target: row.key } });
  },
};

/** With no project, only the user's own settings are left. */
function layerOf({ app, currentRow }: Screen): string | undefined {
  const { host, env, library } = app;
  if (library.layer || env.project === undefined) return library.layer ?? 'user';
  return host.keepsSwitchesInProject && currentRow?.scope === 'project' ? 'project' : host.layers?.[0];
}

export const CYCLE_LAYER: Command = {
  keys: ['w'],
  label: 'Step through the settings files that changes go to',
  belongs: ({ host }) => host.layers !== undefined,
  hint: (screen) => (screen.rowOf ? `settings file: ${layerOf(screen)}` : undefined),
  unavailable: ({ app: { host } }) => (host.layers ? undefined : `${host.label} has one settings file.`),
  run(screen) {
    const { app } = screen;
    const layers = app.host.layers ?? [];
    app.library.layer = layers[(layers.indexOf(layerOf(screen) ?? '') + 1) % layers.length];
    app.tell(`Changes now go to ${app.host.label}'s ${app.library.layer} settings.`);
  },
};
