import path from 'node:path';
import picomatch from 'picomatch';
import { oncePer } from '../collections.ts';
import { type Environment, isInside } from '../environment.ts';

const LONGEST_GLOB = 256;
const MOST_STARS_IN_A_NAME = 4;
const MOST_DEEP_STARS = 4;
const MOST_BRACES = 8;
const LONGEST_NAME = 255;
const MOST_NAMES = 64;

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** The glob with each set of alternatives replaced by its costliest. */
function worstCase(glob: string): string {
  const costliest = (_: string, choices: string) =>
    choices.split(',').sort((a, b) => count(b, /\*/g) - count(a, /\*/g))[0] ?? '';
  const next = glob.replace(/\{([^{}]*)\}/g, costliest);
  return next === glob ? glob : worstCase(next);
}

/** Past these limits, matching one path could take minutes. */
function isTame(glob: string): boolean {
  if (glob.length > LONGEST_GLOB || count(glob, /\{/g) > MOST_BRACES) return false;
  const worst = worstCase(glob);
  return (
    count(worst, /\*\*/g) <= MOST_DEEP_STARS &&
    worst.split('/').every((name) => count(name, /\*+/g) <= MOST_STARS_IN_A_NAME)
  );
}

// A folder stands for all that it holds.
const spelledOut = (glob: string) => glob.replace(/^\.?\//, '').replace(/\/$/, '/**');

// In `app/(shop)/**` the brackets are part of the name, and picomatch would take them for a regular expression.
const literal = (glob: string) => glob.replace(/[()|+]/g, '[$&]');

/** A test of a path against a skill's `paths`. A glob that starts with `!` excludes. */
export const matcherOf = oncePer((globs: readonly string[]) => {
  const compiled = (excluding: boolean) =>
    globs
      .filter((glob) => isTame(glob) && glob.startsWith('!') === excluding)
      .map((glob) => literal(spelledOut(glob.replace(/^!/, ''))))
      .filter(Boolean);
  return picomatch(compiled(false), { dot: true, noextglob: true, ignore: compiled(true) });
});

/** Even a tame glob takes minutes on a path far longer than any real one. */
function isPlausible(file: string): boolean {
  const names = file.split('/');
  return names.length <= MOST_NAMES && names.every((name) => name.length <= LONGEST_NAME);
}

/** Relative to the project, as globs are. A path outside it matches nothing. */
export function projectPaths({ project, home }: Environment, reported: readonly string[]): string[] {
  const top = project ?? home;
  return reported
    .map((file) => path.resolve(top, file))
    .filter((file) => isInside(top, file))
    .map((file) => path.relative(top, file).replaceAll(path.sep, '/'))
    .filter(isPlausible);
}
