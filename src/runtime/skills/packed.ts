import type { Metadata } from './types.ts';

/** A reading without what most skills have in common. Ten thousand of them then parse in half the time. */
export type Packed<Reading extends Metadata> = readonly [name: string, description: string, rest?: Partial<Reading>];

const NONE: readonly never[] = Object.freeze([]);

const usual = (name: string, description: string): Metadata => ({
  name,
  description,
  valid: true,
  declaredTools: NONE,
  requiredTools: NONE,
  requiredCapabilities: NONE,
  issues: NONE,
  hints: NONE,
});

export function pack<Reading extends Metadata>(reading: Reading): Packed<Reading> {
  const { name, description } = reading;
  const base: Record<string, unknown> = { ...usual(name, description) };
  const rest = Object.entries(reading).filter(([key, value]) =>
    base[key] === NONE ? value.length > 0 : value !== base[key],
  );
  return rest.length > 0 ? [name, description, Object.fromEntries(rest) as Partial<Reading>] : [name, description];
}

export const unpack = <Reading extends Metadata>(packed: Packed<Reading>) =>
  Object.assign(usual(packed[0], packed[1]), packed[2]) as Reading;
