// What the user wants of an agent's settings. A host turns an intent into a plan.
import type { Skill } from './skill.ts';

export const SWITCHES = {
  enable: { enabled: true, mode: undefined },
  disable: { enabled: false, mode: undefined },
  'name-only': { enabled: true, mode: 'name-only' },
  'user-only': { enabled: true, mode: 'user-only' },
  pin: { pinned: true },
  unpin: { pinned: false },
} as const satisfies Record<string, Partial<Skill>>;

export type Switch = keyof typeof SWITCHES;

export interface SwitchIntent {
  action: Switch;
  refs: readonly string[];
  /** The keys of plugins to enable or disable as well. */
  plugins?: readonly string[];
  /** Switch each target's whole plugin, where it has no switch of its own. */
  wholePlugins?: boolean;
  /** One of `Host.layers`. By default, the first. */
  layer?: string;
  /** Further switches of the same change, in order. One that has no key `layer` goes to the same layer. */
  also?: readonly Omit<SwitchIntent, 'also'>[];
}

/** Each switch of an intent on its own, as `Host.simulate` takes it. */
export const switchesIn = ({ also = [], ...first }: SwitchIntent): SwitchIntent[] => [
  first,
  ...also.map((next) => ({ layer: first.layer, ...next })),
];

/** Budget settings by key. Null removes the key. */
export type SettingValues = Readonly<Record<string, number | boolean | null>>;

export interface SetIntent {
  action: 'set';
  values: SettingValues;
  layer?: string;
}

/**
 * Answers a `Review`: stores each copy's present state under its own ref, and switches on the one named in `enable`.
 */
interface KeepIntent {
  action: 'keep';
  refs: readonly string[];
  enable?: string;
}

/**
 * What the user wants. `dismiss` is `keep` for every copy of an id, and also removes the old preference for that id.
 */
export type Intent = SwitchIntent | SetIntent | KeepIntent | { action: 'dismiss'; id: string };

/** The subject of a plan that sets these. */
export const describeValues = (values: SettingValues) =>
  Object.entries(values)
    .map(([key, value]) => `${key} to ${value ?? 'its default'}`)
    .join(' and ');
