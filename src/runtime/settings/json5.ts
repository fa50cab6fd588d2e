// JSON5: its values, from the reference parser, and where they lie in the text, for json-edit.ts. The libraries that
// keep a JSON5 file's layout refuse keys such as `null`, or write invalid text after a removal.
import JSON5 from 'json5';
import type { Node } from 'jsonc-parser';
import { jsonOrNothing } from '../model/json.ts';
import { ok, type Result, refuse, refuseAtLine } from '../model/result.ts';
import { describeUtf16 } from './store.ts';

/** A comment, or else in the group a bracket, a string, or a bare key, number or word. */
const TOKEN = /\/\/[^\r\n\u2028\u2029]*|\/\*.*?\*\/|([{}[\]]|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s,:{}[\]/]+)/gs;

/** The library writes to the console when a string holds one of Unicode's two line separators. */
const withoutSeparators = (text: string) =>
  /[\u2028\u2029]/.test(text) ? text.replace(TOKEN, (token) => token.replace(/[\u2028\u2029]/g, ' ')) : text;

/** A refusal names the line and quotes nothing: settings hold secrets. */
export function parseJson5(text: string): Result<unknown, 'invalid_json'> {
  try {
    // The library is much slower than JSON.parse.
    return ok(jsonOrNothing(text) ?? JSON5.parse(withoutSeparators(text)));
  } catch (error) {
    const { lineNumber: line } = error as { lineNumber?: number };
    const utf16 = describeUtf16(Buffer.from(text.replaceAll('\uFFFD', '').slice(0, 4)));
    if (utf16) return refuse('invalid_json', utf16);
    if (text.trim() === '') return refuse('invalid_json', 'it is empty');
    return refuseAtLine('invalid_json', `it is not valid JSON5${line ? ` at line ${line}` : ''}`, line);
  }
}

type OpenNode = { -readonly [Key in keyof Node]: Node[Key] };

const textOf = (token: string) =>
  /^[\w$]+$/.test(token) ? token : Object.keys(JSON5.parse(`{${token}:0}`) as object)[0];

/** The tree of a valid text, as jsonc-parser gives it. Only keys and the strings of lists have a value. */
export function parseJson5Tree(text: string): Node | undefined {
  const top: OpenNode = { type: 'array', offset: 0, length: 0, children: [] };
  let open = top;
  function add(type: Node['type'], offset: number): OpenNode {
    const node = { type, offset, length: 0, parent: open, children: [] };
    open.children?.push(node);
    return node;
  }
  for (const { 1: token, index } of text.matchAll(TOKEN)) {
    if (token === undefined) continue;
    if (token === '{' || token === '[') {
      open = add(token === '{' ? 'object' : 'array', index);
      continue;
    }
    const isEnd = token === '}' || token === ']';
    const isKey = !isEnd && open.type === 'object';
    if (isKey) open = add('property', index);
    const node = isEnd ? open : add('string', index);
    if (isKey || (open.type === 'array' && /^["']/.test(token))) node.value = textOf(token);
    node.length = index + token.length - node.offset;
    open = node.parent as OpenNode;
    if (isKey || open.type !== 'property') continue;
    open.length = index + token.length - open.offset;
    open = open.parent as OpenNode;
  }
  return top.children?.[0];
}
