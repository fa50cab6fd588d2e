// The inside of a JSON object or list, as its items and the space and comments between them.
import type { Node } from 'jsonc-parser';

export interface Style {
  /** What begins a line at this depth. Empty for a file on one line. */
  lineAt(depth: number): string;
  indent: string;
  colon: string;
}

export interface Item {
  /** Absent for a new item. */
  node?: Node;
  /** Space and comments, from the comma or bracket before it. */
  lead: string;
  text: string;
  /** Space and comments, up to its own comma. */
  pad: string;
}

export interface Items {
  items: readonly Item[];
  endsInComma: boolean;
  /** Space and comments before the closing bracket. */
  tail: string;
}

export function styleOf(text: string): Style {
  const isOneLine = text.includes('"') && !text.trim().includes('\n') && !text.trimStart().startsWith('//');
  if (isOneLine) return { lineAt: () => '', indent: '', colon: text.includes('": ') ? ': ' : ':' };
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const indent = /^([ \t]*)"/m.exec(text)?.[1] ?? '  ';
  return { lineAt: (depth) => lineEnd + indent.repeat(depth), indent, colon: ': ' };
}

const COMMENT_OR_COMMA = /\/\/[^\r\n]*|\/\*.*?\*\/|,/gs;

const isBlank = (gap: string) => gap.trim() === '';

export function itemsOf(text: string, container: Node): Items {
  const nodes = container.children ?? [];
  const startOf = (at: number) => nodes[at]?.offset ?? container.offset + container.length - 1;
  let lead = text.slice(container.offset + 1, startOf(0));
  let endsInComma = false;
  const items = nodes.map((node, at): Item => {
    const end = node.offset + node.length;
    const gap = text.slice(end, startOf(at + 1));
    const comma = [...gap.matchAll(COMMENT_OR_COMMA)].find(([token]) => token === ',')?.index ?? -1;
    const item = { node, lead, text: text.slice(node.offset, end), pad: gap.slice(0, Math.max(comma, 0)) };
    endsInComma = comma >= 0;
    lead = gap.slice(comma + 1);
    return item;
  });
  return { items, endsInComma, tail: lead };
}

export function textOf({ items, endsInComma, tail }: Items): string {
  if (items.length === 0) return isBlank(tail) ? '' : tail;
  return items.map(({ lead, text, pad }) => lead + text + pad).join(',') + (endsInComma ? ',' : '') + tail;
}

/** Parts a gap into its comments, and the space after them: from its last line break, if it has one. */
function splitGap(gap: string): [comments: string, space: string] {
  const end = gap.trimEnd().length;
  const lineFeed = gap.lastIndexOf('\n');
  const at = lineFeed < end ? end : lineFeed - (gap[lineFeed - 1] === '\r' ? 1 : 0);
  return [gap.slice(0, at), gap.slice(at)];
}

/** New items go last, below any comments, and are laid out like the item before them. */
export function withAdded(found: Items, texts: readonly string[], style: Style, depth: number): Items {
  if (texts.length === 0) return found;
  const last = found.items.at(-1);
  const [comments, closing] = isBlank(found.tail) ? ['', found.tail] : splitGap(found.tail);
  let space = last ? splitGap(last.lead)[1] : style.lineAt(depth);
  // A comment may run to the end of its line.
  if (comments && closing.includes('\n') && !space.includes('\n')) space = closing + style.indent;
  const afterComma = space || (found.items.length > 1 ? '' : style.colon.slice(':'.length));
  const added = texts.map((text, at) => ({
    lead: at > 0 ? afterComma : comments + (last ? afterComma : space),
    text,
    pad: '',
  }));
  return { ...found, items: [...found.items, ...added], tail: last || comments ? closing : style.lineAt(depth - 1) };
}

/** The gaps on both sides of a removed item, as one. A line that held only the item goes. */
const joinGaps = (before: string, after: string) =>
  /^[ \t]*\r?\n/.test(after) ? splitGap(before)[0] + after : before + after.trimStart();

/** The comments around a removed item stay. */
export function without(found: Items, goes: (item: Item) => boolean): Items {
  const items: Item[] = [];
  let open: string | undefined;
  for (const item of found.items) {
    const lead = open === undefined ? item.lead : joinGaps(open, item.lead);
    open = goes(item) ? lead + (isBlank(item.pad) ? '' : item.pad) : undefined;
    if (open === undefined) items.push({ ...item, lead });
  }
  if (open === undefined) return { ...found, items };
  const tail = isBlank(found.tail) && !open.includes('//') ? open.trimEnd() + found.tail : joinGaps(open, found.tail);
  return { ...found, items, tail };
}
