import type { Environment } from '../../environment.ts';
import type { Problem } from '../../model/problem.ts';
import type { FoundSkill, Root } from '../../model/skill.ts';
import { addWholeFileFindings } from '../../skills/content.ts';
import { bodyOf, lineAt, splitFrontmatter } from '../../skills/frontmatter.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { formatNumber } from '../../wording.ts';
import { provenanceOf } from './provenance.ts';

const MOST_BODY_CODE_POINTS = 24_000;

/** Adds to the skills of one root all that takes a whole file to learn. None of it changes a verdict. */
export async function inspect(env: Environment, scanner: Scanner, root: Root, skills: FoundSkill[]): Promise<void> {
  await addWholeFileFindings(scanner, `maka bodies ${root.path}`, skills, oversizedBody);
  if (root.scope === 'workspace') for (const skill of skills) skill.provenance = provenanceOf(env, scanner, skill);
}

function oversizedBody(text: string): Problem | undefined {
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
