import type { Term, Vocabulary } from './vocabulary.ts';
import { chunksOf, keywordsOf } from './words.ts';

/** The terms that can answer one word of a query, each with its weight. A skill scores by the best that it has. */
export type Alternatives = Map<Term, number>;

const MOST_WORDS_TO_COMPLETE = 3;
const SHORTEST_PREFIX = 3;
const COMPLETION_WEIGHT = 0.3;

export const wordsOfQuery = (query: string): string[] => chunksOf(query).flatMap((chunk) => keywordsOf(chunk, 'query'));

/** A short query may still be being typed, so its words also find the longer words that they begin. */
export function parseQuery(query: string, vocabulary: Vocabulary): Alternatives[] {
  const words = wordsOfQuery(query);
  const isShort = words.length <= MOST_WORDS_TO_COMPLETE;
  const distinct = new Map<Term | string, { word: string; term: Term | undefined; count: number }>();
  for (const word of words) {
    const term = vocabulary.find(word);
    distinct.set(term ?? word, { word, term, count: (distinct.get(term ?? word)?.count ?? 0) + 1 });
  }
  return [...distinct.values()].flatMap(({ word, term, count }) => {
    const completions = isShort && word.length >= SHORTEST_PREFIX ? vocabulary.completionsOf(word) : [];
    const alternatives = new Map(completions.map((completion) => [completion, COMPLETION_WEIGHT]));
    // A repeated word matters more, but must not drown the rest.
    if (term !== undefined) alternatives.set(term, Math.sqrt(count));
    return alternatives.size > 0 ? [alternatives] : [];
  });
}
