// How Copilot CLI reads a skill or a command file: as libyaml does, with strict types and no repair.
import path from 'node:path';
import { isMap, isScalar } from 'yaml';
import type { ReadStart } from '../../disk/files.ts';
import { LIMITS } from '../../model/limits.ts';
import { type Metadata, SKILL_FILE } from '../../model/skill.ts';
import { formatNumber } from '../../model/wording.ts';
import { diagnoseMissing, diagnoseUnclosed, diagnoseYaml, lostFrontmatterHints } from '../../scan/diagnose.ts';
import { lineAt, readHead, splitFrontmatter, traitsOf } from '../../scan/frontmatter.ts';
import {
  buildMetadata,
  checkFieldTypes,
  commentHints,
  type FieldType,
  findMiswrittenFields,
  ignoredFieldHints,
  invalidMetadata,
  lineOfField,
} from '../../scan/reader.ts';
import { findForbidden, parseLoosely, toPlainValue, type YamlFault } from '../../scan/yaml.ts';
import { escapeXml } from '../catalogs.ts';
import type { Reading } from './discovery.ts';
import { LABEL } from './outline.ts';

const LONGEST_DESCRIPTION = 1024;
const NAME = /^[a-z\d][\w .:-]{0,63}$/i;
const NAME_RULE =
  'start with a letter or digit, and have at most 64 letters, digits, spaces, hyphens, underscores, dots and colons';

/** One value of another type makes the file invalid. */
const COMMAND_FIELDS: Record<string, FieldType> = {
  name: 'text',
  description: 'text',
  'argument-hint': 'text or empty',
  'allowed-tools': 'text or a list of texts',
  'disable-model-invocation': 'true or false',
};
const SKILL_FIELDS: Record<string, FieldType> = { ...COMMAND_FIELDS, 'user-invocable': 'true or false' };

const WHEN_MISWRITTEN = { description: '', 'allowed-tools': '', 'disable-model-invocation': 'the model can invoke it' };

/** A block that is no mapping counts as an empty one. */
function parseFields(yaml: string): { fields: Record<string, unknown> } | { fault: YamlFault } {
  const parsed = parseLoosely(yaml.replace(/[\r\x85\u2028\u2029]/g, '\n'));
  if (!parsed.ok) return { fault: { message: parsed.message, line: parsed.line + 1 } };
  const { document, source } = parsed;
  const repeated = findForbidden(document.contents, () => true, false);
  if (repeated) return { fault: { message: repeated.message, line: lineAt(source, repeated.offset ?? 0) + 1 } };
  if (!isMap(document.contents)) return { fields: {} };
  const last = document.contents.items.at(-1)?.value;
  // The client cuts the block before its last line break, so a text that reaches the closing line does not end in one.
  if (isScalar(last) && last.type?.startsWith('BLOCK') && last.range?.[1] === source.length && /\S[ \t]*$/.test(source))
    last.value = String(last.value).replace(/\n$/, '');
  for (const { value } of document.contents.items)
    if (isScalar(value) && /^[-+]?0\d+$/.test(value.source ?? '')) value.value = value.source;
  return { fields: toPlainValue(document, source) };
}

/** The first three lines of text, without headings. */
function describeByBody(text: string): string {
  const split = splitFrontmatter(text);
  const lines = text.slice(split.kind === 'block' ? split.bodyStart : 0).split('\n');
  // Unlike `trim`, the client keeps a byte order mark.
  const trimmed = lines.map((line) => line.replace(/^[^\S\uFEFF]+/, '').trimEnd());
  const start = trimmed.filter((line) => line && !line.startsWith('#')).slice(0, 3);
  return start
    .join(' ')
    .slice(0, LONGEST_DESCRIPTION)
    .replace(/[\uD800-\uDBFF]$/, '');
}

function judge(file: string, yaml: string, fields: Record<string, unknown>, read: ReadStart): Metadata {
  const isCommand = path.basename(file) !== SKILL_FILE;
  const issues = checkFieldTypes(yaml, fields, isCommand ? COMMAND_FIELDS : SKILL_FIELDS);
  const reject = (code: string, field: string, message: string) =>
    issues.push({ code, severity: 'error', field, message, line: field in fields ? lineOfField(yaml, field) : 1 });
  const byPlace = isCommand ? path.parse(file).name : path.basename(path.dirname(file));
  const name = (typeof fields.name === 'string' ? fields.name : byPlace).trim();
  const whose = 'name' in fields ? 'Its name' : 'Its name, which is taken from its path,';
  if (!NAME.test(name)) reject('invalid_name', 'name', `${whose} must ${NAME_RULE}.`);

  const written = typeof fields.description === 'string' ? fields.description : undefined;
  const description = written ?? describeByBody(read(file, LIMITS.fileBytes).bytes.toString());
  if (description.length > LONGEST_DESCRIPTION) {
    const [size, most] = [description.length, LONGEST_DESCRIPTION].map(formatNumber);
    reject('description_too_long', 'description', `Its description has ${size} characters, and may have ${most}.`);
  }
  const traits = traitsOf(fields);
  const hints = [
    ...commentHints(yaml),
    ...findMiswrittenFields(LABEL, WHEN_MISWRITTEN, fields, undefined),
    ...ignoredFieldHints(LABEL, yaml, { paths: traits?.paths }),
  ];
  if (!('description' in fields) && !isCommand) {
    const message = `It has no description, so ${LABEL} sends the first lines of its body.`;
    hints.push({ code: 'description_from_body', severity: 'warning', field: 'description', message, line: 1 });
  }
  const labels = { name: name.replace(/ +/g, '-'), description };
  const metadata = buildMetadata(labels, fields, issues, hints, traits);
  return fields['disable-model-invocation'] === true ? ({ ...metadata, isHidden: true } as Metadata) : metadata;
}

function readFields(file: string, read: ReadStart): Metadata {
  const { bytes, whole } = readHead(file, read);
  const split = splitFrontmatter(bytes.toString());
  if (split.kind === 'unclosed') return invalidMetadata('malformed_frontmatter', diagnoseUnclosed(split.yaml, whole));
  if (split.kind === 'missing') {
    if (path.basename(file) === SKILL_FILE) return invalidMetadata('missing_frontmatter', diagnoseMissing(bytes));
    // A command file needs no frontmatter.
    return { ...judge(file, '', {}, read), hints: lostFrontmatterHints(bytes) };
  }
  const parsed = parseFields(split.yaml);
  return 'fault' in parsed
    ? invalidMetadata('malformed_frontmatter', diagnoseYaml(split.yaml, parsed.fault))
    : judge(file, split.yaml, parsed.fields, read);
}

export function readMetadata(file: string, read: ReadStart): Reading {
  const metadata = readFields(file, read);
  return { ...metadata, size: escapeXml(metadata.description).length };
}
