import type { Traits } from './types.ts';

const POLICY_FIELDS = ['model', 'effort', 'context', 'agent', 'hooks'];

// People quote these, or write them as YAML 1.1 has them. A gate must hold all the same.
export const isYes = (value: unknown) => /^(true|yes|on|1)$/i.test(String(value).trim());
const isNo = (value: unknown) => /^(false|no|off|0)$/i.test(String(value).trim());

const isGiven = (value: unknown) => value !== undefined && value !== null && value !== '';

/** A YAML list, or text that holds one. */
export function listOf(value: unknown, item: RegExp): string[] {
  const items = typeof value === 'string' ? (value.match(item) ?? []) : Array.isArray(value) ? value : [];
  return items.flatMap((text) => (typeof text === 'string' && text.trim() ? [text.trim()] : []));
}

// A comma between braces belongs to its glob.
const GLOB = /(?:\{[^{}\n]*\}|[^,\n])+/g;
const WORD = /[^\s,]+/g;
// The space in Bash(git add:*) belongs to its tool.
export const TOOL = /[^\s,(]+(?:\([^()]*\))?/g;

/** Nothing for frontmatter that has none of the fields, which keeps the cache small. */
export function traitsOf(frontmatter: Record<string, unknown>): Traits | undefined {
  const fields = new Map(Object.entries(frontmatter).map(([key, value]) => [key.toLowerCase(), value]));
  const paths = listOf(fields.get('paths'), GLOB);
  const policy = POLICY_FIELDS.map((name) => [name, fields.get(name)]).filter(([, value]) => isGiven(value));

  const traits: Traits = {};
  if (isYes(fields.get('disable-model-invocation'))) traits.userOnly = true;
  if (isNo(fields.get('user-invocable'))) traits.modelOnly = true;
  if (paths.length > 0) traits.paths = paths;
  if (isGiven(fields.get('arguments')) || isGiven(fields.get('argument-hint')))
    traits.argumentNames = listOf(fields.get('arguments'), WORD);
  // Through JSON, so that it is the same from the file as from the cache.
  if (policy.length > 0) traits.policy = JSON.parse(JSON.stringify(Object.fromEntries(policy)));
  return Object.keys(traits).length > 0 ? traits : undefined;
}
