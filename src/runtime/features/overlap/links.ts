// Links each skill to its nearest neighbours, and judges whether the two do one job. No switch bears on any of it.

import { groupBy } from '../../model/collections.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { excerpt } from '../../model/wording.ts';
import { splitChunks } from '../search/words.ts';
import { originalOf } from './pairs.ts';
import type { Counts, SkillTerms, TermReader } from './terms.ts';
import type { Candidate, Link, Links, Strength } from './types.ts';
import { STEP, TERMS_OF_A_FULL_BODY, TermSpace } from './vectors.ts';

interface ReadSkill extends Pick<Candidate, 'name' | 'prefix' | 'description'> {
  terms: SkillTerms;
}

/** A skill, and the index of its text among the distinct texts. */
type Side = ReadSkill & { text: number };

const MOST_NEIGHBOURS = 5;
const MOST_SHARED_WORDS = 5;
/** In a script without blanks, a chunk may be a whole sentence. */
const LONGEST_WORD = 24;

/**
 * The least cosine of the whole texts, for each kind of link.
 *
 * To measure them, two public collections are pooled with every name hidden, and only pairs across the two count. A
 * twin is a name that both publish, with under half of their four-word phrases in common. Many reported pairs that are
 * no twins are copies under other names.
 * - Tuned on davila7/claude-code-templates against alirezarezvani/claude-skills and wshobson/agents: 71 of 85 twins are
 *   among 131 reported pairs. Plain TF-IDF finds 60 in as many pairs.
 * - On eight other pairings, with Anthropic's and OpenAI's skills, superpowers, marketingskills,
 *   claude-scientific-skills and everything-claude-code: 43 of 56 among 184. Plain TF-IDF finds 45.
 */
const LEAST = {
  neighbour: 0.2,
  backup: 0.2,
  namesake: 0.3,
  mutual: 0.35,
  oneWay: 0.45,
  likelyBackup: 0.6,
  template: 0.6,
  inSeries: 0.8,
  copy: 0.9,
};
const LEAST_FOR_DESCRIPTIONS = 0.2;
const FEWEST_SHARED_TERMS = 3;
/** In a family, a skill is about as near to its fourth neighbour as to its first. */
const FAMILY = { rank: 3, margin: 0.08 };
/** A word of a name is a subject where it weighs this many times more than in the other skill. */
const SUBJECT = { ratio: 1.5, fewestTimes: 4 };

const listOf = ([terms]: Counts) => terms.split(' ');
/** Without those that only number it. */
const wordsOfName = ({ name }: Side) => splitChunks(name).filter((word) => !/\d/.test(word));
const hasFullBody = ({ terms }: Side) => terms.body[1].length >= TERMS_OF_A_FULL_BODY;
const timesIn = (counts: Counts, term: string) => counts[1][listOf(counts).indexOf(term)] ?? 0;

/** The skills come back by their index in `skills`. */
export async function linkSkills(skills: readonly ReadSkill[], reader: TermReader, job: JobOptions): Promise<Links> {
  const copies = [...groupBy(skills.keys(), (index) => skills[index]?.terms.digest).values()];
  const textOf = skills.map(() => 0);
  for (const [text, indexes] of copies.entries()) for (const index of indexes) textOf[index] = text;
  const sides = skills.map((skill, index): Side => ({ ...skill, text: textOf[index] as number }));
  const firsts = copies.map(([index = 0]) => sides[index] as Side);
  const space = await TermSpace.build(
    firsts.map(({ terms }) => terms),
    job,
  );
  const nearest: ReturnType<TermSpace['nearest']>[] = [];
  await forEachInJob(job, STEP, firsts, ({ text }) => nearest.push(space.nearest(text, MOST_NEIGHBOURS)));
  const judge = new Judge(space, reader, sides, (text) => nearest[text]?.[FAMILY.rank]?.whole ?? 0);

  const links: Link[][] = [];
  await forEachInJob(job, STEP, firsts, (side) => {
    const near = (nearest[side.text] ?? []).filter(({ whole }) => whole >= LEAST.neighbour);
    links.push(near.map(({ skill, whole }) => judge.link(side, firsts[skill] as Side, whole)));
  });
  // A name can tie two skills whose words have drifted apart.
  const byName = groupBy(sides, ({ name }) => name);
  await forEachInJob(job, STEP, sides, (side) => {
    const original = originalOf(side.name);
    const [other] = byName.get(original?.name ?? '') ?? byName.get(side.name) ?? [];
    if (!other || other.text === side.text) return;
    const { whole } = space.closeness(side.text, other.text);
    const least = other.name === side.name ? LEAST.namesake : original?.isCertain ? LEAST.backup : LEAST.likelyBackup;
    if (whole < least || (other.name === side.name && judge.areVariants(side, other))) return;
    const rest = links[side.text]?.filter(([text]) => text !== other.text).slice(0, MOST_NEIGHBOURS) ?? [];
    links[side.text] = [[other.text, percent(whole), 'named', judge.sharedWords(side, other)], ...rest];
  });
  return { textOf, links };
}

/** Only equal texts are 100% alike. */
const percent = (cosine: number) => Math.min(Math.round(100 * cosine), 99);

/** The description is the other's but for a word or two, which the body repeats and the other skill never says. */
function fillsBlank({ terms: own }: Side, { terms: other }: Side): boolean {
  const differing = listOf(own.description).filter((term) => timesIn(other.description, term) === 0);
  return (
    differing.length <= 2 && differing.some((term) => timesIn(own.body, term) > 0 && timesIn(other.body, term) === 0)
  );
}

class Judge {
  readonly #space: TermSpace;
  readonly #reader: TermReader;
  readonly #crowdAround: (text: number) => number;
  readonly #byFirstWord: ReadonlyMap<string | undefined, readonly Side[]>;

  constructor(space: TermSpace, reader: TermReader, all: readonly Side[], crowdAround: (text: number) => number) {
    this.#byFirstWord = groupBy(all, (side) => wordsOfName(side)[0]);
    this.#space = space;
    this.#reader = reader;
    this.#crowdAround = crowdAround;
  }

  link(a: Side, b: Side, whole: number): Link {
    const strength = whole < LEAST.mutual ? undefined : this.#strengthOf(a, b);
    return strength ? [b.text, percent(whole), strength, this.sharedWords(a, b)] : [b.text, percent(whole)];
  }

  #strengthOf(a: Side, b: Side): Strength | undefined {
    const { whole, description, body } = this.#space.closeness(a.text, b.text);
    const crowd = Math.min(this.#crowdAround(a.text), this.#crowdAround(b.text));
    const isInFamily = whole - crowd < FAMILY.margin;
    const hasCopiedBody = body >= LEAST.copy && hasFullBody(a);
    const isCopy = hasCopiedBody && (!isInFamily || description >= LEAST.copy);
    if (!isCopy && (isInFamily || description < LEAST_FOR_DESCRIPTIONS)) return undefined;
    if (this.areVariants(a, b)) return undefined;
    if (isCopy) return 'copied';
    const subjects = [...this.#subjectsOf(a, b), ...this.#subjectsOf(b, a)];
    if (this.#areOfOneSeries(a, b, whole, subjects.length > 0)) return undefined;

    const isNarrower = subjects.some(({ times }) => times >= SUBJECT.fewestTimes);
    // An author who names the other skill knows of it, and has told the two apart.
    const knowsOther = a.terms.mentions.includes(` ${b.name} `) || b.terms.mentions.includes(` ${a.name} `);
    const shared = listOf(a.terms.description).filter((term) => timesIn(b.terms.description, term) > 0);
    if (isNarrower || knowsOther || shared.length < FEWEST_SHARED_TERMS) return undefined;
    if (whole >= LEAST.oneWay) return 'close';
    // Among so few words, some are shared by chance.
    return hasFullBody(a) && hasFullBody(b) ? 'near' : undefined;
  }

  /** Each has a subject of its own, such as a language or a vendor, which its name, its plugin or a template gives it. */
  areVariants(a: Side, b: Side): boolean {
    const [first, second] = [a, b].map((side) => ({ ...side, name: `${side.prefix ?? ''} ${side.name}` })) as [
      Side,
      Side,
    ];
    if (this.#subjectsOf(first, second).length > 0 && this.#subjectsOf(second, first).length > 0) return true;
    return fillsBlank(a, b) && fillsBlank(b, a) && this.#space.closeness(a.text, b.text).body >= LEAST.template;
  }

  /** Names that start alike and then part, as do acme-plan, acme-build and acme-ship, are meant to go together. */
  #areOfOneSeries(a: Side, b: Side, whole: number, hasSubject: boolean): boolean {
    const [first, second] = [wordsOfName(a), wordsOfName(b)];
    const shared = first.filter((word) => second.includes(word)).length;
    if (shared === first.length || shared === second.length) return false;
    const hasThird = first[0] === second[0] && (this.#byFirstWord.get(first[0])?.length ?? 0) > 2;
    return shared > 2 || (shared > 0 && hasSubject) || (hasThird && whole < LEAST.inSeries);
  }

  /** A number counts only where the description has it too, since any body has the numbers of its steps. */
  #termsOfName({ name, terms }: Side): string[] {
    return splitChunks(name)
      .flatMap((chunk) => this.#reader.termsIn(chunk)[0] ?? [])
      .filter((term) => (term.length > 2 && /\D/.test(term)) || timesIn(terms.description, term) > 0);
  }

  /** What a skill is about and the other is not, as with `python` in python-tests beside ruby-tests. */
  #subjectsOf(own: Side, other: Side) {
    const inOtherName = this.#termsOfName(other);
    return this.#termsOfName(own).flatMap((term) => {
      const inDescription = timesIn(own.terms.description, term);
      const times = inDescription + timesIn(own.terms.body, term);
      if (inOtherName.includes(term) || (inDescription === 0 && times < SUBJECT.fewestTimes)) return [];
      const ratio = this.#space.weightOf(own.text, term) / this.#space.weightOf(other.text, term);
      return ratio >= SUBJECT.ratio ? { times } : [];
    });
  }

  /** The words of the first's description that count most towards their likeness, as they are written there. */
  sharedWords(a: Side, b: Side): string[] {
    const words = new Map<string, string>();
    for (const chunk of splitChunks(a.description)) {
      const [term] = this.#reader.termsIn(chunk);
      if (term !== undefined && !words.has(term)) words.set(term, excerpt(chunk, LONGEST_WORD));
    }
    return [...words]
      .map(([term, word]) => ({
        word,
        weight: this.#space.weightOf(a.text, term) * this.#space.weightOf(b.text, term),
      }))
      .filter(({ weight }) => weight > 0)
      .sort((x, y) => y.weight - x.weight)
      .slice(0, MOST_SHARED_WORDS)
      .map(({ word }) => word);
  }
}
