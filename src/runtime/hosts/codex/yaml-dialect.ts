// Where the YAML that Codex reads differs from what the yaml library does.
import { isAlias, isCollection, isMap, isScalar, type Pair } from 'yaml';
import { lineAt } from '../../skills/frontmatter.ts';
import { type Parsed, parseLoosely } from '../../skills/yaml.ts';

const OTHER_LINE_BREAKS = /\r\n?|[\x85\u2028\u2029]/g;

export const parseYaml = (text: string) => parseLoosely(text.replace(OTHER_LINE_BREAKS, '\n'));

/** What Codex wants of a value: text, a switch, one of some words, a list of one shape, or a mapping. */
export type Shape = 'text' | 'switch' | RegExp | readonly [Shape] | { fields: Record<string, Shape>; required?: true };

export interface Misfit {
  field: string;
  message: string;
  line: number;
}

type Source = Extract<Parsed, { ok: true }>;

const resolved = ({ document }: Source, node: unknown) => (isAlias(node) ? node.resolve(document) : node);

export const pairsOf = (parsed: Source, node: unknown): Pair[] => {
  const map = resolved(parsed, node);
  return isMap(map) ? map.items : [];
};

export const lineOf = ({ source }: Source, { key }: Pair) => lineAt(source, (isScalar(key) && key.range?.[0]) || 0);

export const pairAt = (parsed: Source, ...keys: string[]) =>
  keys.reduce<Pair | undefined>(
    (pair, key, depth) =>
      pairsOf(parsed, depth === 0 ? parsed.document.contents : pair?.value).find((next) => String(next.key) === key),
    undefined,
  );

/** A number or a switch counts as text, and as it was written. */
export function textOf(parsed: Source, node: unknown): string | undefined {
  const scalar = resolved(parsed, node);
  return isScalar(scalar) && scalar.value !== null ? (scalar.source ?? String(scalar.value)) : undefined;
}

export function itemsOf(parsed: Source, node: unknown): unknown[] {
  const list = resolved(parsed, node);
  return isCollection(list) ? list.items : [];
}

/** The first value that is not of its shape, or known key that is given twice. Other keys may hold anything. */
export function misfitIn(
  parsed: Source,
  given: unknown,
  shape: Shape,
  field = 'the file',
  line = 1,
): Misfit | undefined {
  const node = resolved(parsed, given);
  const mustBe = (wanted: string) => ({ field, line, message: `${field} must be ${wanted}` });
  if (!node || (isScalar(node) && node.value === null)) {
    // A key with nothing after it passes for anything, and a written null only for what is optional.
    const isBlank = !isScalar(node) || !node.source;
    const isRequired = Array.isArray(shape) || (typeof shape === 'object' && 'required' in shape);
    if (isBlank || !isRequired) return undefined;
  }
  if (shape === 'text') return isScalar(node) ? undefined : mustBe('text, and YAML reads it as a list or mapping');
  if (shape === 'switch')
    return isScalar(node) && typeof node.value === 'boolean' ? undefined : mustBe('true or false, without quotes');
  if (shape instanceof RegExp)
    return shape.test(textOf(parsed, node) ?? '') ? undefined : mustBe('a word that Codex knows');
  if (!('fields' in shape)) {
    if (!isCollection(node) || isMap(node)) return mustBe('a list');
    return node.items.map((item) => misfitIn(parsed, item, shape[0], field, line)).find(Boolean);
  }
  if (!isMap(node) || node.items.some(({ key }) => isCollection(key))) return mustBe('a mapping of "key: value" lines');
  for (const [key, inner] of Object.entries(shape.fields)) {
    const [pair, again] = node.items.filter((item) => String(item.key) === key);
    if (again) return { field: key, line: lineOf(parsed, again), message: `${key} is given twice` };
    const misfit = pair && misfitIn(parsed, pair.value, inner, key, lineOf(parsed, pair));
    if (misfit) return misfit;
  }
  return undefined;
}
