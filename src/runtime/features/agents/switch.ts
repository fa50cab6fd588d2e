import { whyUnsupported } from '../../hosts/switching.ts';
import type { Host } from '../../model/host.ts';
import type { Plan, PlannedEdit } from '../../model/plan.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { counted, listed } from '../../model/wording.ts';
import type { GridRow } from './grid.ts';

import { intentsFor, type Switching } from './intents.ts';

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
