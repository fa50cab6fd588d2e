import type { Environment } from '../../environment.ts';
import type { Discovery, Metadata } from '../../model/skill.ts';
import { type DeepRules, searchDeeply } from '../../skills/deep-search.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import { giveCanonicalNames } from './names.ts';
import { LABEL, rootsOf } from './places.ts';

/** Any README has a first paragraph, so that is no sign of a skill. */
const ownLabels = (metadata: Metadata): Metadata =>
  metadata.hints.some(({ code }) => code === 'description_from_body')
    ? { ...metadata, name: '', description: '' }
    : metadata;

const RULES: DeepRules = { host: LABEL, reader: () => import('./metadata.ts'), strayLabels: ownLabels };

export async function discover(env: Environment, scanner: Scanner, depth: ScanDepth): Promise<Discovery> {
  const found = await searchDeeply(scanner, rootsOf(env), depth, () => RULES);
  giveCanonicalNames(found.skills);
  return found;
}
