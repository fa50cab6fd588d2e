import type { FoundSkill, Inventory, Metadata, Preference, Skill } from './types.ts';

export const realFileOf = ({ path, realPath }: FoundSkill) => realPath ?? path;

/** The fault in the settings that leaves no switch to write, if there is one. */
export const blockingFault = ({ state }: Inventory) => (state.ok || state.ignored ? undefined : state);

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
  bodiless: found.bodiless,
  plugin: found.plugin,
  own: found.own,
  mode: undefined,
  enabled,
  pinned,
  needsReview,
  shadowedBy: undefined,
});

export const firstError = ({ issues }: Metadata) => issues.find(({ severity }) => severity === 'error');
