// Finds the skills that come with OpenClaw and with its plugins.
import fs from 'node:fs';
import path from 'node:path';
import { ancestorsOf, resolveLinks, tryStat } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import type { Scan } from '../../scan/discovery.ts';
import { fingerprintOf } from '../../scan/fingerprint.ts';
import { asRecord, asText } from '../../settings/json.ts';
import { parseJson5 } from '../../settings/json5.ts';
import { findInstalledPackage, readOrPassOver } from '../installed.ts';
import { listFolder } from '../usage-logs.ts';
import { type Config, namesIn } from './config.ts';
import { configFolder, LABEL, userPath } from './outline.ts';

/** A folder of skills that a plugin names. */
interface PluginRoot {
  id: string;
  folder: string;
  isBundled: boolean;
  isOnByDefault: boolean;
}

const MANIFEST = 'openclaw.plugin.json';

function readPluginRoots(top: string, isBundled: boolean): PluginRoot[] {
  const manifest = readOrPassOver(LABEL, path.join(top, MANIFEST), undefined, { parse: parseJson5 }) ?? {};
  const id = (asText(manifest.id) ?? path.basename(top)).replace(/[:/]/g, '-');
  const isOnByDefault = !isBundled || manifest.enabledByDefault === true;
  const folders = (namesIn(manifest.skills) ?? []).map((written) => path.resolve(top, written));
  return folders.map((folder) => ({ id, folder, isBundled, isOnByDefault }));
}

function readBundledPlugins({ scanner }: Scan, installed: string): PluginRoot[] {
  const top = path.join(installed, 'dist/extensions');
  const stats = tryStat(top);
  const table = scanner.table<PluginRoot[]>(`openclaw plugins ${top}`, top);
  const read = () => listFolder(top).flatMap(({ name }) => readPluginRoots(path.join(top, name), true));
  const roots = stats ? table.getOrRead('', fingerprintOf(stats), read) : [];
  table.save();
  return roots;
}

/** Only a scan looks for `plugins`. */
export function findInstallation(env: Environment, { document }: Config, scan?: Scan) {
  // On each run OpenClaw links the skills of its active plugins here. That leads to those plugins wherever they were
  // installed from, and to OpenClaw itself where its command is not on this PATH.
  const links = path.join(configFolder(env), 'plugin-skills');
  scan?.scanner.tryStat(links);
  const linked = listFolder(links)
    .map(({ name }) => resolveLinks(path.join(links, name)))
    // What is still in this folder is a broken link, or no link.
    .filter((skill) => path.basename(path.dirname(skill)) !== 'plugin-skills');
  const installed =
    findInstalledPackage(env, 'openclaw', 'openclaw') ??
    linked.map((skill) => /^(.*[\\/]openclaw)[\\/]dist[\\/]extensions[\\/]/.exec(skill)?.[1]).find(Boolean);
  const bundled =
    userPath(env, env.variables.OPENCLAW_BUNDLED_SKILLS_DIR) ?? (installed && path.join(installed, 'skills'));
  const settings = asRecord(valueAt(document, ['plugins']));
  if (!scan) return { bundled, plugins: [] };

  const known = installed ? [...readBundledPlugins(scan, installed)] : [];
  const holds = ({ folder }: PluginRoot, skill: string) => folder === skill || folder === path.dirname(skill);
  for (const skill of linked) {
    if (known.some((root) => holds(root, skill))) continue;
    const top = ancestorsOf(skill).find((folder) => fs.existsSync(path.join(folder, MANIFEST)));
    const folder = path.dirname(skill);
    // A plugin in another agent's format has no manifest of OpenClaw's.
    const guessed = { id: path.basename(path.dirname(folder)), folder, isBundled: false, isOnByDefault: true };
    const roots = top ? readPluginRoots(top, false) : [guessed];
    // A link may still lead into an earlier version of a plugin that is known already.
    if (!known.some(({ id }) => id === roots[0]?.id)) known.push(...roots);
  }
  const [allowed = [], denied = []] = [settings.allow, settings.deny].map(namesIn);
  function isOn(root: PluginRoot): boolean {
    const isBarred = denied.includes(root.id) || (allowed.length > 0 && !allowed.includes(root.id));
    const isUsuallyOn = root.isOnByDefault || linked.some((skill) => holds(root, skill));
    const entry = valueAt(settings, ['entries', root.id, 'enabled']);
    return settings.enabled !== false && !isBarred && Boolean(entry ?? isUsuallyOn);
  }
  return { bundled, plugins: known.map((root) => ({ ...root, isOn: isOn(root) })) };
}
