import { keywordsOf, termOf, type Vocabulary } from './vocabulary.ts';
import { chunksOf, wordsOf } from './words.ts';

/** The terms that can answer one word of a query, each with its weight. A skill scores by the best that it has. */
export type Alternatives = Map<string, number>;

const MOST_WORDS_TO_COMPLETE = 3;
const SHORTEST_PREFIX = 3;
const COMPLETION_WEIGHT = 0.3;

/** A short query may still be being typed, so its words also find the longer words that they begin. */
export function parseQuery(query: string, vocabulary: Vocabulary): Alternatives[] {
  const words = keywordsOf(chunksOf(query).flatMap((chunk) => wordsOf(chunk, 'query')));
  const isShort = words.length <= MOST_WORDS_TO_COMPLETE;
  const byTerm = new Map<string, { word: string; count: number }>();
  for (const word of words) {
    const term = termOf(word);
    byTerm.set(term, { word, count: (byTerm.get(term)?.count ?? 0) + 1 });
  }
  return [...byTerm].map(([term, { word, count }]) => {
    const completions = isShort && word.length >= SHORTEST_PREFIX ? vocabulary.completionsOf(word) : [];
    const alternatives = new Map(completions.map((completion) => [completion, COMPLETION_WEIGHT]));
    // A repeated word matters more, but must not drown the rest.
    return alternatives.set(term, Math.sqrt(count));
  });
}
