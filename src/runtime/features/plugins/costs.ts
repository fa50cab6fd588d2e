// What each plugin holds, and what it costs or would cost.
import { rowsByPlugin } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { memoizeWeak } from '../../model/collections.ts';
import { type Plugin, pluginOf } from '../../model/plugin.ts';
import type { SkillSelectionReport } from '../../model/report.ts';
import type { Inventory } from '../../model/skill.ts';

const costIn = ({ skills }: Inventory, { decisions }: SkillSelectionReport, key: string) =>
  skills.reduce((sum, skill, index) => sum + (pluginOf(skill) === key ? (decisions[index]?.cost ?? 0) : 0), 0);

const knownCosts = memoizeWeak((_: LibraryView) => new Map<string, number>());

/**
 * What its entries take of the budget, in the host's unit. For a plugin that is off, that is what they would take if it
 * alone were switched on, which calls for a selection of its own.
 */
export function costOf(view: LibraryView, { key, enabled, setIn }: Plugin): number {
  const { host, context } = view;
  const rows = rowsByPlugin(view).get(key) ?? [];
  if (enabled || rows.length === 0) return rows.reduce((sum, { decision }) => sum + (decision?.cost ?? 0), 0);
  const known = knownCosts(view).get(key);
  if (known !== undefined) return known;
  const layer = host.layers?.find((each) => each === setIn?.layer);
  const inventory = host.simulate(view.inventory, { action: 'enable', refs: [], plugins: [key], layer });
  const cost = costIn(inventory, host.select(inventory, context, view), key);
  knownCosts(view).set(key, cost);
  return cost;
}
