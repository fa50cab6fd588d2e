import path from 'node:path';
import { SKILL_FILE } from '../../model/skill.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { byName } from './names.ts';
import type { Plugin } from './plugins.ts';
import { PLUGIN_COMMANDS_SUFFIX } from './precedence.ts';
import { alwaysAwake, type RootScan } from './root.ts';

const SCOPE = 'plugin';

const asIdPart = (name: string) => name.replace(/[^\w-]/g, '-');

/** An alias takes the place of the id's last part. */
function aliasOf({ name }: Plugin, id: string, alias: string | undefined): string | undefined {
  if (alias === undefined || alias.startsWith(`${name}:`)) return alias;
  return id.slice(0, id.lastIndexOf(':') + 1) + alias;
}

export function commandsOf(scanner: Scanner, plugin: Plugin): RootScan {
  return {
    root: { scope: SCOPE, source: plugin.key + PLUGIN_COMMANDS_SUFFIX, path: plugin.folder },
    plugin: plugin.key,
    search(walk) {
      for (const place of plugin.commands) {
        if (!scanner.tryLstat(place)) continue;
        if (scanner.tryStat(place)?.isDirectory()) walk.commandsIn(place);
        else if (place.endsWith('.md')) walk.file(path.basename(place, '.md'), place);
      }
    },
    identify({ key }, reading) {
      const id = `${plugin.name}:${key.replaceAll('/', ':')}`;
      return { id, own: alwaysAwake(reading, aliasOf(plugin, id, reading.wording.alias)) };
    },
  };
}

export function skillsOf(scanner: Scanner, plugin: Plugin): RootScan {
  const { folder, name, key } = plugin;
  /** The files of folders that are one skill, and so go by their `name`. */
  const named = new Set<string>();
  return {
    root: { scope: SCOPE, source: key, path: folder },
    plugin: key,
    search(walk) {
      const takeWhole = (place: string, fallback: string) => {
        const file = path.join(place, SKILL_FILE);
        named.add(file);
        return walk.file(fallback, file);
      };
      const places = plugin.skills.filter((place) => scanner.tryLstat(place) && scanner.tryStat(place)?.isDirectory());
      for (const place of places) {
        if (takeWhole(place, path.basename(place))) continue;
        const first = walk.files.length;
        walk.skillsIn(place);
        const found = walk.files.splice(first);
        // The listing is in order already, unless a name changes on its way into an id.
        if (found.some(({ key }) => key !== asIdPart(key)))
          found.sort((a, b) => byName(asIdPart(a.key), asIdPart(b.key)));
        for (const file of found) walk.files.push(file);
      }
      // In a personal skill's folder, that file is the personal skill.
      if (places.length === 0 && !key.endsWith('@skills-dir')) takeWhole(folder, name);
    },
    identify(file, reading) {
      const id = `${name}:${asIdPart((named.has(file.path) && reading.name) || file.key)}`;
      return { id, own: alwaysAwake(reading, aliasOf(plugin, id, reading.wording.alias)) };
    },
  };
}
