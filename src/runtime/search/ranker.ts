import { createExactLift } from './exact.ts';
import { type Postings, type SkillTerms, scorePostings } from './postings.ts';
import { type Alternatives, parseQuery } from './query.ts';
import { sumScores } from './scores.ts';
import { type Term, Vocabulary } from './vocabulary.ts';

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

/** Stands in for the terms that a query does not ask for, because a skill's length counts in its score. */
const OTHER_TERM: Term = 0;

/** For a running server or app: many queries on one index. */
export function createRanker(skills: readonly Searchable[]): Ranker {
  const vocabulary = new Vocabulary();
  const postings = scorePostings(skills.map((skill) => termsOf(skill, vocabulary)));
  return rankerOver(skills, vocabulary, () => postings);
}

/** For a command that asks once. It gives the same result as `createRanker`, but scores only the query's terms. */
export function rankOnce(
  skills: readonly Searchable[],
  query: string,
  most: number,
  isEligible: (index: number) => boolean,
): Ranking {
  const vocabulary = new Vocabulary();
  const terms = skills.map((skill) => termsOf(skill, vocabulary));
  const postingsFor = (words: Alternatives[]) => {
    const asked = new Set(words.flatMap((alternatives) => [...alternatives.keys()]));
    const mask = (term: Term) => (asked.has(term) ? term : OTHER_TERM);
    return scorePostings(
      terms.map(({ title, description }) => ({ title: title.map(mask), description: description.map(mask) })),
    );
  };
  return rankerOver(skills, vocabulary, postingsFor)(query, most, isEligible);
}

/** An id and a name mostly say the same, which should count once. A ref adds only where the skill lives. */
function termsOf({ id, name, description }: Searchable, vocabulary: Vocabulary): SkillTerms {
  return { title: [...new Set(vocabulary.read(`${id} ${name}`))], description: vocabulary.read(description) };
}

function rankerOver(
  skills: readonly Searchable[],
  vocabulary: Vocabulary,
  postingsFor: (words: Alternatives[]) => Map<Term, Postings>,
): Ranker {
  const liftExactMatches = createExactLift(skills);
  return (query, most, isEligible) => {
    const words = parseQuery(query, vocabulary);
    const scores = sumScores(words, postingsFor(words), skills.length);
    liftExactMatches(scores, query);
    return pickBest(scores, most, isEligible);
  };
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
