import { stem } from 'porter2';
import { chunksOf, keywordsOf } from './words.ts';

/** The number, from 1, that all forms of a word share. */
export type Term = number;

const ENGLISH_WORD = /^[a-z]{3,40}$/;

const stemOf = (word: string): string => (ENGLISH_WORD.test(word) ? stem(word) : word);

/** The words of the skills. Each distinct chunk is worked out once, and a query adds nothing. */
export class Vocabulary {
  readonly #termByStem = new Map<string, Term>();
  readonly #termByWord = new Map<string, Term>();
  readonly #termsByChunk = new Map<string, Term[]>();

  read(text: string): Term[] {
    const terms: Term[] = [];
    const add = (term: Term) => terms.push(term);
    chunksOf(text).forEach((chunk) => {
      (this.#termsByChunk.get(chunk) ?? this.#learnChunk(chunk)).forEach(add);
    });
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
    const wordStem = stemOf(word);
    const term = this.#termByStem.get(wordStem) ?? this.#termByStem.size + 1;
    this.#termByStem.set(wordStem, term);
    this.#termByWord.set(word, term);
    return term;
  }
}
