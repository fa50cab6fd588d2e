import { createExactLift } from './exact.ts';
import { scorePostings } from './postings.ts';
import { parseQuery, wordsOfQuery } from './query.ts';
import { sumScores } from './scores.ts';
import { Vocabulary } from './vocabulary.ts';

export interface Searchable {
  ref: string;
  id: string;
  name: string;
  description: string;
}

export interface Ranking {
  /** Best first, and equal scores in the order of `skills`, which `index` points into. At most `most`. */
  ranked: { index: number; score: number }[];
  matchedCount: number;
}

export type Ranker = (query: string, most: number, isEligible: (index: number) => boolean) => Ranking;

/** For a running server or app: many queries on one index. */
export function createRanker(skills: readonly Searchable[]): Ranker {
  return rankerOver(skills, new Vocabulary());
}

/** For a command that asks once. It gives the same result as `createRanker`, but indexes only what may match. */
export function rankOnce(
  skills: readonly Searchable[],
  query: string,
  most: number,
  isEligible: (index: number) => boolean,
): Ranking {
  return rankerOver(skills, new Vocabulary(wordsOfQuery(query)))(query, most, isEligible);
}

function rankerOver(skills: readonly Searchable[], vocabulary: Vocabulary): Ranker {
  const postings = scorePostings(
    skills.map((skill) => ({
      title: vocabulary.read(titleOf(skill)),
      description: vocabulary.read(skill.description),
    })),
  );
  const liftExactMatches = createExactLift(skills);
  return (query, most, isEligible) => {
    const scores = sumScores(parseQuery(query, vocabulary), postings, skills.length);
    liftExactMatches(scores, query);
    return pickBest(scores, most, isEligible);
  };
}

/** A name that only repeats the id counts once. A ref adds nothing but where the skill lives. */
function titleOf({ id, name }: Searchable): string {
  return name.toLowerCase().replaceAll(' ', '-') === id.toLowerCase() ? name : `${id} ${name}`;
}

function pickBest(scores: Float64Array, most: number, isEligible: (index: number) => boolean): Ranking {
  const ranked: Ranking['ranked'] = [];
  let matchedCount = 0;
  for (let index = 0; index < scores.length; index++) {
    const score = scores[index] ?? 0;
    if (score === 0 || !isEligible(index)) continue;
    matchedCount++;
    if (ranked.length >= most && score <= (ranked.at(-1)?.score ?? score)) continue;
    ranked.splice(ranked.findLastIndex((match) => match.score >= score) + 1, 0, { index, score });
    if (ranked.length > most) ranked.pop();
  }
  return { ranked, matchedCount };
}
