import type { ReadStart } from '../files.ts';
import { describeBytes, LIMITS } from '../limits.ts';
import { errorMessage } from '../result.ts';
import { contentHints } from './content-hints.ts';
import { textOf } from './encoding.ts';
import type { Scanner } from './scanner.ts';
import type { FoundSkill, Hint, Issue } from './types.ts';

interface WholeFile {
  issue?: Issue;
  hints: Hint[];
}

type BodyRule = (text: string) => Issue | undefined;

/** Adds the findings that take a whole file to make. None of them changes a verdict. */
export async function addWholeFileFindings(
  scanner: Scanner,
  tableName: string,
  skills: readonly FoundSkill[],
  bodyRule?: BodyRule,
): Promise<void> {
  const cache = scanner.table<WholeFile>(tableName);
  for (const skill of skills) {
    const { ref, fingerprint } = skill;
    try {
      const { issue, hints } = cache.through(ref, fingerprint, () =>
        readWhole(skill, scanner.readerOf(fingerprint), bodyRule),
      );
      if (issue) skill.issues = [...skill.issues, issue];
      if (hints.length > 0) skill.hints = [...skill.hints, ...hints];
    } catch (error) {
      skill.hints = [...skill.hints, notChecked(errorMessage(error))];
    }
  }
  await cache.save();
}

const notChecked = (cause: string): Hint => ({
  code: 'body_not_checked',
  message: `The body was not checked: ${cause}.`,
});

function readWhole(skill: FoundSkill, read: ReadStart, bodyRule: BodyRule | undefined): WholeFile {
  const { bytes, whole } = read(skill.path, LIMITS.fileBytes);
  const text = textOf(bytes);
  const hasFields = !skill.issues.some(({ field, severity }) => field === 'frontmatter' && severity === 'error');
  const issue = hasFields ? bodyRule?.(text) : undefined;
  if (!whole) return { issue, hints: [notChecked(`the file is over the limit of ${describeBytes(LIMITS.fileBytes)}`)] };
  return { issue, hints: hasFields ? contentHints(bytes, text) : [] };
}
