// How a host keeps its settings: which files, and how a change to their keys looks in memory and on disk.
import { isUtf8 } from 'node:buffer';
import { readIfPresent } from '../disk/files.ts';
import { checkSettingsFile } from '../disk/write-target.ts';
import { memoizeWeak } from '../model/collections.ts';
import type { Environment } from '../model/environment.ts';
import { describeBytes, LIMITS } from '../model/limits.ts';
import type { KeyChange, PlannedEdit } from '../model/plan.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import type { Discovery, Inventory, SettingsState } from '../model/skill.ts';

export interface SettingsFile {
  /** The name by which the user picks it, such as `user` or `project`. */
  layer: string;
  path: string;
  /** The project that the file belongs to, and may not leave through a link. Absent for the user's own files. */
  project?: string;
  /** Once it has been read, why the host cannot use it. A switch in such a file would have no effect. */
  fault?: Extract<SettingsState, { ok: false }>;
}

/** What every host's settings tell the shared code. A host adds what its own rules need. */
export type Settings = Pick<Inventory, 'state' | 'notes' | 'configuresWindow'> & Partial<Pick<Inventory, 'reviews'>>;

/** Changes to the keys of one file. The journal records them, and an undo is the same edit with each key inverted. */
export interface KeyEdit {
  file: SettingsFile;
  keys: readonly KeyChange[];
  /** If its keys name skills or folders by their paths, those paths. The edit then affects only the project that holds them. */
  skillFiles?: readonly string[];
  /** Its keys also switch any other skill of the same name. */
  byName?: boolean;
}

export interface SettingsStore<HostSettings extends Settings> {
  /** The layers that the user may pick, if the host's description does not name them. */
  layers?: readonly string[];
  /** Every file that the host reads, present or not. */
  files(env: Environment): readonly SettingsFile[];
  read(env: Environment, discovery: Discovery): HostSettings;
  /** The settings as an edit would leave them. Pure, and quick enough to run on each key press. */
  apply(settings: HostSettings, edit: KeyEdit): HostSettings;
  /** The same edit to the file's bytes. It leaves out a key that has its new value already, and writes nothing. */
  planWrite(
    env: Environment,
    settings: HostSettings,
    edit: KeyEdit,
  ): Result<PlannedEdit> | Promise<Result<PlannedEdit>>;
  /** Refuses a file that the host would no longer read, beyond the rule on links that holds for all hosts. */
  checkWritable?(file: SettingsFile): Result<unknown>;
}

/**
 * Refuses a project's file whose real path is outside the project. It looks at the disk once for each reading of the
 * settings.
 */
export const checkLinks = memoizeWeak((file: SettingsFile) => checkSettingsFile(file.path, file.project));

/** The edit of a settings file, unless that would be too large to read again. */
export const checkSize = (shown: string, edit: PlannedEdit): Result<PlannedEdit> =>
  edit.after && edit.after.length > LIMITS.fileBytes
    ? refuse('too_large', `${shown} would pass the limit of ${describeBytes(LIMITS.fileBytes)}.`)
    : ok(edit);

/** Also refuses an edit that would damage the file's other text. */
export const checkTextEdit = (shown: string, edit: PlannedEdit): Result<PlannedEdit> =>
  edit.before && !isUtf8(edit.before)
    ? refuse('not_utf8', `${shown} is not UTF-8, so an edit would damage it. Save it as UTF-8.`)
    : checkSize(shown, edit);

export const NO_PROJECT = refuse('no_project', 'There is no project here.', { kind: 'use-layer', layer: 'user' });

/** The true cause where a file fails to parse because it is in UTF-16, which has a zero byte beside each ASCII one. */
export const describeUtf16 = (bytes: Buffer | undefined) =>
  bytes?.subarray(0, 8).includes(0) ? 'it is saved as UTF-16; save it as plain UTF-8' : undefined;

/** A comment in each settings file that skilltop creates, so that the file is not taken for a sign of the agent. */
export const SIGNATURE = 'Created by skilltop.';

/** Whether the file exists, and skilltop did not create it. */
export function existsWithoutSignature(file: string): boolean {
  try {
    return readIfPresent(file)?.includes(SIGNATURE) === false;
  } catch {
    return false;
  }
}
