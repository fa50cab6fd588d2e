// The switch of each of Gemini CLI's extensions: its rules in extension-enablement.json. A rule is a folder, with `*`
// for all below it and `!` to disable. The last rule that matches the start folder decides.
import path from 'node:path';
import { resolveLinks, resolveStartFolder } from '../../disk/files.ts';
import { type Environment, shortPath } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import type { KeyChange } from '../../model/plan.ts';
import type { Plugin } from '../../model/plugin.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { readJsonFile } from '../../settings/json-layers.ts';
import { type KeyEdit, NO_PROJECT, type SettingsFile } from '../../settings/store.ts';
import type { SwitchRequest } from '../description.ts';
import { enablementFile, findHome, LABEL } from './paths.ts';

/** An extension as the scan finds it. Its key is the `source` of its root. */
export type Extension = Omit<Plugin, 'enabled' | 'setIn'>;

export interface Enablement {
  file: SettingsFile;
  shown: string;
  /** The rules of each extension, by its name. */
  values: Record<string, { overrides: readonly string[] }>;
  /** Why Gemini CLI passes over the file. */
  fault?: string;
  /** The folders for which the client's own commands write a rule. */
  start: string;
  home: string;
}

const isRules = (value: unknown) => Array.isArray(value) && value.every((rule) => typeof rule === 'string');

export function readEnablement(env: Environment): Enablement {
  const file = enablementFile(env);
  const shown = shortPath(env, file.path);
  const place = { file, shown, start: resolveStartFolder(env), home: resolveLinks(findHome(env)) };
  const ignored = (cause: string) => ({ ...place, values: {}, fault: `${LABEL} passes over ${shown}: ${cause}.` });
  const read = readJsonFile(file.path, {});
  if (!read.ok) return ignored(read.message);
  const { document } = read.value;
  return Object.values(document).every((entry) => isRules(valueAt(entry, ['overrides'])))
    ? { ...place, values: document as Enablement['values'] }
    : ignored('each entry must have a list of overrides');
}

const asRuleFolder = (folder: string) => path.posix.join('/', folder.replaceAll('\\', '/'), '/');
const folderOf = (rule: string) => rule.replace(/^!|\*$/g, '');

const matches = (rule: string, folder: string) =>
  rule.endsWith('*') ? asRuleFolder(folder).startsWith(folderOf(rule)) : asRuleFolder(folder) === folderOf(rule);

const rulesOf = ({ values }: Enablement, name: string) => valueAt(values, [name, 'overrides']) as string[] | undefined;

export function withSwitch(extension: Extension, enablement: Enablement): Plugin {
  const { file, shown, start, home } = enablement;
  const rule = rulesOf(enablement, extension.name)?.findLast((each) => matches(each, start));
  if (rule === undefined) return { ...extension, enabled: true };
  const layer = matches(rule, home) ? 'user' : 'project';
  return { ...extension, enabled: !rule.startsWith('!'), setIn: { layer, path: file.path, shown } };
}

/**
 * Writes what `gemini extensions enable` and `disable` do: a rule for the home folder or the project, which replaces
 * those for the folders in it. By default that is the home folder, unless the project has a rule or lies outside it.
 */
export function editExtensions(
  { enablement, extensions }: { enablement: Enablement; extensions: readonly Plugin[] },
  { action, plugins = [], layer }: SwitchRequest,
): Result<KeyEdit[]> {
  const { file, start, home, fault } = enablement;
  const isInHome = matches(`${asRuleFolder(home)}*`, start);
  const edits: KeyEdit[] = [];
  for (const { name, setIn } of extensions.filter(({ key }) => plugins.includes(key))) {
    if (fault) return refuse('invalid_settings', fault, 'Correct that by hand.');
    const isForProject = layer ? layer === 'project' : !isInHome || setIn?.layer === 'project';
    if (isForProject && start === home) return NO_PROJECT;
    if (!isForProject && !isInHome)
      return refuse('no_effect', `${LABEL}'s user scope covers only folders in your home folder.`, {
        kind: 'use-layer',
        layer: 'project',
      });
    const rule = `${action === 'enable' ? '' : '!'}${asRuleFolder(isForProject ? start : home)}*`;
    const before = rulesOf(enablement, name);
    const after = [...(before ?? []).filter((earlier) => !matches(rule, folderOf(earlier))), rule];
    const key: KeyChange = before
      ? { path: [name, 'overrides'], before, after }
      : { path: [name], after: { overrides: after } };
    if (String(before) !== String(after))
      edits.push({ file, keys: [key], skillFiles: isForProject ? [start] : undefined });
  }
  return ok(edits);
}
