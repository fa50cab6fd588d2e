import { listed } from '../wording.ts';

/** Names, by how a catalog that the agent logged differs from the prediction. */
export interface Disagreement {
  unknown: readonly string[];
  leftOut: readonly string[];
  unlisted: readonly string[];
  bare?: readonly string[];
  described?: readonly string[];
  reworded: readonly string[];
}

const SENTENCES: Record<keyof Disagreement, (names: string) => string> = {
  unknown: (names) => `listed ${names}, which skilltop does not know`,
  leftOut: (names) => `listed ${names}, which the prediction leaves out`,
  unlisted: (names) => `did not list ${names}`,
  bare: (names) => `sent no description for ${names}`,
  described: (names) => `described ${names}, for which the prediction has only the name`,
  reworded: (names) => `sent other text for ${names}`,
};

/** One sentence for each kind, since another model alone can change hundreds of entries. */
export function differencesOf(agent: string, disagreement: Disagreement, isSameOrder: boolean): string[] {
  const sentences = Object.entries(SENTENCES).flatMap(([kind, say]) => {
    const names = disagreement[kind as keyof Disagreement] ?? [];
    return names.length > 0 ? `${agent} ${say(listed(names))}.` : [];
  });
  return sentences.length > 0 || isSameOrder ? sentences : [`${agent} listed the same entries in another order.`];
}
