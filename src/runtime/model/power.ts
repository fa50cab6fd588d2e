// A power: something in the files of a skill or a plugin that can make an agent run, allow or send something.
import type { Environment } from './environment.ts';
import type { Plugin } from './plugin.ts';
import type { Inventory, Skill } from './skill.ts';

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
export const actsByItself = ({ kind, when }: FoundPower) => when !== 'on_request' || kind === 'hidden_text';

/** Equal for the same power in two versions of a skill, in which its line may differ. */
export const powerKey = ({ kind, when, file, text, detail }: FoundPower) =>
  JSON.stringify([kind, when, file, text, detail]);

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
  /** A skill's file, or a plugin's folder. */
  path: string;
  powers: Power[];
  unread: readonly Unread[];
}

/** The files of a skill, of a plugin, or of a folder that is both. Names are paths from the folder. */
export interface PowerSource {
  folder: string;
  /** The name of the skill's own file. A plugin that is no skill has none. */
  main?: string;
  /** Whether this agent has the folder as a plugin, which may then lack a manifest. Absent where it is not installed. */
  isPlugin?: boolean;
  /** The files that were listed, without those of a plugin's skills. A skill that is a lone file has only that. */
  names: readonly string[];
  /** Any file in the folder, listed or not. Nothing for one that is absent, or that is then reported as unread. */
  read(name: string): Buffer | undefined;
}

/** Why nothing of a plugin is loaded, as part of a sentence. */
export const whyPluginIsOff = ({ enabled, problem }: Plugin) =>
  enabled
    ? problem?.replace(/^(The|Its?) /, (word) => word.toLowerCase()).replace(/\.$/, '')
    : 'the plugin is disabled';

/** Where a skill or plugin stands with one agent. One that is not installed counts as if it were, and were on. */
export interface Standing {
  env: Environment;
  inventory: Inventory;
  skill?: Skill;
  /** The plugin whose folder this is. A skill that only lies in a plugin has none. */
  plugin?: Plugin;
  /** Why the agent does not load the skill, or else the plugin, as in "it is disabled". */
  whyOff?: string;
  /** All that these rules found in it. */
  powers: readonly FoundPower[];
}

/**
 * What one agent does with the files of a skill or plugin. Scripts, downloads and hidden text are found for every
 * agent alike, and are in effect wherever the skill loads.
 */
export interface PowerRules {
  /** It may depend on nothing but the source, since the result is cached. */
  find(source: PowerSource): FoundPower[] | Promise<FoundPower[]>;
  /** What the agent's own records add to an installed plugin, as a marketplace's entry may. Never cached. */
  findInRecords?(plugin: Plugin, env: Environment, inventory: Inventory): FoundPower[] | Promise<FoundPower[]>;
  /** Why a power that these rules found is not in effect, as part of a sentence. By default, `standing.whyOff`. */
  whyNot?(power: FoundPower, standing: Standing): string | undefined;
  /** Its rules are a looser form of another agent's, so what they find would only be noise to those without it. */
  isOnlyForOwnUsers?: boolean;
  /** A skill's own powers may stay in effect although it is disabled. */
  actsWhileOff?: boolean;
  /** The files that make a folder one of its plugins. */
  manifests?: readonly string[];
  /** The file that makes a folder a marketplace of its plugins. */
  catalog?: string;
  /** A sentence on the part of its rules that is not known. */
  unknown?: string;
}

/** What a list knows of a skill that has powers. */
export interface PowerMark {
  kinds: readonly PowerKind[];
  actsByItself: boolean;
}
