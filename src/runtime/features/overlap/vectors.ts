// Weighs each skill's terms by TF-IDF, and finds its nearest neighbours without comparing every pair.

import { forEachInJob, type JobOptions } from '../../model/job.ts';
import type { Counts, SkillTerms } from './terms.ts';

/** Numbered terms with their weights, scaled to a length of 1. */
interface Vector {
  terms: number[];
  weights: number[];
}

/** Cosines, from 0 to 1. */
export interface Closeness {
  whole: number;
  description: number;
  body: number;
}

type Vectors = Record<keyof Closeness, Vector>;

export const STEP = 'Comparing skills';

/** How rare a word is says little in a small library, so each counts as this many skills larger. */
const UNSEEN_SKILLS = 30;
const DESCRIPTION_WEIGHT = 0.8;
/** A body with fewer terms counts for less. */
export const TERMS_OF_A_FULL_BODY = 20;

// These three bound the work for one skill, whatever the size of the library.
const KEY_TERMS = 24;
const SKILLS_PER_TERM = 32;
const CANDIDATES = 12;

function normalized(terms: number[], weights: number[]): Vector {
  const length = Math.sqrt(weights.reduce((sum, weight) => sum + weight * weight, 0));
  return { terms, weights: weights.map((weight) => weight / length) };
}

/** Keeps the highest few values in a short sorted list, which is cheaper than sorting them all. */
class Best {
  readonly items: number[] = [];
  readonly values: number[] = [];
  readonly #most: number;

  constructor(most: number) {
    this.#most = most;
  }

  offer(item: number, value: number): void {
    const { items, values } = this;
    let at = Math.min(values.length, this.#most - 1);
    if (value <= (values[at] ?? 0)) return;
    for (; at > 0 && (values[at - 1] as number) < value; at--) {
      items[at] = items[at - 1] as number;
      values[at] = values[at - 1] as number;
    }
    items[at] = item;
    values[at] = value;
  }
}

/** Skills go by their index in the list that it was built from. */
export class TermSpace {
  readonly #numbers = new Map<string, number>();
  /** By term, how many skills have it. */
  readonly #frequencies: number[] = [];
  readonly #vectors: Vectors[] = [];
  readonly #keyTerms: Best[] = [];
  /** By term, the skills in which it weighs most. */
  readonly #postings: Best[] = [];
  /** A weight for each term. It is all zeros between uses. */
  #scratch = new Float64Array();

  static async build(skills: readonly SkillTerms[], job: JobOptions): Promise<TermSpace> {
    const space = new TermSpace();
    const numbered: (readonly [number[], number[]])[] = [];
    await forEachInJob(job, STEP, skills, ({ description, body }) => {
      const both = [space.#number(description), space.#number(body)] as const;
      for (const term of new Set(both[0].concat(both[1]))) space.#frequencies[term] = space.#frequency(term) + 1;
      numbered.push(both);
    });
    space.#scratch = new Float64Array(space.#numbers.size);
    // A term that only a pair has is as rare as can be, or else sharing it would count against them.
    const rarities = space.#frequencies.map((count) => Math.log((skills.length + UNSEEN_SKILLS) / Math.max(count, 2)));
    const weigh = (terms: number[], [, counts]: Counts) =>
      normalized(
        terms,
        terms.map((term, at) => Math.sqrt(counts[at] as number) * (rarities[term] as number)),
      );
    await forEachInJob(job, STEP, skills, ({ description, body }, index) => {
      const [inDescription, inBody] = numbered[index] as (typeof numbered)[number];
      space.#add(weigh(inDescription, description), weigh(inBody, body));
    });
    return space;
  }

  #frequency = (term: number) => this.#frequencies[term] ?? 0;

  #of = (skill: number) => this.#vectors[skill] as Vectors;

  #number([terms]: Counts): number[] {
    return (terms ? terms.split(' ') : []).map((term) => {
      let number = this.#numbers.get(term);
      if (number === undefined) {
        number = this.#frequencies.push(0) - 1;
        this.#numbers.set(term, number);
      }
      return number;
    });
  }

  #add(description: Vector, body: Vector): void {
    const sums = this.#scratch;
    const terms: number[] = [];
    function include(vector: Vector, share: number): void {
      vector.terms.forEach((term, at) => {
        if (sums[term] === 0) terms.push(term);
        sums[term] = (sums[term] as number) + share * (vector.weights[at] as number);
      });
    }
    include(description, DESCRIPTION_WEIGHT);
    include(body, Math.min(body.terms.length / TERMS_OF_A_FULL_BODY, 1));
    const whole = normalized(
      terms,
      terms.map((term) => sums[term] as number),
    );
    const skill = this.#vectors.push({ whole, description, body }) - 1;
    const keys = new Best(KEY_TERMS);
    terms.forEach((term, at) => {
      sums[term] = 0;
      if (this.#frequency(term) > 1) keys.offer(term, whole.weights[at] as number);
    });
    this.#keyTerms.push(keys);
    keys.items.forEach((term, at) => {
      this.#postings[term] ??= new Best(SKILLS_PER_TERM);
      this.#postings[term].offer(skill, keys.values[at] as number);
    });
  }

  #cosine(a: Vector, b: Vector): number {
    const weights = this.#scratch;
    let sum = 0;
    for (let at = 0; at < a.terms.length; at++) weights[a.terms[at] as number] = a.weights[at] as number;
    for (let at = 0; at < b.terms.length; at++)
      sum += (weights[b.terms[at] as number] as number) * (b.weights[at] as number);
    for (let at = 0; at < a.terms.length; at++) weights[a.terms[at] as number] = 0;
    return sum;
  }

  closeness(a: number, b: number): Closeness {
    const by = (part: keyof Closeness) => this.#cosine(this.#of(a)[part], this.#of(b)[part]);
    return { whole: by('whole'), description: by('description'), body: by('body') };
  }

  /** The nearest first. Only skills that share its weightiest terms are compared with it. */
  nearest(skill: number, most: number): { skill: number; whole: number }[] {
    const keys = this.#keyTerms[skill] as Best;
    const sums = new Map<number, number>();
    keys.items.forEach((term, key) => {
      const { items, values } = this.#postings[term] as Best;
      for (let at = 0; at < items.length; at++) {
        const other = items[at] as number;
        sums.set(other, (sums.get(other) ?? 0) + (values[at] as number) * (keys.values[key] as number));
      }
    });
    sums.delete(skill);
    const [candidates, best] = [new Best(CANDIDATES), new Best(most)];
    for (const [other, sum] of sums) candidates.offer(other, sum);
    for (const other of candidates.items) best.offer(other, this.#cosine(this.#of(skill).whole, this.#of(other).whole));
    return best.items.map((other, at) => ({ skill: other, whole: best.values[at] as number }));
  }

  /** 0 for a term that the skill does not have. */
  weightOf(skill: number, term: string): number {
    const { terms, weights } = this.#of(skill).whole;
    return weights[terms.indexOf(this.#numbers.get(term) ?? -1)] ?? 0;
  }
}
