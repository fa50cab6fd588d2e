import { oncePer } from '../../collections.ts';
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

/** For each count of characters, the length and the size of that much of a description, with the space before it. */
const startsOf = oncePer((meter: Meter) =>
  oncePer(({ description }: Measured) => {
    const starts = { lengths: [0], sizes: [0] };
    for (let [length, size] = [0, 1]; length < description.length; ) {
      const point = description.codePointAt(length) as number;
      length += point > 0xffff ? 2 : 1;
      size += meter.sizeOfCharacter(point);
      starts.lengths.push(length);
      starts.sizes.push(size);
    }
    return starts;
  }),
);

/** Makes at once the first rounds of `shareOut`, in which every description can pay. Gives the room that is left. */
function payWholeRounds(fit: Fit, skills: readonly Measured[], sizes: Int32Array, meter: Meter, room: number): number {
  const starts = skills.map(startsOf(meter));
  const countAt = (index: number, rounds: number) => Math.min(rounds, (skills[index] as Measured).characters);
  const sizeAt = (index: number, rounds: number) =>
    (sizes[index] as number) + (starts[index]?.sizes[countAt(index, rounds)] as number);
  function priceOf(rounds: number): number {
    let price = 0;
    for (let index = 0; index < skills.length; index++)
      price += Math.ceil(sizeAt(index, rounds) / meter.per) - (fit.costs[index] as number);
    return price;
  }
  let rounds = 0;
  for (let step = 512; step >= 1; step /= 2) if (priceOf(rounds + step) <= room) rounds += step;

  const spare = room - priceOf(rounds);
  for (let index = 0; index < skills.length; index++) {
    sizes[index] = sizeAt(index, rounds);
    fit.costs[index] = Math.ceil((sizes[index] as number) / meter.per);
    fit.lengths[index] = starts[index]?.lengths[countAt(index, rounds)] as number;
    fit.characters += countAt(index, rounds);
  }
  return spare;
}

/**
 * Each description in turn gets one more character. One that cannot pay leaves the round for good, since the spare only
 * shrinks. So the steps are bounded by the budget, and not by the library. Gives the room that is left.
 */
function shareOut(fit: Fit, skills: readonly Measured[], sizes: Int32Array, meter: Meter, room: number): number {
  const { lengths, costs } = fit;
  const growing = Int32Array.from(skills.keys());
  let spare = payWholeRounds(fit, skills, sizes, meter, room);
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
