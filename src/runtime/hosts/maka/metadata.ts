// Maka's rules for the fields of a skill's frontmatter.

import type { ReadStart } from '../../disk/files.ts';
import type { Problem } from '../../model/problem.ts';
import type { Metadata } from '../../model/skill.ts';
import { excerpt, formatNumber } from '../../model/wording.ts';
import { readHead } from '../../scan/frontmatter.ts';
import { buildMetadata, describeValue, findMiswrittenFields, readYamlFrontmatter } from '../../scan/reader.ts';
import type { YamlFields } from '../../scan/yaml.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters that Maka drops
const DROPPED_CONTROLS = /[\x00-\x08\x0B\x0C\x0E-\x1F\x7F]/g;

/** Nothing for a value that is not text. */
const cleanText = (value: unknown) =>
  typeof value === 'string' ? value.replace(DROPPED_CONTROLS, '').trim() : undefined;

/** A YAML tag can also make a set, a date or bytes, and none of those counts. */
const isMapping = (value: unknown): value is object =>
  value != null && Object.getPrototypeOf(value) === Object.prototype;

function asWord(value: unknown): string | undefined {
  const text = cleanText(value);
  return text && !/\s/.test(text) ? text : undefined;
}

function asList(value: unknown): unknown[] | undefined {
  if (typeof value === 'string') return value.trim().split(/[\s,]+/);
  return Array.isArray(value) ? value : undefined;
}

const OPTIONAL_TEXTS = ['license', 'compatibility', 'category'];
const LISTS = ['allowed-tools', 'required-tools', 'required-capabilities'];
const REQUIREMENTS = {
  'required-tools': 'the skill is offered without them',
  'required-capabilities': 'the skill is offered without them',
};
const KNOWN_FIELDS = new Set(['name', 'description', 'metadata', ...OPTIONAL_TEXTS, ...LISTS]);
const MOST_CODE_POINTS: Record<string, number> = { name: 64, description: 1024, compatibility: 500 };

export const readMetadata = (file: string, read: ReadStart) => readYamlFrontmatter(readHead(file, read), checkFields);

function checkFields({ fields, lineOf, hints }: YamlFields): Metadata {
  const issues: Problem[] = [];
  const report = (severity: Problem['severity'], code: string, field: string, message: string, key = field) =>
    issues.push({ code, severity, field, message, line: lineOf.get(key) ?? 1 });
  const invalidCode = (field: string) => `invalid_${field.replaceAll('-', '_')}`;

  function checkLength(field: string, text: string): string {
    const most = MOST_CODE_POINTS[field] ?? Number.POSITIVE_INFINITY;
    const length = text.length > most ? [...text].length : text.length;
    if (length > most) {
      const message = `${field} has ${formatNumber(length)} characters, over the ${formatNumber(most)} that Maka advises.`;
      report('warning', `${field}_too_long`, field, message);
    }
    return text;
  }

  function requiredText(field: string): string {
    const value = fields[field] ?? '';
    const text = cleanText(value);
    if (text) return checkLength(field, text);
    if (text === undefined) {
      report(
        'error',
        invalidCode(field),
        field,
        `YAML reads ${field} as ${describeValue(value)}, not as text. Quote it.`,
      );
      return typeof value === 'object' ? '' : String(value);
    }
    const miswritten = Object.keys(fields).find((key) => key !== field && key.toLowerCase() === field);
    const message = miswritten ? `"${miswritten}" must be written in lower case.` : `${field} is missing or empty.`;
    report('error', `missing_${field}`, field, message, miswritten);
    return (miswritten && cleanText(fields[miswritten])) || '';
  }

  function nameList(field: string, severity: Problem['severity']): string[] {
    const value = fields[field] ?? '';
    if (value === '') return [];
    const items = asList(value)?.map(asWord);
    if (!items)
      report(severity, invalidCode(field), field, `${field} is ${describeValue(value)}, and must be a list of names.`);
    else if (items.includes(undefined)) {
      report(severity, invalidCode(field), field, `${field} has an item that is empty, is not text or holds a space.`);
    }
    return [...new Set(items?.filter((item) => item !== undefined))];
  }

  const name = requiredText('name');
  const description = requiredText('description');
  const declaredTools = nameList('allowed-tools', 'warning');
  const requiredTools = nameList('required-tools', 'error');
  const requiredCapabilities = nameList('required-capabilities', 'error');

  for (const field of OPTIONAL_TEXTS.filter((key) => key in fields)) {
    const text = cleanText(fields[field]);
    if (text) checkLength(field, text);
    else report('warning', invalidCode(field), field, `${field} is blank or not text, so Maka ignores it.`);
  }

  if ('metadata' in fields) {
    const entries = isMapping(fields.metadata) ? Object.entries(fields.metadata) : undefined;
    if (!entries) report('warning', 'invalid_metadata', 'metadata', 'metadata must hold "key: value" lines.');
    for (const [key, value] of entries ?? []) {
      if (typeof value === 'string') continue;
      const message = `metadata.${excerpt(key)} is ${describeValue(value)}, and Maka keeps only text.`;
      report('warning', 'invalid_metadata', `metadata.${key}`, message, 'metadata');
    }
  }

  hints.push(...findMiswrittenFields('Maka', REQUIREMENTS, fields, lineOf));
  for (const key of Object.keys(fields)) {
    if (KNOWN_FIELDS.has(key)) continue;
    report('warning', 'unsupported_field', key, `Maka ignores the field "${excerpt(key)}".`);
  }
  if (fields['disable-model-invocation'] === true) {
    const message = 'Maka does not honour disable-model-invocation. Disable the skill to keep it from the model.';
    const field = 'disable-model-invocation';
    hints.push({ code: 'not_portable', severity: 'note', field, message, line: lineOf.get(field) });
  }

  // Maka splits `allowed-tools` in its own way.
  const lists = { declaredTools, requiredTools, requiredCapabilities };
  return Object.assign(buildMetadata({ name, description }, fields, issues, hints), lists);
}
