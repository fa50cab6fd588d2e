// Parses YAML as Codex does, and checks its values against the types that Codex demands.
import { isAlias, isCollection, isMap, isScalar, type Pair } from 'yaml';
import { lineAt } from '../../scan/frontmatter.ts';
import { type LooseParse, parseLoosely } from '../../scan/yaml.ts';

const OTHER_LINE_BREAKS = /\r\n?|[\x85\u2028\u2029]/g;

export const parseYaml = (text: string) => parseLoosely(text.replace(OTHER_LINE_BREAKS, '\n'));

/** What Codex wants of a value: text, a boolean, one of some words, a list of one shape, or a mapping. */
export type Shape = 'text' | 'boolean' | RegExp | readonly [Shape] | { fields: Record<string, Shape>; required?: true };

interface TypeMismatch {
  field: string;
  message: string;
  line: number;
}

export type ParsedYaml = Extract<LooseParse, { ok: true }>;

const followAlias = ({ document }: ParsedYaml, node: unknown) => (isAlias(node) ? node.resolve(document) : node);

export const pairsOf = (parsed: ParsedYaml, node: unknown): Pair[] => {
  const map = followAlias(parsed, node);
  return isMap(map) ? map.items : [];
};

export const lineOf = ({ source }: ParsedYaml, { key }: Pair) => lineAt(source, (isScalar(key) && key.range?.[0]) || 0);

export const pairAt = (parsed: ParsedYaml, ...keys: string[]) =>
  keys.reduce<Pair | undefined>(
    (pair, key, depth) =>
      pairsOf(parsed, depth === 0 ? parsed.document.contents : pair?.value).find((next) => String(next.key) === key),
    undefined,
  );

/** A number or a boolean counts as text, and as it was written. */
export function textOf(parsed: ParsedYaml, node: unknown): string | undefined {
  const scalar = followAlias(parsed, node);
  return isScalar(scalar) && scalar.value !== null ? (scalar.source ?? String(scalar.value)) : undefined;
}

export function itemsOf(parsed: ParsedYaml, node: unknown): unknown[] {
  const list = followAlias(parsed, node);
  return isCollection(list) ? list.items : [];
}

/** The first value that is not of its shape, or known key that is given twice. Other keys may hold anything. */
export function findMismatch(
  parsed: ParsedYaml,
  given: unknown,
  shape: Shape,
  field = 'the file',
  line = 1,
): TypeMismatch | undefined {
  const node = followAlias(parsed, given);
  const mustBe = (wanted: string) => ({ field, line, message: `${field} must be ${wanted}` });
  if (!node || (isScalar(node) && node.value === null)) {
    // A key with nothing after it passes for anything, and a written null only for what is optional.
    const isBlank = !isScalar(node) || !node.source;
    const isRequired = Array.isArray(shape) || (typeof shape === 'object' && 'required' in shape);
    if (isBlank || !isRequired) return undefined;
  }
  if (shape === 'text') return isScalar(node) ? undefined : mustBe('text, and YAML reads it as a list or mapping');
  if (shape === 'boolean')
    return isScalar(node) && typeof node.value === 'boolean' ? undefined : mustBe('true or false, without quotes');
  if (shape instanceof RegExp)
    return shape.test(textOf(parsed, node) ?? '') ? undefined : mustBe('a word that Codex knows');
  if (!('fields' in shape)) {
    if (!isCollection(node) || isMap(node)) return mustBe('a list');
    return node.items.map((item) => findMismatch(parsed, item, shape[0], field, line)).find(Boolean);
  }
  if (!isMap(node) || node.items.some(({ key }) => isCollection(key))) return mustBe('a mapping of "key: value" lines');
  for (const [key, inner] of Object.entries(shape.fields)) {
    const [pair, again] = node.items.filter((item) => String(item.key) === key);
    if (again) return { field: key, line: lineOf(parsed, again), message: `${key} is given twice` };
    const mismatch = pair && findMismatch(parsed, pair.value, inner, key, lineOf(parsed, pair));
    if (mismatch) return mismatch;
  }
  return undefined;
}
