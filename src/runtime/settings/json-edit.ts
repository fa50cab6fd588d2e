// Edits JSON, with or without comments, and keeps every byte that an edit does not concern.
// jsonc-parser's `modify` lays out the lines around an edit anew, drops comments, and parses the file again for each key.
import { type Node, parseTree } from 'jsonc-parser';
import { groupBy } from '../collections.ts';
import { type Item, type Items, itemsOf, type Style, styleOf, textOf, withAdded, without } from './json-items.ts';

export interface JsonEdit {
  path: readonly string[];
  /** Absent to remove the key. */
  after?: unknown;
  /** Puts the key last in its object, also if it is there already. */
  last?: boolean;
  /** The path ends in a string of a list, not in a key. Any `after` means that the list holds it. */
  inList?: boolean;
}

const nameOf = (node: Node): unknown => (node.type === 'property' ? node.children?.[0] : node)?.value;

/** Of a repeated key, the last is the one that counts. */
const memberOf = (parent: Node | undefined, key: string) =>
  parent?.type === 'object' ? parent.children?.findLast((member) => nameOf(member) === key)?.children?.[1] : undefined;

const nodeAt = (text: string, path: readonly string[]) => path.reduce(memberOf, parseTree(text));

/** Applies edits that all concern members of this one object or list. */
function editItems(text: string, container: Node, edits: readonly JsonEdit[], style: Style): string {
  const depth = edits[0]?.path.length ?? 1;
  const wanted = new Map<unknown, JsonEdit>(edits.map((edit) => [edit.path.at(-1), edit]));
  const printed = (value: unknown) => JSON.stringify(value, null, style.indent).replaceAll('\n', style.lineAt(depth));
  const editOf = ({ node }: Item) => node && wanted.get(nameOf(node));
  const goes = (edit: JsonEdit | undefined) => edit !== undefined && (edit.after === undefined || edit.last === true);
  const updated = (item: Item): Item => {
    const [edit, key, value] = [editOf(item), ...(item.node?.children ?? [])] as const;
    if (!edit || edit.inList || !key || !value) return item;
    return { ...item, text: text.slice(key.offset, value.offset) + printed(edit.after) };
  };

  const found = itemsOf(text, container);
  const present = new Set(found.items.map(editOf).filter((edit) => !goes(edit)));
  const added = [...wanted.values()]
    .filter((edit) => edit.after !== undefined && !present.has(edit))
    .map(({ path, after, inList }) => JSON.stringify(path.at(-1)) + (inList ? '' : style.colon + printed(after)));
  // Added first, so that they take the layout of the members that go.
  const kept = without(withAdded(found, added, style, depth), (item) => goes(editOf(item)));
  const result: Items = { ...kept, items: kept.items.map(updated) };
  return text.slice(0, container.offset + 1) + textOf(result) + text.slice(container.offset + container.length - 1);
}

/** Creates what is missing on the way to `path`. A value of another kind is replaced. */
function editContainer(text: string, path: readonly string[], edits: readonly JsonEdit[], style: Style): string {
  const inList = edits[0]?.inList;
  const container = nodeAt(text, path);
  if (container?.type === (inList ? 'array' : 'object')) return editItems(text, container, edits, style);
  if (edits.every(({ after }) => after === undefined)) return text;
  if (path.length === 0) throw new TypeError('The JSON text does not hold an object.');
  const created = editContainer(text, path.slice(0, -1), [{ path, after: inList ? [] : {} }], style);
  return editContainer(created, path, edits, style);
}

/** Removes the container at `path` if it holds nothing, not even a comment, and then its parents likewise. */
function pruned(text: string, path: readonly string[], style: Style): string {
  const member = nodeAt(text, path)?.parent;
  const key = member?.children?.[0];
  if (!member || !key) return text;
  if (!/^\s*:\s*(\{\s*\}|\[\s*\])$/.test(text.slice(key.offset + key.length, member.offset + member.length)))
    return text;
  const parent = path.slice(0, -1);
  return pruned(editContainer(text, parent, [{ path }], style), parent, style);
}

/**
 * `original` is blank or holds one valid object. Edits with the same parent are made together, where the first of them
 * stands. An object or list that a removal leaves empty goes too.
 */
export function editJson(original: string, edits: readonly JsonEdit[]): string {
  const bom = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  let text = original.slice(bom.length);
  const style = styleOf(text);
  if (!parseTree(text)) text = `${text.trim() && text.trimEnd() + style.lineAt(0)}{}${style.lineAt(0)}`;
  const changed: (readonly string[])[] = [];
  for (const group of groupBy(edits, ({ path }) => JSON.stringify(path.slice(0, -1))).values()) {
    const parent = group[0]?.path.slice(0, -1) ?? [];
    const edited = editContainer(text, parent, group, style);
    if (edited !== text) changed.push(parent);
    text = edited;
  }
  return bom + changed.reduce((edited, path) => pruned(edited, path, style), text);
}
