// A file of a skill as the reader shows it: what to know first, the frontmatter as it is written, and then the text.

import type { Piece } from '../../components/sheet.ts';
import { expandTabs, Sheet } from '../../components/sheet.ts';
import { LIMITS } from '../../runtime/model/limits.ts';
import type { Result } from '../../runtime/model/result.ts';
import type { FileText } from '../../runtime/session/reader.ts';
import { addMarkdown } from './markdown.ts';

/** A paragraph above the file, such as why the agent refuses it. */
export type Preface = readonly Piece[];

const YAML_KEY = /^[ -]{0,40}[\w-]{1,80}:(?= |$)/;

const linesOf = (text: string) => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));

/** With the number of each line, since problems name those. */
function addNumbered(sheet: Sheet, text: string, firstLine: number, isYaml: boolean): void {
  const lines = linesOf(text);
  const digits = String(firstLine + lines.length - 1).length;
  lines.forEach((line, index) => {
    const key = (isYaml && YAML_KEY.exec(line)?.[0]) || '';
    sheet.line = firstLine + index;
    sheet.indent({ text: `${String(sheet.line).padStart(digits)}  `, tone: 'dim' }, () => {
      sheet.write(key, 'accent').write(expandTabs(line.slice(key.length)), isYaml && line === '---' ? 'dim' : 'plain');
      sheet.flow(isYaml);
    });
  });
}

function fill(sheet: Sheet, prefaces: readonly Preface[], file: FileText | undefined, isRendered: boolean): Sheet {
  for (const preface of prefaces) {
    for (const { text, tone } of preface) sheet.write(text, tone);
    sheet.flow();
  }
  if (!file) return sheet;
  const { frontmatter = '', body } = file;
  if (prefaces.length > 0) sheet.addRow();
  addNumbered(sheet, frontmatter, 1, true);
  const bodyLine = linesOf(frontmatter).length + 1;
  if (frontmatter && body.trim()) sheet.addRow();
  if (isRendered) addMarkdown(sheet, body, bodyLine);
  else addNumbered(sheet, body, bodyLine, false);
  if (sheet.rows.length === 0 || file.size === 0) sheet.write('The file is empty.', 'dim').flow();
  return sheet;
}

export function layOutFile(file: Result<FileText>, prefaces: readonly Preface[], width: number): Sheet {
  const withNote = (text: string): Preface[] => [...prefaces, [{ text, tone: 'warn' }]];
  if (!file.ok) return fill(new Sheet(width), withNote(file.message), undefined, false);
  const { isMarkdown, body } = file.value;
  try {
    if (!isMarkdown || body.length <= LIMITS.markdownLength)
      return fill(new Sheet(width), prefaces, file.value, isMarkdown);
  } catch (error) {
    // Emphasis or brackets that nest thousands deep use up the stack.
    if (!(error instanceof RangeError)) throw error;
  }
  const note = 'This Markdown is too long or too deeply nested to render, so it is shown as it is written.';
  return fill(new Sheet(width), withNote(note), file.value, false);
}
