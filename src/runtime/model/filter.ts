// The syntax that all filters share.
import { ok, type Result } from './result.ts';
import { foldText } from './wording.ts';

export type Test<Item> = (item: Item) => boolean;

interface Term {
  negated: boolean;
  text: string;
}

/** A verdict of two words is one term, as it stands on the screen. */
const TWO_WORDS = /(?<=^|[\s:!|,])(name only|not seen)(?=$|[\s|,])/g;

/** Each list holds alternatives, of which one must be met. As in fzf, "or" binds tighter than the space between terms. */
function parseTerms(filter: string): Term[][] {
  const words = foldText(filter)
    .replace(TWO_WORDS, (words) => words.replace(' ', '-'))
    .match(/\||[^\s|]+/g);
  const clauses: Term[][] = [];
  let isAlternative = false;
  for (const word of words ?? []) {
    const last = clauses.at(-1);
    if (last && (word === '|' || word === 'or')) isAlternative = true;
    else if (word !== '!') {
      const term = { negated: word.startsWith('!'), text: word.replace(/^!/, '') };
      if (isAlternative) last?.push(term);
      else clauses.push([term]);
      isAlternative = false;
    }
  }
  return clauses;
}

export const filterTerms = (filter: string) => parseTerms(filter).flat();

/** An item must meet every term, or one of those that "or" joins. A term that starts with `!` must not be met. */
export function compileFilter<Item>(
  filter: string,
  termTest: (term: string) => Result<Test<Item>>,
): Result<Test<Item>> {
  const clauses: Test<Item>[][] = [];
  for (const terms of parseTerms(filter)) {
    const tests: Test<Item>[] = [];
    for (const { negated, text } of terms) {
      const test = termTest(text);
      if (!test.ok) return test;
      tests.push(negated ? (item) => !test.value(item) : test.value);
    }
    clauses.push(tests);
  }
  return ok((item) => clauses.every((tests) => tests.some((test) => test(item))));
}

/** Only the words of a filter, for lists of things other than skills. */
export function matchesWords(filter: string, text: string): boolean {
  const folded = foldText(text);
  return parseTerms(filter).every((terms) => terms.some((term) => folded.includes(term.text) !== term.negated));
}

/** What `is:` takes in a filter of skills. */
export const TRAIT_NAMES = [
  'pinned',
  'enabled',
  'disabled',
  'cut',
  'review',
  'new',
  'changed',
  'flagged',
  'powered',
  'duplicate',
  'used',
  'unused',
] as const;

/** More terms, which only the grid of all agents takes. */
export const DISAGREEMENT = 'is:disagreement';
export const DISPUTED = 'is:disputed';
export const SPLIT = 'is:split';

/** Whether a term is the start of `is:TRAIT`. */
export const abbreviates = (term: string, trait: string) =>
  term.length > 'is:'.length && `is:${trait}`.startsWith(term);

/** How a skill stands to the version that the user last accepted. */
export type ChangeKind = 'added' | 'edited' | 'removed';

/** One letter is not enough, since it may start is:cut or is:name-only, which need no look at the skills' files. */
export const isChangeTerm = (term: string) =>
  term.length > 'is:n'.length && (abbreviates(term, 'new') || abbreviates(term, 'changed'));

export const isUsageTerm = (term: string) => abbreviates(term, 'used') || abbreviates(term, 'unused');

export const needsUsage = (filter: string) => filterTerms(filter).some(({ text }) => isUsageTerm(text));

export const needsPowers = (filter: string) =>
  filterTerms(filter).some(
    ({ text }) => text.startsWith('power:') || (text !== 'is:p' && abbreviates(text, 'powered')),
  );
