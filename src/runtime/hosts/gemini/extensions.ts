// The roots that Gemini CLI's extensions add, and why it may not load one.

import fs from 'node:fs';
import path from 'node:path';
import { type Environment, shortPath } from '../../environment.ts';
import { readIfPresent, realOrSame, resolveStartFolder } from '../../files.ts';
import { valueAt } from '../../key-path.ts';
import { errorMessage } from '../../result.ts';
import { parseStrictJson } from '../../settings/json.ts';
import type { HostRoot, Scan } from '../../skills/discovery.ts';
import { unseenProblem } from '../../skills/unseen.ts';
import { extensionsFolderOf, LABEL } from './places.ts';
import { type Layers, layerSetting } from './settings.ts';

const MANIFEST = 'gemini-extension.json';

/** Gemini CLI takes a damaged one of these files for none. */
function readJson(file: string): { value?: unknown; fault?: string } {
  try {
    const bytes = readIfPresent(file);
    const parsed = bytes && parseStrictJson(bytes);
    return parsed?.ok === false ? { fault: parsed.message } : { value: parsed?.value };
  } catch (error) {
    return { fault: errorMessage(error) };
  }
}

function listFolders(parent: string): string[] {
  try {
    const entries = fs.readdirSync(parent, { withFileTypes: true });
    return entries.flatMap((entry) => (entry.isFile() ? [] : path.join(parent, entry.name))).sort();
  } catch {
    return [];
  }
}

/** Each rule is a folder, with `*` for all below it and `!` to disable. The last that matches decides. */
function isEnabled(rules: unknown, start: string): boolean {
  const here = path.posix.join('/', start.replaceAll('\\', '/'), '/');
  const matches = (rule: string) => {
    const folder = rule.replace(/^!/, '');
    return folder.endsWith('*') ? here.startsWith(folder.slice(0, -1)) : here === folder;
  };
  return !(Array.isArray(rules) && rules.map(String).findLast(matches)?.startsWith('!'));
}

function matchesPattern(pattern: string, source: string): boolean {
  try {
    return new RegExp(pattern).test(source);
  } catch {
    return false;
  }
}

/** The setting that keeps out an extension from this source. */
function forbiddenBy({ layers }: Layers, type: unknown, source: unknown): string | undefined {
  const allowed = layerSetting(layers, 'allowedExtensions')?.values.allowedExtensions ?? [];
  const isAllowed = (pattern: string) => typeof source === 'string' && matchesPattern(pattern, realOrSame(source));
  if (allowed.length > 0) return allowed.some(isAllowed) ? undefined : 'security.allowedExtensions';
  const isRemote = type === 'git' || type === 'github-release';
  return isRemote && layerSetting(layers, 'blocksGitExtensions')?.values.blocksGitExtensions
    ? 'security.blockGitExtensions'
    : undefined;
}

const inactive = (cause: string, remedy: string) =>
  unseenProblem('inactive_extension', `${LABEL} does not load its extension: ${cause}.`, remedy);

/** The one that wins comes first. Each damaged file adds to the scan's notes. */
export function findExtensionRoots(env: Environment, settings: Layers, scan?: Scan): HostRoot[] {
  const parent = extensionsFolderOf(env);
  scan?.scanner.tryStat(parent);
  const folders = listFolders(parent).reverse();
  if (folders.length === 0) return [];
  const read = (file: string) => {
    scan?.scanner.tryStat(file);
    const { value, fault } = readJson(file);
    if (fault) scan?.notes.push(`${LABEL} passes over ${shortPath(env, file)}: ${fault}.`);
    return value;
  };
  const enablement = read(path.join(parent, 'extension-enablement.json'));
  const start = resolveStartFolder(env);

  return folders.map((installed) => {
    const install = read(path.join(installed, '.gemini-extension-install.json'));
    const [type, source] = [valueAt(install, ['type']), valueAt(install, ['source'])];
    const folder = type === 'link' ? path.resolve(start, String(source)) : installed;
    const root = {
      scope: 'extension',
      source: encodeURIComponent(path.basename(installed)),
      path: path.join(folder, 'skills'),
    };
    const manifest = read(path.join(folder, MANIFEST));
    const name = String(valueAt(manifest, ['name']) ?? '');
    const setting = forbiddenBy(settings, type, source);
    if (setting) return { ...root, problem: inactive(`${setting} forbids it`, 'Change that setting.') };
    if (!/^[a-z\d-]+$/i.test(name) || !valueAt(manifest, ['version'])) {
      const cause = `${MANIFEST} must be JSON, with a version and a name of letters, digits and dashes`;
      return { ...root, problem: inactive(cause, 'Correct that file, or install the extension again.') };
    }
    if (isEnabled(valueAt(enablement, [name, 'overrides']), start)) return root;
    return {
      ...root,
      problem: inactive(`${name} is disabled here`, `Run: gemini extensions enable ${name} --scope workspace`),
    };
  });
}
