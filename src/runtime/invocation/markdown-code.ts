import type { MarkdownParser } from '@lezer/markdown';
import { type Range, within } from './text-ranges.ts';

const MAY_HOLD_CODE = /[`\t]|~~~| {4}/;
const CODE_NODES = new Set(['FencedCode', 'CodeBlock', 'InlineCode']);

// Skills wrap their parts in tags, and code between tags is still code. The rest only costs time.
const UNWANTED = ['HTMLBlock', 'HTMLTag', 'LinkReference', 'Link', 'LinkEnd', 'Image', 'Emphasis', 'Entity'];

let parser: MarkdownParser | undefined;

/** A test of whether an offset of `text` lies in Markdown code. */
export async function codeIn(text: string): Promise<(offset: number) => boolean> {
  const ranges: Range[] = [];
  if (MAY_HOLD_CODE.test(text)) {
    parser ??= (await import('@lezer/markdown')).parser.configure({ remove: UNWANTED });
    // The parser knows only LF. A space in place of CR keeps every offset.
    parser.parse(text.replaceAll('\r', ' ')).iterate({
      enter({ name, from, to }) {
        if (CODE_NODES.has(name)) ranges.push({ start: from, end: to });
        return !CODE_NODES.has(name);
      },
    });
  }
  return within(ranges);
}
