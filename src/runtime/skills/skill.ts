import { unpack } from './packed.ts';
import type { FoundFile } from './read-skills.ts';
import type { FoundSkill, Inventory, Metadata, Preference, Root, Skill } from './types.ts';

export const ON: Preference = { enabled: true, pinned: false };
export const OFF: Preference = { enabled: false, pinned: false };

/** The copy that a file makes. Its host may then set what it reads otherwise. */
export const foundSkill = (
  { scope, source }: Omit<Root, 'path'>,
  file: FoundFile,
  id: string,
  metadata: Metadata,
): FoundSkill => ({
  ref: `${scope}:${source}:${file.key}`,
  id,
  name: metadata.name,
  description: metadata.description,
  scope,
  source,
  path: file.path,
  realPath: file.realPath,
  fingerprint: file.fingerprint,
  valid: metadata.valid,
  declaredTools: metadata.declaredTools,
  requiredTools: metadata.requiredTools,
  requiredCapabilities: metadata.requiredCapabilities,
  issues: metadata.issues,
  hints: metadata.hints,
  traits: metadata.traits,
});

/** A skill inside an agent. `index` gives it a fingerprint that no file has, nor another of these. */
export const builtInSkill = (source: string, id: string, index: number, own?: unknown): FoundSkill => ({
  ...foundSkill(
    { scope: 'bundled', source },
    { key: id, path: '', fingerprint: [-1 - index, 0, 0, 0] },
    id,
    unpack([id, '']),
  ),
  bodiless: true,
  own,
});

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
