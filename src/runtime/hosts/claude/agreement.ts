import { crc32 } from 'node:zlib';
import { advertisedInOrder, type Decision, type Selection } from '../../catalog/report.ts';
import { formatNumber } from '../../wording.ts';
import type { Agreement } from '../host.ts';
import { widthOf } from './measure.ts';
import { type LoggedEntry, ownOfDiscovery, ownOfInventory } from './own.ts';
import { LABEL } from './places.ts';

function difference({ id, entry, fit, cost }: Decision, logged: LoggedEntry | undefined): string | undefined {
  if (!logged) return `${id} is predicted, and ${LABEL} did not list it.`;
  if (!logged.size !== (fit === 'name_only'))
    return logged.size
      ? `${id} had its description, and is predicted as a name only.`
      : `${id} was a name only, and is predicted with its description.`;
  if (entry !== undefined) return crc32(entry) === logged.digest ? undefined : `${id} was listed with other text.`;
  const width = logged.size ? widthOf(`- ${id}: `) + logged.size.width : cost;
  return width === cost ? undefined : `${id} took ${formatNumber(width ?? 0)} columns, not ${formatNumber(cost ?? 0)}.`;
}

export function agreement({ inventory, report }: Selection): Agreement | undefined {
  const { logged } = ownOfDiscovery(ownOfInventory(inventory).discovery);
  if (!logged) return undefined;
  const predicted = advertisedInOrder(report);
  const loggedByName = new Map(logged.entries.map((entry) => [entry.name, entry]));
  const known = new Set(inventory.skills.map(({ id }) => id));
  const listed = new Set(predicted.map(({ id }) => id));
  const differences = [
    ...logged.entries
      .filter(({ name }) => !listed.has(name))
      .map(
        ({ name }) =>
          `${LABEL} listed ${name}, which ${known.has(name) ? 'is now left out' : 'skilltop does not know'}.`,
      ),
    ...predicted.flatMap((decision) => difference(decision, loggedByName.get(decision.id)) ?? []),
  ];
  const misplaced = differences.length === 0 && predicted.find(({ id }, at) => logged.entries[at]?.name !== id);
  if (misplaced) differences.push(`The order differs from ${misplaced.id} onwards.`);
  return { ts: logged.ts, version: logged.version, differences };
}
