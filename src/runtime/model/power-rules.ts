// What a host says of powers: which it finds in the files of a skill or plugin, and when they are in effect.
import type { Environment } from './environment.ts';
import type { Plugin } from './plugin.ts';
import type { FoundPower } from './power.ts';
import type { Inventory, Skill } from './skill.ts';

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
export const whyPluginIsOff = ({ enabled, problem, noun }: Plugin) =>
  enabled
    ? problem?.replace(/^(The|Its?) /, (word) => word.toLowerCase()).replace(/\.$/, '')
    : `the ${noun ?? 'plugin'} is disabled`;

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
