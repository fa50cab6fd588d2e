// The keys of skilltop.yaml, and how its text becomes a `Config`. skilltop.schema.json is made from this schema.
import { type Document, isAlias, isMap, isNode, isPair, isScalar, isSeq, type Pair, visit, type YAMLMap } from 'yaml';
import * as z from 'zod/mini';
import { findHost, HOST_NAMES, HOSTS } from '../../hosts/index.ts';
import { isRecord, memoizeWeak } from '../../model/collections.ts';
import { expandBraces } from '../../model/glob.ts';
import { LIMITS } from '../../model/limits.ts';
import { didYouMean, nearest } from '../../model/nearest.ts';
import { errorMessage, ok, type Result, refuseAtLine } from '../../model/result.ts';
import { excerpt, formatNumber } from '../../model/wording.ts';
import { lineFinder } from '../../scan/frontmatter.ts';
import { findForbidden, parseLoosely, toPlainValue } from '../../scan/yaml.ts';
import type { Config, Written } from './types.ts';

const VERSION = 1;
const NUMBER_KEYS = new Set<unknown>(['version', 'max-tokens', 'context-window']);

/** A key may be left out, or left empty. */
const key = <Type extends z.ZodMiniType>(type: Type, description: string) =>
  z.nullish(type).check(z.describe(description));

const TEXT = `takes a text of 1 to ${LIMITS.configItemLength} characters`;
const text = z.string(TEXT).check(z.minLength(1, TEXT), z.maxLength(LIMITS.configItemLength, TEXT));
const COUNT = 'takes a whole number above 0, such as 5000';
const count = z.int(COUNT).check(z.positive(COUNT));
const MAPPING = 'takes "key: value" lines';
const items = z.union([text, z.array(text)], 'takes a list, or a single value');

const AGENT_IDS = HOSTS.flatMap(({ id, shortName }) => (shortName ? [id, shortName] : [id]));
const idOf = (name: string) => findHost(name)?.id ?? name;
const agentId = z.enum(AGENT_IDS, `takes ${HOST_NAMES.join(', ')}`);
const agent = z.strictObject(
  {
    model: key(text, 'The model to assume, as --model takes it.'),
    'context-window': key(count, "The model's window, in tokens."),
  },
  MAPPING,
);
const agents = z.strictObject(Object.fromEntries(AGENT_IDS.map((id) => [id, z.nullish(agent)])));
const doctor = z.strictObject(
  {
    ignore: key(items, 'The codes of findings to leave out.'),
    exclude: key(items, "Globs of paths not to look at, from this file's folder."),
  },
  MAPPING,
);

const ITEM = "An item is an id, a glob of ids, a ref, a plugin's name or a filter term.";

export const configSchema = z.strictObject(
  {
    version: key(z.literal(VERSION, `takes ${VERSION}`), 'The version of this format.'),
    agents: key(
      z.union([agents, z.array(agentId), agentId], `takes ${HOST_NAMES.join(', ')}`),
      'The agents that the project is for, and the model to assume for each.',
    ),
    require: key(items, `Skills that must reach the model whole, and stay on in every profile. ${ITEM}`),
    'max-tokens': key(count, 'The most that a catalog may add to each request.'),
    profiles: key(
      z.record(z.string(), z.nullable(items), MAPPING),
      `Named sets of skills. ${ITEM} A leading ! takes it out, and it may end in agents or a mode: pdf (claude, name-only).`,
    ),
    'default-profile': key(text, 'The profile that sync uses.'),
    doctor: key(doctor, 'What the doctor passes over.'),
  },
  MAPPING,
);

type KeyPath = readonly PropertyKey[];

const pairsByKey = memoizeWeak(
  (map: YAMLMap) => new Map<PropertyKey, Pair>(map.items.map((pair) => [String(pair.key), pair])),
);

/** Where a key or a list's item starts, or else the nearest thing above it. */
function offsetOf(document: Document, keys: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of keys) {
    const pair = isMap(node) ? pairsByKey(node).get(step) : undefined;
    const start = isSeq(node) ? node.items[step as number] : pair?.key;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
    if (isAlias(node)) node = node.resolve(document);
  }
  return offset;
}

function describeUnknown(what: string, typed: string, valid: readonly string[]): string {
  const close = nearest(excerpt(typed), valid, (each) => [each, ...each.split('-')]).slice(0, 1);
  const holding = close.length > 0 ? close : valid.filter((each) => typed.toLowerCase().includes(each)).slice(0, 1);
  return `There is no ${what} "${excerpt(typed)}".${didYouMean(holding) || ` The ${what}s here are ${valid.join(', ')}.`}`;
}

/** A union fails once for each of its forms. The form that the value does have says the most. */
function describeIssue(issue: z.core.$ZodIssue, above: KeyPath = []): { keys: KeyPath; message: string } {
  const keys = [...above, ...issue.path];
  if (issue.code === 'invalid_union') {
    const inner = issue.errors.flat().find(({ path, code }) => path.length > 0 || code === 'unrecognized_keys');
    if (inner) return describeIssue(inner, keys);
  }
  if (issue.code === 'unrecognized_keys') {
    const [typed = ''] = issue.keys;
    const { shape } = keys[0] === 'agents' ? (keys[1] ? agent : agents) : keys[0] ? doctor : configSchema;
    const message = describeUnknown(shape === agents.shape ? 'agent' : 'key', typed, Object.keys(shape));
    return { keys: [...keys, typed], message };
  }
  if (keys[0] === 'agents' && typeof keys[1] !== 'string' && typeof issue.input === 'string')
    return { keys, message: describeUnknown('agent', issue.input, HOST_NAMES) };
  const name = keys.filter((step) => typeof step === 'string').join('.') || 'The file';
  return {
    keys,
    message: `${typeof keys.at(-1) === 'number' ? 'Each item of ' : ''}${excerpt(name)} ${issue.message}.`,
  };
}

const QUOTE_IT = 'Put quotes around an item that starts with * or !.';

/** A skill may be named `2048` or `true`, so a value is the text that was written, except where a number is due. */
function keepWrittenText(document: Document): void {
  visit(document, {
    Scalar(place, node, above) {
      const pair = above.at(-1);
      const isNumberDue = place === 'value' && isPair(pair) && isScalar(pair.key) && NUMBER_KEYS.has(pair.key.value);
      if (!isNumberDue && node.value !== null && typeof node.value !== 'string') node.value = node.source;
    },
  });
}

export function parseConfig(source: string): Result<Config, 'invalid_config' | 'newer_config'> {
  const parsed = parseLoosely(source);
  if (!parsed.ok) {
    const hint = /alias/i.test(parsed.message) && !/more than/.test(parsed.message) ? ` ${QUOTE_IT}` : '';
    return refuseAtLine('invalid_config', `${parsed.message}.${hint}`, parsed.line);
  }
  const { document } = parsed;
  const lineAt = lineFinder(parsed.source);
  const lineOf = (...keys: KeyPath) => lineAt(offsetOf(document, keys));
  const fault = (message: string, line: number) => refuseAtLine('invalid_config', message, line);

  // First of all, since a later version may have keys that this one lacks.
  const version = isMap(document.contents) ? document.get('version') : undefined;
  if (typeof version === 'number' && version > VERSION) {
    const message = `The file is of version ${version}, and this skilltop reads version ${VERSION}. Update skilltop.`;
    return refuseAtLine('newer_config', message, lineOf('version'));
  }
  const tag = document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (tag) return fault(`YAML reads this as a tag. ${QUOTE_IT}`, lineAt(tag.pos[0]));
  keepWrittenText(document);
  const repeated = findForbidden(document.contents, () => true, false);
  if (repeated) return fault(`${repeated.message}.`, lineAt(repeated.offset ?? 0));
  let value: unknown;
  try {
    value = toPlainValue(document, source);
  } catch (error) {
    return fault(`${errorMessage(error)}.`, 1);
  }
  const checked = configSchema.safeParse(value ?? {}, { reportInput: true });
  if (!checked.success) {
    const faults = checked.error.issues.slice(0, 20).map((issue) => describeIssue(issue));
    const [first] = faults
      .map(({ keys, message }) => fault(message, lineOf(...keys)))
      .sort((a, b) => Number(a.line) - Number(b.line));
    return first ?? fault('It is not valid.', 1);
  }

  const { data } = checked;
  const all: Written[] = [];
  function listAt(given: string | string[] | null | undefined, ...keys: string[]): Written[] {
    const texts = [given ?? []].flat().slice(0, Math.max(LIMITS.configItems + 1 - all.length, 0));
    const list = texts.map((each, at) => ({ text: each, line: lineOf(...keys, at) }));
    all.push(...list);
    return list;
  }
  const config: Config = {
    agents: isRecord(data.agents)
      ? // In the file's order, which the schema does not keep.
        Object.entries((value as { agents: z.infer<typeof agents> }).agents).map(([id, given]) => ({
          id: idOf(id),
          model: given?.model ?? undefined,
          contextWindow: given?.['context-window'] ?? undefined,
          line: lineOf('agents', id),
        }))
      : [...new Set([data.agents ?? []].flat().map(idOf))].map((id, at) => ({ id, line: lineOf('agents', at) })),
    require: listAt(data.require, 'require'),
    maxTokens: data['max-tokens'] ? { value: data['max-tokens'], line: lineOf('max-tokens') } : undefined,
    profiles: new Map(
      Object.entries(data.profiles ?? {}).map(([name, given]) => [name, listAt(given, 'profiles', name)]),
    ),
    defaultProfile: listAt(data['default-profile'], 'default-profile')[0],
    doctor: {
      ignore: listAt(data.doctor?.ignore, 'doctor', 'ignore').map((each) => each.text),
      exclude: listAt(data.doctor?.exclude, 'doctor', 'exclude').map((each) => each.text),
    },
  };
  let left: number = LIMITS.configItems;
  for (const { text: item, line } of all) {
    const globs = expandBraces(item).length;
    left -= globs;
    if (globs === 0) return fault(`The braces in "${excerpt(item)}" stand for too many globs.`, line);
    if (left < 0)
      return fault(`It has more than the ${formatNumber(LIMITS.configItems)} items that skilltop reads.`, line);
  }
  return ok(config);
}
