import type { Selection } from '../catalog/report.ts';
import { readAuthored } from '../invocation/authored.ts';
import { isKnown, resolveRequest } from '../invocation/invocable.ts';
import type { Skill } from '../model/skill.ts';

export interface Needs {
  /** The refs of all that the skills load with `!$`, at any depth. */
  refs: ReadonlySet<string>;
  /** A sentence for each that cannot load. */
  broken: readonly string[];
}

/** Unlike a message's graph, it goes on past a cycle or a missing skill, since the rest is needed all the same. */
export async function needsOf(selection: Selection, skills: readonly Skill[]): Promise<Needs> {
  const refs = new Set<string>();
  const broken: string[] = [];
  const reached = new Map(skills.map((skill) => [skill.ref, skill]));
  for (const skill of reached.values()) {
    const read = skill.bodiless ? undefined : await readAuthored(skill, (name) => isKnown(selection, name));
    if (read && !read.ok) broken.push(read.message);
    for (const name of new Set(read?.ok ? read.value.dependencies.map((dependency) => dependency.name) : [])) {
      const found = resolveRequest(selection, name);
      if (!found.ok) broken.push(`${skill.id} needs ${name}, which does not load: ${found.message}`);
      else {
        refs.add(found.value.ref);
        reached.set(found.value.ref, found.value);
      }
    }
  }
  return { refs, broken };
}
