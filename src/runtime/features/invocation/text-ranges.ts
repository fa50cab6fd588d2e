// Ranges of a text: replacing them, and finding those that are Markdown code.

import type { BlockParser, MarkdownParser } from '@lezer/markdown';
import { INVOCATION_LIMITS } from './types.ts';

export interface TextRange {
  start: number;
  end: number;
}

export interface Replacement extends TextRange {
  text: string;
}

export const rangeOf = ({ index, 0: matched }: RegExpExecArray): TextRange => ({
  start: index,
  end: index + matched.length,
});

/** A test of whether an offset lies in any of the ranges, which are in order and do not overlap. */
export const inRanges = (ranges: readonly TextRange[]) => (offset: number) => {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ranges[middle] as TextRange).end <= offset) low = middle + 1;
    else high = middle;
  }
  return (ranges[low]?.start ?? Number.POSITIVE_INFINITY) <= offset;
};

/** Replaces all at once, so that inserted text is never itself replaced. Of two that overlap, the first is used. */
export function applyReplacements(text: string, replacements: readonly Replacement[]): string {
  let result = '';
  let position = 0;
  for (const { start, end, text: inserted } of replacements.toSorted((a, b) => a.start - b.start)) {
    if (start < position || start >= text.length) continue;
    result += text.slice(position, start) + inserted;
    position = end;
  }
  return result + text.slice(position);
}

export function firstCodePoints(text: string, count: number): string {
  return text.length <= count ? text : [...text.slice(0, 2 * count)].slice(0, count).join('');
}

const MAY_HOLD_CODE = /[`\t]|~~~| {4}/;
const CODE_BLOCK = /^(FencedCode|CodeBlock)$/;
const PROSE = /^Paragraph$|Heading/;

// Skills often wrap their sections in tags, and the parser would find no code inside an HTML block.
const UNWANTED_BLOCKS = ['HTMLBlock', 'LinkReference'];
// The parser's inline rules take more than linear time on runs of blanks and of backticks.
const INLINE_RULES = ['Escape', 'Entity', 'InlineCode', 'HTMLTag', 'Emphasis', 'HardBreak', 'Link', 'Image', 'LinkEnd'];

/** The parser's time for a line grows with its nesting, so a line that is nested too deep is taken as prose. */
const tooDeep: BlockParser = {
  name: 'TooDeep',
  before: 'Blockquote',
  parse(context, line) {
    if (context.depth <= INVOCATION_LIMITS.markdownDepth) return false;
    context.addElement(context.elt('Paragraph', context.lineStart + line.pos, context.lineStart + line.text.length));
    context.nextLine();
    return true;
  },
};

let parser: MarkdownParser | undefined;

/** Finds inline code. A run of backticks opens it if a later run is as long, and a backslash escapes only outside it. */
function* codeSpans(prose: string, offset: number): Generator<TextRange> {
  const runs = Array.from(prose.matchAll(/\\\\|(\\?)(`+)/g), ({ index, 0: all, 1: backslash = '', 2: ticks = '' }) => ({
    start: offset + index,
    end: offset + index + all.length,
    opens: ticks.length - backslash.length,
    closes: ticks.length,
  }));
  const lastStarts = new Map(runs.map(({ closes, start }) => [closes, start]));
  let open: (typeof runs)[number] | undefined;
  for (const run of runs) {
    if (run.closes === open?.opens) {
      yield { start: open.start, end: run.end };
      open = undefined;
    } else if (!open && run.opens > 0 && (lastStarts.get(run.opens) ?? 0) > run.start) open = run;
  }
}

/** Maps ordered ranges of a text whose CRs were removed back to the original `text`. */
function restoreCarriageReturns(text: string, ranges: readonly TextRange[]): TextRange[] {
  let passed = 0;
  let next = text.indexOf('\r');
  function shift(offset: number): number {
    for (; next >= 0 && next < offset + passed; next = text.indexOf('\r', next + 1)) passed++;
    return offset + passed;
  }
  return ranges.map(({ start, end }) => ({ start: shift(start), end: shift(end) }));
}

/** Makes a test of whether an offset of `text` lies in a code block or in inline code. */
export async function detectCode(text: string): Promise<(offset: number) => boolean> {
  const ranges: TextRange[] = [];
  if (MAY_HOLD_CODE.test(text)) {
    parser ??= (await import('@lezer/markdown')).parser.configure({
      remove: [...UNWANTED_BLOCKS, ...INLINE_RULES],
      parseBlock: [tooDeep],
    });
    // The parser knows only LF.
    const plain = text.replaceAll('\r', '');
    parser.parse(plain).iterate({
      enter({ name, from, to }) {
        if (CODE_BLOCK.test(name)) ranges.push({ start: from, end: to });
        else if (PROSE.test(name)) for (const span of codeSpans(plain.slice(from, to), from)) ranges.push(span);
        else return true;
        return false;
      },
    });
  }
  return inRanges(restoreCarriageReturns(text, ranges));
}
