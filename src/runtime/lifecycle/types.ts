import type { PlannedEdit, PlannedMove } from '../changes/plan.ts';
import type { Environment } from '../environment.ts';
import type { Result } from '../result.ts';
import type { FoundSkill } from '../skills/types.ts';

export interface ManagedSource {
  id: string;
  /** Its SKILL.md. */
  path: string;
}

/** An agent's own sources of skills, and its record of what came from them. All of it only plans. */
export interface ManagedSources {
  list(env: Environment): ManagedSource[];
  planInstall(env: Environment, source: ManagedSource, name: string): Result<PlannedMove>;
  /** None where it is up to date. The edit of the skill's own file comes first. */
  planUpdate(env: Environment, skill: FoundSkill): Result<PlannedEdit[]>;
}
