import type { FoundSkill, Preference, Skill } from './types.ts';

export const realFileOf = ({ path, realPath }: FoundSkill) => realPath ?? path;

// Spelled out, since a spread with added keys costs ten times as much and this runs for every skill on every change.
export const withPreference = (found: FoundSkill, { enabled, pinned }: Preference, needsReview: boolean): Skill => ({
  ref: found.ref,
  id: found.id,
  name: found.name,
  description: found.description,
  scope: found.scope,
  source: found.source,
  path: found.path,
  realPath: found.realPath,
  fingerprint: found.fingerprint,
  provenance: found.provenance,
  valid: found.valid,
  declaredTools: found.declaredTools,
  requiredTools: found.requiredTools,
  requiredCapabilities: found.requiredCapabilities,
  issues: found.issues,
  hints: found.hints,
  traits: found.traits,
  enabled,
  pinned,
  needsReview,
  shadowedBy: undefined,
});
