import type { Environment } from './environment.ts';
import type { FolderContent, Plan } from './plan.ts';
import type { Result } from './result.ts';
import type { FoundSkill } from './skill.ts';

export interface ManagedSource {
  id: string;
  /** Its SKILL.md. */
  path: string;
}

/** A host's sources of skills, and its records of what came from them. No method writes anything. */
export interface ManagedSources {
  list(env: Environment): ManagedSource[];
  /** The one root that holds managed skills, as `scope:source`. */
  root: string;
  /** The files in a skill's folder that record its origin. A plain copy of the skill leaves them out. */
  records: readonly string[];
  /** The id of the source that a skill was installed from. */
  sourceOf(env: Environment, skill: FoundSkill): string | undefined;
  /** What the folder of the skill `name` holds once it is installed from a source. */
  contentFor(source: ManagedSource, name: string): Result<FolderContent>;
  /** Plans nothing for a skill that is up to date. Otherwise, the edit of its SKILL.md comes first. */
  planUpdate(env: Environment, skill: FoundSkill): Result<Required<Pick<Plan, 'edits' | 'moves'>>>;
}
