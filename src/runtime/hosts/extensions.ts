// Extensions as Gemini CLI and the agents that descend from it keep them: a folder for each, and their switches in
// extension-enablement.json. A rule there is a folder, with `*` for all below it and `!` to disable. The last rule that
// matches the start folder decides.

import path from 'node:path';
import { resolveLinks, resolveStartFolder } from '../disk/files.ts';
import { type Environment, shortPath } from '../model/environment.ts';
import type { Host } from '../model/host.ts';
import { valueAt } from '../model/json.ts';
import type { KeyChange } from '../model/plan.ts';
import { type Plugin, pluginOf } from '../model/plugin.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import type { FoundSkill } from '../model/skill.ts';
import type { Scan } from '../scan/discovery.ts';
import { unseenProblem } from '../scan/unseen.ts';
import { isTextList } from '../settings/json.ts';
import { readJsonFile } from '../settings/json-layers.ts';
import { type KeyEdit, NO_PROJECT, type SettingsFile } from '../settings/store.ts';
import type { Switches, SwitchRequest } from './description.ts';
import { readOrPassOver } from './installed.ts';
import { findDisabledPlugin, withPluginSwitches } from './plugin-switches.ts';
import { listFolder } from './usage-logs.ts';

/** Where and how one agent keeps its extensions. */
export interface ExtensionRules {
  label: string;
  folder(env: Environment): string;
  /** The folder that a rule of the user's scope covers. */
  home(env: Environment): string;
  /** The file in an extension's folder that tells where it came from. */
  installRecord: string;
  /**
   * A project's rule covers only the start folder, and the agent keeps its own copy of each such rule. One that is taken
   * out of the file still holds, so it has to be turned round.
   */
  keepsProjectRules?: boolean;
}

/** An extension as the scan finds it. Its key is the `source` of its root. */
export type Extension = Omit<Plugin, 'enabled' | 'setIn'>;

const listFolders = (parent: string) =>
  listFolder(parent)
    .flatMap((entry) => (entry.isFile() ? [] : path.join(parent, entry.name)))
    .sort();

/** By the names of their folders. A linked extension's `folder` is where its record leads. `read` takes a JSON file in it. */
export function findInstalledExtensions(rules: ExtensionRules, env: Environment, scan?: Scan) {
  const parent = rules.folder(env);
  scan?.scanner.tryStat(parent);
  const read = (file: string) => readOrPassOver(rules.label, file, scan);
  return listFolders(parent).map((installed) => {
    const record = read(path.join(installed, rules.installRecord));
    const [type, source] = [valueAt(record, ['type']), valueAt(record, ['source'])];
    const folder = type === 'link' ? path.resolve(resolveStartFolder(env), String(source)) : installed;
    const folderName = path.basename(installed);
    const key = encodeURIComponent(folderName);
    return { key, folderName, folder, type, source, read: (name: string) => read(path.join(folder, name)) };
  });
}

export const inactiveExtension = (label: string, cause: string, remedy: string) =>
  unseenProblem('inactive_extension', `${label} does not load its extension: ${cause}.`, remedy);

export const enablementFile = ({ folder }: ExtensionRules, env: Environment): SettingsFile => ({
  layer: 'extensions',
  path: path.join(folder(env), 'extension-enablement.json'),
});

export interface Enablement extends Pick<ExtensionRules, 'label' | 'keepsProjectRules'> {
  file: SettingsFile;
  shown: string;
  /** The rules of each extension, by its name. */
  values: Record<string, { overrides: readonly string[] }>;
  /** Why the agent passes over the file. */
  fault?: string;
  /** The folders for which the client's own commands write a rule. */
  start: string;
  home: string;
}

export function readEnablement(rules: ExtensionRules, env: Environment): Enablement {
  const { label, keepsProjectRules } = rules;
  const file = enablementFile(rules, env);
  const shown = shortPath(env, file.path);
  const [start, home] = [resolveStartFolder(env), resolveLinks(rules.home(env))];
  const place = { label, keepsProjectRules, file, shown, start, home };
  const ignored = (cause: string) => ({ ...place, values: {}, fault: `${label} passes over ${shown}: ${cause}.` });
  const read = readJsonFile(file.path, {});
  if (!read.ok) return ignored(read.message);
  const { document } = read.value;
  return Object.values(document).every((entry) => isTextList(valueAt(entry, ['overrides'])))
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
  if (rule === undefined) return { ...extension, noun: 'extension', enabled: true };
  const layer = matches(rule, home) ? 'user' : 'project';
  return { ...extension, noun: 'extension', enabled: !rule.startsWith('!'), setIn: { layer, path: file.path, shown } };
}

interface WithExtensions {
  enablement: Enablement;
  extensions: readonly Plugin[];
}

/** An extension's rules once a folder is switched. The new rule replaces those for the folders that it covers. */
function withRule(
  before: readonly string[],
  sign: string,
  covered: string,
  { keepsProjectRules }: Enablement,
): string[] {
  const isExact = (rule: string) => !rule.endsWith('*');
  const replaced = before.filter((rule) => matches(covered, folderOf(rule)) && (isExact(rule) || !isExact(covered)));
  const turned = keepsProjectRules ? replaced.filter(isExact).map((rule) => sign + folderOf(rule)) : [];
  return [...new Set([...before.filter((rule) => !replaced.includes(rule)), sign + covered, ...turned])];
}

/**
 * Writes what the agent's `extensions enable` and `disable` do: a rule for the home folder or the project. By default that
 * is the home folder, unless the project has a rule or lies outside it.
 */
function editExtensions(
  { enablement, extensions }: WithExtensions,
  { action, plugins = [], layer }: SwitchRequest,
): Result<KeyEdit[]> {
  const { label, file, start, home, fault, keepsProjectRules } = enablement;
  const isInHome = matches(`${asRuleFolder(home)}*`, start);
  const edits: KeyEdit[] = [];
  for (const { name, setIn } of extensions.filter(({ key }) => plugins.includes(key))) {
    if (fault) return refuse('invalid_settings', fault, 'Correct that by hand.');
    const isForProject = layer ? layer === 'project' : !isInHome || setIn?.layer === 'project';
    if (isForProject && start === home) return NO_PROJECT;
    if (!isForProject && !isInHome)
      return refuse('no_effect', `${label}'s user scope covers only folders in your home folder.`, {
        kind: 'use-layer',
        layer: 'project',
      });
    const covered = asRuleFolder(isForProject ? start : home) + (isForProject && keepsProjectRules ? '' : '*');
    const before = rulesOf(enablement, name);
    const after = withRule(before ?? [], action === 'enable' ? '' : '!', covered, enablement);
    const key: KeyChange = before
      ? { path: [name, 'overrides'], before, after }
      : { path: [name], after: { overrides: after } };
    if (String(before) !== String(after))
      edits.push({ file, keys: [key], skillFiles: isForProject ? [start] : undefined });
  }
  return ok(edits);
}

export const isInDisabledExtension = (skill: FoundSkill, { extensions }: Pick<WithExtensions, 'extensions'>) =>
  findDisabledPlugin(extensions, skill) !== undefined;

export const explainDisabledExtension = (skill: FoundSkill, { enablement }: WithExtensions) => ({
  cause: `Its extension ${pluginOf(skill)} is switched off in ${enablement.shown}.`,
  remedy: 'Enabling the whole extension brings it back.',
});

/** Adds the switch of each whole extension to those of single skills. */
export const withExtensionSwitches = <HostSettings extends WithExtensions>(ofSkills: Switches<HostSettings>) =>
  withPluginSwitches<HostSettings>({ list: ({ extensions }) => extensions, edit: editExtensions }, ofSkills);

/** `command` starts the agent. */
export const extensionsAsPlugins = (command: string): Host['plugins'] => ({
  noun: 'extension',
  list: ({ settings }) => (settings as WithExtensions).extensions,
  updateCommand: ({ name }) => `${command} extensions update ${name}`,
});
