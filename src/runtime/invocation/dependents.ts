import type { Selection } from '../model/report.ts';
import type { Skill } from '../model/skill.ts';
import { readAuthored } from './authored.ts';
import { isKnown, resolveRequest } from './invocable.ts';

/** The other skills that load one of `refs` with `!$`. It reads every body. */
export async function dependentsOf(selection: Selection, refs: ReadonlySet<string>): Promise<Skill[]> {
  const dependents: Skill[] = [];
  const isAmong = (name: string) => {
    const found = resolveRequest(selection, name);
    return found.ok && refs.has(found.value.ref);
  };
  for (const skill of selection.inventory.skills) {
    if (skill.bodiless || refs.has(skill.ref)) continue;
    const read = await readAuthored(skill, (name) => isKnown(selection, name));
    if (read.ok && read.value.dependencies.some(({ name }) => isAmong(name))) dependents.push(skill);
  }
  return dependents;
}
