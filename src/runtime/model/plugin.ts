// A plugin: a package of skills, and often of agents, hooks and servers, that its host switches as a whole.
import { groupBy } from './collections.ts';
import type { Inventory, Root } from './skill.ts';

export interface Plugin {
  /** Unique in its host, as `science@market` is. */
  key: string;
  name: string;
  /** The agent's own word for it, where that is not "plugin". */
  noun?: 'extension' | 'package';
  marketplace?: string;
  version?: string;
  /** Its folder. */
  path: string;
  /** The position of its own switch. */
  enabled: boolean;
  /** The settings that give it that position. Absent where it has its default. */
  setIn?: { layer: string; path: string; shown: string };
  /** The keys of the plugins without which it does not load, if there are any. */
  needs?: readonly string[];
  /** A sentence on why the host loads nothing of it, other than its own switch. */
  problem?: string;
}

/** What bears on copying a skill out of its plugin. */
export interface PluginTies {
  /** The entries that would make the copy a plugin again. */
  manifests: readonly string[];
  /** Matches each variable that only a plugin's skills get. Its first group, if any, is a path below the plugin's folder. */
  variables: RegExp;
  /** Whether the host uses a name itself, or has a switch for it that would hold back a copy. */
  isReserved(inventory: Inventory, name: string): boolean;
  /** Why the host would load no copy at all. */
  whyNoCopies(inventory: Inventory): string | undefined;
}

/** The key of the plugin that a skill or row lies in. A plugin's commands and workflows are roots of their own. */
export const pluginOf = ({ scope, source }: Pick<Root, 'scope' | 'source'>) =>
  scope === 'plugin' || scope === 'extension'
    ? source.replace(/\/(commands|workflows)$/, '')
    : scope === 'package'
      ? source
      : undefined;

/** Those of one plugin together, and each of the others alone. */
export const groupByPlugin = <Item extends { plugin?: { key: string } }>(items: readonly Item[]): Item[][] => [
  ...groupBy(items, (item) => item.plugin?.key ?? item).values(),
];
