import fs from 'node:fs';
import { isRecord } from '../../collections.ts';
import type { Environment } from '../../environment.ts';
import { readStart, statOrNothing } from '../../files.ts';
import { jsonOrNothing } from '../../json-lines.ts';
import { fingerprintOf } from '../../skills/fingerprint.ts';
import type { Scanner } from '../../skills/scanner.ts';
import type { Usage } from './own.ts';
import { stateFileOf } from './places.ts';

/** Above the usual limit, since this file grows with each project that the client has seen. */
const LARGEST_STATE = 128 * 1024 * 1024;

function countersIn(file: string): Usage[] {
  try {
    const state = jsonOrNothing(readStart(file, LARGEST_STATE).bytes.toString());
    const counters = isRecord(state) && isRecord(state.skillUsage) ? state.skillUsage : {};
    return Object.entries(counters).flatMap(([id, counter]): Usage[] => {
      const { usageCount, lastUsedAt } = isRecord(counter) ? counter : {};
      return typeof usageCount === 'number' && typeof lastUsedAt === 'number' ? [[id, usageCount, lastUsedAt]] : [];
    });
  } catch {
    // A client that cannot read it has no counters either.
    return [];
  }
}

/** The client rewrites this file all the time, so nothing follows it: each scan takes what is there. */
export async function readSkillUsage(env: Environment, scanner: Scanner): Promise<Usage[]> {
  const file = stateFileOf(env);
  const stats = statOrNothing(file, fs.statSync);
  if (!stats) return [];
  const table = scanner.table<Usage[]>(`claude usage ${file}`);
  const fingerprint = fingerprintOf(stats);
  const usage = table.through(file, fingerprint, () => countersIn(file));
  await table.save();
  return usage;
}
