import type { Problem } from '../model/problem.ts';
import type { Traits } from '../model/skill.ts';
import { lineAt } from './frontmatter.ts';
import { FIRST_BLOCK_LINE, parseYamlBlock } from './yaml.ts';

export const lineOfField = (yaml: string, field: string) =>
  lineAt(yaml, yaml.search(new RegExp(`^["']?${field}["']?[ \\t]*:`, 'im'))) + FIRST_BLOCK_LINE - 1;

/** For a host that has none of the fields that gate a skill elsewhere. */
export function ignoredGates(host: string, yaml: string, { userOnly, modelOnly, paths }: Traits = {}): Problem[] {
  return Object.entries({ 'disable-model-invocation': userOnly, 'user-invocable': modelOnly, paths })
    .filter(([, isGiven]) => isGiven)
    .map(([field]) => ({
      code: 'foreign_field',
      severity: 'note',
      message: `${host} ignores ${field}.`,
      line: lineOfField(yaml, field),
    }));
}

/** Text that a `#` turns into a comment. */
export function lostTails(yaml: string): Problem[] {
  const block = /\s#/.test(yaml) ? parseYamlBlock(yaml, { lenient: true }) : undefined;
  return block?.ok ? block.hints : [];
}
