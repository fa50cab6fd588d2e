import type { Meter } from './budget.ts';
import type { Form, Lead, Measured } from './forms.ts';

export const DROPPED = -1;

export interface Fit {
  form: Form;
  /** For each skill, how much of its description is sent, as a string's length, or `DROPPED`. */
  lengths: Int32Array;
  /** For each skill, what its line costs. For a dropped one, what it would cost without a description. */
  costs: Int32Array;
  entries: number;
  /** Of all descriptions together. */
  characters: number;
  used: number;
}

/** Sends every line whole, else shares out the room for descriptions, else drops lines. */
export function fitForm(skills: readonly Measured[], form: Form, meter: Meter, limit: number, namesOnly: boolean): Fit {
  const room = limit - form.overhead;
  const count = skills.length;
  const [sizes, costs, lengths] = [new Int32Array(count), new Int32Array(count), new Int32Array(count)];
  const wholeCost = (index: number) =>
    Math.ceil(((sizes[index] as number) + 1 + (skills[index] as Measured).descriptionSize) / meter.per);
  let bare = 0;
  let whole = 0;
  for (let index = 0; index < count; index++) {
    const size = (skills[index] as Measured).bareSize + (form.leads[index] as Lead).size;
    sizes[index] = size;
    costs[index] = Math.ceil(size / meter.per);
    bare += costs[index] as number;
    whole += wholeCost(index);
  }
  const fit: Fit = { form, lengths, costs, entries: count, characters: 0, used: limit };

  if (namesOnly || bare > room) fit.used -= dropToFit(fit, room);
  else if (whole > room) fit.used -= shareOut(fit, skills, sizes, meter, room - bare);
  else {
    fit.used -= room - whole;
    skills.forEach(({ description, characters }, index) => {
      costs[index] = wholeCost(index);
      lengths[index] = description.length;
      fit.characters += characters;
    });
  }
  return fit;
}

/** A line that does not fit is skipped, and a later, shorter one may still get in. Gives the room that is left. */
function dropToFit(fit: Fit, room: number): number {
  let left = room;
  fit.costs.forEach((cost, index) => {
    if (cost <= left) left -= cost;
    else {
      fit.lengths[index] = DROPPED;
      fit.entries--;
    }
  });
  return left;
}

/**
 * Each description in turn gets one more character. One that cannot pay leaves the round for good, since the spare only
 * shrinks. So the steps are bounded by the budget, and not by the library. Gives the room that is left.
 */
function shareOut(fit: Fit, skills: readonly Measured[], sizes: Int32Array, meter: Meter, room: number): number {
  const { lengths, costs } = fit;
  const growing = Int32Array.from(skills.keys());
  let spare = room;
  for (let count = growing.length, kept = 0; count > 0; count = kept, kept = 0) {
    for (let turn = 0; turn < count; turn++) {
      const index = growing[turn] as number;
      const length = lengths[index] as number;
      const point = skills[index]?.description.codePointAt(length);
      if (point === undefined) continue;
      // The first character brings a space with it.
      const size = (sizes[index] as number) + meter.sizeOfCharacter(point) + (length === 0 ? 1 : 0);
      const cost = Math.ceil(size / meter.per);
      const price = cost - (costs[index] as number);
      if (price > spare) continue;
      spare -= price;
      sizes[index] = size;
      costs[index] = cost;
      lengths[index] = length + (point > 0xffff ? 2 : 1);
      fit.characters++;
      growing[kept++] = index;
    }
  }
  return spare;
}

/** More entries win, then more of the descriptions, then the lower cost. */
export const isBetter = (a: Fit, b: Fit) =>
  (a.entries - b.entries || a.characters - b.characters || b.used - a.used) > 0;
