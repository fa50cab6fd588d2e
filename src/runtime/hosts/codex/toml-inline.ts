import type { Located, TomlText } from './toml-text.ts';

/** An inline table or array, and what is to change in it. */
export interface Inline {
  node: Located;
  items: readonly Located[];
  removed: Set<Located>;
  added: string[];
}

const COMMA_BELOW = /(?:[ \t]*(?:#[^\r\n]*)?\r?\n)+[ \t]*,/y;
const COMMA = /^[ \t]*,[ \t]*/;

/** Keeps the layout: an item on each line where the closing bracket has a line of its own, else all on one. */
export function spliceInline(text: TomlText, { node, items, removed, added }: Inline): void {
  const commaAfter = (item: Located) => COMMA.exec(text.after(item))?.[0] ?? '';
  const commaBelow = (item: Located) => {
    COMMA_BELOW.lastIndex = text.end(item);
    return COMMA_BELOW.test(text.source) ? COMMA_BELOW.lastIndex - 1 : undefined;
  };
  for (const item of removed) {
    const below = commaBelow(item);
    if (below !== undefined) text.splice(below, below + 1);
    const comma = commaAfter(item);
    const isAlone = `${text.before(item)}${text.after(item).slice(comma.length)}`.trim() === '';
    if (isAlone) text.removeLines(item.loc.start.line, item.loc.end.line);
    else text.splice(text.start(item), text.end(item) + comma.length);
  }

  const last = items.at(-1);
  const lastKept = items.findLast((item) => !removed.has(item));
  const closingIndent = text.line(node.loc.end.line).slice(0, node.loc.end.column - 1);
  if (added.length > 0 && closingIndent.trim() === '') {
    if (lastKept && !commaAfter(lastKept) && !commaBelow(lastKept)) text.insert(text.end(lastKept), ',');
    const indent = last ? /^\s*/.exec(text.before(last))?.[0] : `${closingIndent}  `;
    text.insert(text.startOfLine(node.loc.end.line), added.map((item) => `${indent}${item},${text.lineEnd}`).join(''));
    return;
  }
  if (!lastKept) return void text.insert(text.start(node) + 1, added.join(', '));
  text.insert(text.end(lastKept), added.map((item) => `, ${item}`).join(''));
  // The old last item had no comma, so neither has the new one.
  if (last && !commaAfter(last)) text.splice(text.end(lastKept), text.end(lastKept) + commaAfter(lastKept).length);
}
