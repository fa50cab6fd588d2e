import { crc32 } from 'node:zlib';
import { catalogText, type Selection } from '../../catalog/report.ts';
import { groupBy } from '../../collections.ts';
import { listed } from '../../wording.ts';
import type { Agreement } from '../host.ts';
import { type LoggedCatalog, ownOfInventory } from './own.ts';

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
  const saying = (names: readonly string[], sentence: (names: string) => string) =>
    names.length > 0 ? [sentence(listed(names))] : [];
  const onlyIn = (a: typeof ours, b: typeof ours) => [...a.keys()].filter((name) => !b.has(name));
  const changed = [...ours.keys()].filter(
    (name) => theirs.has(name) && String(theirs.get(name)) !== String(ours.get(name)),
  );

  const differences = [
    ...saying(onlyIn(theirs, ours), (names) => `Codex listed ${names}, and the prediction does not.`),
    ...saying(onlyIn(ours, theirs), (names) => `Codex did not list ${names}.`),
    ...saying(changed, (names) => `Codex sent other text for ${names}.`),
  ];
  if (differences.length === 0 && String(logged.entries) !== String(predicted.entries))
    differences.push('Codex listed the same entries in another order.');
  if (logged.roots !== predicted.roots) differences.push('Codex named other skill roots.');
  return { ts: logged.ts, version: logged.version, differences };
}
