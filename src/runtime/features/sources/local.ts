// Reads a folder or an archive on this machine as a tree of files, like that of a commit.
import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { readLinkTarget, readWhole } from '../../disk/files.ts';
import type { JobOptions } from '../../model/job.ts';
import { describeBytes, LIMITS } from '../../model/limits.ts';
import { errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { formatNumber } from '../../model/wording.ts';
import { below, FileTree, parentOf, type TreeEntry } from './tree.ts';

/** It enters no link and no `.git`, and a folder of packages only within a skill. */
export async function readFolderTree(top: string, { signal }: JobOptions): Promise<Result<FileTree>> {
  const entries: TreeEntry[] = [];
  const folders = [{ folder: '', isInSkill: false }];
  for (const { folder, isInSkill } of folders) {
    signal?.throwIfAborted();
    const names = fs.readdirSync(path.join(top, folder)).sort();
    const isSkill = isInSkill || names.includes(SKILL_FILE);
    for (const name of names) {
      if (name === '.git' || (!isSkill && (name === 'node_modules' || name === '.venv'))) continue;
      const at = below(folder, name);
      const stats = fs.lstatSync(`${top}/${at}`);
      const kind = stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : stats.isSymbolicLink() ? 'link' : 'other';
      const mode = stats.mode & 0o777;
      entries.push({ path: at, kind, id: at, size: stats.size, isExecutable: (mode & 0o100) !== 0, mode });
      if (kind === 'folder') folders.push({ folder: at, isInSkill: isSkill });
    }
    if (entries.length > LIMITS.copiedFiles)
      return refuse(
        'too_large',
        `${top} has more than ${formatNumber(LIMITS.copiedFiles)} files. Name a folder in it.`,
      );
  }
  const read = ({ kind, path: at }: TreeEntry) =>
    kind === 'link' ? readLinkTarget(`${top}/${at}`) : readWhole(`${top}/${at}`);
  return ok(await FileTree.of(entries, async (wanted) => wanted.map(read)));
}

const [FILE_TYPE, LINK_TYPE] = [0o170000, 0o120000];
/** What the Finder adds to an archive. */
const CLUTTER = /^__MACOSX\/|(^|\/)\.DS_Store$/;

/** Unpacks a zip file in memory. Its limits hold for the bytes that come out, whatever sizes it declares. */
export async function readArchive(file: string, { signal, onProgress }: JobOptions): Promise<Result<FileTree>> {
  const { default: yauzl } = await import('yauzl');
  const refuseArchive = (reason: string, cause: string) => refuse(reason, `${file} is not unpacked: ${cause}.`);
  const [entries, contents] = [new Map<string, TreeEntry>(), new Map<string, Buffer>()];
  const addFolder = (folder: string): void => {
    if (folder === '' || entries.has(folder)) return;
    entries.set(folder, { path: folder, kind: 'folder', id: folder, size: 0, isExecutable: false });
    addFolder(parentOf(folder));
  };
  try {
    // yauzl refuses absolute names and `..`, and ends a file's stream as soon as it gives more than its declared size.
    const zip = await yauzl.openPromise(file, { validateEntrySizes: true, autoClose: false });
    try {
      if (zip.entryCount > LIMITS.archiveFiles)
        return refuseArchive('too_large', `it has more than ${formatNumber(LIMITS.archiveFiles)} entries`);
      let total = 0;
      for await (const entry of zip.eachEntry()) {
        signal?.throwIfAborted();
        if (zip.entriesRead % 100 === 0)
          onProgress?.({ step: 'Unpacking', done: zip.entriesRead, total: zip.entryCount });
        // Many tools write UTF-8 names without the flag that says so.
        const raw = entry.fileNameRaw.toString().replaceAll('\\', '/');
        const name = (raw.includes('\ufffd') ? entry.fileName : raw).replace(/^(\.\/)+/, '');
        if (name === '' || name.endsWith('/') || CLUTTER.test(name)) continue;
        const steps = name.split('/');
        if (steps.length > LIMITS.folderDepth || steps.some((step) => /^\.{0,2}$/.test(step)))
          return refuseArchive('bad_archive', `${name} is not a safe path`);
        if (entries.has(name)) return refuseArchive('bad_archive', `it holds ${name} twice`);
        total += entry.uncompressedSize;
        if (total > LIMITS.archiveBytes)
          return refuseArchive('too_large', `it holds more than ${describeBytes(LIMITS.archiveBytes)}`);
        if (entry.isEncrypted()) return refuseArchive('bad_archive', 'it needs a password');
        const bytes = await buffer(await zip.openReadStreamPromise(entry));
        if (crc32(bytes) !== entry.crc32) return refuseArchive('bad_archive', `${name} is damaged`);
        const mode = entry.externalFileAttributes >>> 16;
        const kind = (mode & FILE_TYPE) === LINK_TYPE ? 'link' : 'file';
        entries.set(name, { path: name, kind, id: name, size: bytes.length, isExecutable: (mode & 0o100) !== 0 });
        contents.set(name, bytes);
        addFolder(parentOf(name));
      }
    } finally {
      zip.close();
    }
  } catch (error) {
    signal?.throwIfAborted();
    return refuseArchive('bad_archive', errorMessage(error).replace(/\.$/, ''));
  }
  const sorted = [...entries.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  return ok(await FileTree.of(sorted, async (wanted) => wanted.map(({ id }) => contents.get(id) as Buffer)));
}
