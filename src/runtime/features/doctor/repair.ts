// Repairs the text of a skill file, as a pure function of its bytes.

import { valueAt } from '../../model/json.ts';
import { describeBytes, LIMITS } from '../../model/limits.ts';
import type { SourceRange } from '../../model/problem.ts';
import { decodeText, detectEncoding } from '../../scan/content.ts';
import { lineAt, splitFrontmatter } from '../../scan/frontmatter.ts';
import { parseYamlBlock } from '../../scan/yaml.ts';
import { applyReplacements } from '../invocation/text-ranges.ts';
import { parseEntries, proposeQuoting, type Quoting } from './quoting.ts';
import type { RepairableProblem } from './types.ts';

export interface Repair {
  /** The original bytes, where nothing is wrong or no repair is certain. */
  bytes: Buffer;
  problems: RepairableProblem[];
  /** Why a faulty file is left as it is, as a clause. */
  whyNotRepaired?: string;
}

/** All that stands before the body, in the file's order, and the line ending that the file uses. */
type Head = Record<'bom' | 'blank' | 'title' | 'opening' | 'yaml' | 'closing' | 'lineEnd', string>;

/** The opening `---`, after any byte order marks, blank lines and title. */
const BLOCK_OPENING =
  /^(\uFEFF*)((?:[ \t]*\r?\n){0,30})((?:#{1,6}[ \t].*\r?\n(?:[ \t]*\r?\n){0,30})?)(---[ \t]*(\r?\n))/;
const SKILL_FIELD = /^(name|description) *:/im;

function problemAtTop(code: string, message: string, repair: string, length = 1, line = 1): RepairableProblem {
  return { severity: 'warning', code, message, repair, line, column: 1, length, lines: [1, line] };
}

const UTF_16 = problemAtTop('unreadable_encoding', 'The file is saved as UTF-16.', 'save as UTF-8');

export const BOM = problemAtTop('byte_order_mark', 'The file starts with a byte order mark (BOM).', 'remove the BOM');

/** Makes the file say what its author meant, and keeps every other byte. */
export function repairBytes(original: Buffer): Repair {
  const isUtf16 = detectEncoding(original) !== 'utf-8';
  const text = decodeText(original);
  const parts = splitHead(text);
  const problems = [...(isUtf16 ? [UTF_16] : []), ...problemsAboveBlock(parts), ...(parts.bom ? [BOM] : [])];
  const leaveAsIs = (whyNotRepaired: string) => ({ bytes: original, problems, whyNotRepaired });
  if (isUtf16 && /[\0\uFFFD]/.test(text)) return leaveAsIs('it is not sound UTF-16');
  if (parts.yaml.length > LIMITS.frontmatterBytes)
    return leaveAsIs(`its frontmatter is over the limit of ${describeBytes(LIMITS.frontmatterBytes)}`);

  const { bom, blank, title, opening, yaml, closing, lineEnd } = parts;
  const results = parseEntries(yaml).flatMap((entry) => proposeQuoting(yaml, entry) ?? []);
  const quotings = results.flatMap((result) => (result.ok ? result.value : []));
  const above = bom + blank + title + opening;
  problems.push(...quotingProblems(quotings, text, above.length));

  const block = opening + applyReplacements(yaml, quotings) + closing;
  const fault = opening ? verifyRepair(block, quotings) : undefined;
  if (fault) return leaveAsIs(results.find((result) => !result.ok)?.message ?? fault);
  if (problems.length === 0) return { bytes: original, problems };

  // The body is never decoded and encoded again, so bytes in it that are not UTF-8 stay.
  const bytes = isUtf16 ? Buffer.from(text) : original;
  const head = Buffer.from(above + yaml + closing);
  if (!head.equals(bytes.subarray(0, head.length))) return leaveAsIs('its frontmatter is not UTF-8');
  const newHead = block + (title && !closing.endsWith('\n') ? lineEnd : '') + title;
  return { bytes: Buffer.concat([Buffer.from(newHead), bytes.subarray(head.length)]), problems };
}

function splitHead(text: string): Head {
  const [top = '', bom = '', blank = '', title = '', opening = '', lineEnd = ''] = BLOCK_OPENING.exec(text) ?? [];
  const split = splitFrontmatter(opening + text.slice(top.length));
  const block = split.kind === 'block' ? text.slice(top.length, top.length + split.bodyStart - opening.length) : '';
  // Below other text, two `---` lines with no name or description between them are rules in the body.
  if (!opening || ((blank || title) && !SKILL_FIELD.test(block))) {
    const none = { blank: '', title: '', opening: '', yaml: '', closing: '', lineEnd };
    return { ...none, bom: /^\uFEFF*/.exec(text)?.[0] ?? '' };
  }
  const end = Math.max(block.lastIndexOf('---'), 0);
  return { bom, blank, title, opening, yaml: block.slice(0, end), closing: block.slice(end), lineEnd };
}

function problemsAboveBlock({ blank, title }: Head): RepairableProblem[] {
  const code = 'misplaced_frontmatter';
  if (!title)
    return blank ? [problemAtTop(code, 'A blank line stands above the ---.', 'remove what is above the ---')] : [];
  const line = lineAt(blank, blank.length);
  return [
    problemAtTop(code, 'A title stands above the ---.', 'move the title to the body', title.trimEnd().length, line),
  ];
}

function quotingProblems(quotings: readonly Quoting[], text: string, blockStart: number): RepairableProblem[] {
  const rangeAt = rangeFinder(text);
  const lineOf = (offset: number) => rangeAt(blockStart + offset, 0).line;
  return quotings.map(({ code, message, fault, entry }) => ({
    severity: 'warning',
    code,
    message,
    repair: `quote ${entry.key}`,
    ...rangeAt(blockStart + fault.start, fault.length),
    lines: [lineOf(entry.offset), lineOf(entry.end)],
  }));
}

/** Reads the repaired block as the strictest host would, and says what is still wrong with it. */
function verifyRepair(block: string, quotings: readonly Quoting[]): string | undefined {
  const split = splitFrontmatter(block);
  if (split.kind !== 'block') return 'its frontmatter is never closed';
  if (!/^[ \t]*[^#\s]/m.test(split.yaml)) return undefined;
  const parsed = parseYamlBlock(split.yaml, { allowAliases: true });
  if (!parsed.ok) return 'its frontmatter has a fault that quotes do not mend';
  const misread = quotings.find(({ entry, meant }) => valueAt(parsed.fields, entry.path) !== meant);
  return misread && `${misread.entry.key} would not read as it is written`;
}

/** Makes a function that gives the line and column of an offset. It is quick for an offset near the one before. */
export function rangeFinder(text: string): (offset: number, length: number) => SourceRange {
  let [line, start] = [1, 0];
  return (offset, length) => {
    for (; offset < start; line--) start = start < 2 ? 0 : text.lastIndexOf('\n', start - 2) + 1;
    for (let end = text.indexOf('\n', start); end >= 0 && end < offset; end = text.indexOf('\n', start)) {
      start = end + 1;
      line++;
    }
    return { line, column: offset - start + 1, length };
  };
}
