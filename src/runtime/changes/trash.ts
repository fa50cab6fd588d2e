import fs from 'node:fs';
import path from 'node:path';
import { type Environment, isInside, stateFolder } from '../environment.ts';
import { resolveWriteTarget } from '../write-target.ts';
import { copyEntry } from './move.ts';
import { type Content, type FileContent, type FolderContent, type PlannedEdit, writesBytes } from './plan.ts';

export const trashFolder = (env: Environment) => path.join(stateFolder(env), 'trash');

export const inTrash = (env: Environment, slot: string) => path.join(trashFolder(env), slot);

/** A free place for `entry`, below the trash and in a folder of its own. */
export function newSlot(env: Environment, changeId: string, entry: string): string {
  fs.mkdirSync(trashFolder(env), { recursive: true, mode: 0o700 });
  const folder = fs.mkdtempSync(path.join(trashFolder(env), `${changeId}-`));
  return path.join(path.basename(folder), path.basename(entry));
}

/** Copies the skill file that an edit replaces into the trash, since the journal can rebuild it only until the next edit. */
export function keepEarlierFile(env: Environment, changeId: string, edit: PlannedEdit): string | undefined {
  if (!edit.before || edit.keys.length > 0 || edit.isSettings || !writesBytes(edit)) return undefined;
  const slot = newSlot(env, changeId, edit.path);
  writeNew(inTrash(env, slot), { bytes: edit.before });
  return slot;
}

const OWNER_WRITES = 0o200;

/** Builds what is new where no agent looks, so that it can appear whole. */
export async function stage(place: string, content: Exclude<Content, { trashed: string }>): Promise<void> {
  if ('linkTo' in content) fs.symlinkSync(content.linkTo, place, 'dir');
  else if ('bytes' in content) writeNew(place, content);
  else await stageFolder(place, content);
}

async function stageFolder(place: string, { copyOf, without = [], files = new Map() }: FolderContent): Promise<void> {
  if (copyOf === undefined) fs.mkdirSync(place);
  else {
    const source = fs.realpathSync.native(copyOf);
    const leftOut = new Set(without.map((name) => path.join(source, name)));
    await copyEntry(source, place, (entry) => !leftOut.has(entry));
    // A folder that may not be written cannot be moved either.
    fs.chmodSync(place, fs.statSync(place).mode | OWNER_WRITES);
  }
  for (const [name, file] of files) {
    const target = path.join(place, name);
    if (!isInside(resolveWriteTarget(place), resolveWriteTarget(path.dirname(target))))
      throw new Error(`${name} leaves its folder`);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    // It may be a copied link, which must not be written through.
    fs.rmSync(target, { force: true });
    writeNew(target, file);
  }
}

function writeNew(file: string, { bytes, mode }: FileContent): void {
  fs.writeFileSync(file, bytes, { flag: 'wx', flush: true });
  if (mode !== undefined) fs.chmodSync(file, mode);
}
