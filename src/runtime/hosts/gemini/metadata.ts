// Gemini CLI reads frontmatter as YAML, and where that gives no name and description as text, line by line.

import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { ReadStart } from '../../disk/files.ts';
import { isRecord } from '../../model/collections.ts';
import type { Problem } from '../../model/problem.ts';
import type { Metadata } from '../../model/skill.ts';
import { diagnoseMissing, diagnoseUnclosed, diagnoseYaml, type Labels } from '../../scan/diagnose.ts';
import { readHead, splitFrontmatter, traitsOf } from '../../scan/frontmatter.ts';
import { loadAsJsYaml } from '../../scan/js-yaml.ts';
import {
  buildMetadata,
  byLineHint,
  commentHints,
  ignoredFieldHints,
  invalidMetadata,
  lineOfField,
  missingField,
} from '../../scan/reader.ts';
import { FIRST_BLOCK_LINE, parseYamlBlock } from '../../scan/yaml.ts';
import { LABEL } from './paths.ts';

const REQUIRED = ['name', 'description'] as const;
const NOT_IN_NAMES = /[:\\/<>*?"|]/g;

/** Gemini CLI's verdict on a SKILL.md. */
export function readMetadata(file: string, read: ReadStart): Metadata {
  const { bytes, whole } = readHead(file, read);
  const { text, encoding } = decode(bytes);
  const split = splitFrontmatter(text);
  if (split.kind === 'missing') return invalidMetadata('missing_frontmatter', diagnoseMissing(Buffer.from(text)));
  if (split.kind === 'unclosed') return invalidMetadata('malformed_frontmatter', diagnoseUnclosed(split.yaml, whole));

  const { yaml } = split;
  const parsed = parseFields(yaml);
  const isYaml = REQUIRED.every((key) => typeof parsed[key] === 'string');
  const labels = isYaml ? (parsed as { name: string; description: string }) : parseLabelsByLine(yaml);
  const issues = REQUIRED.filter((key) => labels[key] === undefined).map((key) => missingField(LABEL, key));
  const name = (labels.name ?? '').replace(NOT_IN_NAMES, '-');
  const fields = isYaml ? parsed : parseEachField(yaml);
  const traits = traitsOf(fields);
  const valid = issues.length === 0;

  const hints: Problem[] = [];
  const hint = (code: string, key: string, message: string) =>
    hints.push({ code, severity: 'warning', message, line: lineOfField(yaml, key) });
  if (valid) hints.push(...(isYaml ? commentHints(yaml) : byLineHints(yaml)));
  if (labels.name && name !== labels.name) hint('changed_name', 'name', `${LABEL} lists it as ${name}.`);
  if (labels.description?.trim() === '')
    hint('empty_description', 'description', 'The description is empty, so the model has only the name to go by.');
  hints.push(...ignoredFieldHints(LABEL, yaml, traits));
  if (encoding) {
    const message = `It is saved as ${encoding}, which ${LABEL} reads and most agents do not. Save it as UTF-8.`;
    hints.push({ code: 'wide_encoding', severity: 'warning', message, line: 1 });
  }
  return buildMetadata({ name, description: labels.description ?? '' }, fields, issues, hints, traits);
}

/**
 * Parses each field alone, so that one such as disable-model-invocation is found even beside a line of invalid YAML.
 */
const parseEachField = (yaml: string) =>
  Object.fromEntries(yaml.split(/^(?=[\w-]+[ \t]*:)/m).flatMap((field) => Object.entries(parseFields(field))));

function byLineHints(yaml: string): Problem[] {
  const strict = parseYamlBlock(yaml);
  const fault = strict.ok
    ? { message: 'YAML does not give name and description as text.', line: FIRST_BLOCK_LINE }
    : diagnoseYaml(yaml, strict.fault);
  return [byLineHint(LABEL, fault)];
}

function decodeUtf32(bytes: Buffer, isLittleEndian: boolean): string {
  return Array.from({ length: Math.floor(bytes.length / 4) }, (_, at) => {
    const point = isLittleEndian ? bytes.readUInt32LE(4 * at) : bytes.readUInt32BE(4 * at);
    return point <= 0x10ffff ? String.fromCodePoint(point) : '\uFFFD';
  }).join('');
}

/** The text is UTF-8 unless a byte order mark says otherwise. `encoding` is set only for UTF-16 and UTF-32. */
function decode(bytes: Buffer): { text: string; encoding?: string } {
  const mark = bytes.toString('hex', 0, 4);
  if (mark === 'fffe0000' || mark === '0000feff')
    return { text: decodeUtf32(bytes, mark === 'fffe0000'), encoding: 'UTF-32' };
  return {
    text: legacyHookDecode(bytes, 'utf-8'),
    encoding: getBOMEncoding(bytes)?.startsWith('utf-16') ? 'UTF-16' : undefined,
  };
}

/** Empty for anything but a valid mapping. */
function parseFields(yaml: string): Record<string, unknown> {
  const { value } = loadAsJsYaml(4, yaml);
  return isRecord(value) ? value : {};
}

const LABEL_LINE = /^([ \t]*)(name|description)[ \t]*:(.*)/is;
const KEY_LINE = /^([ \t]*)[\w-]+[ \t]*:/;
const BLANK_OR_COMMENT = /^[ \t]*(#|$)/;
const BLOCK_MARK = /^[>|][-+]?$/;

const unquoted = (value: string) => /^(["'])(.*)\1$/s.exec(value)?.[2] ?? value;

/**
 * Gemini CLI's fallback for invalid YAML. A description runs on to a blank line, a comment, or a key that is indented no
 * further than its own. Where a key is repeated, the last counts.
 */
function parseLabelsByLine(yaml: string): Partial<Labels> {
  let name: string | undefined;
  let description: string[] | undefined;
  let descriptionIndent: number | undefined;
  for (const line of yaml.split('\n')) {
    const [, indent = '', key, rest = ''] = LABEL_LINE.exec(line) ?? [];
    const value = rest.trim();
    if (key?.toLowerCase() === 'name') [name, descriptionIndent] = [value, undefined];
    else if (key) [description, descriptionIndent] = [BLOCK_MARK.test(value) ? [] : [value], indent.length];
    else if (descriptionIndent === undefined) continue;
    else if (BLANK_OR_COMMENT.test(line) || (KEY_LINE.exec(line)?.[1]?.length ?? Infinity) <= descriptionIndent)
      descriptionIndent = undefined;
    else description?.push(line.trim());
  }
  return { name: name && unquoted(name), description: description && unquoted(description.filter(Boolean).join(' ')) };
}
