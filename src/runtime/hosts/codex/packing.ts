// Fits the catalog's lines into the budget, character for character as Codex does.
import { memoizeWeak } from '../../model/collections.ts';
import type { MeasuredEntry, Meter, PathLayout, PathPrefix } from './entries.ts';

export const DROPPED = -1;

/** A catalog within its budget. It uses typed arrays, since it is made on each key. */
export interface Packing {
  layout: PathLayout;
  /** For each skill, how much of its description is sent, as a string's length, or `DROPPED`. */
  lengths: Int32Array;
  /** For each skill, what its line costs. For a dropped one, what it would cost without a description. */
  costs: Int32Array;
  entries: number;
  /** How many characters of description are sent in all. */
  characters: number;
  used: number;
}

/** Sends every line whole if it can. Otherwise it shortens descriptions, and as a last resort drops lines. */
export function pack(
  skills: readonly MeasuredEntry[],
  layout: PathLayout,
  meter: Meter,
  limit: number,
  namesOnly: boolean,
): Packing {
  const room = limit - layout.overhead;
  const count = skills.length;
  const [sizes, costs, lengths] = [new Int32Array(count), new Int32Array(count), new Int32Array(count)];
  const wholeCost = (index: number) =>
    Math.ceil(((sizes[index] as number) + 1 + (skills[index] as MeasuredEntry).descriptionSize) / meter.sizePerUnit);
  let bare = 0;
  let whole = 0;
  for (let index = 0; index < count; index++) {
    const size = (skills[index] as MeasuredEntry).bareSize + (layout.prefixes[index] as PathPrefix).size;
    sizes[index] = size;
    costs[index] = Math.ceil(size / meter.sizePerUnit);
    bare += costs[index] as number;
    whole += wholeCost(index);
  }
  const packing: Packing = { layout, lengths, costs, entries: count, characters: 0, used: limit };

  if (namesOnly || bare > room) packing.used -= dropToFit(packing, room);
  else if (whole > room) packing.used -= shareRoom(packing, skills, sizes, meter, room - bare);
  else {
    packing.used -= room - whole;
    skills.forEach(({ description, characters }, index) => {
      costs[index] = wholeCost(index);
      lengths[index] = description.length;
      packing.characters += characters;
    });
  }
  return packing;
}

/** A line that does not fit is skipped, and a later, shorter one may still get in. Gives the room that is left. */
function dropToFit(packing: Packing, room: number): number {
  let left = room;
  packing.costs.forEach((cost, index) => {
    if (cost <= left) left -= cost;
    else {
      packing.lengths[index] = DROPPED;
      packing.entries--;
    }
  });
  return left;
}

/** At index N, the length and the size of a description's first N characters, the size with a leading space. */
const partialSizesFor = memoizeWeak((meter: Meter) =>
  memoizeWeak(({ description }: MeasuredEntry) => {
    const partial = { lengths: [0], sizes: [0] };
    for (let [length, size] = [0, 1]; length < description.length; ) {
      const point = description.codePointAt(length) as number;
      length += point > 0xffff ? 2 : 1;
      size += meter.sizeOfCharacter(point);
      partial.lengths.push(length);
      partial.sizes.push(size);
    }
    return partial;
  }),
);

/** A shortcut for `shareRoom`, which bisects for an equal share of characters. Gives the room that is left. */
function shareEqually(
  packing: Packing,
  skills: readonly MeasuredEntry[],
  sizes: Int32Array,
  meter: Meter,
  room: number,
): number {
  const partial = skills.map(partialSizesFor(meter));
  const countAt = (index: number, rounds: number) => Math.min(rounds, (skills[index] as MeasuredEntry).characters);
  const sizeAt = (index: number, rounds: number) =>
    (sizes[index] as number) + (partial[index]?.sizes[countAt(index, rounds)] as number);
  function extraCostOf(rounds: number): number {
    let extraCost = 0;
    for (let index = 0; index < skills.length; index++)
      extraCost += Math.ceil(sizeAt(index, rounds) / meter.sizePerUnit) - (packing.costs[index] as number);
    return extraCost;
  }
  let rounds = 0;
  for (let step = 512; step >= 1; step /= 2) if (extraCostOf(rounds + step) <= room) rounds += step;

  const spare = room - extraCostOf(rounds);
  for (let index = 0; index < skills.length; index++) {
    sizes[index] = sizeAt(index, rounds);
    packing.costs[index] = Math.ceil((sizes[index] as number) / meter.sizePerUnit);
    packing.lengths[index] = partial[index]?.lengths[countAt(index, rounds)] as number;
    packing.characters += countAt(index, rounds);
  }
  return spare;
}

/**
 * Gives each description in turn one more character, as Codex does. One whose next character does not fit is not tried
 * again, since the room only shrinks, so the work grows with the budget and not the library. Gives the room that is left.
 */
function shareRoom(
  packing: Packing,
  skills: readonly MeasuredEntry[],
  sizes: Int32Array,
  meter: Meter,
  room: number,
): number {
  const { lengths, costs } = packing;
  const stillGrowing = Int32Array.from(skills.keys());
  let spare = shareEqually(packing, skills, sizes, meter, room);
  for (let count = stillGrowing.length, kept = 0; count > 0; count = kept, kept = 0) {
    for (let turn = 0; turn < count; turn++) {
      const index = stillGrowing[turn] as number;
      const length = lengths[index] as number;
      const point = skills[index]?.description.codePointAt(length);
      if (point === undefined) continue;
      // The first character brings a space with it.
      const size = (sizes[index] as number) + meter.sizeOfCharacter(point) + (length === 0 ? 1 : 0);
      const cost = Math.ceil(size / meter.sizePerUnit);
      const extraCost = cost - (costs[index] as number);
      if (extraCost > spare) continue;
      spare -= extraCost;
      sizes[index] = size;
      costs[index] = cost;
      lengths[index] = length + (point > 0xffff ? 2 : 1);
      packing.characters++;
      stillGrowing[kept++] = index;
    }
  }
  return spare;
}

/** More entries win, then more of the descriptions, then the lower cost. */
export const isBetter = (a: Packing, b: Packing) =>
  (a.entries - b.entries || a.characters - b.characters || b.used - a.used) > 0;
