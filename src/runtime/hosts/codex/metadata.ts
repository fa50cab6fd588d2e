// How Codex reads a SKILL.md and its sidecar. Frontmatter is strict YAML, and if that fails, Codex quotes the doubtful
// values and tries once more.

import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { type ReadStart, readStart } from '../../disk/files.ts';
import { LIMITS } from '../../model/limits.ts';
import type { Problem } from '../../model/problem.ts';
import { errorMessage } from '../../model/result.ts';
import type { Metadata } from '../../model/skill.ts';
import { formatNumber } from '../../model/wording.ts';
import { diagnoseMissing, diagnoseUnclosed, diagnoseYaml, salvageLabels } from '../../scan/diagnose.ts';
import { cutAfterFrontmatter, lineAt, traitsOf } from '../../scan/frontmatter.ts';
import { buildMetadata, invalidMetadata } from '../../scan/reader.ts';
import { FIRST_BLOCK_LINE, findCommentInValue } from '../../scan/yaml.ts';
import { describeUtf16 } from '../../settings/store.ts';
import { isLongerThan, LONGEST_DESCRIPTION, LONGEST_NAME } from './entries.ts';
import {
  findMismatch,
  itemsOf,
  lineOf,
  type ParsedYaml,
  pairAt,
  pairsOf,
  parseYaml,
  type Shape,
  textOf,
} from './yaml-dialect.ts';

const OPENING = /^(?:(?!\n)\p{White_Space})*---(?:(?!\n)\p{White_Space})*(?:\n|$)/u;
const CLOSING = /(?:^|\n)(?:(?!\n)\p{White_Space})*---(?:(?!\n)\p{White_Space})*(?:\n|$)/u;

const FRONTMATTER: Shape = {
  fields: { name: 'text', description: 'text', metadata: { fields: { 'short-description': 'text' }, required: true } },
};

const toFileLine = (blockLine: number) => blockLine + FIRST_BLOCK_LINE - 1;
const oneLine = (text = '') =>
  text
    .split(/\p{White_Space}+/u)
    .filter(Boolean)
    .join(' ');

/** Codex's verdict on a SKILL.md. The name is empty where the folder's stands in. */
export function readMetadata(file: string, read: ReadStart): Metadata {
  const { bytes, whole } = read(file, LIMITS.fileBytes);
  const head = (cutAfterFrontmatter(bytes) ?? bytes)
    .toString('utf8', 0, LIMITS.frontmatterBytes)
    .replaceAll('\r\n', '\n');
  const hasBom = head.startsWith('\uFEFF');
  const text = hasBom ? head.slice(1) : head;
  const opening = OPENING.exec(text)?.[0];
  if (opening === undefined) return invalidMetadata('missing_frontmatter', diagnoseMissing(bytes));
  const rest = text.slice(opening.length);
  const end = rest.search(CLOSING);
  if (end < 0)
    return invalidMetadata('malformed_frontmatter', diagnoseUnclosed(rest, bytes.length <= LIMITS.frontmatterBytes));

  const yaml = rest.slice(0, end);
  if (hasBom) {
    const message = 'The file starts with a byte order mark, which hides its first ---. Save it as UTF-8 without one.';
    return invalidMetadata('byte_order_mark', { ...salvageLabels(yaml), message, line: 1 });
  }
  if (whole && !isUtf8(bytes)) {
    const lossy = bytes.toString();
    const message = 'This line is not UTF-8, so Codex reads none of the file. Save it as UTF-8.';
    return invalidMetadata('unreadable_encoding', {
      ...salvageLabels(yaml),
      message,
      line: lineAt(lossy, lossy.indexOf('\uFFFD')),
    });
  }

  const first = parseYaml(yaml);
  if (first.ok && !findMismatch(first, first.document.contents, FRONTMATTER)) return checkFields(first, []);
  const repaired = quoteDoubtfulValues(yaml);
  const second = parseYaml(repaired);
  const changedLines = linesThatDiffer(yaml, repaired);
  if (!second.ok) {
    // The cause is the fault that remains after the repair. If its line was repaired, the original line is described.
    const fault = { message: second.message, line: toFileLine(second.line) };
    const remaining = diagnoseYaml(repaired, fault);
    const diagnosis = changedLines.includes(remaining.line) ? diagnoseYaml(yaml, fault) : remaining;
    return invalidMetadata('malformed_frontmatter', { ...diagnosis, ...salvageLabels(yaml) });
  }
  const mismatch = findMismatch(second, second.document.contents, FRONTMATTER, 'The frontmatter');
  if (mismatch)
    return invalidMetadata('invalid_field', {
      ...salvageLabels(yaml),
      message: `${mismatch.message}.`,
      line: toFileLine(mismatch.line),
    });
  return checkFields(second, changedLines.map(repairHint));
}

function linesThatDiffer(yaml: string, repaired: string): number[] {
  const after = repaired.split('\n');
  return yaml.split('\n').flatMap((line, index) => (line === after[index] ? [] : toFileLine(index + 1)));
}

const repairHint = (line: number): Problem => ({
  code: 'repaired_yaml',
  severity: 'warning',
  message: 'This value is not valid YAML without quotes. Codex adds them as it reads. Quote it.',
  line,
});

function checkFields(parsed: ParsedYaml, hints: Problem[]): Metadata {
  const lineOfField = (field: string) => {
    const pair = pairAt(parsed, field);
    return pair ? toFileLine(lineOf(parsed, pair)) : 1;
  };
  const issues: Problem[] = [];
  const reject = (code: string, field: string, message: string) =>
    issues.push({ code, severity: 'error', field, message, line: lineOfField(field) });
  const hint = (code: string, field: string, message: string) =>
    hints.push({ code, severity: 'warning', field, message, line: lineOfField(field) });

  const name = oneLine(textOf(parsed, pairAt(parsed, 'name')?.value));
  const description = oneLine(textOf(parsed, pairAt(parsed, 'description')?.value));
  if (isLongerThan(name, LONGEST_NAME))
    reject('invalid_name', 'name', `The name is longer than ${LONGEST_NAME} characters.`);
  if (!description) reject('missing_description', 'description', 'It has no description.');
  if (isLongerThan(description, LONGEST_DESCRIPTION))
    hint(
      'long_description',
      'description',
      `Codex sends at most ${formatNumber(LONGEST_DESCRIPTION)} characters of a description.`,
    );
  for (const pair of pairsOf(parsed, parsed.document.contents)) {
    const lost = findCommentInValue(pair, parsed.source);
    if (lost) hint('comment_in_value', String(pair.key), lost.message);
  }

  const fields = plainFields(parsed);
  const traits = traitsOf(fields);
  if (traits?.userOnly) {
    const message =
      'Codex ignores disable-model-invocation. Its own switch is policy.allow_implicit_invocation in agents/openai.yaml.';
    hint('foreign_field', 'disable-model-invocation', message);
  }
  if (traits?.modelOnly) hint('foreign_field', 'user-invocable', 'Codex ignores user-invocable.');
  if (traits?.paths) hint('foreign_field', 'paths', 'Codex ignores paths, and lists the skill always.');
  return buildMetadata({ name, description }, fields, issues, hints, traits);
}

/** All fields as plain data. One that cannot be expanded is no fault, since Codex ignores unknown fields. */
function plainFields({ document }: ParsedYaml): Record<string, unknown> {
  try {
    return JSON.parse(JSON.stringify(document.toJS() ?? {}));
  } catch {
    return {};
  }
}

const indentOf = (line: string) => line.search(/[^ ]|$/);

/** Codex's repair: it quotes each value that holds a colon or starts with a sign that YAML reserves. No line moves. */
function quoteDoubtfulValues(yaml: string): string {
  let blockIndent: number | undefined;
  const lines = yaml.split('\n').map((line) => {
    if (blockIndent !== undefined && (line.trim() === '' || indentOf(line) > blockIndent)) return line;
    blockIndent = undefined;
    const [, key, rest] = /^(\s*[^:\s][^:]*:\s+)(.*)$/s.exec(line) ?? [];
    if (rest === undefined) return line;
    const end = rest.search(/(?:^|\s)#|$/);
    const value = rest.slice(0, end).trimEnd();
    if (/^[|>]/.test(value)) blockIndent = indentOf(line);
    const isDoubtful = /^[^|>'"]/.test(value) && (/:\s/.test(value) || (/^[[{@`]/.test(value) && !parseYaml(value).ok));
    return isDoubtful ? `${key}'${value.replaceAll("'", "''")}'${rest.slice(value.length)}` : line;
  });
  return lines.join('\n');
}

/** What a sidecar, the file agents/openai.yaml in a skill's folder, does to its skill. */
export interface Sidecar {
  /** If it hides the skill from the model, when it was written. */
  hiddenSince?: number;
  /** The line of a list of products that leaves Codex out. */
  excludedAt?: number;
  /** Why Codex ignores all of it. */
  fault?: string;
}

const texts = (...keys: string[]): Shape => ({ fields: Object.fromEntries(keys.map((key) => [key, 'text'])) });

const SIDECAR: Shape = {
  fields: {
    interface: texts('display_name', 'short_description', 'icon_small', 'icon_large', 'brand_color', 'default_prompt'),
    dependencies: { fields: { tools: [texts('type', 'value', 'description', 'transport', 'command', 'url')] } },
    policy: {
      fields: { allow_implicit_invocation: 'boolean', products: [/^(codex|chatgpt|atlas|CODEX|CHATGPT|ATLAS)$/] },
    },
  },
};

export function readSidecar(file: string): Sidecar {
  let bytes: Buffer;
  let written: number;
  try {
    written = fs.statSync(file).mtimeMs;
    bytes = readStart(file, LIMITS.frontmatterBytes).bytes;
  } catch (error) {
    return { fault: errorMessage(error) };
  }
  const parsed = parseYaml(bytes.toString());
  if (!parsed.ok) return { fault: describeUtf16(bytes) ?? `line ${parsed.line} is not valid YAML (${parsed.message})` };
  const mismatch = findMismatch(parsed, parsed.document.contents, SIDECAR);
  if (mismatch) return { fault: `on line ${mismatch.line}, ${mismatch.message}` };

  const products = pairAt(parsed, 'policy', 'products');
  const names = itemsOf(parsed, products?.value).map((item) => textOf(parsed, item)?.toLowerCase());
  if (products && names.length > 0 && !names.includes('codex')) return { excludedAt: lineOf(parsed, products) };
  const implicit = textOf(parsed, pairAt(parsed, 'policy', 'allow_implicit_invocation')?.value);
  return implicit?.toLowerCase() === 'false' ? { hiddenSince: written } : {};
}
