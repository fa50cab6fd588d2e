// One switch for all agents, as one plan.
import type { SkillRow } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { whyUnsupported } from '../../hosts/switch-requests.ts';
import type { Host } from '../../model/host.ts';
import type { SwitchIntent } from '../../model/intent.ts';
import type { Plan, PlannedEdit } from '../../model/plan.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { counted, listed } from '../../model/wording.ts';
import type { Cell, GridRow } from './grid.ts';

export type Switching = Omit<SwitchIntent, 'refs'>;

/** The copies whose switch decides the cell. A second path to the file has a switch only if it is listed apart. */
export function switchesOf({ rows }: Cell): SkillRow[] {
  const valid = rows.filter(({ skill }) => skill.valid);
  const leading = valid.filter(({ status }) => status !== 'shadowed');
  return leading.length > 0 ? leading : valid;
}

/** An agent with one settings file keeps it among the user's own. */
export const layerFor = ({ host }: LibraryView, layer: string | undefined) =>
  host.layers || layer !== 'user' ? layer : undefined;

/** The intent for each agent that can load any of these files. */
export function intentsFor(
  files: readonly GridRow[],
  switching: Switching,
): { view: LibraryView; intent: SwitchIntent }[] {
  return (files[0]?.cells ?? []).flatMap(({ view }, column) => {
    const copies = files.flatMap(({ cells }) => switchesOf(cells[column] as Cell));
    const intent = {
      action: switching.action,
      refs: copies.map(({ key }) => key),
      layer: layerFor(view, switching.layer),
      wholePlugins: switching.wholePlugins && copies.some(({ skill }) => skill.plugin),
    };
    return copies.length > 0 ? [{ view, intent }] : [];
  });
}

const aboutHost = ({ label }: Host, text: string) => (text.includes(label) ? text : `${label}: ${text}`);

/** One plan for all the agents. If any of them refuses, so does the whole. */
export async function planEverywhere(files: readonly GridRow[], switching: Switching): Promise<Result<Plan>> {
  const ids = [...new Set(files.map(({ first }) => first.id))];
  const what = ids.length === 1 ? (ids[0] as string) : counted(files.length, 'skill');
  const all = intentsFor(files, switching);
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
