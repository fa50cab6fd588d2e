// Qwen Code reads frontmatter as YAML, and where that fails anywhere, line by line. Its commands may also be TOML.
import path from 'node:path';
import type { ReadStart } from '../../disk/files.ts';
import { isRecord } from '../../model/collections.ts';
import { LIMITS } from '../../model/limits.ts';
import type { Problem } from '../../model/problem.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { excerpt } from '../../model/wording.ts';
import { diagnoseMissing, diagnoseUnclosed, diagnoseYaml, lostFrontmatterHints } from '../../scan/diagnose.ts';
import { readHead, traitsOf } from '../../scan/frontmatter.ts';
import {
  buildMetadata,
  byLineHint,
  describeValue,
  invalidMetadata,
  lineOfField,
  missingField,
} from '../../scan/reader.ts';
import { parseYamlBlock } from '../../scan/yaml.ts';
import { asText } from '../../settings/json.ts';
import { describeTomlError, parseToml } from '../../settings/toml.ts';
import type { QwenReading, SkillData } from './discovery.ts';
import { LABEL } from './outline.ts';

type Fields = Record<string, unknown>;

const MANUAL = 'disable-model-invocation';

/** The lines of dashes may have nothing after them, not even a space. */
const BLOCK = /^---\n(?:(.*?)\n)??---(?:\n|$)/s;

/** Nothing for a text without frontmatter. */
export function parseFrontmatter(text: string): { yaml: string; fields: Fields; hints: Problem[] } | undefined {
  const block = BLOCK.exec(normalize(text));
  if (!block) return undefined;
  const [, yaml = ''] = block;
  const parsed = parseYamlBlock(yaml, { allowAliases: true, allowWarnings: true });
  const hints = parsed.ok ? parsed.hints : yaml.trim() ? [byLineHint(LABEL, diagnoseYaml(yaml, parsed.fault))] : [];
  const entries = Object.entries(parsed.ok ? parsed.fields : parseByLine(yaml));
  return { yaml, fields: Object.fromEntries(entries.filter(([, value]) => value !== null)), hints };
}

const normalize = (text: string) => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

function parseScalar(text: string): unknown {
  if (/^(true|false|null)$/.test(text)) return JSON.parse(text);
  if (/^".*"$/s.test(text)) return text.slice(1, -1).replaceAll('\\"', '"').replaceAll('\\\\', '\\');
  return text && Number.isFinite(Number(text)) ? Number(text) : text;
}

const ITEM = '  - ';

/**
 * A value is the rest of its line. A key without one takes the items or the keys that are indented below it. Any other line
 * with a colon is a field, however it is indented, and the last of a key counts.
 */
function parseByLine(yaml: string): Fields {
  const lines = yaml.split('\n').filter((line) => !/^\s*(#|$)/.test(line));
  const fields: Fields = Object.create(null);
  let open: unknown[] | Fields | undefined;
  for (const [index, line] of lines.entries()) {
    const [, key = '', value] = /^([^:]*)(?::(.*))?$/s.exec(line)?.map((part) => part?.trim()) ?? [];
    if (line.startsWith(ITEM)) {
      if (Array.isArray(open)) open.push(parseScalar(line.slice(ITEM.length).trim()));
    } else if (isRecord(open) && line.startsWith('  ')) open[key] = parseScalar(value ?? '');
    else {
      const below = value === '' ? (lines[index + 1] ?? '') : '';
      open = below.startsWith(ITEM) ? [] : below.startsWith('  ') ? Object.create(null) : undefined;
      if (open || value) fields[key] = open ?? parseScalar(value ?? '');
    }
  }
  return fields;
}

const withoutNulls = (list: readonly unknown[]) => list.filter((item) => item !== null);

/** A list becomes its items between commas. A mapping has no text, and neither has a list with one. */
function toText(value: unknown = ''): string | undefined {
  if (!Array.isArray(value)) return isRecord(value) ? undefined : String(value);
  const items = withoutNulls(value).map(toText);
  return items.includes(undefined) ? undefined : items.join();
}

const fieldError = (yaml: string, field: string, message: string, code = 'invalid_field'): Problem => ({
  code,
  severity: 'error',
  field,
  message,
  line: lineOfField(yaml, field),
});

const KINDS = {
  text: (value: unknown) => typeof value === 'string',
  'a list of texts': (value: unknown) => Array.isArray(value) && toText(value) !== undefined,
  'true or false': (value: unknown) => typeof value === 'boolean',
};

/** An error for each of these fields that is given, and is not of its kind. */
const checkKinds = (yaml: string, fields: Fields, kinds: Record<string, keyof typeof KINDS>) =>
  Object.entries(kinds)
    .filter(([field, kind]) => fields[field] !== undefined && !KINDS[kind](fields[field]))
    .map(([field, kind]) => {
      const found = typeof fields[field] === 'string' ? 'text' : describeValue(fields[field]);
      return fieldError(yaml, field, `${field} must be ${kind}, and ${LABEL} reads it as ${found}.`);
    });

function toData(fields: Fields, isDormant = false): SkillData | undefined {
  const whenToUse = asText(fields.when_to_use);
  const heldBack = fields[MANUAL] === true || fields[MANUAL] === 'true' ? 'manual' : isDormant ? 'dormant' : undefined;
  return whenToUse || heldBack ? { whenToUse, heldBack } : undefined;
}

const LEAVES_PROJECT = /^([/\\]|[a-z]:)|(^|[/\\])\.\.([/\\]|$)/i;

function judgeSkill({ yaml, fields, hints }: NonNullable<ReturnType<typeof parseFrontmatter>>): QwenReading {
  const [name = '', description = ''] = [toText(fields.name), toText(fields.description)];
  const issues = Object.entries({ name, description })
    .filter(([, text]) => text.trim() === '')
    .map(([field]) =>
      toText(fields[field]) === undefined
        ? fieldError(yaml, field, `${field} must be text, and not a mapping. Quote the value.`, `invalid_${field}`)
        : missingField(LABEL, field),
    );
  if (name.trim() && !/^[\p{L}\p{N}_:.-]+$/u.test(name))
    issues.push(
      fieldError(
        yaml,
        'name',
        `A name may have only letters, digits and the signs _ : . and -, unlike "${excerpt(name)}".`,
        'invalid_name',
      ),
    );
  issues.push(
    ...checkKinds(yaml, fields, { allowedTools: 'a list of texts', paths: 'a list of texts', model: 'text' }),
  );
  const globs = Array.isArray(fields.paths)
    ? withoutNulls(fields.paths).flatMap((glob) => toText(glob)?.trim() || [])
    : [];
  const outside = globs.find((glob) => LEAVES_PROJECT.test(glob));
  if (outside) issues.push(fieldError(yaml, 'paths', `"${excerpt(outside)}" in paths must stay inside the project.`));

  const [traits, data] = [traitsOf(fields), toData(fields, globs.length > 0)];
  if (traits?.userOnly && data?.heldBack !== 'manual') {
    const message = `${LABEL} offers it to the model. It counts only when written ${MANUAL}: true.`;
    hints.push({
      code: 'miswritten_field',
      severity: 'warning',
      field: MANUAL,
      message,
      line: lineOfField(yaml, MANUAL),
    });
  }
  return { ...buildMetadata({ name, description }, fields, issues, hints, traits), data };
}

const toCommand = (fields: Fields, issues: Problem[], hints: Problem[] = []): QwenReading => ({
  ...buildMetadata({ name: '', description: asText(fields.description) ?? '' }, fields, issues, hints),
  data: toData(fields),
});

function readTomlCommand(text: string): QwenReading {
  try {
    const { prompt, description } = parseToml(text);
    const missing = prompt === undefined ? [{ ...missingField(LABEL, 'prompt'), code: 'invalid_field' }] : [];
    return toCommand({ description }, [
      ...missing,
      ...checkKinds('', { prompt, description }, { prompt: 'text', description: 'text' }),
    ]);
  } catch (error) {
    const { cause, line } = describeTomlError(text, error);
    return toCommand({}, [{ code: 'invalid_toml', severity: 'error', message: `It cannot be read: ${cause}.`, line }]);
  }
}

const COMMAND_FIELDS = {
  description: 'text',
  'argument-hint': 'text',
  when_to_use: 'text',
  [MANUAL]: 'true or false',
} as const;

/** Qwen Code's verdict on a skill's file, and for any other file also its verdict on it as a command. */
export function readMetadata(file: string, read: ReadStart): QwenReading {
  if (file.endsWith('.toml')) {
    const asCommand = readTomlCommand(read(file, LIMITS.fileBytes).bytes.toString());
    return { ...asCommand, asCommand };
  }
  const { bytes, whole } = readHead(file, read);
  const text = bytes.toString();
  const parsed = parseFrontmatter(text);
  const { yaml = '', fields = {}, hints = [] } = parsed ?? {};
  const asCommand =
    path.basename(file) === SKILL_FILE
      ? undefined
      : toCommand(fields, checkKinds(yaml, fields, COMMAND_FIELDS), parsed ? [...hints] : lostFrontmatterHints(bytes));
  if (parsed) return { ...judgeSkill(parsed), asCommand };
  const [, unclosed] = /^---\n(.*)/s.exec(normalize(text)) ?? [];
  if (unclosed === undefined) return { ...invalidMetadata('missing_frontmatter', diagnoseMissing(bytes)), asCommand };
  const diagnosis = diagnoseUnclosed(unclosed, whole);
  if (/^---[ \t]+$/m.test(unclosed)) diagnosis.message = 'The closing --- has a space after it. Take that out.';
  return { ...invalidMetadata('malformed_frontmatter', diagnosis), asCommand };
}
