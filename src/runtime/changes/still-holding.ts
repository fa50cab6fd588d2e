import { readIfPresent, sameBytes } from '../files.ts';
import { ok, type Result, refuse } from '../result.ts';
import type { Plan } from './plan.ts';

/** The plan, unless a file has changed since it was made and shown. */
export function stillHolding(plan: Plan): Result<Plan> {
  const changed = plan.edits.find(({ path, before }) => !sameBytes(readIfPresent(path), before));
  return changed ? refuse('conflict', `Nothing was changed: ${changed.path} has been changed meanwhile.`) : ok(plan);
}
