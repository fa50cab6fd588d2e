// Edits JSON, with or without comments, and keeps every byte that an edit does not concern. The `modify` of jsonc-parser
// is not used: it lays out the lines around an edit anew, drops comments, and parses the file again for each key.
import { type Edit, type Node, parseTree, visit } from 'jsonc-parser';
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

type Path = readonly string[];

/** Parses the text once, for any number of look-ups. Of a repeated key, the last counts. In a list, the key is an index. */
function nodeFinder(text: string, style: Style): (path: Path) => Node | undefined {
  const top = style.parseTree(text);
  const members = new Map<Node, Map<unknown, Node | undefined>>();
  function memberOf(parent: Node | undefined, key: string): Node | undefined {
    if (parent?.type === 'array') return /^\d+$/.test(key) ? parent.children?.[Number(key)] : undefined;
    if (parent?.type !== 'object') return undefined;
    if (!members.has(parent))
      members.set(parent, new Map(parent.children?.map((member) => [nameOf(member), member.children?.[1]])));
    return members.get(parent)?.get(key);
  }
  return (path) => path.reduce(memberOf, top);
}

/** What lies between the brackets of this object or list, after edits that all concern its own members. */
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
  return joinItems({ ...kept, items: kept.items.map(updated) });
}

/** The `applyEdits` of jsonc-parser copies the whole text for each edit. */
function applyEdits(text: string, edits: readonly Edit[]): string {
  let end = 0;
  const pieces = edits
    .toSorted((a, b) => a.offset - b.offset)
    .map(({ offset, length, content }) => {
      const kept = text.slice(end, offset);
      end = offset + length;
      return kept + content;
    });
  return pieces.join('') + text.slice(end);
}

/** The edits of one object or list. */
interface Group {
  path: Path;
  edits: readonly JsonEdit[];
}

const groupsOf = (edits: readonly JsonEdit[]): Group[] =>
  [...groupBy(edits, ({ path }) => JSON.stringify(path.slice(0, -1))).values()].map((group) => ({
    path: group[0]?.path.slice(0, -1) ?? [],
    edits: group,
  }));

/**
 * Edits objects and lists of one depth, which cannot overlap, in one pass, and gives the paths of those that changed.
 * Creates what is missing on the way to them. A value of another kind is replaced.
 */
function editContainers(text: string, groups: readonly Group[], style: Style): { text: string; changed: Path[] } {
  const nodeAt = nodeFinder(text, style);
  function containerOf({ path, edits }: Group): Node | undefined {
    const node = nodeAt(path);
    return node?.type === (edits[0]?.inList ? 'array' : 'object') ? node : undefined;
  }
  const missing = groups
    .filter((group) => !containerOf(group) && group.edits.some(({ after }) => after !== undefined))
    .map(({ path, edits }) => ({ path, after: edits[0]?.inList ? [] : {} }));
  if (missing.some(({ path }) => path.length === 0)) throw new TypeError('The JSON text does not hold an object.');
  if (missing.length > 0) {
    const edited = editContainers(editContainers(text, groupsOf(missing), style).text, groups, style);
    return { ...edited, changed: [...edited.changed, ...missing.map(({ path }) => path)] };
  }
  const replacements = groups.flatMap((group) => {
    const container = containerOf(group);
    if (!container) return [];
    const [offset, length] = [container.offset + 1, container.length - 2];
    const content = editItems(text, container, group.edits, style);
    return content === text.slice(offset, offset + length) ? [] : { path: group.path, offset, length, content };
  });
  return { text: applyEdits(text, replacements), changed: replacements.map(({ path }) => path) };
}

/** Removes each of these objects and lists that holds nothing, not even a comment, and then its parents likewise. */
function removeEmpty(text: string, paths: readonly Path[], style: Style): string {
  const depth = paths.reduce((most, path) => Math.max(most, path.length), 0);
  if (depth === 0) return text;
  const nodeAt = nodeFinder(text, style);
  function isEmpty(path: Path): boolean {
    const member = nodeAt(path)?.parent;
    const key = member?.children?.[0];
    if (member?.type !== 'property' || !key || style.keepsEmpty?.(path)) return false;
    return /^\s*:\s*(\{\s*\}|\[\s*\])$/.test(text.slice(key.offset + key.length, member.offset + member.length));
  }
  const removals = paths.filter((path) => path.length === depth && isEmpty(path)).map((path) => ({ path }));
  const above = paths.filter((path) => path.length < depth);
  if (removals.length === 0) return removeEmpty(text, above, style);
  const removed = editContainers(text, groupsOf(removals), style);
  return removeEmpty(removed.text, [...above, ...removed.changed], style);
}

/** `original` is blank or holds one valid object. An object or list that a removal leaves empty is removed too. */
export function editJson(original: string, edits: readonly JsonEdit[], options?: JsonEditOptions): string {
  const bom = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  let text = original.slice(bom.length);
  const style: Style = { parseTree, ...options, ...detectLayout(text) };
  if (!style.parseTree(text)) text = `${text.trim() && text.trimEnd() + style.lineAt(0)}{}${style.lineAt(0)}`;
  // Some agents keep an object for each skill, so a pass for each object would take quadratic time.
  const passes: Group[][] = [];
  for (const group of groupsOf(edits)) {
    const pass = passes.at(-1);
    if (pass?.[0]?.path.length === group.path.length) pass.push(group);
    else passes.push([group]);
  }
  let changed: Path[] = [];
  for (const pass of passes) {
    const edited = editContainers(text, pass, style);
    [text, changed] = [edited.text, changed.concat(edited.changed)];
  }
  return bom + removeEmpty(text, changed, style);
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
