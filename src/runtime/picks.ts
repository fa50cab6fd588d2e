import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import type { SelectionContext } from './catalog/report.ts';
import { type Environment, stateFolder } from './environment.ts';
import { readIfPresent } from './files.ts';

/** The window last picked in the app, and the model that it came from. Neither, for an unknown window. */
export type WindowPick = z.infer<typeof pick>;

const pick = z.object({ contextWindow: z.optional(z.int().check(z.positive())), model: z.optional(z.string()) });
const picksSchema = z.looseObject({
  version: z.literal(1),
  host: z.optional(z.string()),
  windows: z.record(z.string(), pick),
});

const picksFile = (env: Environment) => path.join(stateFolder(env), 'picks.json');

function readPicks(env: Environment): z.infer<typeof picksSchema> {
  try {
    const bytes = readIfPresent(picksFile(env));
    if (bytes) return picksSchema.parse(JSON.parse(bytes.toString()));
  } catch {
    // Then nothing is picked, and the header says so.
  }
  return { version: 1, windows: {} };
}

export const lastPickedHost = (env: Environment) => readPicks(env).host;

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

/** A window picked for a host, or without one the host itself. */
export async function remember(env: Environment, hostId: string, window?: WindowPick): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  const picks = readPicks(env);
  if (window) picks.windows[hostId] = window;
  else picks.host = hostId;
  fs.mkdirSync(stateFolder(env), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(picksFile(env), `${JSON.stringify(picks, null, 2)}\n`, { fsync: false });
}
