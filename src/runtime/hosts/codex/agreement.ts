import { crc32 } from 'node:zlib';
import { groupBy } from '../../collections.ts';
import { catalogText, type Selection } from '../../model/report.ts';
import type { Agreement } from '../host.ts';
import { describeDifferences } from '../strategies.ts';
import { ENTRY_LINE, ROOT_LINE } from './entry.ts';
import { type LoggedCatalog, ownOfInventory } from './own.ts';
import { LABEL } from './places.ts';

/** A catalog as names and digests, so that the text of the user's skills is not kept. */
export function digestsOf(catalog: string): Pick<LoggedCatalog, 'roots' | 'entries'> {
  const lines = catalog.split('\n');
  return {
    roots: crc32(lines.filter((line) => ROOT_LINE.test(line)).join('\n')),
    entries: lines.flatMap((line) => {
      const name = ENTRY_LINE.exec(line)?.[1];
      return name === undefined ? [] : [[name, crc32(line)] as const];
    }),
  };
}

export function agreement({ inventory, report }: Selection): Agreement | undefined {
  const { logged } = ownOfInventory(inventory);
  if (!logged) return undefined;
  const predicted = digestsOf(catalogText(report));
  const [theirs, ours] = [groupBy(logged.entries, ([name]) => name), groupBy(predicted.entries, ([name]) => name)];
  const known = new Set(inventory.skills.map(({ id }) => id));
  const disagreement = {
    unknown: [...theirs.keys()].filter((name) => !known.has(name) && !ours.has(name)),
    leftOut: [...theirs.keys()].filter((name) => known.has(name) && !ours.has(name)),
    unlisted: [...ours.keys()].filter((name) => !theirs.has(name)),
    reworded: [...ours.keys()].filter(
      (name) => theirs.has(name) && String(theirs.get(name)) !== String(ours.get(name)),
    ),
  };
  const differences = describeDifferences(LABEL, disagreement, String(logged.entries) === String(predicted.entries));
  if (logged.roots !== predicted.roots) differences.push('Codex named other skill roots.');
  return { ts: logged.ts, version: logged.version, differences };
}
