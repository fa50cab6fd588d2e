// Tells whether a stray file was meant as a skill: an archive, a shortcut, a placeholder, or a skill under another
// name. The listing picks such files by name, and this loads only when the cache has no answer for one.
import path from 'node:path';
import zlib from 'node:zlib';
import { type ReadStart, readEnd } from '../disk/files.ts';
import { LIMITS } from '../model/limits.ts';
import type { UnseenProblem } from '../model/skill.ts';
import { decodeText } from './content.ts';
import { diagnoseDamage, leadsToFolder, shortcut } from './damage.ts';
import { salvageLabels } from './diagnose.ts';
import { splitFrontmatter } from './frontmatter.ts';
import { ARCHIVE, CONFLICTED_COPY, NEAR_COMMAND, NEAR_SKILL_FILE } from './listing.ts';

/** Without a problem, it is a sound skill file under the wrong name. */
export interface Stray {
  problem?: UnseenProblem;
  name?: string;
  description?: string;
}

const ARCHIVE_BYTES = 1024 * 1024;
const SKILL_IN_ARCHIVE = /([\w.-]*)\/?(?<!\._)SKILL\.md/i;

const PLACEHOLDER: UnseenProblem = {
  code: 'not_downloaded',
  severity: 'warning',
  message: 'It is a placeholder: the content was moved to the cloud, and is not on this disk.',
  remedy: 'Download it, and have the folder kept on this disk.',
};

const NOT_MD: UnseenProblem = {
  code: 'bad_name',
  severity: 'warning',
  message: 'Only a file whose name ends in .md is a command.',
  remedy: 'Rename it.',
};

const archive = (canInstall: boolean): UnseenProblem => ({
  code: 'archive',
  severity: 'warning',
  message: 'It is an archive, and agents read only unpacked folders.',
  remedy: canInstall ? 'Unpack it here, or install it with skilltop.' : 'Unpack it here.',
});

/** Looks for a skill among the names in an archive. One whose names cannot all be seen is given the benefit of the doubt. */
function examineArchive(file: string, read: ReadStart): Stray | null {
  const { bytes, whole } = read(file, ARCHIVE_BYTES);
  const isZip = bytes.toString('latin1', 0, 2) === 'PK';
  let names: Buffer | undefined;
  try {
    if (isZip) names = readEnd(file, ARCHIVE_BYTES);
    else if (/\.tar$/i.test(file)) names = bytes;
    else
      names = zlib.gunzipSync(bytes, { finishFlush: zlib.constants.Z_SYNC_FLUSH, maxOutputLength: LIMITS.fileBytes });
  } catch {
    // It is packed in some other way.
  }
  const text = names?.toString('latin1');
  const at = text?.search(/(?<!\._)SKILL\.md/i) ?? -1;
  if (text !== undefined && at < 0 && (isZip || whole)) return null;
  const name = SKILL_IN_ARCHIVE.exec(text?.slice(Math.max(at - 100, 0), at + 8) ?? '')?.[1];
  return { problem: archive(isZip), name };
}

/** A page of documentation may have a description too, but it has a title where a skill has a name. */
function examineText(file: string, read: ReadStart): Stray | null {
  const split = splitFrontmatter(decodeText(read(file, LIMITS.frontmatterBytes).bytes).replace(/^\s+/, ''));
  if (split.kind !== 'block') return null;
  const { name, description } = salvageLabels(split.yaml);
  return description && (name || NEAR_SKILL_FILE.test(path.basename(file))) ? { name, description } : null;
}

/** Null, which the cache can hold, for a file that was not meant as a skill. */
export function examineStray(file: string, read: ReadStart): Stray | null {
  const name = path.basename(file);
  if (/\.(icloud|cloudf?)$/.test(name)) return { problem: PLACEHOLDER };
  if (/\.lnk$/i.test(name)) return { problem: shortcut('a Windows shortcut') };
  if (/\.(md\.txt|markdown)$/i.test(name) && file.includes(`${path.sep}commands${path.sep}`))
    return { problem: NOT_MD };
  const text = examineText(file, read);
  if (text) return text;
  const problem = diagnoseDamage(file, (target) => leadsToFolder(target) || /\/SKILL\.md$/.test(target), read);
  if (ARCHIVE.test(name) && problem?.code !== 'not_downloaded') return examineArchive(file, read);
  // Any document may be rich text or a web page, so that counts only under a skill's name.
  const isMeant =
    NEAR_SKILL_FILE.test(name) || CONFLICTED_COPY.test(name) || ARCHIVE.test(name) || NEAR_COMMAND.test(name);
  if (problem) return isMeant || ['link_as_text', 'shortcut'].includes(problem.code) ? { problem } : null;
  // In capitals the name says enough, even without frontmatter.
  return isMeant && name.startsWith('SKILL') ? {} : null;
}
