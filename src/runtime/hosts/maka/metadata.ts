import { describeBytes, LIMITS } from '../../limits.ts';
import { type Diagnosis, diagnoseMissing, diagnoseYaml, salvageUnclosedLabels } from '../../skills/diagnose.ts';
import { readHead, splitFrontmatter } from '../../skills/frontmatter.ts';
import { traitsOf } from '../../skills/traits.ts';
import type { Metadata } from '../../skills/types.ts';
import { parseYamlBlock } from '../../skills/yaml-block.ts';
import { validateFields } from './fields.ts';

export function readMetadata(file: string): Metadata {
  const { bytes, whole } = readHead(file);
  return parseMetadata(bytes, whole);
}

/** Maka's verdict on the content of a SKILL.md. It is never cached: only a file has a fingerprint. */
export function parseMetadata(bytes: Buffer, whole = true): Metadata {
  const split = splitFrontmatter(bytes.toString());
  if (split.kind === 'missing') return refused('missing_frontmatter', diagnoseMissing(bytes));
  if (split.kind === 'unclosed') {
    const message = whole
      ? 'The frontmatter that opens here is never closed. End it with a --- line.'
      : `The frontmatter does not end within the ${describeBytes(LIMITS.frontmatterBytes)} that skilltop reads of it.`;
    return refused('malformed_frontmatter', { ...salvageUnclosedLabels(split.yaml), message, line: 1 });
  }
  const block = parseYamlBlock(split.yaml);
  if (!block.ok) return refused('malformed_frontmatter', diagnoseYaml(split.yaml, block.fault));
  const { hints, ...verdict } = validateFields(block.fields, block.lineOf);
  return { ...verdict, hints: [...block.hints, ...hints], traits: traitsOf(block.fields) };
}

const refused = (code: string, { name, description, message, line }: Diagnosis): Metadata => ({
  name,
  description,
  valid: false,
  declaredTools: [],
  requiredTools: [],
  requiredCapabilities: [],
  issues: [{ code, severity: 'error', field: 'frontmatter', message, line }],
  hints: [],
});
