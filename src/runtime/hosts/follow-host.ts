import { journalFile } from '../changes/journal.ts';
import type { Environment } from '../environment.ts';
import { type FollowListener, follow } from '../skills/follow.ts';
import type { ScanDepth } from '../skills/scanner.ts';
import type { Host } from './host.ts';

/** Follows all that a view of a host is made from: its roots, its settings and the journal. */
export const followHost = (host: Host, env: Environment, listener: FollowListener, depth?: ScanDepth) =>
  follow(env, { discover: host.discover, files: [...host.settingsFiles(env), journalFile(env)], depth }, listener);
