import path from 'node:path';
import { crc32 } from 'node:zlib';
import type { Fingerprint } from '../../model/skill.ts';
import { foundSkill, SKILL_FILE } from '../../model/skill.ts';
import type { RootFindings } from '../../skills/read-skills.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import { inStoredOrder } from './folder.ts';
import { byName } from './names.ts';
import type { Reading } from './own.ts';
import type { Plugin } from './plugin.ts';
import { isPersonal } from './plugins.ts';
import { PLUGIN_COMMANDS_SUFFIX } from './precedence.ts';
import { alwaysAwake, asWorkflow, type RootScan, scanRoot } from './root.ts';

const SCOPE = 'plugin';

const asIdPart = (name: string) => name.replace(/[^\w-]/g, '-');

/** An alias takes the place of the id's last part. */
function aliasOf({ name }: Plugin, id: string, alias: string | undefined): string | undefined {
  if (alias === undefined || alias.startsWith(`${name}:`)) return alias;
  return id.slice(0, id.lastIndexOf(':') + 1) + alias;
}

/** Nothing for the many plugins that have no workflows, since each root that is scanned has its own cache files. */
export function workflowsOf(scanner: Scanner, plugin: Plugin): RootScan[] {
  const places = plugin.workflows.filter((place) => scanner.tryStat(place));
  const scan: RootScan = {
    root: { scope: SCOPE, source: `${plugin.key}/workflows`, path: plugin.folder },
    plugin: plugin.key,
    search(walk) {
      for (const place of places) {
        if (scanner.tryStat(place)?.isDirectory()) {
          const first = walk.files.length;
          walk.workflowsIn(place);
          walk.files.push(...inStoredOrder(place, walk.files.splice(first), ({ key }) => `${key}.js`));
        } else if (place.endsWith('.js')) walk.file(path.basename(place, '.js'), place);
      }
    },
    identify: (_, reading) => asWorkflow(reading, `${plugin.name}:`),
  };
  return places.length > 0 ? [scan] : [];
}

/** The commands that are files, and then those whose text stands in the manifest. */
export async function scanCommands(scanner: Scanner, plugin: Plugin, depth: ScanDepth): Promise<RootFindings> {
  const root = { scope: SCOPE, source: plugin.key + PLUGIN_COMMANDS_SUFFIX, path: plugin.folder };
  const reader = plugin.commands.some(({ name }) => name) ? await import('./metadata.ts') : undefined;
  function amend({ key }: { key: string }, reading: Reading): Reading {
    const description = reader && plugin.commands.find(({ name }) => name === key)?.description;
    return description ? reader.withDescription(reading, description) : reading;
  }
  function identify({ key }: { key: string }, reading: Reading) {
    const id = `${plugin.name}:${key.replaceAll('/', ':')}`;
    return { id, own: alwaysAwake(reading, aliasOf(plugin, id, reading.wording.alias)) };
  }
  const search: RootScan['search'] = (walk) => {
    const seen = new Set<string>();
    for (const { path: place, name } of plugin.commands) {
      if (!place || seen.has(place) || !scanner.tryLstat(place)) continue;
      seen.add(place);
      if (scanner.tryStat(place)?.isDirectory()) walk.commandsIn(place);
      else if (place.endsWith('.md')) walk.file(name ?? path.basename(place, '.md'), place);
    }
  };
  const found = await scanRoot(scanner, { root, plugin: plugin.key, search, identify, amend }, depth);

  for (const [index, { name: key, content }] of plugin.commands.entries()) {
    if (!reader || key === undefined || content === undefined) continue;
    const reading = amend({ key }, reader.readInlineCommand(content));
    const { id, own } = identify({ key }, reading);
    // No file has a negative inode, and the last part changes with the text.
    const fingerprint: Fingerprint = [-1, crc32(plugin.key), index, crc32(reading.description + content)];
    const skill = foundSkill(root, { key: id, path: '', fingerprint }, id, { ...reading, issues: [], hints: [] });
    if (!found.skills.some(({ ref }) => ref === skill.ref))
      found.skills.push({ ...skill, name: id, plugin: plugin.key, bodiless: true, own });
  }
  return found;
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
      if (places.length === 0 && !isPersonal(key)) takeWhole(folder, name);
    },
    identify(file, reading) {
      const id = `${name}:${asIdPart((named.has(file.path) && reading.name) || file.key)}`;
      return { id, own: alwaysAwake(reading, aliasOf(plugin, id, reading.wording.alias)) };
    },
  };
}
