// Codex reads a manifest in two ways: in full for an installed plugin, and only its name for a skill that lies below it.
import path from 'node:path';
import { isRecord } from '../../collections.ts';
import { childPath, readIfPresent, statOrNothing } from '../../files.ts';
import { valueAt } from '../../key-path.ts';
import { errorMessage, ok, type Result, refuse } from '../../result.ts';
import { parseStrictJson } from '../../settings/json.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { classicFault, portableFault, SCHEMA_FAMILY, WRONG_SCHEMA } from './manifest-shape.ts';

export const MANIFEST_FOLDERS = ['.codex-plugin', '.claude-plugin', '.cursor-plugin'];
const MANIFEST_FILE = 'plugin.json';

export interface Manifest {
  file: string;
  name: string;
  /** The folders of its skills, as written. */
  skills: readonly string[];
  /** It is in the Agent Plugins format, with its manifest at its top. */
  isPortable: boolean;
  /** Why Codex loads nothing of the plugin. */
  fault?: string;
}

type Fields = Record<string, unknown>;

function readFields(file: string): Result<Fields> {
  try {
    const parsed = parseStrictJson(readIfPresent(file) ?? Buffer.alloc(0));
    if (!parsed.ok) return parsed;
    return isRecord(parsed.value) ? ok(parsed.value) : refuse('invalid_json', 'it holds no JSON object');
  } catch (error) {
    return refuse('read_failed', errorMessage(error));
  }
}

const classicFilesIn = (folder: string) =>
  MANIFEST_FOLDERS.map((name) => childPath(childPath(folder, name), MANIFEST_FILE));

const nameOr = (folder: string, name: unknown) =>
  typeof name === 'string' && name.trim() ? name : path.basename(folder);

const namesSchema = ({ $schema }: Fields) => typeof $schema === 'string' && $schema.startsWith(SCHEMA_FAMILY);

/** The manifest of an installed plugin. A `plugin.json` at its top comes first, if it names the Agent Plugins schema. */
export function readManifest(plugin: string, scanner?: Scanner): Manifest | undefined {
  const exists = (file: string) => (scanner ? scanner.tryStat(file) : statOrNothing(file));
  const rejected = (file: string, fault: string) => ({ file, name: '', skills: [], isPortable: false, fault });
  const top = childPath(plugin, MANIFEST_FILE);
  const classic = classicFilesIn(plugin).find(exists);
  const topFields = exists(top) && readFields(top);
  const linked = [topFields && top, classic, classic && path.dirname(classic)].find(
    (file) => file && statOrNothing(file)?.isSymbolicLink(),
  );
  const isPortable = topFields?.ok && namesSchema(topFields.value);
  if (linked && (linked === top || !isPortable)) return rejected(linked, 'it is a link');

  if (isPortable) {
    const fields = topFields.value;
    const manifest = { file: top, name: nameOr(plugin, fields.name), skills: [], isPortable: true };
    const fault = portableFault(fields);
    // Codex's own additions are in the manifest, or else in a second file. Neither can move the skills.
    const additions = valueAt(fields, ['extensions', 'com.openai']);
    if (fault || isRecord(additions)) return { ...manifest, fault: fault ?? classicFault(additions) };
    if (!classic || classic !== classicFilesIn(plugin)[0]) return manifest;
    const second = readFields(classic);
    const secondFault = second.ok ? classicFault(second.value) : second.message;
    return secondFault ? rejected(classic, secondFault) : manifest;
  }
  if (!classic) return topFields && rejected(top, topFields.ok ? WRONG_SCHEMA : topFields.message);

  const fields = readFields(classic);
  if (!fields.ok) return rejected(classic, fields.message);
  const skills = [fields.value.skills].flat();
  return {
    file: classic,
    name: nameOr(plugin, fields.value.name),
    skills: skills.every((place) => typeof place === 'string') ? skills : [],
    isPortable: false,
    fault: classicFault(fields.value),
  };
}

/** The name that a manifest in this very folder gives the skills below it. `onFault` hears why one gives none. */
export function readPrefix(
  folder: string,
  scanner: Scanner,
  onFault?: (file: string, cause: string) => void,
): string | undefined {
  const file = classicFilesIn(folder).find((file) => scanner.tryStat(file));
  if (!file) return undefined;
  const fields = readFields(file);
  if (!fields.ok) return void onFault?.(file, fields.message);
  const { name = '' } = fields.value;
  return typeof name === 'string' ? nameOr(folder, name) : undefined;
}

/** Gives the name in the nearest manifest at or above a real folder, which goes before the names of its skills. */
export function prefixFinder(scanner: Scanner): (folder: string) => string | undefined {
  const known = new Map<string, string | undefined>();
  return function prefixAt(folder) {
    if (!known.has(folder)) {
      const parent = path.dirname(folder);
      known.set(folder, readPrefix(folder, scanner) ?? (parent === folder ? undefined : prefixAt(parent)));
    }
    return known.get(folder);
  };
}
