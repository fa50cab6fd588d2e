// The package's entry point. All that it adds to the runtime is this process as the default environment.

import { chooseHost } from '../runtime/session/hosts.ts';
import type { SkillInventory } from '../runtime/session/public.ts';
import { Session } from '../runtime/session/session.ts';
import { environmentAt, placeFrom } from './process.ts';

export * from '../runtime/session/public.ts';

export interface ScanOptions {
  /** The agent. By default, as on the command line. */
  host?: string;
  /** By default, the working directory. */
  project?: string;
  /** By default, the user's. */
  home?: string;
  /** Maka's workspace. */
  workspace?: string;
  /** By default `process.env`, or none if `home` is given: the XDG variables would lead out of that home. */
  variables?: Readonly<Record<string, string | undefined>>;
}

/** Finds every skill that an agent would, with its settings as they are now. It writes only skilltop's cache. */
export async function scanSkills(options: ScanOptions = {}): Promise<SkillInventory> {
  const { home, project, variables = home === undefined ? undefined : {} } = options;
  const place = placeFrom({ home, project, variables, hostOptions: { ...options } });
  if (!place.ok) throw new Error(place.message);
  const env = environmentAt(place.value);
  const found = chooseHost(env, options.host);
  if (!found.ok) throw new Error(found.message);
  const host = found.value;
  const inventory = await new Session({ host, env, context: {} }).run({ kind: 'inventory' });
  return {
    ...inventory,
    host: host.id,
    unseen: inventory.unseen.map((unseen) => ({ ...unseen, reason: unseen.code })),
    diagnostics: inventory.diagnostics.map((root) => ({ ...root, reason: root.code })),
  };
}
