// Turns a skill's frontmatter into its metadata: the ready-made reader, and the parts that hosts' own readers share.

import path from 'node:path';
import { distance } from 'fastest-levenshtein';
import { ghOrigin } from '../model/origin.ts';
import type { Problem } from '../model/problem.ts';
import { type Metadata, NONE, plainMetadata, type Traits } from '../model/skill.ts';
import { excerpt } from '../model/wording.ts';
import { type Diagnosis, diagnoseMissing, diagnoseUnclosed, diagnoseYaml, type Labels } from './diagnose.ts';
import type { Reader } from './file-table.ts';
import { lineAt, parseList, readHead, splitFrontmatter, traitsOf } from './frontmatter.ts';
import { FIRST_BLOCK_LINE, parseYamlBlock, type YamlFault, type YamlFields } from './yaml.ts';

export interface FrontmatterRules {
  /** `lenient` takes aliases, merge keys and a key that is given twice. */
  yaml: 'strict' | 'lenient';
  /** The fields that must hold text. Where `name` is not among them, the folder's name stands in for a missing one. */
  required: readonly string[];
  /** What identifies a skill: its `name` field, or the name of its folder. */
  id: 'name' | 'folder';
}

// The space in Bash(git add:*) belongs to its tool.
const TOOL = /[^\s,(]+(?:\([^()]*\))?/g;

export const toolList = (value: unknown) => parseList(value, TOOL);

/** The metadata of frontmatter that the host can read. It is valid unless one of the issues is an error. */
export function buildMetadata(
  { name, description }: Labels,
  fields: Record<string, unknown>,
  issues: readonly Problem[],
  hints: readonly Problem[],
  traits = traitsOf(fields),
): Metadata {
  const valid = issues.every(({ severity }) => severity !== 'error');
  const declaredTools = toolList(fields['allowed-tools']);
  return {
    name,
    description,
    valid,
    declaredTools,
    requiredTools: NONE,
    requiredCapabilities: NONE,
    issues,
    hints,
    traits,
    origin: ghOrigin(fields.metadata),
  };
}

/** The metadata of a file whose frontmatter the host cannot use. */
export const invalidMetadata = (code: string, { name, description, message, line }: Diagnosis): Metadata => ({
  ...plainMetadata(name, description),
  valid: false,
  issues: [{ code, severity: 'error', field: 'frontmatter', message, line }],
});

/** For a host that needs a block of YAML between two `---` lines. `judge` applies its rules to the fields. */
export function readYamlFrontmatter(
  { bytes, whole }: { bytes: Buffer; whole: boolean },
  judge: (block: YamlFields, yaml: string) => Metadata,
  lenient = false,
): Metadata {
  const split = splitFrontmatter(bytes.toString());
  if (split.kind === 'missing') return invalidMetadata('missing_frontmatter', diagnoseMissing(bytes));
  if (split.kind === 'unclosed') return invalidMetadata('malformed_frontmatter', diagnoseUnclosed(split.yaml, whole));
  const block = parseYamlBlock(split.yaml, { lenient });
  return block.ok
    ? judge(block, split.yaml)
    : invalidMetadata('malformed_frontmatter', diagnoseYaml(split.yaml, block.fault));
}

/** The error for a required field that is absent or empty. */
export const missingField = (host: string, field: string, line = 1): Problem => ({
  code: `missing_${field}`,
  severity: 'error',
  field,
  message: `It has no ${field}, which ${host} requires.`,
  line,
});

/** An error for each of these fields that is blank or holds no text. */
export const requireText = (host: string, { fields, lineOf }: YamlFields, required: readonly string[]): Problem[] =>
  required.flatMap((field) => {
    const [value, line] = [fields[field] ?? '', lineOf.get(field) ?? 1];
    if (typeof value === 'string') return value.trim() ? [] : missingField(host, field, line);
    const message = `${field} must be text, and YAML reads it as ${describeValue(value)}. Quote the value.`;
    return { code: `invalid_${field}`, severity: 'error', field, message, line };
  });

const isText = (value: unknown) => typeof value === 'string';

/** The types that a host may demand of a field, by the words that name them in a message. */
const FIELD_TYPES = {
  text: isText,
  'text or empty': (value: unknown) => value === null || isText(value),
  'text or a list of texts': (value: unknown) => [value].flat().every(isText),
  'true or false': (value: unknown) => typeof value === 'boolean',
};

export type FieldType = keyof typeof FIELD_TYPES;

/** An error for each of these fields that is given, and is not of its type. */
export const checkFieldTypes = (yaml: string, fields: Record<string, unknown>, types: Record<string, FieldType>) =>
  Object.entries(types).flatMap(([field, type]): Problem | [] => {
    if (fields[field] === undefined || FIELD_TYPES[type](fields[field])) return [];
    const advice = type === 'true or false' ? ', without quotes' : type.includes('list') ? '' : '. Quote the value';
    const found = isText(fields[field]) ? 'text' : describeValue(fields[field]);
    const message = `YAML reads ${field} as ${found}, and it must be ${type}${advice}.`;
    return { code: 'invalid_field', severity: 'error', field, message, line: lineOfField(yaml, field) };
  });

/** For a host that falls back on reading lines. `fault` says why YAML does not do. */
export const byLineHint = (host: string, { message, line }: YamlFault): Problem => ({
  code: 'repaired_yaml',
  severity: 'warning',
  message: `${host} reads this only line by line. ${message}`,
  line,
});

/** `host` is the label for messages. */
export function standardReader(host: string, rules: FrontmatterRules): Reader {
  function judge(file: string, block: YamlFields, yaml: string): Metadata {
    const { fields, hints } = block;
    const text = (field: string) => (typeof fields[field] === 'string' ? fields[field].trim() : '');
    const issues = requireText(host, block, rules.required);
    const labels = { name: text('name') || path.basename(path.dirname(file)), description: text('description') };
    const traits = traitsOf(fields);
    return buildMetadata(labels, fields, issues, [...hints, ...ignoredFieldHints(host, yaml, traits)], traits);
  }
  return {
    readMetadata: (file, read) =>
      readYamlFrontmatter(readHead(file, read), (block, yaml) => judge(file, block, yaml), rules.yaml === 'lenient'),
  };
}

/** What YAML made of a value that is not text, to complete "YAML reads it as". */
export function describeValue(value: unknown): string {
  if (value === null) return 'empty';
  if (value instanceof Date) return 'a date';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return typeof value === 'boolean' ? 'true or false' : `a ${typeof value}`;
}

export const lineOfField = (yaml: string, field: string) =>
  lineAt(yaml, yaml.search(new RegExp(`^["']?${field}["']?[ \\t]*:`, 'im'))) + FIRST_BLOCK_LINE - 1;

/** In a shorter name, one other letter often makes another word, as `content` and `context`. */
const SHORTEST_WITH_SLIPS = 9;
const lettersOf = (key: string) => key.toLowerCase().replace(/[-_ ]/g, '');

/**
 * A warning for each key that is nearly a field of the host's, where that field is absent. `known` gives for each field
 * what follows from its loss, as a clause or empty.
 */
export function findMiswrittenFields(
  host: string,
  known: Readonly<Record<string, string>>,
  fields: Record<string, unknown>,
  lineOf: ReadonlyMap<string, number> | undefined,
): Problem[] {
  return Object.keys(fields).flatMap((key) => {
    if (Object.hasOwn(known, key)) return [];
    const written = lettersOf(key);
    const meant = Object.keys(known).find((field) => {
      const letters = lettersOf(field);
      const slips = letters.length < SHORTEST_WITH_SLIPS ? 0 : 2;
      // Another start makes another word, as `disallowed-tools` and `enable-model-invocation`.
      const isNear = written[0] === letters[0] && distance(written, letters) <= slips;
      return isNear && !Object.hasOwn(fields, field);
    });
    if (meant === undefined) return [];
    const message = `${host} ignores "${excerpt(key)}"${known[meant] && `, so ${known[meant]}`}. It counts only when written ${meant}.`;
    return { code: 'miswritten_field', severity: 'warning', field: key, message, line: lineOf?.get(key) ?? 1 };
  });
}

/** For a host that ignores the fields with which other hosts restrict who may invoke a skill, and when. */
export function ignoredFieldHints(host: string, yaml: string, { userOnly, modelOnly, paths }: Traits = {}): Problem[] {
  return Object.entries({ 'disable-model-invocation': userOnly, 'user-invocable': modelOnly, paths })
    .filter(([, isGiven]) => isGiven)
    .map(([field]) => ({
      code: 'foreign_field',
      severity: 'note',
      field,
      message: `${host} ignores ${field}.`,
      line: lineOfField(yaml, field),
    }));
}

/** A hint for each value whose end a `#` turns into a comment. */
export function commentHints(yaml: string): Problem[] {
  const block = /\s#/.test(yaml) ? parseYamlBlock(yaml, { lenient: true }) : undefined;
  return block?.ok ? block.hints : [];
}
