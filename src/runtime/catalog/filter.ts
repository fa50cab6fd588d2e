import {
  abbreviates,
  type ChangeKind,
  compileFilter,
  filterTerms,
  isChangeTerm,
  isUsageTerm,
  needsPowers,
  type Test,
  TRAIT_NAMES,
} from '../model/filter.ts';
import { globTest, isGlob } from '../model/glob.ts';
import { POWER_WORDS, type PowerKind } from '../model/power.ts';
import { isCut } from '../model/report.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { VERDICT_TERMS } from '../model/row.ts';
import { foldText } from '../model/wording.ts';
import type { ScanDepth } from '../scan/scanner.ts';
import { placesByName, sourceOrPlaceOf } from './groups.ts';
import { originOf } from './origins.ts';
import type { Row, SkillRow } from './rows.ts';
import type { LibraryView } from './view.ts';

type RowTest = Test<Row>;

/** What a row does not tell of itself, so that the caller supplies it. */
interface Facts {
  /** Whether a copy can be removed at no loss. */
  isSpare: Test<SkillRow>;
  /** By ref, the skills that wait for review. */
  changes?: ReadonlyMap<string, ChangeKind>;
}

/** These read whole folders, which typing the start of is:disabled or is:cut must not set off. */
const SLOW_TRAITS = ['duplicate', 'powered', 'new', 'changed'];

const TRAITS: Record<(typeof TRAIT_NAMES)[number], (row: Row, facts: Facts) => boolean> = {
  pinned: ({ skill }) => skill?.pinned === true,
  enabled: ({ skill }) => skill?.valid === true && skill.enabled,
  disabled: ({ skill }) => skill?.valid === true && !skill.enabled,
  cut: ({ decision }) => decision !== undefined && (isCut(decision) || decision.isCapped === true),
  review: ({ skill }) => skill?.needsReview === true,
  new: ({ key }, { changes }) => changes?.get(key) === 'added',
  changed: ({ key }, { changes }) => changes?.get(key) === 'edited',
  flagged: ({ skill }) => skill !== undefined && skill.issues.length + skill.hints.length > 0,
  powered: ({ powers }) => powers !== undefined,
  duplicate: (row, { isSpare }) => row.skill !== undefined && isSpare(row),
  used: ({ use }) => use !== undefined && use.count > 0,
  unused: ({ use }) => use?.count === 0,
};

const searchText = (row: Row) =>
  foldText(`${row.skill?.ref ?? `${row.scope}:${row.source}:${row.id}`}\n${row.name}\n${row.description}`);

// Rows are made anew after each change. A fingerprint outlives them, and belongs to one copy.
const knownTexts = new WeakMap<object, string>();

function textOf(row: Row): string {
  const owner = row.skill?.fingerprint ?? row;
  let text = knownTexts.get(owner);
  if (text === undefined) {
    text = searchText(row);
    knownTexts.set(owner, text);
  }
  return text;
}

const VERDICT_TESTS = new Map(
  [...VERDICT_TERMS].map(([word, verdicts]): [string, RowTest] => [word, ({ verdict }) => verdicts.includes(verdict)]),
);

/** The values of `status` in JSON. */
const STATUS_TESTS = Object.entries({
  advertised: 'advertised',
  budget: 'budget',
  'over-budget': 'budget',
  dormant: 'dormant',
  manual: 'manual',
  'host-incompatible': 'host_incompatible',
  disabled: 'disabled',
  shadowed: 'shadowed',
  invalid: 'invalid',
  unseen: 'unseen',
  'blocked-path': 'blocked_path',
  'read-failed': 'read_failed',
}).map(([word, wanted]): [string, RowTest] => [word, ({ status }) => status === wanted]);

const POWER_TESTS = Object.keys(POWER_WORDS).map((kind): [string, RowTest] => [
  kind.replace('_', '-'),
  ({ powers }) => powers?.kinds.includes(kind as PowerKind) === true,
]);

/** A value may be cut short, so that a filter narrows while it is typed. Nothing if it starts none of the words. */
function anyStartingWith(value: string, tests: Iterable<[string, RowTest]>): RowTest | undefined {
  const start = value.replaceAll('_', '-');
  const meant = [...tests].filter(([word]) => word.startsWith(start));
  return meant.length > 0 ? (row) => meant.some(([, test]) => test(row)) : undefined;
}

function valueTest(value: string): Test<string | undefined> {
  const matches = isGlob(value) ? globTest(value) : (text: string) => foldText(text).startsWith(value);
  return (text) => text !== undefined && matches(text);
}

/** Whether it can only be meant as a filter: it has a field, a negation or several terms. */
export const isFilterSyntax = (text: string) =>
  /^!|[\s|]/.test(text) ||
  fieldTest(/^(\w+):/.exec(foldText(text))?.[1] ?? '', '', { isSpare: () => false }) !== undefined;

function fieldTest(field: string, value: string, facts: Facts): Result<RowTest> | undefined {
  const known = (test: RowTest | undefined, choices: readonly string[]) =>
    test ? ok(test) : refuse('bad_filter', `${field}: takes ${choices.join(', ')}.`);
  if (field === 'scope' || field === 'source') {
    const matches = valueTest(value);
    return ok((row) => matches(row[field]));
  }
  if (field === 'plugin') {
    // The ref of a plugin's skill starts with this word too, and may be typed as text.
    const matches = valueTest(value);
    return ok((row) => matches(row.skill?.plugin) || textOf(row).includes(`plugin:${value}`));
  }
  if (field === 'from') {
    const matches = isGlob(value) ? globTest(value) : (source: string) => foldText(source).includes(value);
    return ok((row) => {
      const origin = row.skill && originOf(row.view, row.skill);
      return origin !== undefined && (matches(origin.source) || foldText(origin.url ?? ' ') === value);
    });
  }
  if (field === 'status')
    return known(anyStartingWith(value, STATUS_TESTS) ?? anyStartingWith(value, VERDICT_TESTS), [
      ...VERDICT_TERMS.keys(),
    ]);
  if (field === 'power')
    return known(
      anyStartingWith(value, POWER_TESTS),
      POWER_TESTS.map(([word]) => word),
    );
  if (field === 'is') {
    const traits = Object.entries(TRAITS)
      .filter(([trait]) => !SLOW_TRAITS.includes(trait) || value.length > 1)
      .map(([trait, test]): [string, RowTest] => [trait, (row) => test(row, facts)]);
    return known(anyStartingWith(value, traits) ?? anyStartingWith(value, VERDICT_TESTS), [
      ...TRAIT_NAMES,
      'or a verdict',
    ]);
  }
  return undefined;
}

export const namesMatch = (row: Row, matches: Test<string>) =>
  [row.id, row.id.slice(row.id.lastIndexOf(':') + 1), row.name, row.key].some((name) => matches(name));

/** A word is looked for in the text. It also matches the rows whose verdict it is, and as a glob, those that it names. */
function wordTest(word: string): RowTest {
  const hasVerdict = VERDICT_TESTS.get(word);
  if (hasVerdict) return (row) => hasVerdict(row) || textOf(row).includes(word);
  if (!isGlob(word)) return (row) => textOf(row).includes(word);
  const matches = globTest(word);
  return (row) => namesMatch(row, matches) || textOf(row).includes(word);
}

function termTest(term: string, facts: Facts): Result<RowTest> {
  const [, field = '', value = ''] = /^(\w+):(.*)$/.exec(term) ?? [];
  return fieldTest(field, value, facts) ?? ok(wordTest(term));
}

/**
 * Makes one term of each group's name in a filter, and gives the test of each. A name of one word also matches the
 * text, as a verdict does.
 */
function findGroupTerms(filter: string, view: LibraryView | undefined) {
  const tests = new Map<string, RowTest>();
  let text = foldText(filter);
  if (!view || filterTerms(filter).every((term) => /^(is|status|scope|source|plugin):/.test(term.text)))
    return { text, tests };
  for (const [name, places] of placesByName(view)) {
    if (!text.includes(name)) continue;
    const term = name.replace(/\s/g, '\0');
    text = text.replace(
      new RegExp(`(?<=^|[\\s!|])${name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?=$|[\\s|])`, 'g'),
      () => term,
    );
    tests.set(
      term,
      (row) => places.some(({ place }) => place === sourceOrPlaceOf(view, row)) || textOf(row).includes(term),
    );
  }
  return { text, tests };
}

/** Some findings are about a skill's body, which only a full scan reads. */
export const scanDepthFor = (filter = ''): ScanDepth =>
  filterTerms(filter).some(({ text }) => abbreviates(text, 'flagged')) ? 'full' : 'head';

/**
 * Words, globs, `!word`, `a or b`, `status:dropped`, `scope:user`, `source:agents`, `plugin:science`, `from:acme`, `is:pinned`.
 * `hasUsage` says that the rows carry their usage. Without that, `!is:used` would match them all, so it is refused.
 * With `view`, the names of its groups are terms too.
 */
export function parseFilter(
  filter: string,
  isSpare: Facts['isSpare'],
  hasUsage = false,
  changes?: Facts['changes'],
  view?: LibraryView,
): Result<RowTest> {
  const onChanges = !changes && filterTerms(filter).find(({ text }) => isChangeTerm(text));
  if (onChanges)
    return refuse('changes_unknown', `What has changed is not known here, so ${onChanges.text} cannot match.`);
  const groups = findGroupTerms(filter, view);
  const compiled = compileFilter(groups.text, (term) => {
    const inGroup = groups.tests.get(term);
    return inGroup ? ok(inGroup) : termTest(term, { isSpare, changes });
  });
  // Until the powers are read, `!is:powered` would match every row.
  const test: Result<RowTest> =
    compiled.ok && needsPowers(filter)
      ? ok((row) => row.skill !== undefined && row.view.powers !== undefined && compiled.value(row))
      : compiled;
  const onUsage = filterTerms(filter).find(({ text }) => isUsageTerm(text));
  if (!test.ok || !onUsage) return test;
  if (!hasUsage) return refuse('usage_unknown', `Usage is unknown here, so ${onUsage.text} cannot match.`);
  return ok((row) => row.use !== undefined && test.value(row));
}
