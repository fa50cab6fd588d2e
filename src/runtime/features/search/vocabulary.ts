// Turns the words of skills and queries into numbered terms, so that "test" and "testing" match.

import { stem } from 'porter2';
import { keywordsIn, splitChunks } from './words.ts';

/** A number, from 1, that all words with one stem share. */
export type Term = number;

/** Stands for each word that the expected query cannot match. Such words still count towards a skill's length. */
export const IGNORED_TERM: Term = 0;

/** The terms that match one word of a query, each with its weight. A skill scores by the best one that it has. */
export type Alternatives = Map<Term, number>;

const ENGLISH_WORD = /^[a-z]{3,40}$/;

/** A query of up to this many words may still be being typed, so its words also match the longer words that they begin. */
const MOST_WORDS_TO_COMPLETE = 3;
const SHORTEST_PREFIX = 3;
const COMPLETION_WEIGHT = 0.3;

/** A word shares these with its stem and its completions, which rules out most words before the cost of stemming. */
const firstLetters = (word: string): string => word.slice(0, 2);

export function stemOf(word: string): string {
  const wordStem = ENGLISH_WORD.test(word) ? stem(word) : word;
  return firstLetters(wordStem) === firstLetters(word) ? wordStem : word;
}

const queryWords = (query: string): string[] => splitChunks(query).flatMap((chunk) => keywordsIn(chunk, 'query'));

/** The words of all indexed skills. A query adds none. */
export class Vocabulary {
  readonly #termByStem = new Map<string, Term>();
  readonly #termByWord = new Map<string, Term>();
  readonly #termsByChunk = new Map<string, Term[]>();
  readonly #neededFirstLetters: Set<string> | undefined;

  /** With `onlyQuery`, it learns only the words that this query could match, and can answer no other. */
  constructor(onlyQuery?: string) {
    if (onlyQuery !== undefined) this.#neededFirstLetters = new Set(queryWords(onlyQuery).map(firstLetters));
  }

  /** Learns the words of a skill's text, and returns their terms in order. */
  learn(text: string): Term[] {
    const terms: Term[] = [];
    const chunks = splitChunks(text);
    // A command runs this before the engine has optimized it, when counted loops are much faster than iterators.
    for (let position = 0; position < chunks.length; position++) {
      const chunk = chunks[position] ?? '';
      const known = this.#termsByChunk.get(chunk) ?? this.#learnChunk(chunk);
      for (let part = 0; part < known.length; part++) terms.push(known[part] ?? IGNORED_TERM);
    }
    return terms;
  }

  /** One entry for each distinct word of the query that matches any skill. */
  parseQuery(query: string): Alternatives[] {
    const words = queryWords(query);
    const isShort = words.length <= MOST_WORDS_TO_COMPLETE;
    const distinct = new Map<Term | string, { word: string; term: Term | undefined; count: number }>();
    for (const word of words) {
      const term = this.#termByStem.get(stemOf(word));
      distinct.set(term ?? word, { word, term, count: (distinct.get(term ?? word)?.count ?? 0) + 1 });
    }
    return [...distinct.values()].flatMap(({ word, term, count }) => {
      const completions = isShort && word.length >= SHORTEST_PREFIX ? this.#termsStartingWith(word) : [];
      const alternatives = new Map(completions.map((completion) => [completion, COMPLETION_WEIGHT]));
      // A repeated word matters more, but must not outweigh all the others.
      if (term !== undefined) alternatives.set(term, Math.sqrt(count));
      return alternatives.size > 0 ? [alternatives] : [];
    });
  }

  #termsStartingWith(prefix: string): Term[] {
    const terms: Term[] = [];
    this.#termByWord.forEach((term, word) => {
      if (word.startsWith(prefix)) terms.push(term);
    });
    return terms;
  }

  #learnChunk(chunk: string): Term[] {
    const terms = keywordsIn(chunk, 'skill').map((word) => this.#termByWord.get(word) ?? this.#learnWord(word));
    this.#termsByChunk.set(chunk, terms);
    return terms;
  }

  #learnWord(word: string): Term {
    if (this.#neededFirstLetters?.has(firstLetters(word)) === false) return IGNORED_TERM;
    const wordStem = stemOf(word);
    const term = this.#termByStem.get(wordStem) ?? this.#termByStem.size + 1;
    this.#termByStem.set(wordStem, term);
    this.#termByWord.set(word, term);
    return term;
  }
}
