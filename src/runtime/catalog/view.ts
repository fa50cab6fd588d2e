import { groupBy, memoizeWeak } from '../model/collections.ts';
import type { Environment } from '../model/environment.ts';
import type { Host } from '../model/host.ts';
import type { PowerMark } from '../model/power.ts';
import type { SelectionContext, SkillSelectionReport } from '../model/report.ts';
import type { Discovery, Inventory } from '../model/skill.ts';
import type { Usage } from '../model/usage.ts';

/** Which agent, where, and with what model. */
export interface Setting {
  host: Host;
  env: Environment;
  context: SelectionContext;
}

/** All that is known about a library at one moment. It never changes: a change makes a new one. */
export interface LibraryView extends Setting {
  discovery: Discovery;
  inventory: Inventory;
  report: SkillSelectionReport;
  /** Absent until it is read, and where the agent has no records. `readView` gives a view without it. */
  usage?: Usage;
  /** By ref, for the skills that have any. Absent until they are read. */
  powers?: ReadonlyMap<string, PowerMark>;
}

/** A model in the host's own settings beats a saved window. */
const contextInEffect = (given: SelectionContext, { configuresWindow }: Inventory): SelectionContext =>
  given.remembered && configuresWindow ? { offered: given.offered } : given;

/** Reads the host's settings as they are now. */
export function readView({ host, env, context: given }: Setting, discovery: Discovery): LibraryView {
  const inventory = host.resolve(env, discovery);
  const context = contextInEffect(given, inventory);
  return { host, env, context, discovery, inventory, report: host.select(inventory, context) };
}

export function withContext(view: LibraryView, given: SelectionContext): LibraryView {
  const context = contextInEffect(given, view.inventory);
  return { ...view, context, report: view.host.select(view.inventory, context) };
}

const indexesById = memoizeWeak(({ skills }: Discovery) =>
  groupBy(skills.keys(), (index) => skills[index]?.id.toLowerCase()),
);

/** Where the copies of an id stand in the inventory and the report. Letter case does not matter. */
export const indexesOfId = (view: LibraryView, id: string) => indexesById(view.discovery).get(id.toLowerCase()) ?? [];
