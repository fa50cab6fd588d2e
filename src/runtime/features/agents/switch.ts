// One switch for all agents, as one plan.
import type { SkillRow } from '../../catalog/rows.ts';
import type { SwitchTargets } from '../../catalog/targets.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { namePlugins, whyUnsupported } from '../../hosts/switch-requests.ts';
import type { Host } from '../../model/host.ts';
import type { SwitchIntent } from '../../model/intent.ts';
import type { Plan, PlannedEdit } from '../../model/plan.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { counted, listed } from '../../model/wording.ts';
import type { Cell, GridRow } from './grid.ts';

export type Switching = Omit<SwitchIntent, 'refs' | 'plugins'>;

/** What one switch for all agents covers. */
interface Covered extends Pick<SwitchTargets, 'plugins'> {
  views: readonly LibraryView[];
  files: readonly GridRow[];
}

/** The copies whose switch decides the cell. A second path to the file has a switch only if it is listed apart. */
export function switchesOf({ rows }: Cell): readonly SkillRow[] {
  // Nearly every cell has one valid copy or none.
  if (rows.length < 2 && rows[0]?.skill.valid !== false) return rows;
  const valid = rows.filter(({ skill }) => skill.valid);
  const leading = valid.filter(({ status }) => status !== 'shadowed');
  return leading.length > 0 ? leading : valid;
}

/** An agent with one settings file keeps it among the user's own. */
export const layerFor = ({ host }: LibraryView, layer: string | undefined) =>
  host.layers || layer !== 'user' ? layer : undefined;

/** The intent for each agent that can load any of the files, or has any of the plugins. */
export function intentsFor(
  { views, files, plugins }: Covered,
  switching: Switching,
): { view: LibraryView; intent: SwitchIntent }[] {
  return views.flatMap((view, column) => {
    const copies = files.flatMap(({ cells }) => switchesOf(cells[column] as Cell));
    const intent = {
      action: switching.action,
      refs: copies.map(({ key }) => key),
      plugins: plugins.get(view),
      layer: layerFor(view, switching.layer),
      wholePlugins: switching.wholePlugins && copies.some(({ skill }) => skill.plugin),
    };
    return copies.length > 0 || intent.plugins ? [{ view, intent }] : [];
  });
}

export const aboutHost = ({ label }: Host, text: string) => (text.includes(label) ? text : `${label}: ${text}`);

/** One plan for all the agents. If any of them refuses, so does the whole. */
export async function planEverywhere(covered: Covered, switching: Switching): Promise<Result<Plan>> {
  const { files } = covered;
  const plugins = [...new Set([...covered.plugins.values()].flat())];
  const ids = [...new Set(files.map(({ first }) => first.id))];
  const skills = ids.length === 1 ? (ids[0] as string) : counted(files.length, 'skill');
  const what = plugins.length === 0 ? skills : listed([...(files.length > 0 ? [skills] : []), namePlugins(plugins)]);
  const all = intentsFor(covered, switching);
  if (all.length === 0) return refuse('invalid', `No agent can load ${what}, so no switch affects it.`);
  // A pin, say, goes to the agents that have pins.
  const able = all.filter(({ view, intent: { action, refs } }) => !whyUnsupported(view.host, { action, refs }));

  const refs = new Set<string>();
  const notes: string[] = [];
  const edits: PlannedEdit[] = [];
  for (const { view, intent } of able.length > 0 ? able : all) {
    const { host, env, discovery } = view;
    const plan = await host.plan(env, discovery, intent);
    if (!plan.ok)
      return refuse(plan.reason, `Nothing was changed for any agent. ${aboutHost(host, plan.message)}`, plan.remedy);
    for (const ref of plan.value.refs) refs.add(ref);
    notes.push(...plan.value.notes.map((note) => aboutHost(host, note)));
    edits.push(...plan.value.edits.map((edit) => ({ ...edit, host: host.id })));
  }
  const labels = able.map(({ view }) => view.host.label);
  const subject = `${what} for ${labels.length > 2 ? counted(labels.length, 'agent') : listed(labels)}`;
  return ok({ action: switching.action, subject, refs: [...refs], notes, edits });
}
