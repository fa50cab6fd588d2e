import { abbreviates, compileFilter, filterTerms, isUsageTerm, type Test, TRAIT_NAMES } from '../model/filter.ts';
import { isCut } from '../model/report.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { STATUS_WORDS } from '../model/row.ts';
import { foldText } from '../model/wording.ts';
import type { ScanDepth } from '../scan/scanner.ts';
import type { Row, SkillRow } from './rows.ts';

type RowTest = Test<Row>;

/** Whether a copy can be removed at no loss. Telling that takes every host's roots, so the caller supplies it. */
type SpareTest = Test<SkillRow>;

const TRAITS: Record<(typeof TRAIT_NAMES)[number], (row: Row, isSpare: SpareTest) => boolean> = {
  pinned: ({ skill }) => skill?.pinned === true,
  enabled: ({ skill }) => skill?.valid === true && skill.enabled,
  disabled: ({ skill }) => skill?.valid === true && !skill.enabled,
  cut: ({ decision }) => decision !== undefined && isCut(decision),
  review: ({ skill }) => skill?.needsReview === true,
  flagged: ({ skill }) => skill !== undefined && skill.issues.length + skill.hints.length > 0,
  duplicate: (row, isSpare) => row.skill !== undefined && isSpare(row),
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

/** A value may be cut short, so that a filter narrows while it is typed. */
function fieldTest(field: string, value: string, isSpare: SpareTest): Result<RowTest> | undefined {
  const unknown = (choices: readonly string[]) => refuse('bad_filter', `${field}: takes ${choices.join(', ')}.`);
  if (field === 'scope' || field === 'source') return ok((row) => foldText(row[field]).startsWith(value));
  if (field === 'status') {
    const spelled = Object.entries(STATUS_WORDS).filter(([status, word]) =>
      [status, word.replace(' ', '-'), word.replace(' ', '_')].some((spelling) => spelling.startsWith(value)),
    );
    const statuses = new Set(spelled.map(([status]) => status));
    const choices = Object.values(STATUS_WORDS).map((word) => word.replace('over ', ''));
    return statuses.size > 0 ? ok((row) => statuses.has(row.status)) : unknown(choices);
  }
  if (field === 'is') {
    // Finding duplicates reads whole folders, which typing the start of is:disabled must not set off.
    const isMeant = (trait: string) => trait.startsWith(value) && (trait !== 'duplicate' || value.length > 1);
    const tests = Object.entries(TRAITS).filter(([trait]) => isMeant(trait));
    return tests.length > 0 ? ok((row) => tests.some(([, test]) => test(row, isSpare))) : unknown(TRAIT_NAMES);
  }
  return undefined;
}

function termTest(term: string, isSpare: SpareTest): Result<RowTest> {
  const [, field = '', value = ''] = /^(\w+):(.*)$/.exec(term) ?? [];
  return fieldTest(field, value, isSpare) ?? ok((row) => textOf(row).includes(term));
}

/** Some findings are about a skill's body, which only a full scan reads. */
export const scanDepthFor = (filter = ''): ScanDepth =>
  filterTerms(filter).some(({ text }) => abbreviates(text, 'flagged')) ? 'full' : 'head';

/**
 * Words, `!word`, `status:budget`, `scope:user`, `source:agents`, `is:pinned`. A row must meet every term.
 * `hasUsage` says that the rows carry their usage. Without that, `!is:used` would match them all, so it is refused.
 */
export function parseFilter(filter: string, isSpare: SpareTest, hasUsage = false): Result<RowTest> {
  const test = compileFilter(filter, (term) => termTest(term, isSpare));
  const onUsage = filterTerms(filter).find(({ text }) => isUsageTerm(text));
  if (!test.ok || !onUsage) return test;
  if (!hasUsage) return refuse('usage_unknown', `Usage is unknown here, so ${onUsage.text} cannot match.`);
  return ok((row) => row.use !== undefined && test.value(row));
}
