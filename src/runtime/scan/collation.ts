// Sorts names as `localeCompare` does, which many agents use. The order is cached, since the first comparison of a run
// takes as long as looking at a thousand files.
import type { Environment } from '../model/environment.ts';
import { cachedForInput } from './cache.ts';

interface Collation {
  /** Names the list in the cache, such as its host and root. */
  list: string;
  /** By default, the user's. */
  locale?: string;
  /** For each name, what decides between equal ones. Otherwise they keep their order. */
  ties?: readonly string[];
}

/** The indexes of the names in collated order. */
export function collatedOrder(env: Environment, names: readonly string[], { list, locale, ties }: Collation): number[] {
  if (names.length < 2) return [...names.keys()];
  const { LC_ALL, LC_MESSAGES, LANG } = env.variables;
  const input = `${locale ?? [LC_ALL, LC_MESSAGES, LANG]}\0${names.join('\0')}\0${ties?.join('\0')}`;
  return cachedForInput(env, `order ${list}`, input, () => {
    const { compare } = new Intl.Collator(locale);
    const by = (texts: readonly string[] | undefined, a: number, b: number) =>
      compare(texts?.[a] ?? '', texts?.[b] ?? '');
    return [...names.keys()].sort((a, b) => by(names, a, b) || by(ties, a, b));
  });
}
