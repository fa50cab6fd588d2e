// How pi reads a skill's frontmatter: as strict YAML with no repair, in which only the description is required.
import path from 'node:path';
import type { Problem } from '../../model/problem.ts';
import { formatNumber } from '../../model/wording.ts';
import { diagnoseMissing, diagnoseUnclosed, diagnoseYaml } from '../../scan/diagnose.ts';
import type { Reader } from '../../scan/file-table.ts';
import { readHead, traitsOf } from '../../scan/frontmatter.ts';
import {
  buildMetadata,
  findMiswrittenFields,
  ignoredFieldHints,
  invalidMetadata,
  requireText,
} from '../../scan/reader.ts';
import { parseYamlBlock, type YamlFields } from '../../scan/yaml.ts';
import type { PiReading } from './discovery.ts';
import { LABEL } from './outline.ts';

const HIDES = 'disable-model-invocation';
const KNOWN_FIELDS = { name: 'the skill is named after its folder', [HIDES]: 'the model gets the skill' };
/** pi warns of a longer value at each start, and sends it whole. */
const LONGEST = { name: 64, description: 1024 };
const ODD_NAME = `${LABEL} warns of a name that is not small letters and digits joined by single hyphens.`;

function judge(file: string, block: YamlFields, yaml: string): PiReading {
  const { fields, lineOf } = block;
  const text = (field: string) => (typeof fields[field] === 'string' ? fields[field] : '');
  const labels = { name: text('name') || path.basename(path.dirname(file)), description: text('description') };
  const warning = (code: string, field: string, message: string): Problem => ({
    code,
    severity: 'warning',
    field,
    message,
    line: lineOf.get(field),
  });

  const issues = requireText(LABEL, block, ['description']);
  if (!/^[a-z\d]+(-[a-z\d]+)*$/.test(labels.name)) issues.push(warning('invalid_name', 'name', ODD_NAME));
  for (const field of ['name', 'description'] as const) {
    const message = `${LABEL} warns of a ${field} of more than ${formatNumber(LONGEST[field])} characters.`;
    if (labels[field].length > LONGEST[field]) issues.push(warning(`${field}_too_long`, field, message));
  }

  const traits = traitsOf(fields);
  const hints = [
    ...block.hints,
    ...findMiswrittenFields(LABEL, KNOWN_FIELDS, fields, lineOf),
    ...ignoredFieldHints(LABEL, yaml, { ...traits, userOnly: undefined }),
  ];
  if (traits?.userOnly && typeof (fields[HIDES] ?? true) !== 'boolean')
    hints.push(
      warning('miswritten_field', HIDES, `${LABEL} obeys ${HIDES} only as a plain true, so the model gets the skill.`),
    );
  const metadata = buildMetadata(labels, fields, issues, hints, traits);
  return fields[HIDES] === true ? { ...metadata, isHidden: true } : metadata;
}

/** The block runs from the file's fifth character to the next line that starts with `---`, whatever follows there. */
export const readMetadata: Reader<PiReading>['readMetadata'] = (file, read) => {
  const { bytes, whole } = readHead(file, read);
  const text = bytes
    .toString()
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n');
  if (!text.startsWith('---')) return invalidMetadata('missing_frontmatter', diagnoseMissing(bytes));
  const end = text.indexOf('\n---');
  const yaml = text.slice(0, end < 0 ? undefined : end).replace(/^---(?: *\n|.)?/, '');
  if (end < 0) return invalidMetadata('malformed_frontmatter', diagnoseUnclosed(yaml, whole));
  const block = parseYamlBlock(yaml, { allowAliases: true, allowWarnings: true });
  return block.ok
    ? judge(file, block, yaml)
    : invalidMetadata('malformed_frontmatter', diagnoseYaml(yaml, block.fault));
};
