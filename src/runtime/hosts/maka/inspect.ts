import type { Environment } from '../../environment.ts';
import { readStart } from '../../files.ts';
import { describeBytes, LIMITS } from '../../limits.ts';
import { errorMessage } from '../../result.ts';
import { contentHints } from '../../skills/content-hints.ts';
import { bodyOf, lineAt, splitFrontmatter } from '../../skills/frontmatter.ts';
import type { Scanner } from '../../skills/scanner.ts';
import type { FoundSkill, Hint, Issue, Root } from '../../skills/types.ts';
import { formatNumber } from '../../wording.ts';
import { provenanceOf } from './provenance.ts';

const MOST_BODY_CODE_POINTS = 24_000;

interface WholeFile {
  issue?: Issue;
  hints: Hint[];
}

/** Adds to the skills of one root all that takes a whole file to learn. None of it changes a verdict. */
export async function inspect(env: Environment, scanner: Scanner, root: Root, skills: FoundSkill[]): Promise<void> {
  const cache = scanner.table<WholeFile>(`maka bodies ${root.path}`);
  for (const skill of skills) {
    const { id, fingerprint } = skill;
    try {
      const { issue, hints } = cache.get(id, fingerprint) ?? cache.fill(id, fingerprint, () => readWhole(skill));
      if (issue) skill.issues = [...skill.issues, issue];
      if (hints.length > 0) skill.hints = [...skill.hints, ...hints];
    } catch (error) {
      skill.hints = [...skill.hints, notChecked(errorMessage(error))];
    }
    if (root.scope === 'workspace') skill.provenance = provenanceOf(env, scanner, skill);
  }
  await cache.save();
}

const notChecked = (cause: string): Hint => ({
  code: 'body_not_checked',
  message: `The body was not checked: ${cause}.`,
});

function readWhole(skill: FoundSkill): WholeFile {
  const { bytes, whole } = readStart(skill.path, LIMITS.fileBytes);
  const text = bytes.toString();
  const hasFields = !skill.issues.some(({ field }) => field === 'frontmatter');
  const issue = hasFields ? oversizedBody(text) : undefined;
  if (!whole) return { issue, hints: [notChecked(`the file is over the limit of ${describeBytes(LIMITS.fileBytes)}`)] };
  return { issue, hints: hasFields ? contentHints(bytes, text) : [] };
}

function oversizedBody(text: string): Issue | undefined {
  if (text.length <= MOST_BODY_CODE_POINTS) return undefined;
  // A code point takes two units at most, so this much settles it.
  const start = bodyOf(text).slice(0, 2 * MOST_BODY_CODE_POINTS + 2);
  const split = splitFrontmatter(text);
  if (split.kind !== 'block' || [...start].length <= MOST_BODY_CODE_POINTS) return undefined;
  return {
    code: 'body_too_large',
    severity: 'warning',
    field: 'body',
    message: `The body is over ${formatNumber(MOST_BODY_CODE_POINTS)} characters, and Maka cuts it there when it loads.`,
    line: lineAt(text, split.bodyStart),
  };
}
