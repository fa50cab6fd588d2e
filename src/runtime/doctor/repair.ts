import { replaced } from '../invocation/text-ranges.ts';
import { valueAt } from '../key-path.ts';
import { describeBytes, LIMITS } from '../limits.ts';
import { encodingOf, textOf } from '../skills/content.ts';
import { lineAt, splitFrontmatter } from '../skills/frontmatter.ts';
import { parseYamlBlock } from '../skills/yaml.ts';
import { entriesOf } from './entries.ts';
import { type Quoting, quotingOf } from './quoting.ts';
import { spotsIn } from './spots.ts';
import type { Slip } from './types.ts';

export interface Repair {
  /** The same bytes where there is no slip, or a doubt. */
  bytes: Buffer;
  slips: Slip[];
  /** Why the file is left as it is, as a clause. */
  doubt?: string;
}

// A title, blank lines, or both may stand above the block.
const OPENING = /^(\uFEFF*)((?:[ \t]*\r?\n){0,30})((?:#{1,6}[ \t].*\r?\n(?:[ \t]*\r?\n){0,30})?)(---[ \t]*(\r?\n))/;
const LABEL = /^(name|description) *:/im;

const atTop = (code: string, message: string, repair: string, length = 1, line = 1): Slip => ({
  ...{ code, message, repair },
  ...{ line, column: 1, length, lines: [1, line] },
});

const UTF_16 = atTop('unreadable_encoding', 'The file is saved as UTF-16.', 'save as UTF-8');
export const BOM = atTop('byte_order_mark', 'The file starts with a byte order mark (BOM).', 'remove the BOM');

/** Gives the text that the author of a skill file meant, and keeps every other byte. */
export function repairBytes(original: Buffer): Repair {
  const isUtf16 = encodingOf(original) !== 'utf-8';
  const text = textOf(original);
  const parts = partsOf(text);
  const slips = [...(isUtf16 ? [UTF_16] : []), ...slipsAbove(parts), ...(parts.bom ? [BOM] : [])];
  const leave = (doubt: string) => ({ bytes: original, slips, doubt });
  if (isUtf16 && /[\0\uFFFD]/.test(text)) return leave('it is not sound UTF-16');
  if (parts.yaml.length > LIMITS.frontmatterBytes)
    return leave(`its frontmatter is over the limit of ${describeBytes(LIMITS.frontmatterBytes)}`);

  const { bom, blank, title, opening, yaml, closing, lineEnd } = parts;
  const results = entriesOf(yaml).flatMap((entry) => quotingOf(yaml, entry) ?? []);
  const quotings = results.flatMap((result) => (result.ok ? result.value : []));
  const above = bom + blank + title + opening;
  slips.push(...slipsOf(quotings, text, above.length));

  const block = opening + replaced(yaml, quotings) + closing;
  const fault = opening ? faultIn(block, quotings) : undefined;
  if (fault) return leave(results.find((result) => !result.ok)?.message ?? fault);
  if (slips.length === 0) return { bytes: original, slips };

  // The body is never decoded and encoded again, so bytes in it that are not UTF-8 stay.
  const bytes = isUtf16 ? Buffer.from(text) : original;
  const head = Buffer.from(above + yaml + closing);
  if (!head.equals(bytes.subarray(0, head.length))) return leave('its frontmatter is not UTF-8');
  const newHead = block + (title && !closing.endsWith('\n') ? lineEnd : '') + title;
  return { bytes: Buffer.concat([Buffer.from(newHead), bytes.subarray(head.length)]), slips };
}

type Parts = Record<'bom' | 'blank' | 'title' | 'opening' | 'yaml' | 'closing' | 'lineEnd', string>;

/** In the file's order, all that stands before the body. */
function partsOf(text: string): Parts {
  const [top = '', bom = '', blank = '', title = '', opening = '', lineEnd = ''] = OPENING.exec(text) ?? [];
  const split = splitFrontmatter(opening + text.slice(top.length));
  const block = split.kind === 'block' ? text.slice(top.length, top.length + split.bodyStart - opening.length) : '';
  // Below other text, two rules with no label between them are part of the body.
  if (!opening || ((blank || title) && !LABEL.test(block))) {
    const none = { blank: '', title: '', opening: '', yaml: '', closing: '', lineEnd };
    return { ...none, bom: /^\uFEFF*/.exec(text)?.[0] ?? '' };
  }
  const end = Math.max(block.lastIndexOf('---'), 0);
  return { bom, blank, title, opening, yaml: block.slice(0, end), closing: block.slice(end), lineEnd };
}

function slipsAbove({ blank, title }: Parts): Slip[] {
  const code = 'misplaced_frontmatter';
  if (!title) return blank ? [atTop(code, 'A blank line stands above the ---.', 'remove what is above the ---')] : [];
  const line = lineAt(blank, blank.length);
  return [atTop(code, 'A title stands above the ---.', 'move the title to the body', title.trimEnd().length, line)];
}

function slipsOf(quotings: readonly Quoting[], text: string, blockStart: number): Slip[] {
  const spotAt = spotsIn(text);
  const lineOf = (offset: number) => spotAt(blockStart + offset, 0).line;
  return quotings.map(({ code, message, fault, entry }) => ({
    ...{ code, message, repair: `quote ${entry.key}` },
    ...spotAt(blockStart + fault.start, fault.length),
    lines: [lineOf(entry.offset), lineOf(entry.end)],
  }));
}

/** Reads the repaired block as the strictest host would. */
function faultIn(block: string, quotings: readonly Quoting[]): string | undefined {
  const split = splitFrontmatter(block);
  if (split.kind !== 'block') return 'its frontmatter is never closed';
  if (!/^[ \t]*[^#\s]/m.test(split.yaml)) return undefined;
  const parsed = parseYamlBlock(split.yaml, { allowAliases: true });
  if (!parsed.ok) return 'its frontmatter has a fault that quotes do not mend';
  const misread = quotings.find(({ entry, meant }) => valueAt(parsed.fields, entry.path) !== meant);
  return misread && `${misread.entry.key} would not read as it is written`;
}
