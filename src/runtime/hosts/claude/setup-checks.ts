// What the doctor asks of Claude Code beyond its skills: whether each plugin's manifest leads to them, whether the
// installed copy is the marketplace's, and which names the settings hold.
import path from 'node:path';
import { ancestorsOf, readFileDigest, readJsonIfPresent, tryStat } from '../../disk/files.ts';
import { groupBy, isRecord } from '../../model/collections.ts';
import { type Environment, shortPath } from '../../model/environment.ts';
import type { PlacedProblem, SetupChecks } from '../../model/host.ts';
import { type FoundSkill, SKILL_FILE } from '../../model/skill.ts';
import { listed } from '../../model/wording.ts';
import { fingerprintOf } from '../../scan/fingerprint.ts';
import { scanRoot } from '../../scan/root-scan.ts';
import { Scanner } from '../../scan/scanner.ts';
import { asRecord, asText } from '../../settings/json.ts';
import { BUNDLED, COMMAND_NAMES, RESERVED_IDS } from './bundled.ts';
import { discovery } from './discovery.ts';
import { LABEL, listPaths } from './paths.ts';
import { CATALOG, MANIFEST, type Plugin, readInstalledPlugins, readPlugin, relativeSource } from './plugins.ts';
import { skillsRoot } from './roots.ts';
import { isSwitchedOn } from './setup.ts';
import { type ClaudeInventory, type Fields, skillData } from './types.ts';

/** The default folders need not exist, even where a manifest names them. */
function checkDeclaredPaths({ folder, declared }: Plugin): PlacedProblem[] {
  const missing = declared.filter(
    (given) => !/^\.\/(skills|commands)\/?$/.test(given) && !tryStat(path.resolve(folder, given)),
  );
  if (missing.length === 0) return [];
  const manifest = path.join(folder, MANIFEST);
  return [
    {
      code: 'wrong_plugin_path',
      severity: 'warning',
      path: tryStat(manifest) ? manifest : folder,
      message: `The plugin names ${listed(missing)}, which ${missing.length > 1 ? 'are' : 'is'} not there, so ${LABEL} loads nothing from there.`,
      remedy: "Correct the path. It starts from the plugin's folder, not from .claude-plugin.",
    },
  ];
}

/** The skills that the marketplace's copy has changed, dropped or added. */
function findChangedSkills(scanner: Scanner, plugin: Plugin, offered: string, skills: readonly FoundSkill[]): string[] {
  const table = scanner.table<boolean>(`claude stale ${plugin.folder}`, plugin.folder);
  const changed = skills.filter(({ path: file, fingerprint, bodiless }) => {
    if (bodiless) return false;
    const other = offered + file.slice(plugin.folder.length);
    const stats = tryStat(other);
    const differs = () => readFileDigest(file) !== readFileDigest(other);
    return !stats || table.getOrRead(`${file} ${fingerprint}`, fingerprintOf(stats), differs);
  });
  table.save();
  const added = plugin.skills.flatMap((folder) =>
    listPaths(offered + folder.slice(plugin.folder.length))
      .filter((each) => !tryStat(path.join(folder, path.basename(each))) && tryStat(path.join(each, SKILL_FILE)))
      .map((each) => `${plugin.name}:${path.basename(each)}`),
  );
  return [...changed.map(({ id }) => id), ...added];
}

function checkIsCurrent(scanner: Scanner, plugin: Plugin, skills: readonly FoundSkill[]): PlacedProblem[] {
  const { key, folder, version, offer } = plugin;
  if (!offer || !tryStat(offer.folder)?.isDirectory()) return [];
  const changed = findChangedSkills(scanner, plugin, offer.folder, skills);
  if (changed.length === 0) return [];
  const offered = readPlugin(scanner.env, scanner, offer.folder, key).version ?? offer.version;
  // The client updates by version, so it never notices a change that kept the number.
  const isStuck = offered !== undefined && offered === (version ?? path.basename(folder));
  const cause = isStuck ? ` Both are version ${offered}, so an update fetches nothing.` : '';
  return [
    {
      code: 'stale_plugin',
      severity: isStuck ? 'warning' : 'note',
      path: folder,
      message: `${LABEL} loads a stale copy of ${key}: the marketplace's differs in ${listed(changed)}.${cause}`,
      remedy: isStuck ? `Uninstall ${key}, and install it again.` : `Run claude plugin update ${key}.`,
    },
  ];
}

/** The entry that the nearest marketplace has for the plugin in a folder. It may declare more skills. */
function findEntry(folder: string): Fields | undefined {
  const market = ancestorsOf(folder).find((each) => tryStat(path.join(each, CATALOG))?.isFile());
  const catalog = asRecord(market && readJsonIfPresent(path.join(market, CATALOG)));
  const leadsHere = (entry: Fields) => {
    const source = relativeSource(entry, catalog);
    return source !== undefined && path.resolve(market ?? '', source) === folder;
  };
  const entries = [catalog.plugins].flat().filter(isRecord).filter(leadsHere);
  // Several plugins may share one folder, and a skill is seen if any of them names it.
  return entries.length > 1 ? { name: entries[0]?.name, skills: entries.flatMap(({ skills }) => skills) } : entries[0];
}

async function pluginAt(env: Environment, folder: string): Promise<PlacedProblem[]> {
  const manifest = path.join(folder, MANIFEST);
  if (!tryStat(manifest)) return [];
  const scanner = new Scanner(env);
  const entry = findEntry(folder);
  const plugin = readPlugin(env, scanner, folder, `${asText(entry?.name)}@`, entry);
  if (plugin.fault) {
    const message = `${LABEL} loads nothing of this plugin: ${plugin.fault.replace(`in ${shortPath(env, manifest)}, `, '')}.`;
    return [{ code: 'invalid_plugin', severity: 'error', path: manifest, message }];
  }
  const host = { ...discovery, label: LABEL, reader: () => import('./metadata.ts') };
  const scan = { env, scanner, depth: 'head' as const, notes: [] };
  const { unseen } = await scanRoot(host, scan, skillsRoot(scanner, plugin), () => [], 'unseen only');
  return [...checkDeclaredPaths(plugin), ...unseen];
}

export const setupChecks: SetupChecks = {
  pluginAt,
  installedPlugins(env, inventory) {
    const { setup } = (inventory as ClaudeInventory).settings;
    if (setup.installed.size === 0) return [];
    const scanner = new Scanner(env);
    const byPlugin = groupBy(inventory.skills, ({ plugin }) => plugin);
    return readInstalledPlugins(env, scanner, setup).plugins.flatMap((plugin) => {
      const facts = setup.installed.get(plugin.key);
      if (!facts || !isSwitchedOn(setup, facts) || plugin.fault) return [];
      return [...checkDeclaredPaths(plugin), ...checkIsCurrent(scanner, plugin, byPlugin.get(plugin.key) ?? [])];
    });
  },
  rules(inventory) {
    const { overrides } = (inventory as ClaudeInventory).settings.setup;
    if (overrides.size === 0) return [];
    // Bundled skills come and go with the account, and a key for an alias or a short name has its own finding.
    const known = new Set([
      ...[...COMMAND_NAMES, ...RESERVED_IDS, ...BUNDLED.map(({ id }) => id)],
      ...inventory.skills.flatMap((skill) => [skillData(skill).alias, skill.id.slice(skill.id.indexOf(':') + 1)]),
    ]);
    return [...overrides]
      .filter(
        ([name, { from }]) => !known.has(name) && from.layer !== 'managed' && !/^(anthropic-skills|synced):/.test(name),
      )
      .map(([name, { from }]) => ({ file: from.path, key: 'skillOverrides', name, isProjects: from.layer !== 'user' }));
  },
};
