// Edits JSON, with or without comments, and keeps every byte that an edit does not concern. The `modify` of jsonc-parser
// is not used: it lays out the lines around an edit anew, drops comments, and parses the file again for each key.
import { applyEdits, type Edit, type Node, parseTree, visit } from 'jsonc-parser';
import { groupBy } from '../model/collections.ts';

export interface JsonEdit {
  path: readonly string[];
  /** Absent to remove the key. */
  after?: unknown;
  /** Puts the key last in its object, also if it is there already. */
  last?: boolean;
  /** The path ends in a string of a list, not in a key. Any `after` means that the list holds it. */
  inList?: boolean;
}

export interface JsonEditOptions {
  /** For a wider syntax than JSON with comments. What an edit adds is still plain JSON. */
  parseTree?(text: string): Node | undefined;
  /** Whether the object or list at this path means something even when it is empty, and so has to stay. */
  keepsEmpty?(path: readonly string[]): boolean;
}

const nameOf = (node: Node): unknown => (node.type === 'property' ? node.children?.[0] : node)?.value;

/** Of a repeated key, the last is the one that counts. In a list, the key is an index. */
function memberOf(parent: Node | undefined, key: string): Node | undefined {
  if (parent?.type === 'array') return /^\d+$/.test(key) ? parent.children?.[Number(key)] : undefined;
  return parent?.children?.findLast((member) => nameOf(member) === key)?.children?.[1];
}

const nodeAt = (text: string, path: readonly string[], style: Style) => path.reduce(memberOf, style.parseTree(text));

/** Applies edits that all concern members of this one object or list. */
function editItems(text: string, container: Node, edits: readonly JsonEdit[], style: Style): string {
  const depth = edits[0]?.path.length ?? 1;
  const wanted = new Map<unknown, JsonEdit>(edits.map((edit) => [edit.path.at(-1), edit]));
  const printed = (value: unknown) => JSON.stringify(value, null, style.indent).replaceAll('\n', style.lineAt(depth));
  const editOf = ({ node }: Item) => node && wanted.get(nameOf(node));
  const isRemoved = (edit: JsonEdit | undefined) =>
    edit !== undefined && (edit.after === undefined || edit.last === true);
  const updated = (item: Item): Item => {
    const [edit, key, value] = [editOf(item), ...(item.node?.children ?? [])] as const;
    if (!edit || edit.inList || !key || !value) return item;
    return { ...item, text: text.slice(key.offset, value.offset) + printed(edit.after) };
  };

  const found = splitItems(text, container);
  const present = new Set(found.items.map(editOf).filter((edit) => !isRemoved(edit)));
  const added = [...wanted.values()]
    .filter((edit) => edit.after !== undefined && !present.has(edit))
    .map(({ path, after, inList }) => JSON.stringify(path.at(-1)) + (inList ? '' : style.colon + printed(after)));
  // New members are added before old ones are removed, so that they can copy the layout of those.
  const kept = withoutItems(withAdded(found, added, style, depth), (item) => isRemoved(editOf(item)));
  const result: Items = { ...kept, items: kept.items.map(updated) };
  return text.slice(0, container.offset + 1) + joinItems(result) + text.slice(container.offset + container.length - 1);
}

/** Creates what is missing on the way to `path`. A value of another kind is replaced. */
function editContainer(text: string, path: readonly string[], edits: readonly JsonEdit[], style: Style): string {
  const inList = edits[0]?.inList;
  const container = nodeAt(text, path, style);
  if (container?.type === (inList ? 'array' : 'object')) return editItems(text, container, edits, style);
  if (edits.every(({ after }) => after === undefined)) return text;
  if (path.length === 0) throw new TypeError('The JSON text does not hold an object.');
  const created = editContainer(text, path.slice(0, -1), [{ path, after: inList ? [] : {} }], style);
  return editContainer(created, path, edits, style);
}

/** Removes the container at `path` if it holds nothing, not even a comment, and then its parents likewise. */
function removeIfEmpty(text: string, path: readonly string[], style: Style): string {
  const member = nodeAt(text, path, style)?.parent;
  const key = member?.children?.[0];
  if (member?.type !== 'property' || !key || style.keepsEmpty?.(path)) return text;
  if (!/^\s*:\s*(\{\s*\}|\[\s*\])$/.test(text.slice(key.offset + key.length, member.offset + member.length)))
    return text;
  const parent = path.slice(0, -1);
  return removeIfEmpty(editContainer(text, parent, [{ path }], style), parent, style);
}

/**
 * `original` is blank or holds one valid object. Edits with the same parent are made in one pass. An object or list that
 * a removal leaves empty is removed too.
 */
export function editJson(original: string, edits: readonly JsonEdit[], options?: JsonEditOptions): string {
  const bom = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  let text = original.slice(bom.length);
  const style: Style = { parseTree, ...options, ...detectLayout(text) };
  if (!style.parseTree(text)) text = `${text.trim() && text.trimEnd() + style.lineAt(0)}{}${style.lineAt(0)}`;
  const changed: (readonly string[])[] = [];
  for (const group of groupBy(edits, ({ path }) => JSON.stringify(path.slice(0, -1))).values()) {
    const parent = group[0]?.path.slice(0, -1) ?? [];
    const edited = editContainer(text, parent, group, style);
    if (edited !== text) changed.push(parent);
    text = edited;
  }
  return bom + changed.reduce((edited, path) => removeIfEmpty(edited, path, style), text);
}

/** How the file is laid out, which new text follows. */
interface Layout {
  /** What begins a line at this depth. Empty for a file on one line. */
  lineAt(depth: number): string;
  indent: string;
  colon: string;
}

type Style = Layout & JsonEditOptions & Required<Pick<JsonEditOptions, 'parseTree'>>;

/** A member of an object or list, with the space and comments around it. */
interface Item {
  /** Absent for a new item. */
  node?: Node;
  /** Space and comments, from the comma or bracket before it. */
  spaceBefore: string;
  text: string;
  /** Space and comments, up to its own comma. */
  spaceAfter: string;
}

/** All that lies between the brackets of an object or list. */
interface Items {
  items: readonly Item[];
  endsInComma: boolean;
  /** Space and comments before the closing bracket. */
  tail: string;
}

/** Each of these ends a comment in JSON5. */
const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;
const LINE_BREAKS = new RegExp(LINE_BREAK, 'g');

function detectLayout(text: string): Layout {
  const isOneLine = text.includes(':') && !LINE_BREAK.test(text.trim()) && !text.trimStart().startsWith('//');
  if (isOneLine) return { lineAt: () => '', indent: '', colon: /": |[{,] ?[\w$]+: /.test(text) ? ': ' : ':' };
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const indent = /^([ \t]*)(?:"|(?<=[ \t])(?:'|[\w$]+:))/m.exec(text)?.[1] ?? '  ';
  return { lineAt: (depth) => lineEnd + indent.repeat(depth), indent, colon: ': ' };
}

const COMMENT_OR_COMMA = /\/\/[^\r\n]*|\/\*.*?\*\/|,/gs;

const isBlank = (gap: string) => gap.trim() === '';

function splitItems(text: string, container: Node): Items {
  const nodes = container.children ?? [];
  const startOf = (at: number) => nodes[at]?.offset ?? container.offset + container.length - 1;
  let spaceBefore = text.slice(container.offset + 1, startOf(0));
  let endsInComma = false;
  const items = nodes.map((node, at): Item => {
    const end = node.offset + node.length;
    const gap = text.slice(end, startOf(at + 1));
    const comma = [...gap.matchAll(COMMENT_OR_COMMA)].find(([token]) => token === ',')?.index ?? -1;
    const item = {
      node,
      spaceBefore,
      text: text.slice(node.offset, end),
      spaceAfter: gap.slice(0, Math.max(comma, 0)),
    };
    endsInComma = comma >= 0;
    spaceBefore = gap.slice(comma + 1);
    return item;
  });
  return { items, endsInComma, tail: spaceBefore };
}

function joinItems({ items, endsInComma, tail }: Items): string {
  if (items.length === 0) return isBlank(tail) ? '' : tail;
  return (
    items.map(({ spaceBefore, text, spaceAfter }) => spaceBefore + text + spaceAfter).join(',') +
    (endsInComma ? ',' : '') +
    tail
  );
}

/** Splits the gap between two items into its comments and the space after them, which starts at the last line break. */
function splitGap(gap: string): [comments: string, space: string] {
  const end = gap.trimEnd().length;
  const at = Math.max(end, [...gap.matchAll(LINE_BREAKS)].at(-1)?.index ?? 0);
  return [gap.slice(0, at), gap.slice(at)];
}

/** New items go last, below any comments, and are laid out like the item before them. */
function withAdded(found: Items, texts: readonly string[], style: Style, depth: number): Items {
  if (texts.length === 0) return found;
  const last = found.items.at(-1);
  const [comments, closing] = isBlank(found.tail) ? ['', found.tail] : splitGap(found.tail);
  let space = last ? splitGap(last.spaceBefore)[1] : style.lineAt(depth);
  // A comment may run to the end of its line.
  if (comments && LINE_BREAK.test(closing) && !LINE_BREAK.test(space)) space = closing + style.indent;
  const afterComma = space || (found.items.length > 1 ? '' : style.colon.slice(':'.length));
  const added = texts.map((text, at) => ({
    spaceBefore: at > 0 ? afterComma : comments + (last ? afterComma : space),
    text,
    spaceAfter: '',
  }));
  return { ...found, items: [...found.items, ...added], tail: last || comments ? closing : style.lineAt(depth - 1) };
}

/** Joins the gaps on both sides of a removed item, and drops a line that held only that item. */
const joinGaps = (before: string, after: string) =>
  /^[ \t]*\r?\n/.test(after) ? splitGap(before)[0] + after : before + after.trimStart();

/** Removes items, and keeps the comments around them. */
function withoutItems(found: Items, isRemoved: (item: Item) => boolean): Items {
  const items: Item[] = [];
  let gapOfRemoved: string | undefined;
  for (const item of found.items) {
    const spaceBefore = gapOfRemoved === undefined ? item.spaceBefore : joinGaps(gapOfRemoved, item.spaceBefore);
    gapOfRemoved = isRemoved(item) ? spaceBefore + (isBlank(item.spaceAfter) ? '' : item.spaceAfter) : undefined;
    if (gapOfRemoved === undefined) items.push({ ...item, spaceBefore });
  }
  if (gapOfRemoved === undefined) return { ...found, items };
  const tail =
    isBlank(found.tail) && !gapOfRemoved.includes('//')
      ? gapOfRemoved.trimEnd() + found.tail
      : joinGaps(gapOfRemoved, found.tail);
  return { ...found, items, tail };
}

/** Finds an escape, or a number other than a short integer. Only those can change when parsed and printed. */
const MAY_BE_RESPELLED = /\\|[:,[]\s*(?:-|\d{16}|\d+[.eE][\deE+-]*(?:[\s,\]}/]|$))/;

function eachLiteral(
  text: string,
  use: (path: string, spelling: string, offset: number, value: unknown) => void,
): void {
  visit(text, {
    onLiteralValue: (value, offset, length, _line, _column, path) =>
      use(JSON.stringify(path()), text.slice(offset, offset + length), offset, value),
  });
}

/** Spells the unchanged values of a reprinted file as they were, so that a long number keeps its digits. */
export function keepSpelling(original: string, printed: string): string {
  if (!MAY_BE_RESPELLED.test(original)) return printed;
  const respelled = new Map<string, { spelling: string; plain: string }>();
  eachLiteral(original, (path, spelling, _offset, value) => {
    const plain = JSON.stringify(value);
    if (plain === spelling) respelled.delete(path);
    else respelled.set(path, { spelling, plain });
  });
  const edits: Edit[] = [];
  eachLiteral(printed, (path, spelling, offset) => {
    const was = respelled.get(path);
    if (was?.plain === spelling) edits.push({ offset, length: spelling.length, content: was.spelling });
  });
  return applyEdits(printed, edits);
}
