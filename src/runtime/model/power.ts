// A power: something in the files of a skill or a plugin that can make an agent run, allow or send something.

import { groupBy } from './collections.ts';

/** The words for one power of each kind, and for several. */
export const POWER_WORDS = {
  command: ['command', 'commands'],
  attachment: ['file sent', 'files sent'],
  grant: ['tool granted', 'tools granted'],
  hook: ['hook', 'hooks'],
  server: ['server', 'servers'],
  hidden_text: ['hidden text', 'hidden texts'],
  remote_code: ['download run', 'downloads run'],
  script: ['script', 'scripts'],
} as const;

export type PowerKind = keyof typeof POWER_WORDS;

/** When a power acts, the earliest first. To load a skill is to put its instructions before the model. */
export const WHEN_WORDS = {
  start: 'at start',
  load: 'on load',
  after_load: 'after load',
  on_request: 'on request',
} as const;

type PowerTime = keyof typeof WHEN_WORDS;

/** A power as the files have it, whatever the settings say. */
export interface FoundPower {
  kind: PowerKind;
  when: PowerTime;
  /** Its path from the folder of the skill or plugin, with forward slashes. */
  file: string;
  line?: number;
  /** As it is written, but that invisible characters are decoded and a server's secrets are left out. */
  text: string;
  /** What tells it from others of its kind, such as a hook's event or a server's name. */
  detail?: string;
  /** Why the agent passes over it whatever the settings say, as part of a sentence. */
  cause?: string;
  /** Such text is mostly no power, so it is reported only where it is in effect. */
  isDoubtful?: boolean;
}

export interface Power extends Omit<FoundPower, 'isDoubtful'> {
  /** The ids of the agents for which it is in effect under the present settings. */
  agents: string[];
  /** Where it is in effect for none, the cause as part of a sentence. */
  cause?: string;
}

/** It acts without the user or the model choosing it, or is text that a reader would miss. */
export const actsByItself = ({ kind, when }: Pick<FoundPower, 'kind' | 'when'>) =>
  when !== 'on_request' || kind === 'hidden_text';

/** Equal for the same power in two versions of a skill, in which its line may differ. */
export const powerKey = ({ kind, when, file, text, detail }: FoundPower) =>
  JSON.stringify([kind, when, file, text, detail]);

/**
 * Makes a test of whether a power is new beside those of an earlier version. With an `agent`, one that was there is new
 * too if it was not in effect for that agent.
 */
export function newSince(earlier: readonly (FoundPower & Partial<Power>)[]) {
  const known = groupBy(earlier, powerKey);
  return (power: FoundPower, agent?: string) =>
    !known.get(powerKey(power))?.some(({ agents }) => agent === undefined || agents?.includes(agent));
}

/** A file or folder that was left out, in whole or in part. `reason` is part of a sentence. */
export interface Unread {
  file: string;
  reason: string;
}

/** The powers of one skill or plugin, with those that act by themselves first. */
export interface Audit {
  id: string;
  /** Of an installed skill. */
  ref?: string;
  /** The key of the plugin that it is, or that it lies in. */
  plugin?: string;
  type: 'skill' | 'plugin';
  /** The agent's own word for this plugin, if it has another. */
  noun?: string;
  /** A skill's file, or a plugin's folder. */
  path: string;
  powers: Power[];
  unread: readonly Unread[];
}

/** What a list knows of a skill that has powers. */
export interface PowerMark {
  kinds: readonly PowerKind[];
  actsByItself: boolean;
}
