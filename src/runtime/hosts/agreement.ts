// Puts in words how a catalog that an agent logged differs from the one that skilltop predicts.
import { listed } from '../model/wording.ts';

/**
 * The names of the skills in which a catalog that the agent logged differs from the prediction, by kind of difference.
 */
export interface Disagreement {
  /** Logged, and not in the inventory. */
  unknown: readonly string[];
  /** Logged and in the inventory, but not predicted. */
  leftOut: readonly string[];
  /** Predicted, but not logged. */
  unlisted: readonly string[];
  /** Logged without the description that was predicted. */
  bare?: readonly string[];
  /** Logged with a description, where only the name was predicted. */
  described?: readonly string[];
  /** Logged with other text. */
  reworded: readonly string[];
}

const DIFFERENCE_SENTENCES: Record<keyof Disagreement, (names: string) => string> = {
  unknown: (names) => `listed ${names}, which skilltop does not know`,
  leftOut: (names) => `listed ${names}, which the prediction leaves out`,
  unlisted: (names) => `did not list ${names}`,
  bare: (names) => `sent no description for ${names}`,
  described: (names) => `described ${names}, for which the prediction has only the name`,
  reworded: (names) => `sent other text for ${names}`,
};

/**
 * The `differences` of an `Agreement`. Each kind of difference gets one sentence, since a change of model alters
 * hundreds of entries.
 */
export function describeDisagreement(agent: string, disagreement: Disagreement, isSameOrder: boolean): string[] {
  const sentences = Object.entries(DIFFERENCE_SENTENCES).flatMap(([kind, say]) => {
    const names = disagreement[kind as keyof Disagreement] ?? [];
    return names.length > 0 ? `${agent} ${say(listed(names))}.` : [];
  });
  return sentences.length > 0 || isSameOrder ? sentences : [`${agent} listed the same entries in another order.`];
}
