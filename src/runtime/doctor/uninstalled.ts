import fs from 'node:fs';
import path from 'node:path';
import { readStart } from '../files.ts';
import type { Host } from '../hosts/host.ts';
import { LIMITS } from '../limits.ts';
import { NEAR_MISS, SKILL_FILE } from '../model/skill.ts';
import { errorMessage, ok, type Result, refuse } from '../result.ts';
import { textOf } from '../skills/content.ts';
import { MetadataCache } from '../skills/file-table.ts';
import type { Scanner } from '../skills/scanner.ts';
import { unreadable, wrongFileName } from '../skills/unseen.ts';
import { formatNumber } from '../wording.ts';
import { someEntriesOf } from './assets.ts';
import { FileSet, remarksOn, whyUnseen } from './sightings.ts';
import type { CheckedFile, Sighting } from './types.ts';

const NEVER_SEARCHED = new Set(['.git', 'node_modules']);
/** A skill may hold other skills, but it may also hold any number of assets. */
const MOST_FOLDERS_IN_A_SKILL = 64;

/** The skill files at or below these paths, as each host would read them if they were installed. */
export async function filesAt(
  places: readonly string[],
  hosts: readonly Host[],
  scanner: Scanner,
): Promise<Result<CheckedFile[]>> {
  const set = new FileSet();
  for (const place of places) {
    const found = skillFilesAt(place);
    if (!found.ok) return found;
    for (const file of found.value) set.at(file).isNamed ||= file === place || path.dirname(file) === place;
  }
  await scanner.sharingReads(async () => {
    for (const host of hosts) {
      const cache = new MetadataCache(scanner, `doctor ${host.id} ${places.join('\n')}`, host.reader);
      for (const file of set.files) file.sightings.push(await sightingOf(host, file.path, cache));
      await cache.save();
    }
  });
  return ok(set.files);
}

async function sightingOf(host: Host, file: string, cache: MetadataCache): Promise<Sighting> {
  const passOver = (stray: Parameters<typeof whyUnseen>[0]): Sighting => ({
    ...{ host, path: file, status: 'unseen' },
    remarks: [whyUnseen(stray)],
  });
  const name = path.basename(file);
  if (name !== SKILL_FILE && NEAR_MISS.test(name)) return passOver(wrongFileName(host.label, name, file));
  try {
    const metadata = await cache.ofFile(file);
    return { host, path: file, status: metadata.valid ? 'valid' : 'invalid', metadata, remarks: remarksOn(metadata) };
  } catch (error) {
    return passOver(unreadable(host.label, name, file, error));
  }
}

function skillFilesAt(place: string): Result<string[]> {
  try {
    if (!fs.statSync(place).isDirectory()) {
      const isSkill = /\.md$/i.test(place) || NEAR_MISS.test(path.basename(place));
      return isSkill ? ok([place]) : refuse('not_found', `${place} is not a Markdown file.`);
    }
    const files = search(place);
    return files.length > 0 ? ok(files.sort()) : refuse('not_found', `There is no ${SKILL_FILE} in ${place}.`);
  } catch (error) {
    return refuse('read_failed', `${place} cannot be searched: ${errorMessage(error)}.`);
  }
}

/** Breadth first. A link may lead anywhere, so it counts only where it leads straight to a skill. */
function search(top: string): string[] {
  const files: string[] = [];
  const queue: { folder: string; skill?: { foldersLeft: number } }[] = [{ folder: top }];
  for (const { folder, skill: around } of queue) {
    if (queue.length > LIMITS.foldersPerRoot)
      throw new Error(`it has more than ${formatNumber(LIMITS.foldersPerRoot)} folders`);
    const entries = around ? someEntriesOf(folder) : fs.readdirSync(folder, { withFileTypes: true });
    const names = entries.map(({ name }) => name);
    const own = names.includes(SKILL_FILE)
      ? [SKILL_FILE]
      : names.filter((name) => !around && NEAR_MISS.test(name) && describesItself(path.join(folder, name)));
    files.push(...own.map((name) => path.join(folder, name)));
    const skill = own.length > 0 ? { foldersLeft: MOST_FOLDERS_IN_A_SKILL } : around;
    for (const entry of entries.filter(({ name }) => !NEVER_SEARCHED.has(name))) {
      const below = () => path.join(folder, entry.name);
      if (entry.isDirectory() && (!skill || skill.foldersLeft-- > 0)) queue.push({ folder: below(), skill });
      else if (entry.isSymbolicLink() && fs.existsSync(path.join(below(), SKILL_FILE)))
        files.push(path.join(below(), SKILL_FILE));
    }
  }
  return files;
}

/** A page such as docs/skills.md is no skill, though it may have a description too. */
function describesItself(file: string): boolean {
  try {
    const head = textOf(readStart(file, LIMITS.frontmatterBytes).bytes);
    return /^name *:/m.test(head) && /^description *:/m.test(head);
  } catch {
    return false;
  }
}
