import type { BlockParser, MarkdownParser } from '@lezer/markdown';
import { INVOCATION_LIMITS } from './limits.ts';
import { type Range, within } from './text-ranges.ts';

const MAY_HOLD_CODE = /[`\t]|~~~| {4}/;
const CODE_BLOCK = /^(FencedCode|CodeBlock)$/;
const PROSE = /^Paragraph$|Heading/;

// Skills wrap their parts in tags, and code between tags is still code.
const UNWANTED_BLOCKS = ['HTMLBlock', 'LinkReference'];
// The parser's inline rules take more than linear time on runs of blanks and of backticks.
const INLINE_RULES = ['Escape', 'Entity', 'InlineCode', 'HTMLTag', 'Emphasis', 'HardBreak', 'Link', 'Image', 'LinkEnd'];

/** Each line costs as much as the blocks around it are deep, so one that would nest further is taken as prose. */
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

/** A run of backticks opens a span if a later run is as long. A backslash escapes only outside a span. */
function* codeSpans(prose: string, offset: number): Generator<Range> {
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

/** Takes ranges of a text without its CRs, in order, to where they lie in the text itself. */
function withReturnsOf(text: string, ranges: readonly Range[]): Range[] {
  let passed = 0;
  let next = text.indexOf('\r');
  function moved(offset: number): number {
    for (; next >= 0 && next < offset + passed; next = text.indexOf('\r', next + 1)) passed++;
    return offset + passed;
  }
  return ranges.map(({ start, end }) => ({ start: moved(start), end: moved(end) }));
}

/** A test of whether an offset of `text` lies in Markdown code. */
export async function codeIn(text: string): Promise<(offset: number) => boolean> {
  const ranges: Range[] = [];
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
  return within(withReturnsOf(text, ranges));
}
