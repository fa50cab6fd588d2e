// An inverted index that ranks skills by BM25F, with exact matches of a ref, id or name on top.

import { IGNORED_TERM, type Term, Vocabulary } from './vocabulary.ts';
import { exactKey } from './words.ts';

export interface Searchable {
  ref: string;
  id: string;
  name: string;
  description: string;
}

export interface Ranking {
  /** Best first. `index` is the position at which a skill was added, which also orders equal scores. */
  ranked: { index: number; score: number }[];
  /** Also counts the matches past the limit. */
  matchedCount: number;
}

/** The skills that have a term, and how often each has it, weighted by field. */
interface Postings {
  indexes: number[];
  frequencies: number[];
}

/** A word in the title counts as this many in the description. */
const TITLE_WEIGHT = 2;
/** BM25's k1: the lower it is, the sooner further repeats of a word stop adding to the score. */
const K1 = 1.5;
/** BM25's b: how strongly a long text is held back, from 0 to 1. */
const B = 0.75;
/** How rare a word is says little in a tiny library, so that is scored as if it had this many skills. */
const FEWEST_SKILLS = 3;
/** Term scores are rounded to nine decimals, so that floating-point noise does not decide a tie. */
const SCORE_PRECISION = 1e9;
/** From the weakest exact match to the strongest. */
const EXACT_FIELDS = ['name', 'id', 'ref'] as const;

export class SearchIndex {
  readonly #vocabulary: Vocabulary;
  readonly #postings = new Map<Term, Postings>();
  /** The weighted number of words in each skill. */
  readonly #lengths: number[] = [];
  #totalLength = 0;
  readonly #exactKeys = EXACT_FIELDS.map((field) => ({ field, keys: [] as string[] }));

  /** With `onlyQuery`, it is quicker to build, gives the same ranking for that query, and can answer no other. */
  constructor(onlyQuery?: string) {
    this.#vocabulary = new Vocabulary(onlyQuery);
  }

  /** How many skills it holds. */
  get size(): number {
    return this.#lengths.length;
  }

  add(skill: Searchable): void {
    const length = this.#addField(titleOf(skill), TITLE_WEIGHT) + this.#addField(skill.description, 1);
    this.#lengths.push(length);
    this.#totalLength += length;
    for (const { field, keys } of this.#exactKeys) keys.push(exactKey(skill[field]));
  }

  rank(query: string, limit: number, isEligible: (index: number) => boolean): Ranking {
    const scores = new Float64Array(this.size);
    const bestForWord = new Float64Array(scores.length);
    for (const alternatives of this.#vocabulary.parseQuery(query)) {
      bestForWord.fill(0);
      for (const [term, weight] of alternatives) this.#scoreTerm(term, weight, scores, bestForWord);
    }
    this.#boostExactMatches(scores, query);
    return pickBest(scores, limit, isEligible);
  }

  /** Adds a field of the skill that is being added, and returns its weighted length. */
  #addField(text: string, weight: number): number {
    const index = this.size;
    const terms = this.#vocabulary.learn(text);
    for (let position = 0; position < terms.length; position++) {
      const term = terms[position] ?? IGNORED_TERM;
      if (term === IGNORED_TERM) continue;
      const postings = this.#postings.get(term);
      if (!postings) this.#postings.set(term, { indexes: [index], frequencies: [weight] });
      else if (postings.indexes.at(-1) === index) postings.frequencies.push((postings.frequencies.pop() ?? 0) + weight);
      else {
        postings.indexes.push(index);
        postings.frequencies.push(weight);
      }
    }
    return terms.length * weight;
  }

  /** Raises the score of each skill for which this term beats the other alternatives of the same query word. */
  #scoreTerm(term: Term, weight: number, scores: Float64Array, bestForWord: Float64Array): void {
    const { indexes, frequencies } = this.#postings.get(term) as Postings;
    const skillCount = Math.max(this.size, FEWEST_SKILLS);
    const averageLength = this.#totalLength / skillCount;
    const rarity = Math.log((skillCount - indexes.length + 0.5) / (indexes.length + 0.5) + 1);
    for (let position = 0; position < indexes.length; position++) {
      const index = indexes[position] ?? 0;
      const frequency = frequencies[position] ?? 0;
      const lengthFactor = 1 - B + B * ((this.#lengths[index] ?? 0) / averageLength);
      const bm25 = ((frequency * (K1 + 1)) / (K1 * lengthFactor + frequency)) * rarity;
      const score = weight * (Math.round(bm25 * SCORE_PRECISION) / SCORE_PRECISION);
      const gain = score - (bestForWord[index] ?? 0);
      if (gain <= 0) continue;
      bestForWord[index] = score;
      scores[index] = (scores[index] ?? 0) + gain;
    }
  }

  /** Lifts each kind of exact match above every weaker match, so that the order of scores is the order of ranks. */
  #boostExactMatches(scores: Float64Array, query: string): void {
    const key = exactKey(query);
    if (key === '') return;
    for (const { keys } of this.#exactKeys.filter(({ keys }) => keys.includes(key))) {
      const boost = 1 + scores.reduce((highest, score) => Math.max(highest, score), 0);
      for (let index = keys.indexOf(key); index >= 0; index = keys.indexOf(key, index + 1)) {
        scores[index] = (scores[index] ?? 0) + boost;
      }
    }
  }
}

/** The id and the name, or only the name where it repeats the id. The ref would add only where the skill lives. */
function titleOf({ id, name }: Searchable): string {
  return name.toLowerCase().replaceAll(' ', '-') === id.toLowerCase() ? name : `${id} ${name}`;
}

/** Keeps a short sorted list, which is cheaper than sorting thousands of matches. */
function pickBest(scores: Float64Array, limit: number, isEligible: (index: number) => boolean): Ranking {
  const ranked: Ranking['ranked'] = [];
  let matchedCount = 0;
  for (let index = 0; index < scores.length; index++) {
    const score = scores[index] ?? 0;
    if (score === 0 || !isEligible(index)) continue;
    matchedCount++;
    if (ranked.length >= limit && score <= (ranked.at(-1)?.score ?? score)) continue;
    ranked.splice(ranked.findLastIndex((match) => match.score >= score) + 1, 0, { index, score });
    if (ranked.length > limit) ranked.pop();
  }
  return { ranked, matchedCount };
}
