// What the server remembers of each conversation, and the path globs that wake a dormant skill in one.

import path from 'node:path';
import picomatch from 'picomatch';
import { memoizeWeak, setLatest } from '../../model/collections.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import type { Skill } from '../../model/skill.ts';

const MOST_CONVERSATIONS = 1000;

/** If any of this changes, the conversation must be told of the skill again. */
const noticeContent = ({ name, path, description, traits }: Skill) =>
  JSON.stringify([name, path, description, traits?.paths]);

/** What one conversation has been told. Each `note` method returns a function that undoes it, for a cancelled call. */
export class Conversation {
  #catalog: string;
  readonly #notices = new Map<string, string>();
  /** The top refs of its last search. */
  ranking: readonly string[] | undefined;

  constructor(catalog: string) {
    this.#catalog = catalog;
  }

  hasSeen(catalog: string): boolean {
    return this.#catalog === catalog;
  }

  noteCatalog(catalog: string): () => void {
    const before = this.#catalog;
    this.#catalog = catalog;
    return () => {
      if (this.#catalog === catalog) this.#catalog = before;
    };
  }

  /** A dormant skill is awake from its notice on. */
  readonly isAwake = (skill: Skill): boolean =>
    this.#notices.has(skill.ref) && this.#notices.get(skill.ref) === noticeContent(skill);

  get hasAwakeSkills(): boolean {
    return this.#notices.size > 0;
  }

  noteNotice(skill: Skill): () => void {
    this.#notices.set(skill.ref, noticeContent(skill));
    return () => void this.#notices.delete(skill.ref);
  }
}

/** The conversations of one connection by id, each starting from the catalog that the connection began with. */
export function conversationStore(firstCatalog: string): (id: string | undefined) => Conversation {
  const known = new Map<string | undefined, Conversation>();
  return (id) => {
    const conversation = known.get(id) ?? new Conversation(firstCatalog);
    setLatest(known, id, conversation, MOST_CONVERSATIONS);
    return conversation;
  };
}

// A glob comes from a skill and a path from the model. Past these limits, matching the two could take minutes.
const LONGEST_GLOB = 256;
const MOST_STARS_IN_A_NAME = 4;
const MOST_DEEP_STARS = 4;
const MOST_BRACES = 8;
const LONGEST_NAME = 255;
const MOST_NAMES = 64;

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** The glob with each `{a,b}` replaced by the alternative that has the most stars. */
function worstCase(glob: string): string {
  const costliest = (_: string, choices: string) =>
    choices.split(',').sort((a, b) => count(b, /\*/g) - count(a, /\*/g))[0] ?? '';
  const next = glob.replace(/\{([^{}]*)\}/g, costliest);
  return next === glob ? glob : worstCase(next);
}

function isSafeGlob(glob: string): boolean {
  if (glob.length > LONGEST_GLOB || count(glob, /\{/g) > MOST_BRACES) return false;
  const worst = worstCase(glob);
  return (
    count(worst, /\*\*/g) <= MOST_DEEP_STARS &&
    worst.split('/').every((name) => count(name, /\*+/g) <= MOST_STARS_IN_A_NAME)
  );
}

function isPlausible(file: string): boolean {
  const names = file.split('/');
  return names.length <= MOST_NAMES && names.every((name) => name.length <= LONGEST_NAME);
}

/** Drops a leading `./` or `/`, and makes a folder match all that it holds. */
const normalizeGlob = (glob: string) => glob.replace(/^\.?\//, '').replace(/\/$/, '/**');

/** In `app/(shop)/**` the brackets are part of the name, but picomatch would read them as a regular expression. */
const escapeGroups = (glob: string) => glob.replace(/[()|+]/g, '[$&]');

/** A test of a path against a skill's `paths`. A glob that starts with `!` excludes. */
export const globMatcher = memoizeWeak((globs: readonly string[]) => {
  const compiled = (excluding: boolean) =>
    globs
      .filter((glob) => isSafeGlob(glob) && glob.startsWith('!') === excluding)
      .map((glob) => escapeGroups(normalizeGlob(glob.replace(/^!/, ''))))
      .filter(Boolean);
  return picomatch(compiled(false), { dot: true, noextglob: true, ignore: compiled(true) });
});

/** The reported paths relative to the project, as globs are. Those outside it are dropped. */
export function projectPaths({ project, home }: Environment, reported: readonly string[]): string[] {
  const top = project ?? home;
  return reported
    .map((file) => path.resolve(top, file))
    .filter((file) => isInside(top, file))
    .map((file) => path.relative(top, file).replaceAll(path.sep, '/'))
    .filter(isPlausible);
}
