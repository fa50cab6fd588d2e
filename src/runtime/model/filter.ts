// The syntax that all filters share.
import { ok, type Result } from './result.ts';
import { foldText } from './wording.ts';

export type Test<Item> = (item: Item) => boolean;

export const filterTerms = (filter: string) =>
  foldText(filter)
    .split(/\s+/)
    .filter((term) => term !== '' && term !== '!')
    .map((term) => ({ negated: term.startsWith('!'), text: term.replace(/^!/, '') }));

/** An item must meet every term, and none that starts with `!`. */
export function compileFilter<Item>(
  filter: string,
  termTest: (term: string) => Result<Test<Item>>,
): Result<Test<Item>> {
  const tests: Test<Item>[] = [];
  for (const { negated, text } of filterTerms(filter)) {
    const test = termTest(text);
    if (!test.ok) return test;
    tests.push(negated ? (item) => !test.value(item) : test.value);
  }
  return ok((item) => tests.every((test) => test(item)));
}

/** Only the words of a filter, for lists of things other than skills. */
export function matchesWords(filter: string, text: string): boolean {
  const folded = foldText(text);
  return filterTerms(filter).every((term) => folded.includes(term.text) !== term.negated);
}

/** What `is:` takes in a filter of skills. */
export const TRAIT_NAMES = [
  'pinned',
  'enabled',
  'disabled',
  'cut',
  'review',
  'flagged',
  'duplicate',
  'used',
  'unused',
] as const;

/** Two more terms, which only the grid of all agents takes. */
export const DISPUTED = 'is:disputed';
export const SPLIT = 'is:split';

/** Whether a term is the start of `is:TRAIT`. */
export const abbreviates = (term: string, trait: string) =>
  term.length > 'is:'.length && `is:${trait}`.startsWith(term);

export const isUsageTerm = (term: string) => abbreviates(term, 'used') || abbreviates(term, 'unused');

export const needsUsage = (filter: string) => filterTerms(filter).some(({ text }) => isUsageTerm(text));
