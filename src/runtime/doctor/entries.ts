// Frontmatter as its author sees it: keys with the text after them. A YAML parser cannot give this for a faulty block.

export interface Entry {
  /** The keys above it, and its own. */
  path: readonly string[];
  key: string;
  /** Of its key, and of the start and end of its value, in the block. */
  offset: number;
  start: number;
  end: number;
}

/** The fields that hold a person's words, in which no character is meant as syntax. */
export const isProse = (key: string) =>
  /^((short[-_])?description|when[-_]to[-_]use|argument[-_]hint|compatibility|summary|title)$/i.test(key);

const KEY = /^( *)([\w.-]+) *:(?=[ \t\r]|$)/;
const FILLER = /^[ \t]*(#.*)?\r?$/;

const indentOf = (line: string) => line.search(/[^ \t]/);

/** Each key whose value is not a block of further keys or items, at any depth outside lists. */
export function entriesOf(yaml: string): Entry[] {
  const lines = Array.from(yaml.matchAll(/[^\n]+/g), ({ 0: text, index }) => ({ text, index })).filter(
    ({ text }) => text.trim() !== '',
  );
  const entries: Entry[] = [];
  const above: { key: string; indent: number }[] = [];
  let taken = 0;
  for (const [at, { text, index: offset }] of lines.entries()) {
    if (at < taken || FILLER.test(text)) continue;
    const indent = indentOf(text);
    const [head = '', , key] = KEY.exec(text) ?? [];
    while ((above.at(-1)?.indent ?? -1) >= indent) above.pop();
    if (key && !isProse(key) && FILLER.test(text.slice(head.length))) {
      above.push({ key, indent });
      continue;
    }

    for (taken = at + 1; indentOf(lines[taken]?.text ?? '') > indent; ) taken++;
    const last = lines[taken - 1] ?? { text, index: offset };
    const rest = yaml.slice(offset + head.length, last.index + last.text.length);
    const start = offset + head.length + rest.search(/[^ \t\r\n]|$/);
    const end = offset + head.length + rest.search(/(?<![ \t\r])[ \t\r]*$/);
    if (key && start < end)
      entries.push({ path: [...above.map((parent) => parent.key), key], key, offset, start, end });
  }
  return entries;
}
