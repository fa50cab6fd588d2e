// OpenCode's permission rules, and which of them decides on a skill's name.
import { isRecord, memoizeWeak } from '../../model/collections.ts';
import type { Document } from './config.ts';

/** A permission rule that bears on skills. */
export interface Rule {
  /** Absent for a rule that holds for every agent. */
  agent?: string;
  /** `skill`, or a pattern that matches it. */
  tool: string;
  /** The pattern for names. Absent where the tool has a bare action, which covers all names. */
  key?: string;
  action: string;
}

export const TOOL = 'skill';

export const isWildcard = (pattern: string) => /[*?]/.test(pattern);

const withSlashes = (text: string) => text.replaceAll('\\', '/');

function toRegExpSource(pattern: string): string {
  const [first, ...rest] = pattern
    .split('*')
    .map((part) => part.replace(/[.+^${}()|[\]]/g, '\\$&').replaceAll('?', '.'));
  const last = rest.pop();
  // A lookahead does not backtrack, so a pattern with many stars cannot take exponential time.
  const middle = rest.map((part, index) => `(?=(.*?${part}))\\${index + 1}(?:)`).join('');
  return last === undefined ? `^${first}$` : `^${first}${middle}.*${last}$`;
}

/** `*` is any text and `?` any one character. Neither can be escaped. A final ` *` also matches nothing. */
function matcherOf(given: string): (text: string) => boolean {
  const pattern = withSlashes(given);
  const forms = pattern.endsWith(' *') ? [pattern, pattern.slice(0, -2)] : [pattern];
  const expressions = forms.map((form) => new RegExp(toRegExpSource(form), 's'));
  return (text) => expressions.some((expression) => expression.test(text));
}

export function rulesIn(permission: Document, agent?: string): Rule[] {
  return Object.entries(permission).flatMap(([tool, value]): Rule[] => {
    if (!matcherOf(tool)(TOOL)) return [];
    if (typeof value === 'string') return [{ agent, tool, action: value }];
    return Object.entries(isRecord(value) ? value : {}).map(([key, action]) => ({
      agent,
      tool,
      key,
      action: String(action),
    }));
  });
}

/** OpenCode replaces `~` or `$HOME` at the start of a pattern with the home folder, so it then matches no name. */
const HOME_PREFIX = /^(~(?=\/|$)|\$(?=HOME))/;

/** Gives the rule that decides on a name. Without one, a skill is allowed. */
export const ruleFinder = memoizeWeak((rules: readonly Rule[]) => {
  const exact = new Map<string, number>();
  const wildcards: { index: number; matches: (name: string) => boolean }[] = [];
  rules.forEach(({ key = '*' }, index) => {
    if (HOME_PREFIX.test(key)) return;
    if (isWildcard(key)) wildcards.push({ index, matches: matcherOf(key) });
    else exact.set(withSlashes(key), index);
  });
  return (given: string): Rule | undefined => {
    const name = withSlashes(given);
    const named = exact.get(name) ?? -1;
    return rules[wildcards.findLast(({ index, matches }) => index > named && matches(name))?.index ?? named];
  };
});

export const actionOn = (rules: readonly Rule[], name: string) => ruleFinder(rules)(name)?.action ?? 'allow';

/** The narrowest key that matches a name. `?` stands in for each character that OpenCode would not take as text. */
export const keyFor = (name: string) => name.replace(HOME_PREFIX, '?').replace(/\*|\{(?=env:|file:)/g, '?');
