// Reduces a skill's text to the terms by which it is compared with others.

import { hash } from 'node:crypto';
import { memoize } from '../../model/collections.ts';
import { stemOf } from '../search/vocabulary.ts';
import { keywordsIn, splitChunks } from '../search/words.ts';

/** Terms, the most frequent first, and how often each occurs. One string loads much faster than a list of them. */
export type Counts = readonly [terms: string, counts: readonly number[]];

/** What can be told from one skill's text alone, which is why it can be cached by fingerprint. */
export interface SkillTerms {
  description: Counts;
  body: Counts;
  /** Equal for two skills that differ at most in their name, title, other fields and spacing. */
  digest: string;
  /** The words that may be names of other skills, each between blanks. */
  mentions: string;
}

/** The start of a body tells its job, and the rest would only take longer. */
const MOST_CHARACTERS = 12_000;
const MOST_TERMS = 150;
const MOST_MENTIONS = 100;

const TITLE = /^# .*/;
/** A word with a hyphen, or one that is set off as code, in bold, as a command or by a word such as "see". */
const MENTION =
  /(?<![\w-])(?:[a-z\d]+(?:-[a-z\d]+)+|(?<=`|\*\*|[\s`]\/|\w:|\b(?:[Uu]se|[Ss]ee|[Pp]refer) )[a-z\d]+(?![\w-]))/g;

const stemsIn = (words: string) => words.split(' ').map(stemOf);

/** Skills of every kind say these. A small library could not show that by how often they occur. */
const BOILERPLATE: ReadonlySet<string> = new Set(
  stemsIn('use user skill ask want need mention say request trigger help helper instruction step follow e g etc'),
);

/** Authors pick among these at will, so each line counts as one term. */
const SYNONYMS: ReadonlyMap<string, string> = new Map(
  [
    'create generate generator write writer draft compose produce make maker',
    'extract extractor read reader pull parse parser',
    'review reviewer check checker inspect examine',
    'fix fixer repair mend',
    'find finder search locate',
    'remove delete drop prune',
    'summarize summarise summary condense',
    'tidy clean cleanup',
    'convert converter turn transform',
  ].flatMap((line) => stemsIn(line).map((stem, _, [first = stem]) => [stem, first] as const)),
);

/** Its functions share one memory of words, which saves most of the stemming. */
export function termReader() {
  const termsIn = memoize((chunk) =>
    keywordsIn(chunk, 'query')
      .map(stemOf)
      .flatMap((stem) => (BOILERPLATE.has(stem) ? [] : (SYNONYMS.get(stem) ?? stem))),
  );

  function count(text: string): Counts {
    const counts = new Map<string, number>();
    for (const chunk of splitChunks(text.slice(0, MOST_CHARACTERS)))
      for (const term of termsIn(chunk)) counts.set(term, (counts.get(term) ?? 0) + 1);
    const kept = [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_TERMS);
    return [kept.map(([term]) => term).join(' '), kept.map(([, times]) => times)];
  }

  function read(description: string, body: string): SkillTerms {
    const instructions = body.replace(TITLE, '');
    const mentions = new Set(`${description}\n${instructions}`.match(MENTION));
    return {
      description: count(description),
      body: count(body),
      digest: hash('sha1', `${description.trim()}\0${instructions.trim()}`.replace(/\s+/g, ' '), 'base64'),
      mentions: ` ${[...mentions].slice(0, MOST_MENTIONS).join(' ')} `,
    };
  }

  return { termsIn, read };
}

export type TermReader = ReturnType<typeof termReader>;
