// How Codex reads a SKILL.md: as strict YAML, and if that fails, once more with the usual culprits in quotes.

import { isUtf8 } from 'node:buffer';
import type { ReadStart } from '../../files.ts';
import { LIMITS } from '../../limits.ts';
import type { Problem } from '../../model/problem.ts';
import type { Metadata } from '../../model/skill.ts';
import { diagnoseMissing, diagnoseUnclosed, diagnoseYaml, salvageLabels } from '../../skills/diagnose.ts';
import { cutAfterFrontmatter, lineAt, traitsOf } from '../../skills/frontmatter.ts';
import { buildMetadata, invalidMetadata } from '../../skills/reader.ts';
import { FIRST_BLOCK_LINE, findCommentInValue, type Parsed } from '../../skills/yaml.ts';
import { formatNumber } from '../../wording.ts';
import { isLongerThan, LONGEST_DESCRIPTION, LONGEST_NAME } from './entry.ts';
import { lineOf, misfitIn, pairAt, pairsOf, parseYaml, type Shape, textOf } from './yaml-dialect.ts';

const OPENING = /^(?:(?!\n)\p{White_Space})*---(?:(?!\n)\p{White_Space})*(?:\n|$)/u;
const CLOSING = /(?:^|\n)(?:(?!\n)\p{White_Space})*---(?:(?!\n)\p{White_Space})*(?:\n|$)/u;

const FRONTMATTER: Shape = {
  fields: { name: 'text', description: 'text', metadata: { fields: { 'short-description': 'text' }, required: true } },
};

const inFile = (blockLine: number) => blockLine + FIRST_BLOCK_LINE - 1;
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
  if (first.ok && !misfitIn(first, first.document.contents, FRONTMATTER)) return judgeFields(first, []);
  const repaired = quoteDoubtfulValues(yaml);
  const second = parseYaml(repaired);
  const changedLines = linesThatDiffer(yaml, repaired);
  if (!second.ok) {
    // A fault that the quotes mended is not the cause. One that they failed to mend is described as it was written.
    const fault = { message: second.message, line: inFile(second.line) };
    const remaining = diagnoseYaml(repaired, fault);
    const diagnosis = changedLines.includes(remaining.line) ? diagnoseYaml(yaml, fault) : remaining;
    return invalidMetadata('malformed_frontmatter', { ...diagnosis, ...salvageLabels(yaml) });
  }
  const misfit = misfitIn(second, second.document.contents, FRONTMATTER, 'The frontmatter');
  if (misfit)
    return invalidMetadata('invalid_field', {
      ...salvageLabels(yaml),
      message: `${misfit.message}.`,
      line: inFile(misfit.line),
    });
  return judgeFields(second, changedLines.map(repairHint));
}

function linesThatDiffer(yaml: string, repaired: string): number[] {
  const after = repaired.split('\n');
  return yaml.split('\n').flatMap((line, index) => (line === after[index] ? [] : inFile(index + 1)));
}

const repairHint = (line: number): Problem => ({
  code: 'repaired_yaml',
  severity: 'warning',
  message: 'This value is not valid YAML without quotes. Codex adds them, and other agents may not. Quote it.',
  line,
});

function judgeFields(parsed: Extract<Parsed, { ok: true }>, hints: Problem[]): Metadata {
  const lineOfField = (field: string) => {
    const pair = pairAt(parsed, field);
    return pair ? inFile(lineOf(parsed, pair)) : 1;
  };
  const issues: Problem[] = [];
  const reject = (code: string, field: string, message: string) =>
    issues.push({ code, severity: 'error', field, message, line: lineOfField(field) });
  const hint = (code: string, field: string, message: string) =>
    hints.push({ code, severity: 'warning', message, line: lineOfField(field) });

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

/** Codex reads none of these, so a field that cannot be expanded is no fault. */
function plainFields({ document }: Extract<Parsed, { ok: true }>): Record<string, unknown> {
  try {
    return JSON.parse(JSON.stringify(document.toJS() ?? {}));
  } catch {
    return {};
  }
}

const indentOf = (line: string) => line.search(/[^ ]|$/);

/** Codex's second try at frontmatter: it quotes the values that hold a colon or start with a sign that YAML reserves. Lines keep their places. */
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
