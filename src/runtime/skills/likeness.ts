import { oncePer } from '../collections.ts';
import { digestOfFile } from '../digest.ts';
import { sameFingerprint } from './fingerprint.ts';
import type { Fingerprint, FoundSkill } from './types.ts';

export type Likeness = 'same file' | 'identical' | 'differs';

// A fingerprint belongs to one copy, and is replaced when its file changes.
const digestsOf = oncePer((_: Fingerprint): { digest?: string } => ({}));

function digestOfSkill({ fingerprint, path }: FoundSkill): string | undefined {
  const known = digestsOf(fingerprint);
  known.digest ??= digestOfFile(path);
  return known.digest;
}

export function likeness(a: FoundSkill, b: FoundSkill): Likeness {
  if (a.bodiless || b.bodiless) return 'differs';
  if (sameFingerprint(a.fingerprint, b.fingerprint)) return 'same file';
  const digest = a.fingerprint[1] === b.fingerprint[1] && digestOfSkill(a);
  return digest && digest === digestOfSkill(b) ? 'identical' : 'differs';
}
