import { stem } from 'porter2';
import { chunksOf, keywordsOf } from './words.ts';

/** The number, from 1, that all forms of a word share. */
export type Term = number;

const ENGLISH_WORD = /^[a-z]{3,40}$/;

/** Stands in for each word that is not needed, because a skill's length still counts in its score. */
export const OTHER_TERM: Term = 0;

/** All forms and completions of a word open alike, which rules most words out before the cost of stemming them. */
const openingOf = (word: string): string => word.slice(0, 2);

function stemOf(word: string): string {
  const wordStem = ENGLISH_WORD.test(word) ? stem(word) : word;
  return openingOf(wordStem) === openingOf(word) ? wordStem : word;
}

/** The words of the skills. Each distinct chunk is worked out once, and a query adds nothing. */
export class Vocabulary {
  readonly #termByStem = new Map<string, Term>();
  readonly #termByWord = new Map<string, Term>();
  readonly #termsByChunk = new Map<string, Term[]>();
  readonly #neededOpenings: Set<string> | undefined;

  /** With `onlyFor`, no other words may be looked up. */
  constructor(onlyFor?: readonly string[]) {
    this.#neededOpenings = onlyFor && new Set(onlyFor.map(openingOf));
  }

  read(text: string): Term[] {
    const terms: Term[] = [];
    const chunks = chunksOf(text);
    // Counted loops, because a command runs this cold, where iterators are slow.
    for (let place = 0; place < chunks.length; place++) {
      const chunk = chunks[place] ?? '';
      const known = this.#termsByChunk.get(chunk) ?? this.#learnChunk(chunk);
      for (let part = 0; part < known.length; part++) terms.push(known[part] ?? OTHER_TERM);
    }
    return terms;
  }

  /** Undefined when no skill has any form of the word. */
  find(word: string): Term | undefined {
    return this.#termByStem.get(stemOf(word));
  }

  /** The terms of the words that start with `prefix`. */
  completionsOf(prefix: string): Term[] {
    const terms: Term[] = [];
    this.#termByWord.forEach((term, word) => {
      if (word.startsWith(prefix)) terms.push(term);
    });
    return terms;
  }

  #learnChunk(chunk: string): Term[] {
    const terms = keywordsOf(chunk, 'skill').map((word) => this.#termByWord.get(word) ?? this.#learnWord(word));
    this.#termsByChunk.set(chunk, terms);
    return terms;
  }

  #learnWord(word: string): Term {
    if (this.#neededOpenings?.has(openingOf(word)) === false) return OTHER_TERM;
    const wordStem = stemOf(word);
    const term = this.#termByStem.get(wordStem) ?? this.#termByStem.size + 1;
    this.#termByStem.set(wordStem, term);
    this.#termByWord.set(word, term);
    return term;
  }
}
