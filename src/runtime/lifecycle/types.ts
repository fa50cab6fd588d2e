import type { FolderContent, Plan } from '../changes/plan.ts';
import type { Environment } from '../environment.ts';
import type { FoundSkill } from '../model/skill.ts';
import type { Result } from '../result.ts';

export interface ManagedSource {
  id: string;
  /** Its SKILL.md. */
  path: string;
}

/** An agent's own sources of skills, and its record of what came from them. All of it only plans. */
export interface ManagedSources {
  list(env: Environment): ManagedSource[];
  /** The one root that holds managed skills, as `scope:source`. */
  root: string;
  /** The paths of its records below a skill's folder. They are true of no copy. */
  records: readonly string[];
  /** The id of the source that a skill was installed from. */
  sourceOf(env: Environment, skill: FoundSkill): string | undefined;
  /** The folder of the skill `name`, as installed from a source. */
  contentFor(source: ManagedSource, name: string): Result<FolderContent>;
  /** Empty where it is up to date. The edit of the skill's own file comes first. */
  planUpdate(env: Environment, skill: FoundSkill): Result<Required<Pick<Plan, 'edits' | 'moves'>>>;
}
