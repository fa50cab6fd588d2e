import { crc32 } from 'node:zlib';
import { catalogText, type Selection } from '../../catalog/report.ts';
import { groupBy } from '../../collections.ts';
import { differencesOf } from '../differences.ts';
import type { Agreement } from '../host.ts';
import { type LoggedCatalog, ownOfInventory } from './own.ts';
import { LABEL } from './places.ts';

const ROOT_LINE = /^- `r\d+` = `/;
const ENTRY_LINE = /^- (.*?): (?:.* )?\(file: .*\)$/s;

/** A catalog as names and digests, which is all that is kept of a logged one. */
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
  const differences = differencesOf(LABEL, disagreement, String(logged.entries) === String(predicted.entries));
  if (logged.roots !== predicted.roots) differences.push('Codex named other skill roots.');
  return { ts: logged.ts, version: logged.version, differences };
}
