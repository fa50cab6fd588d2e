import { crc32 } from 'node:zlib';
import { groupBy } from '../../collections.ts';
import { advertisedInOrder, type Decision, type Selection } from '../../model/report.ts';
import type { Agreement } from '../host.ts';
import { type Disagreement, describeDifferences } from '../strategies.ts';
import { widthOf } from './measure.ts';
import { type LoggedEntry, ownOfDiscovery, ownOfInventory } from './own.ts';
import { LABEL } from './places.ts';

function kindOf({ id, entry, fit, cost }: Decision, logged: LoggedEntry | undefined): keyof Disagreement | undefined {
  if (!logged) return 'unlisted';
  if (!logged.size !== (fit === 'name_only')) return logged.size ? 'described' : 'bare';
  if (entry !== undefined) return crc32(entry) === logged.digest ? undefined : 'reworded';
  return !logged.size || widthOf(`- ${id}: `) + logged.size.width === cost ? undefined : 'reworded';
}

export function agreement({ inventory, report }: Selection): Agreement | undefined {
  const { logged } = ownOfDiscovery(ownOfInventory(inventory).discovery);
  if (!logged) return undefined;
  const predicted = advertisedInOrder(report);
  const loggedByName = new Map(logged.entries.map((entry) => [entry.name, entry]));
  const known = new Set(inventory.skills.map(({ id }) => id));
  const listed = new Set(predicted.map(({ id }) => id));
  const kinds = groupBy(predicted, (decision) => kindOf(decision, loggedByName.get(decision.id)));
  const ids = (kind: keyof Disagreement) => kinds.get(kind)?.map(({ id }) => id) ?? [];
  const disagreement = {
    unknown: [...loggedByName.keys()].filter((name) => !known.has(name)),
    leftOut: [...loggedByName.keys()].filter((name) => known.has(name) && !listed.has(name)),
    unlisted: ids('unlisted'),
    bare: ids('bare'),
    described: ids('described'),
    reworded: ids('reworded'),
  };
  const isSameOrder = predicted.every(({ id }, at) => logged.entries[at]?.name === id);
  return { ts: logged.ts, version: logged.version, differences: describeDifferences(LABEL, disagreement, isSameOrder) };
}
