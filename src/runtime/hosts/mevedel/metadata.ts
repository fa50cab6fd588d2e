import path from 'node:path';
import type { ReadStart } from '../../files.ts';
import { LIMITS } from '../../limits.ts';
import type { Problem } from '../../model/problem.ts';
import type { Metadata } from '../../model/skill.ts';
import { type Diagnosis, diagnoseMissing, diagnoseUnclosed, diagnoseYaml, refused } from '../../skills/diagnose.ts';
import { readHead, splitFrontmatter } from '../../skills/frontmatter.ts';
import { parseYamlBlock } from '../../skills/yaml.ts';
import { type Frontmatter, metadataOf } from './fields.ts';
import { firstParagraph } from './first-paragraph.ts';

const NO_FIELDS: Frontmatter = { fields: {}, lineOf: new Map(), hints: [] };
const isBlankYaml = (yaml: string) => !/^[ \t]*[^#\s]/m.test(yaml);

/** mevedel's verdict on a SKILL.md. Its name is never empty, since the folder's stands in. */
export function readMetadata(file: string, read: ReadStart): Metadata {
  const folder = path.basename(path.dirname(file));
  const { bytes, whole } = readHead(file, read);
  const text = bytes.toString();
  const split = splitFrontmatter(text);
  const invalid = (code: string, diagnosis: Diagnosis) =>
    refused(code, { ...diagnosis, name: diagnosis.name || folder });
  const paragraphFrom = (start: number) => () =>
    firstParagraph(whole ? text : read(file, 2 * LIMITS.frontmatterBytes).bytes.toString(), start);

  if (split.kind === 'unclosed') return invalid('malformed_frontmatter', diagnoseUnclosed(split.yaml, whole));
  if (split.kind === 'missing') {
    const diagnosis = diagnoseMissing(bytes);
    if (diagnosis.cause === 'encoding') return invalid('unreadable_encoding', diagnosis);
    const metadata = metadataOf(NO_FIELDS, folder, paragraphFrom(0));
    // Labels in a file without frontmatter are fields that lack their --- lines.
    const isPlain = diagnosis.cause === 'absent' && !diagnosis.name && !diagnosis.description;
    return isPlain ? metadata : { ...metadata, issues: [ignored(diagnosis), ...metadata.issues] };
  }
  if (isBlankYaml(split.yaml)) return metadataOf(NO_FIELDS, folder, paragraphFrom(split.bodyStart));
  const block = parseYamlBlock(split.yaml, { allowAliases: true });
  if (!block.ok) return invalid('malformed_frontmatter', diagnoseYaml(split.yaml, block.fault));
  return metadataOf(block, folder, paragraphFrom(split.bodyStart));
}

/** A file needs no frontmatter, so one that is out of place is no error. It is only lost. */
const ignored = ({ message, line }: Diagnosis): Problem => ({
  code: 'misplaced_frontmatter',
  severity: 'warning',
  field: 'frontmatter',
  message: `${message} As it is, mevedel reads none of its fields.`,
  line,
});
