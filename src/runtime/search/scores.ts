import type { Postings } from './postings.ts';
import type { Alternatives } from './query.ts';
import type { Term } from './vocabulary.ts';

/** Each skill's score for the words of a query, by index. It is 0 for a skill that has none of them. */
export function sumScores(words: Alternatives[], byTerm: Map<Term, Postings>, skillCount: number): Float64Array {
  const totals = new Float64Array(skillCount);
  const bestForWord = new Float64Array(skillCount);
  for (const alternatives of words) {
    bestForWord.fill(0);
    for (const [term, weight] of alternatives) {
      const postings = byTerm.get(term);
      if (postings) raiseScores(totals, bestForWord, postings, weight);
    }
  }
  return totals;
}

function raiseScores(totals: Float64Array, bestForWord: Float64Array, { indexes, scores }: Postings, weight: number) {
  for (let place = 0; place < indexes.length; place++) {
    const index = indexes[place] ?? 0;
    const score = weight * (scores[place] ?? 0);
    const gain = score - (bestForWord[index] ?? 0);
    if (gain <= 0) continue;
    bestForWord[index] = score;
    totals[index] = (totals[index] ?? 0) + gain;
  }
}
