import type { ReadStart } from '../../files.ts';
import type { Metadata } from '../../model/skill.ts';
import { diagnoseMissing, diagnoseUnclosed, diagnoseYaml, refused } from '../../skills/diagnose.ts';
import { readHead, splitFrontmatter, traitsOf } from '../../skills/frontmatter.ts';
import { parseYamlBlock } from '../../skills/yaml.ts';
import { validateFields } from './fields.ts';

export function readMetadata(file: string, read: ReadStart): Metadata {
  const { bytes, whole } = readHead(file, read);
  return parseMetadata(bytes, whole);
}

/** Maka's verdict on the content of a SKILL.md. It is never cached: only a file has a fingerprint. */
export function parseMetadata(bytes: Buffer, whole = true): Metadata {
  const split = splitFrontmatter(bytes.toString());
  if (split.kind === 'missing') return refused('missing_frontmatter', diagnoseMissing(bytes));
  if (split.kind === 'unclosed') return refused('malformed_frontmatter', diagnoseUnclosed(split.yaml, whole));
  const block = parseYamlBlock(split.yaml);
  if (!block.ok) return refused('malformed_frontmatter', diagnoseYaml(split.yaml, block.fault));
  const { hints, ...verdict } = validateFields(block.fields, block.lineOf);
  return { ...verdict, hints: [...block.hints, ...hints], traits: traitsOf(block.fields) };
}
