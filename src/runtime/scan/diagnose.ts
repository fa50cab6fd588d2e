// Explains why frontmatter cannot be read, in words that say what to change.

import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { describeBytes, LIMITS } from '../model/limits.ts';
import type { Problem } from '../model/problem.ts';
import { excerpt } from '../model/wording.ts';
import { detectEncoding } from './content.ts';
import { lineAt } from './frontmatter.ts';
import { FIRST_BLOCK_LINE, parseYamlBlock, type YamlFault } from './yaml.ts';

/** Why frontmatter could not be read, and what its author meant as far as that can be made out. */
export interface Diagnosis extends YamlFault, Labels {}

/** What a list shows of a skill. Each is empty where it cannot be made out. */
export interface Labels {
  name: string;
  description: string;
}

/** One top-level key with the lines that continue it. */
interface Field {
  key: string;
  text: string;
  line: number;
}

function splitFields(yaml: string): Field[] {
  const fields: Field[] = [];
  yaml.split('\n').forEach((text, index) => {
    const key = /^([\w-]+)[ \t]*:/.exec(text)?.[1];
    const last = fields.at(-1);
    if (key) fields.push({ key, text, line: index + FIRST_BLOCK_LINE });
    else if (last) last.text += `\n${text}`;
  });
  return fields;
}

const rawValue = ({ text }: Field) => text.slice(text.indexOf(':') + 1).trim();

/** The name and description of a block that the host refuses, each read apart from the rest. */
export function salvageLabels(yaml: string): Labels {
  const fields = splitFields(yaml);
  const label = (key: string) => {
    const field = fields.find((candidate) => candidate.key.toLowerCase() === key);
    if (!field) return '';
    const alone = parseYamlBlock(field.text);
    const value = alone.ok ? alone.fields[field.key] : undefined;
    return typeof value === 'string' ? value.trim() : (rawValue(field).split('\n\n')[0] ?? '').replace(/\s+/g, ' ');
  };
  return { name: label('name'), description: label('description') };
}

/** Where no closing line says where the body starts, a field ends with its last indented line. */
const salvageUnclosedLabels = (text: string): Labels =>
  salvageLabels(
    splitFields(text)
      .map((field) => field.text.split(/\n(?![ \t]+\S)/, 1)[0])
      .join('\n'),
  );

/** The parser tells where it gave up. This names the field at fault and the mistake that people usually make there. */
export function diagnoseYaml(yaml: string, fault: YamlFault): Diagnosis {
  const labels = salvageLabels(yaml);
  const fields = splitFields(yaml).filter(({ line }) => line <= fault.line);
  // An unclosed quote or bracket is noticed only further down.
  const field = fields
    .filter((candidate, index) => index >= fields.length - 2 || /^["'[{]/.test(rawValue(candidate)))
    .find(({ text }) => !parseYamlBlock(text).ok);
  if (field && fault.message.startsWith('Invalid escape')) {
    const message = `A backslash in ${field.key} starts an escape between double quotes. Double it, or use single quotes.`;
    return { ...labels, line: fault.line, message };
  }
  const mistake = field && commonMistake(field);
  if (mistake) return { ...labels, ...mistake };
  return { ...labels, line: fault.line, message: `${fault.message}${field ? ` (in ${field.key})` : ''}.` };
}

function commonMistake(field: Field): YamlFault | undefined {
  const { key, text } = field;
  const at = (offset: number, message: string) => ({ message, line: field.line + lineAt(text, offset) - 1 });
  const tab = text.indexOf('\n\t');
  if (tab >= 0) return at(tab + 1, `A line of ${key} is indented with a tab. YAML allows only spaces.`);
  const oddSpace = /[\u00A0\u2000-\u200A\u202F\u3000](?<=(?:^[\w-]+:|\n *).)/.exec(text);
  if (oddSpace)
    return at(oddSpace.index, `${key} has a no-break or wide space where YAML needs a plain one. Type it again.`);
  if (/^[\w-]+:\S/.test(text)) return at(0, `The colon after ${key} needs a space after it.`);
  if (/^[^:]*:[ \t]*(\n|[|>][+-]?\n|$)/.test(text)) return undefined;

  const value = rawValue(field);
  const first = value.charAt(0);
  if (`"'`.includes(first)) return at(0, `The quotes in ${key} do not enclose the whole value.`);
  if ('[{`@%!*&|>'.includes(first)) {
    return at(0, `The value of ${key} starts with ${first}, which has a meaning in YAML. Quote the value.`);
  }
  const colon = value.search(/:(\s|$)/);
  if (colon < 0) return undefined;
  const upToColon = value
    .slice(Math.max(0, colon - 30), colon + 1)
    .split('\n')
    .at(-1)
    ?.trim();
  return at(text.indexOf(value) + colon, `The colon in "${upToColon}" ends the value of ${key}. Quote the value.`);
}

/** `whole` is whether all of the file was read. */
export function diagnoseUnclosed(yaml: string, whole: boolean): Diagnosis {
  const message = whole
    ? 'The frontmatter that opens here is never closed. End it with a --- line.'
    : `The frontmatter does not end within the ${describeBytes(LIMITS.frontmatterBytes)} that skilltop reads of it.`;
  return { ...salvageUnclosedLabels(yaml), message, line: 1 };
}

// A block between dashes that starts further down is an example in the body, and not misplaced frontmatter.
const LAST_LINE_OF_MISPLACED_BLOCK = 30;
const LOOSE_BLOCK =
  /^[ \t]*[-\u2013\u2014]{2,}[ \t]*\n((?:#.*\n|\n)*[\w-]+[ \t]*:[\s\S]*?)(?:^[ \t]*[-\u2013\u2014]{2,}[ \t]*$|(?![\s\S]))/m;

type MissingCause = 'encoding' | 'absent' | 'misplaced';

/** Why a file does not begin with `---`. */
export function diagnoseMissing(bytes: Uint8Array): Diagnosis & { cause: MissingCause } {
  const encoding = detectEncoding(bytes);
  const decoded = legacyHookDecode(bytes, encoding);
  const text = decoded.replace(/\r\n?/g, '\n');
  const candidate = LOOSE_BLOCK.exec(text);
  const block = candidate && lineAt(text, candidate.index) <= LAST_LINE_OF_MISPLACED_BLOCK ? candidate : undefined;
  const labels = salvageUnclosedLabels(block?.[1] ?? (/^\s*(name|description):/i.test(text) ? text : ''));
  const diagnosis = (cause: MissingCause, message: string) => ({ ...labels, cause, message, line: 1 });

  if (encoding !== 'utf-8') return diagnosis('encoding', 'The file is saved as UTF-16. Save it as UTF-8.');
  if (text.trim() === '') return diagnosis('absent', 'The file is empty.');
  if (/^---[ \t]*\r(?!\n)/.test(decoded))
    return diagnosis('encoding', 'Its lines end in a bare CR. Save it with LF or CRLF.');
  if (!block)
    return diagnosis(
      'absent',
      'The file has no frontmatter. Begin it with name and description between two --- lines.',
    );
  const above = text.slice(0, block.index).trim().split('\n', 1)[0];
  if (block.index === 0) {
    return diagnosis(
      'misplaced',
      `The first line is "${excerpt(text.split('\n', 1)[0] ?? '')}", and it must be exactly ---.`,
    );
  }
  const whatIsAbove = above
    ? `${above.startsWith('#') ? 'The title' : 'The text'} "${excerpt(above)}"`
    : 'A blank line';
  return diagnosis(
    'misplaced',
    `${whatIsAbove} stands above the --- on line ${lineAt(text, block.index)}, which must be the first line.`,
  );
}

/** For a file that needs no frontmatter, as a command does not: why what was meant as such is not read, if anything was. */
export function diagnoseLost(bytes: Uint8Array): (Diagnosis & { code: string }) | undefined {
  const diagnosis = diagnoseMissing(bytes);
  if (diagnosis.cause === 'absent' && !diagnosis.name && !diagnosis.description) return undefined;
  return { ...diagnosis, code: diagnosis.cause === 'encoding' ? 'unreadable_encoding' : 'misplaced_frontmatter' };
}

/** As `diagnoseLost`, as a warning on a file that its host still lists. */
export function lostFrontmatterHints(bytes: Uint8Array): Problem[] {
  const lost = diagnoseLost(bytes);
  return lost ? [{ code: lost.code, severity: 'warning', field: 'frontmatter', message: lost.message, line: 1 }] : [];
}
