import path from 'node:path';
import { readIfPresent } from '../disk/files.ts';
import { isRecord } from '../model/collections.ts';
import { type Environment, stateFolder } from '../model/environment.ts';
import { isOptionalText } from '../model/json.ts';
import { isEmptyPick, type SelectionContext } from '../model/report.ts';

/** A window picked in the app, and the model that it came from. Neither, for an unknown window. */
export type WindowPick = Pick<SelectionContext, 'contextWindow' | 'model'>;

interface Picks {
  version: 1;
  host?: string;
  /** False once the user has turned it off in the app. */
  mouse?: unknown;
  windows: Record<string, WindowPick>;
}

// Checked by hand, since every command reads this file and most need no schema library otherwise.
const isWindowPick = (pick: unknown) =>
  isRecord(pick) &&
  isOptionalText(pick.model) &&
  (pick.contextWindow === undefined || (Number.isSafeInteger(pick.contextWindow) && Number(pick.contextWindow) > 0));

const arePicks = (value: unknown): value is Picks =>
  isRecord(value) &&
  value.version === 1 &&
  isOptionalText(value.host) &&
  isRecord(value.windows) &&
  Object.values(value.windows).every(isWindowPick);

const picksFile = (env: Environment) => path.join(stateFolder(env), 'picks.json');

function readPicks(env: Environment): Picks {
  try {
    const bytes = readIfPresent(picksFile(env));
    const picks: unknown = bytes && JSON.parse(bytes.toString().trim());
    if (arePicks(picks)) return picks;
  } catch {
    // Then nothing is picked, and the header says so.
  }
  return { version: 1, windows: {} };
}

export const lastPickedHost = (env: Environment) => readPicks(env).host;

export const wantsMouse = (env: Environment) => readPicks(env).mouse !== false;

/** The context for a host when the command line gives no window. */
export const rememberedContext = (
  env: Environment,
  hostId: string,
  offered: SelectionContext['offered'],
): SelectionContext => ({
  ...readPicks(env).windows[hostId],
  remembered: true,
  offered,
});

async function updatePicks(env: Environment, change: (picks: Picks) => void): Promise<void> {
  const { replaceFile } = await import('../changes/atomic.ts');
  const before = readIfPresent(picksFile(env));
  const picks = readPicks(env);
  change(picks);
  const after = Buffer.from(`${JSON.stringify(picks, null, 2)}\n`);
  replaceFile({ path: picksFile(env), before, after, folderMode: 0o700 });
}

export const rememberHost = (env: Environment, hostId: string) =>
  updatePicks(env, (picks) => {
    picks.host = hostId;
  });

export const rememberMouse = (env: Environment, isOn: boolean) =>
  updatePicks(env, (picks) => {
    picks.mouse = isOn ? undefined : false;
  });

/** An empty pick forgets the host's saved window. */
export const saveWindow = (env: Environment, hostId: string, pick: WindowPick) =>
  updatePicks(env, ({ windows }) => {
    if (isEmptyPick(pick)) delete windows[hostId];
    else windows[hostId] = { contextWindow: pick.contextWindow, model: pick.model };
  });
