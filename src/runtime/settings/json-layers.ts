// Settings in layers of JSON files, as most hosts keep them.
import { readIfPresent } from '../disk/files.ts';
import { isRecord } from '../model/collections.ts';
import { briefPath, type Environment, resolveWrittenPath, shortPath } from '../model/environment.ts';
import { valueAt } from '../model/json.ts';
import type { KeyChange, PlannedEdit } from '../model/plan.ts';
import { errorMessage, ok, type Refusal, type Result, refuse, refuseFor } from '../model/result.ts';
import type { SettingsState } from '../model/skill.ts';
import { decodeWithoutBom, parseStrictJson, textsIn } from './json.ts';
import type { JsonEditOptions } from './json-edit.ts';
import defer * as jsonEditor from './json-edit.ts';
import { applyKeys, pendingKeys } from './keys.ts';
import { checkTextEdit, type Settings, type SettingsFile, type SettingsStore } from './store.ts';

export type SettingsFault = Extract<SettingsState, { ok: false }>;

type Document = Record<string, unknown>;

export interface JsonLayer<Values> extends SettingsFile {
  /** The path as people write it. */
  shown: string;
  /**
   * The values that bear on skills, at the same key paths as in the file. Nothing else is kept, since settings hold
   * secrets.
   */
  values: Values;
}

export interface LayeredSettings<Values = object> extends Settings {
  /** The files that count, from the lowest to the one that wins. */
  layers: readonly JsonLayer<Values>[];
  /** By layer, why the host passes over its file here, as in a project that it does not trust. */
  ignoredLayers?: Readonly<Record<string, Refusal>>;
}

export interface JsonFormat<Values = object> {
  /** Whether the host allows comments. An edit keeps them. */
  comments?: boolean;
  /** Whether the host allows a byte order mark. An edit keeps it. */
  bom?: boolean;
  /** The host's own parser, where it does not read strict JSON. */
  parse?(text: string): Result<unknown>;
  editing?: JsonEditOptions;
  /** The paths of lists of names. Each counts as a set, in which a name is a key with the value `true`. */
  lists?: readonly (readonly string[])[];
  /** The host passes over one of `lists` that is no list, and over an item that is not text. By default it refuses the file. */
  skipsOddItems?: boolean;
  /** Takes the values other than `lists` that bear on skills, or refuses the file as the host would. */
  pick?(document: Document, env: Environment): Result<Values>;
  /** Whether a value means the same as an absent key, which is that the skill is enabled. */
  meansOn?(value: unknown): boolean;
  /** What the host does about a file that it refuses. By default, it does not start. */
  describeFault?(
    shown: string,
    cause: string,
    reason: string,
  ): Pick<SettingsFault, 'message' | 'remedy' | 'ignored'> | undefined;
}

/** Each layer's file, the lowest layer first. A path starts with `~/`, or is relative to the project. */
type PathsByLayer = Readonly<Record<string, string>>;

const filesFromPaths = (paths: PathsByLayer) => (env: Environment) =>
  Object.entries(paths).flatMap(([layer, written]): SettingsFile | [] => {
    const path = resolveWrittenPath(env, written);
    if (path === undefined) return [];
    return written.startsWith('~/') ? { layer, path } : { layer, path, project: env.project };
  });

/** `files` come from the lowest layer to the one that wins. */
export function jsonLayers<Values extends object = object>(
  files: PathsByLayer | ((env: Environment) => readonly SettingsFile[]),
  format: JsonFormat<Values> = {},
) {
  const findFiles = typeof files === 'function' ? files : filesFromPaths(files);
  return {
    layers: typeof files === 'function' ? undefined : Object.keys(files),
    files: findFiles,
    read(env): LayeredSettings<Values> {
      const layers = findFiles(env).map((file) => readJsonLayer(env, file, format));
      return { layers, state: layers.find(({ fault }) => fault)?.fault ?? { ok: true } };
    },
    apply: <HostSettings extends LayeredSettings<Values>>(
      settings: HostSettings,
      { file, keys }: { file: SettingsFile; keys: readonly KeyChange[] },
    ): HostSettings => ({
      ...settings,
      layers: settings.layers.map((layer) =>
        layer.path === file.path ? { ...layer, values: applyKeys(layer.values, keys) } : layer,
      ),
    }),
    planWrite: (env, _settings: unknown, { file, keys }) => editJsonFile(env, file.path, keys, format),
  } satisfies SettingsStore<LayeredSettings<Values>>;
}

const STRING_OR_COMMENT = /("[^"\\]*(?:\\.[^"\\]*)*"?)|\/\/[^\n]*|\/\*.*?(?:\*\/|$)/gs;

// jsonc-parser's `stripComments` adds lines, which would spoil the line that a refusal names.
const withoutComments = (text: string) =>
  text.replace(STRING_OR_COMMENT, (token, quoted) => quoted ?? token.replace(/[^\n]+/g, ' '));

/** An absent file holds an empty object. */
export function readJsonFile(
  file: string,
  { comments, bom, parse }: JsonFormat<unknown>,
): Result<{ bytes?: Buffer; document: Document }> {
  try {
    const bytes = readIfPresent(file);
    if (!bytes) return ok({ document: {} });
    const text = bom ? decodeWithoutBom(bytes) : bytes.toString();
    const parsed = parse?.(text) ?? parseStrictJson(Buffer.from(comments ? withoutComments(text) : text));
    if (!parsed.ok) return parsed;
    return isRecord(parsed.value)
      ? ok({ bytes, document: parsed.value })
      : refuse('invalid_settings', 'it does not hold an object');
  } catch (error) {
    return refuse('read_failed', errorMessage(error));
  }
}

export function toSettingsFault(
  env: Environment,
  file: string,
  cause: Refusal,
  format: JsonFormat<unknown>,
): SettingsFault {
  const shown = shortPath(env, file);
  const described = format.describeFault?.(shown, cause.message, cause.reason) ?? {
    message: `The agent does not start with ${shown} as it is: ${cause.message}.`,
    remedy: 'Correct that by hand. Until then skilltop changes no switch.',
  };
  return { ok: false, path: file, reason: cause.reason, line: cause.line, ...described };
}

export function readJsonLayer<Values extends object>(
  env: Environment,
  file: SettingsFile,
  format: JsonFormat<Values>,
): JsonLayer<Values> {
  const read = readJsonFile(file.path, format);
  const values = read.ok ? pickValues(env, read.value.document, format) : read;
  const layer = { ...file, shown: briefPath(env, file.path) };
  if (values.ok) return { ...layer, values: values.value };
  return { ...layer, values: {} as Values, fault: toSettingsFault(env, file.path, values, format) };
}

function pickValues<Values extends object>(env: Environment, document: Document, format: JsonFormat<Values>) {
  const sets: KeyChange[] = [];
  for (const list of format.lists ?? []) {
    const written = valueAt(document, list);
    const names = format.skipsOddItems || written === undefined ? textsIn(written) : [written].flat();
    if (!names.every((name) => typeof name === 'string'))
      return refuse('invalid_settings', `${list.join('.')} must be a list of names in quotes`);
    sets.push({ path: list, after: Object.fromEntries(names.map((name) => [name, true])) });
  }
  const picked = format.pick?.(document, env) ?? ok({} as Values);
  return picked.ok ? ok(applyKeys(picked.value, sets)) : picked;
}

/** Reads the file again, so that the edit keeps all that the settings in memory leave out. */
export function editJsonFile(
  env: Environment,
  file: string,
  wanted: readonly KeyChange[],
  format: JsonFormat<unknown>,
): Result<PlannedEdit> {
  const read = readJsonFile(file, format);
  if (!read.ok) return refuseFor(toSettingsFault(env, file, read, format));
  const { bytes, document } = read.value;
  const shown = briefPath(env, file);
  const sets = new Map<string, ReadonlySet<unknown>>();
  for (const list of format.lists ?? []) {
    const [parent, names] = [valueAt(document, list.slice(0, -1)) ?? {}, valueAt(document, list) ?? []];
    if (!isRecord(parent) || !Array.isArray(names))
      return refuse('invalid_settings', `In ${shown}, ${list.join('.')} must be a list.`, 'Correct that by hand.');
    sets.set(String(list), new Set(names));
  }

  const listHolding = (key: readonly string[]) => sets.get(String(key.slice(0, -1)));
  const presentValueOf = (key: readonly string[]) =>
    listHolding(key) ? listHolding(key)?.has(key.at(-1)) || undefined : valueAt(document, key);
  const pending = pendingKeys(wanted, presentValueOf, format.meansOn);
  if (!pending.ok) return pending;
  const keys = pending.value;
  const edits = keys.map((key) => ({ ...key, inList: listHolding(key.path) !== undefined }));
  const after = Buffer.from(jsonEditor.editJson(bytes?.toString() ?? '', edits, format.editing));
  return checkTextEdit(shown, { path: file, before: bytes, after, keys });
}

/** The `describeFault` of a host that starts without a file that it cannot use. */
export const passesOver = (host: string, shown: string, cause: string) => ({
  message: `${host} passes over all of ${shown}: ${cause}.`,
  remedy: 'Correct that by hand. Until then none of its switches count.',
  ignored: true as const,
});
