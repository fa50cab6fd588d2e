// Reads a plugin's manifest: in full for an installed plugin, and only its name for a skill that lies below it. A
// classic manifest lies in a folder such as `.codex-plugin`, and a portable one (the Agent Plugins format) at the top.
import path from 'node:path';
import { childPath, readIfPresent, tryLstat } from '../../disk/files.ts';
import { isRecord } from '../../model/collections.ts';
import { valueAt } from '../../model/json.ts';
import { errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import type { Scanner } from '../../scan/scanner.ts';
import { parseStrictJson } from '../../settings/json.ts';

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

export const hasPortableSchema = ({ $schema }: Fields) =>
  typeof $schema === 'string' && $schema.startsWith(SCHEMA_FAMILY);

/**
 * The manifest of an installed plugin. A `plugin.json` at its top comes first, if it names the Agent Plugins schema.
 */
export function readManifest(plugin: string, scanner?: Scanner): Manifest | undefined {
  const exists = (file: string) => (scanner ? scanner.tryStat(file) : tryLstat(file));
  const rejected = (file: string, fault: string) => ({ file, name: '', skills: [], isPortable: false, fault });
  const top = childPath(plugin, MANIFEST_FILE);
  const classic = classicFilesIn(plugin).find(exists);
  const topFields = exists(top) && readFields(top);
  const linked = [topFields && top, classic, classic && path.dirname(classic)].find(
    (file) => file && tryLstat(file)?.isSymbolicLink(),
  );
  const isPortable = topFields?.ok && hasPortableSchema(topFields.value);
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
    skills: skills.every((folder) => typeof folder === 'string') ? skills : [],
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

const SCHEMA_FAMILY = 'https://agent-plugins.org/schemas/';
const SCHEMA = `${SCHEMA_FAMILY}1.0.0/plugin.schema.json`;
const WRONG_SCHEMA = `$schema must be ${SCHEMA}`;

/** A type's name in a message, and its test. One value of the wrong type makes Codex load nothing of the plugin. */
type Kind = readonly [wanted: string, accepts: (value: unknown) => boolean];

const isText = (value: unknown) => typeof value === 'string';
const isTexts = (value: unknown) => Array.isArray(value) && value.every(isText);
const TEXT: Kind = ['a string', isText];
const TEXT_OR_NULL: Kind = ['a string', (value) => value === null || isText(value)];
const TEXTS: Kind = ['a list of strings', isTexts];

// Codex also takes a list in the place of these objects, as their fields in order.
const INTERFACE: Kind = ['an object', (value) => value === null || isRecord(value) || isTexts(value)];
const AUTHOR: Kind = [
  'an object with no more than the strings name, email and url',
  (value) =>
    isTexts(value) ||
    (isRecord(value) && Object.entries(value).every(([key, text]) => /^(name|email|url)$/.test(key) && isText(text))),
];

const withKind = (keys: string, kind: Kind, parent = '') => keys.split(' ').map((key) => [parent + key, kind] as const);

const CLASSIC_KINDS = [
  ...withKind('name', TEXT),
  ...withKind('version description apps', TEXT_OR_NULL),
  ...withKind('keywords interface.capabilities interface.screenshots', TEXTS),
  ...withKind('interface', INTERFACE),
  ...withKind('displayName shortDescription longDescription developerName category', TEXT_OR_NULL, 'interface.'),
  ...withKind('brandColor composerIcon logo logoDark websiteURL websiteUrl', TEXT_OR_NULL, 'interface.'),
  ...withKind('privacyPolicyURL privacyPolicyUrl termsOfServiceURL termsOfServiceUrl', TEXT_OR_NULL, 'interface.'),
];

const PORTABLE_KINDS = [
  ...withKind('version description homepage repository license', TEXT),
  ...withKind('keywords', TEXTS),
  ...withKind('author', AUTHOR),
];

const PORTABLE_NAME = /^(?!.*(?:--|\.\.))[a-z0-9](?:[a-z0-9.-]{0,62}[a-z0-9])?$/;

function firstFault(kinds: typeof CLASSIC_KINDS, fields: unknown): string | undefined {
  const wrong = kinds.find(([key, [, accepts]]) => {
    const value = valueAt(fields, key.split('.'));
    return value !== undefined && !accepts(value);
  });
  return wrong && `${wrong[0]} must be ${wrong[1][0]}`;
}

/** For a manifest in `.codex-plugin` or the like. */
const classicFault = (fields: unknown) => firstFault(CLASSIC_KINDS, fields);

/** For a manifest in the Agent Plugins format. */
function portableFault(fields: Record<string, unknown>): string | undefined {
  if (fields.$schema !== SCHEMA) return WRONG_SCHEMA;
  if (typeof fields.name !== 'string' || !PORTABLE_NAME.test(fields.name))
    return 'name must be up to 64 lower-case letters and digits, with single dots or hyphens between them';
  return firstFault(PORTABLE_KINDS, fields);
}
