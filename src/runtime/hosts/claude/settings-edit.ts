import { applyEdits, type Node, parseTree } from 'jsonc-parser';
import type { KeyChange } from '../../changes/plan.ts';
import { groupBy } from '../../collections.ts';

// jsonc-parser's `modify` lays out the lines around an edit anew, and parses the whole file again for each key.

interface Style {
  /** Empty for a file on one line. */
  lineEnd: string;
  indent: string;
  colon: string;
}

const keyOf = (property: Node): string => property.children?.[0]?.value;
const endOf = ({ offset, length }: Node) => offset + length;

function styleOf(text: string): Style {
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const isOneLine = text.includes('"') && !text.trim().includes('\n');
  if (isOneLine) return { lineEnd: '', indent: '', colon: text.includes('": ') ? ': ' : ':' };
  return { lineEnd, indent: /^([ \t]*)"/m.exec(text)?.[1] ?? '  ', colon: ': ' };
}

/** Sets, adds and removes members of one object. The others keep their text, and the space around it. */
function withMembers(text: string, object: Node, depth: number, wanted: Map<string, unknown>, style: Style): string {
  const properties = object.children ?? [];
  const lineAt = (level: number) => style.lineEnd + style.indent.repeat(level);
  const members: string[] = [];
  const leads: string[] = [];
  let cursor = object.offset + 1;
  for (const property of properties) {
    const gap = text.slice(cursor, property.offset).split(',');
    const lead = gap.pop() ?? '';
    // Space before a comma stays with the member before it.
    if (members.length > 0) members[members.length - 1] += gap.join('');
    leads.push(lead);
    cursor = endOf(property);
    const value = wanted.get(keyOf(property));
    if (!wanted.has(keyOf(property))) members.push(lead + text.slice(property.offset, cursor));
    else if (value !== undefined)
      members.push(lead + text.slice(property.offset, property.children?.[1]?.offset) + JSON.stringify(value));
  }
  // Within a line, the space after the brace differs from that after a comma.
  const [firstLead = lineAt(depth + 1), ...laterLeads] = leads;
  const lead = laterLeads.at(-1) ?? (firstLead || style.colon.slice(':'.length));
  const present = new Set(properties.map(keyOf));
  for (const [key, value] of wanted) {
    if (value !== undefined && !present.has(key))
      members.push(lead + JSON.stringify(key) + style.colon + JSON.stringify(value));
  }
  const tail = properties.length > 0 ? text.slice(cursor, endOf(object) - 1) : lineAt(depth);
  const content = members.length > 0 ? `{${firstLead}${members.join(',').trimStart()}${tail}}` : '{}';
  return applyEdits(text, [{ offset: object.offset, length: object.length, content }]);
}

/** Of a repeated key, the last is the one that counts. */
const tableIn = (text: string, key: string) =>
  parseTree(text)?.children?.findLast((property) => keyOf(property) === key)?.children?.[1];

/** Gives each key its `after`, in the text of a valid settings file. A path has one or two parts. */
export function editSettings(original: string, keys: readonly KeyChange[]): string {
  const bom = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  let text = original.trim() === '' ? `{}${styleOf(original).lineEnd}` : original.slice(bom.length);
  const style = styleOf(text);
  const setAtTop = (wanted: Map<string, unknown>) => withMembers(text, parseTree(text) as Node, 0, wanted, style);
  for (const [table, changes] of groupBy(keys, ({ path }) => (path.length > 1 ? path[0] : undefined))) {
    const wanted = new Map(changes.map(({ path, after }) => [path.at(-1) as string, after]));
    if (table === undefined) text = setAtTop(wanted);
    else {
      if (!tableIn(text, table)) text = setAtTop(new Map([[table, {}]]));
      text = withMembers(text, tableIn(text, table) as Node, 1, wanted, style);
    }
  }
  return bom + text;
}
