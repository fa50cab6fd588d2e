// The skills and commands of Qwen Code's extensions, and the names under which it lists them.
import path from 'node:path';
import { resolveStartFolder } from '../../disk/files.ts';
import { isRecord } from '../../model/collections.ts';
import { type Environment, shortPath } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import type { Problem } from '../../model/problem.ts';
import { type FoundSkill, isPortableName, PORTABLE_LENGTHS } from '../../model/skill.ts';
import type { Scan, ScannedRoot } from '../../scan/discovery.ts';
import { asRecord, asText, textsIn } from '../../settings/json.ts';
import { readJsonFile } from '../../settings/json-layers.ts';
import { type Extension, findInstalledExtensions, inactiveExtension } from '../extensions.ts';
import type { QwenRoot, SkillData } from './discovery.ts';
import { LABEL, qwenPath } from './outline.ts';
import { EXTENSIONS } from './settings.ts';

export const MANIFEST = 'qwen-extension.json';

/** The extension that a root belongs to. */
export interface Owner {
  extension: Extension;
  /** What its commands call it. */
  title: string;
  /** It is in the Agent Plugins format, which has no commands, and whose skills must keep to the Agent Skills standard. */
  isPortable: boolean;
  /** By its name in lower case, where a skill is off. */
  offByDefault(name: string): SkillData['offByDefault'];
}

export const isPortableManifest = (manifest: unknown) =>
  asText(valueAt(manifest, ['$schema']))?.startsWith('https://agent-plugins.org/schemas/') === true;

const BAD_MANIFEST = inactiveExtension(
  LABEL,
  `${MANIFEST} must be JSON, with a name of letters, digits, dots, dashes and underscores`,
  'Correct that file, or install the extension again.',
);

/** By extension, the switches of its single skills in this project, which the agent keeps in its own store. */
function readProjectStates({ env, scanner, notes }: Scan) {
  const file = qwenPath(env, 'extension-store', 'state.json');
  scanner.tryStat(file);
  const read = readJsonFile(file, {});
  if (!read.ok)
    notes.push(`Extensions may differ from what is shown. ${shortPath(env, file)} is damaged: ${read.message}.`);
  const start = resolveStartFolder(env);
  const policies = Object.values(asRecord(read.ok && read.value.document.extensions));
  return new Map(policies.map((each) => [valueAt(each, ['name']), valueAt(each, ['skillWorkspaceOverrides', start])]));
}

/** For each extension, the root of its skills and those of its commands. */
export function findExtensionRoots(env: Environment, scan?: Scan): QwenRoot[] {
  const installed = findInstalledExtensions(EXTENSIONS, env, scan);
  const states = scan && installed.length > 0 ? readProjectStates(scan) : undefined;
  return installed.flatMap(({ key, folderName, folder, read }) => {
    const portable = read('plugin.json');
    const isPortable = isPortableManifest(portable);
    const manifest = asRecord(isPortable ? portable : read(MANIFEST));
    const name = asText(manifest.name) ?? '';
    const problem = /^[\w.-]+$/.test(name) ? undefined : BAD_MANIFEST;
    const { displayName, skillStates, commands } = manifest;
    const defaults = new Map(
      Object.entries(asRecord(skillStates)).map(([skill, isOn]) => [skill.trim().toLowerCase(), isOn]),
    );
    const owner: Owner = {
      extension: {
        key,
        name: name || folderName,
        version: asText(manifest.version),
        path: folder,
        problem: problem?.message,
      },
      title: asText(isRecord(displayName) ? (displayName.en ?? Object.values(displayName)[0]) : displayName) ?? name,
      isPortable,
      offByDefault(skill) {
        const isOnHere = valueAt(states?.get(name), [skill]);
        if (isOnHere !== undefined) return isOnHere ? undefined : 'here';
        return defaults.get(skill) === false ? 'everywhere' : undefined;
      },
    };
    const root = { scope: 'extension', problem, owner };
    return [
      { ...root, source: key, path: path.join(folder, 'skills') },
      ...textsIn(isPortable ? [] : [commands || 'commands'].flat()).map((given, index) => ({
        ...root,
        source: `${key}/commands`,
        refPrefix: index > 0 ? `${index}/` : '',
        path: path.resolve(folder, given),
        holdsCommands: true,
        isRare: true,
      })),
    ];
  });
}

const NOT_STANDARD: Problem = {
  code: 'invalid_field',
  severity: 'error',
  line: 1,
  message:
    "In an Agent Plugins extension, the name must be the folder's, of at most 64 small letters, digits and single dashes. The description may have 1,024 characters.",
};

/** An extension's skill has the extension's name before its own. */
export function addOwner(
  skill: FoundSkill,
  folder: string,
  { extension, isPortable, offByDefault }: Owner,
): FoundSkill {
  const { name: bareName, description } = skill;
  if (!skill.valid) return skill;
  const isStandard =
    bareName === folder && isPortableName(folder) && [...description].length <= PORTABLE_LENGTHS.description;
  if (isPortable && !isStandard) return { ...skill, valid: false, issues: [NOT_STANDARD] };
  const name = `${extension.name}:${bareName}`;
  const own = isPortable ? undefined : (skill.hostData as SkillData | undefined);
  return {
    ...skill,
    id: name,
    name,
    hostData: { ...own, bareName, offByDefault: offByDefault(bareName.toLowerCase()) },
  };
}

const BUILT_IN_COMMANDS = `advisor agents approval-mode arena auth branch btw bug cd clear compress compress-fast config
  context copy curator delete diff directory docs doctor dream editor effort export extensions forget fork goal help history
  hooks ide import-config init insight language learn lsp mcp memory model output-style peers permissions plan quit recap
  reload-plugins remember rename restore resume rewind settings setup-github skills stats status statusline summary tasks
  terminal-setup theme tools trust update vim voice workflows`;

/** An extension's command whose name is taken becomes `EXTENSION.NAME`, with a number if that is taken too. */
export function renameTakenCommands(all: readonly FoundSkill[], scanned: readonly ScannedRoot<QwenRoot>[]): void {
  const roots = scanned.filter(({ root, skills }) => root.owner && root.holdsCommands && skills.length > 0);
  if (roots.length === 0) return;
  const commands = new Set(roots.flatMap(({ skills }) => skills));
  const others = all.flatMap((skill) => (skill.valid && !commands.has(skill) ? skill.name : []));
  const taken = new Set([...BUILT_IN_COMMANDS.split(/\s+/), ...others]);
  for (const { root, skills } of roots) {
    for (const command of skills.filter(({ valid }) => valid)) {
      const prefixed = `${root.owner?.title}.${command.name}`;
      for (let count = 0; taken.has(command.name); count++) command.name = prefixed + (count || '');
      command.id = command.name;
      taken.add(command.name);
    }
  }
}
