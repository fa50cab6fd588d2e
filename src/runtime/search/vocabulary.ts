import { stem } from 'porter2';
import { STOP_WORDS } from './stop-words.ts';
import { chunksOf, wordsOf } from './words.ts';

const ENGLISH_WORD = /^[a-z]{3,40}$/;

/** What a word is indexed as, which its other forms share. */
export const termOf = (word: string): string => (ENGLISH_WORD.test(word) ? stem(word) : word);

export const keywordsOf = (words: string[]): string[] => words.filter((word) => !STOP_WORDS.has(word));

/** Reads the text of skills, working out each distinct chunk once. It never sees a query, so it stops growing. */
export class Vocabulary {
  readonly #termByWord = new Map<string, string>();
  readonly #termsByChunk = new Map<string, string[]>();

  read(text: string): string[] {
    const terms: string[] = [];
    for (const chunk of chunksOf(text)) {
      for (const term of this.#termsByChunk.get(chunk) ?? this.#learn(chunk)) terms.push(term);
    }
    return terms;
  }

  /** The terms of the words that start with `prefix`. */
  completionsOf(prefix: string): string[] {
    const terms = new Set<string>();
    this.#termByWord.forEach((term, word) => {
      if (word.startsWith(prefix)) terms.add(term);
    });
    return [...terms];
  }

  #learn(chunk: string): string[] {
    const terms = keywordsOf(wordsOf(chunk, 'skill')).map((word) => {
      const term = this.#termByWord.get(word) ?? termOf(word);
      this.#termByWord.set(word, term);
      return term;
    });
    this.#termsByChunk.set(chunk, terms);
    return terms;
  }
}
