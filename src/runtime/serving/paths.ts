import path from 'node:path';
import picomatch from 'picomatch';
import { oncePer } from '../collections.ts';
import { type Environment, isInside } from '../environment.ts';

const LONGEST_GLOB = 256;
const MOST_STARS_IN_A_NAME = 4;
const MOST_DEEP_STARS = 4;

/** Past these limits, matching one path could take minutes. */
function isTame(glob: string): boolean {
  const stars = (text: string, run: RegExp) => text.match(run)?.length ?? 0;
  const alternatives = glob.replace(/\{[^{}]*\}/g, (group) => (group.includes('*') ? '*' : ''));
  return (
    glob.length <= LONGEST_GLOB &&
    stars(alternatives, /\*\*/g) <= MOST_DEEP_STARS &&
    alternatives.split('/').every((name) => stars(name, /\*+/g) <= MOST_STARS_IN_A_NAME)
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

/** Relative to the project, as globs are. A path outside it matches nothing. */
export function projectPaths({ project, home }: Environment, reported: readonly string[]): string[] {
  const top = project ?? home;
  return reported
    .map((file) => path.resolve(top, file))
    .filter((file) => isInside(top, file))
    .map((file) => path.relative(top, file).replaceAll(path.sep, '/'));
}
