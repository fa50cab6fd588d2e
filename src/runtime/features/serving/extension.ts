// The requests of the MCP Skills extension. A skill's folder is `skill://KEY/NAME`, with the name in its frontmatter.

import { sourceKey } from '../../catalog/compact.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { tryStat } from '../../disk/files.ts';
import { groupBy, memoizeWeak } from '../../model/collections.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { SKILL_FILE, type Skill } from '../../model/skill.ts';
import { fingerprintOf, sameFingerprint } from '../../scan/fingerprint.ts';
import { identityOf, invocableSkills } from '../invocation/invocable.ts';
import { loadEvent, type SkillEvent } from '../receipts/events.ts';
import { type Frontmatter, type Manifest, type ManifestFile, readManifest } from './manifests.ts';
import { withLoadDetails } from './replies.ts';
import { NOT_SERVED, readServedFile, type ServedFile } from './resources.ts';

export type SkillEntry = {
  uri: string;
  frontmatter: Frontmatter;
  resources: { uri: string; digest: string; size: number }[];
};

export type SkillPage = { skills: SkillEntry[]; nextCursor?: string };

export interface FolderChild {
  uri: string;
  name: string;
  description?: string;
  /** Absent for a folder. */
  file?: Pick<ManifestFile, 'name' | 'size' | 'isText'>;
}

/** The official client follows at most 64 pages, and drops a connection on a message of 10 MiB. */
const PAGE_SKILLS = 500;
const PAGE_CHARACTERS = 2_000_000;
/** A cursor names the last skill that was given, so that a change between two pages skips or repeats no other. */
const CURSOR_START = 'after ';

const sortedByRef = memoizeWeak((view: LibraryView) =>
  invocableSkills(view, 'model').sort((a, b) => (a.ref < b.ref ? -1 : 1)),
);

const keyOf = memoizeWeak(sourceKey);
const skillsByKey = memoizeWeak((view: LibraryView) => groupBy(sortedByRef(view), keyOf));

const uriOf = (skill: Skill, { frontmatter }: Manifest, name = '') =>
  ['skill:/', keyOf(skill), frontmatter.name, ...name.split('/').filter(Boolean).map(encodeURIComponent)].join('/');

const entryOf = (skill: Skill, manifest: Manifest): SkillEntry => ({
  uri: uriOf(skill, manifest, SKILL_FILE),
  frontmatter: manifest.frontmatter,
  resources: manifest.files.map(({ name, digest, size }) => ({ uri: uriOf(skill, manifest, name), digest, size })),
});

/** `onUnfit` hears of each skill that the model may load, but that the extension cannot carry. */
export function listEntries(
  view: LibraryView,
  cursor: string | undefined,
  onUnfit: (skill: Skill, message: string) => void,
): Result<SkillPage> {
  if (cursor !== undefined && !cursor.startsWith(CURSOR_START)) return refuse('usage', 'Unknown cursor.');
  let [last, characters] = [cursor?.slice(CURSOR_START.length) ?? '', 0];
  const skills: SkillEntry[] = [];
  for (const skill of sortedByRef(view)) {
    if (skill.ref <= last) continue;
    if (skills.length === PAGE_SKILLS || characters > PAGE_CHARACTERS)
      return ok({ skills, nextCursor: CURSOR_START + last });
    last = skill.ref;
    const manifest = readManifest(view, skill);
    if (manifest.ok) {
      skills.push(entryOf(skill, manifest.value));
      characters += JSON.stringify(skills.at(-1)).length;
    } else if (manifest.reason === 'unfit') onUnfit(skill, manifest.message);
  }
  return ok({ skills });
}

/** The key, the skill's name and the path below it. Nothing if a part is empty, is badly escaped or hides a slash. */
function splitUri(uri: string): string[] | undefined {
  try {
    const parts = /^skill:\/\/([^?#]+)$/.exec(uri)?.[1]?.split('/').map(decodeURIComponent);
    return parts?.every((part) => /^[^/]+$/.test(part)) ? parts : undefined;
  } catch {
    return undefined;
  }
}

const skillsAt = (view: LibraryView, uri: string) => skillsByKey(view).get(splitUri(uri)?.[0] ?? '') ?? [];

/** Whether the skill at this address was edited after the scan, which in a large library takes seconds to notice. */
export const isScanOutdated = (view: LibraryView, uri: string) =>
  skillsAt(view, uri).some(({ path, fingerprint }) => {
    const stats = tryStat(path);
    return !stats || !sameFingerprint(fingerprintOf(stats), fingerprint);
  });

/** `below` is only ever looked up in the manifest, so no spelling of it can lead anywhere else. */
function locate(view: LibraryView, uri: string): Result<{ skill: Skill; manifest: Manifest; below: string }> {
  const [, name, ...below] = splitUri(uri) ?? [];
  let refusal: Result<never> = NOT_SERVED;
  // Two skills share a key only by rare chance, and then their names tell them apart.
  for (const skill of skillsAt(view, uri)) {
    const manifest = readManifest(view, skill);
    if (!manifest.ok) refusal = manifest;
    else if (manifest.value.frontmatter.name === name)
      return ok({ skill, manifest: manifest.value, below: below.join('/') });
  }
  return refusal;
}

export function getEntry(view: LibraryView, uri: string): Result<SkillEntry> {
  const found = locate(view, uri);
  if (found.ok && found.value.below === SKILL_FILE) return ok(entryOf(found.value.skill, found.value.manifest));
  return !found.ok && found.reason === 'unfit' ? found : refuse('not_found', 'No skill is served at that address.');
}

/** A client reads a SKILL.md only when it loads the skill, so that read has an event for the trace. */
export function readEntryFile(
  view: LibraryView,
  uri: string,
  ranking: readonly string[] | undefined,
): { read: Result<ServedFile>; event?: SkillEvent } {
  const found = locate(view, uri);
  const file = found.ok ? found.value.manifest.files.find(({ name }) => name === found.value.below) : undefined;
  const read = file ? readServedFile(file.path, file.name) : found.ok ? NOT_SERVED : found;
  if (splitUri(uri)?.slice(2).join('/') !== SKILL_FILE) return { read };
  const invocation = 'model_tool';
  if (!found.ok || !read.ok)
    return { read, event: loadEvent({ invocation, success: false, reason: 'not_found' }, uri.length) };
  const { skill } = found.value;
  const event = loadEvent({ invocation, success: true, truncated: false, ...identityOf(skill) }, uri.length);
  return { read, event: withLoadDetails(event, skill, ranking) };
}

function childrenOf(skill: Skill, manifest: Manifest, folder: string): FolderChild[] {
  const isChild = (name: string) => name.startsWith(folder) && /^[^/]+\/?$/.test(name.slice(folder.length));
  const childAt = (name: string) => ({
    uri: uriOf(skill, manifest, name),
    name: name.slice(folder.length).replace(/\/$/, ''),
  });
  const { name, description } = manifest.frontmatter;
  const files = manifest.files
    .filter((file) => isChild(file.name))
    .map((file) => ({ ...childAt(file.name), file, ...(file.name === SKILL_FILE && { name, description }) }));
  return [...files, ...manifest.folders.filter(isChild).map(childAt)];
}

/** The direct children of a skill's folder, of a folder in it, or of its key. */
export function readFolder(view: LibraryView, uri: string): Result<FolderChild[]> {
  if (splitUri(uri)?.length === 1) {
    const folders = skillsAt(view, uri).flatMap((skill) => {
      const manifest = readManifest(view, skill);
      return manifest.ok ? { uri: uriOf(skill, manifest.value), name: manifest.value.frontmatter.name } : [];
    });
    if (folders.length > 0) return ok(folders);
  }
  const found = locate(view, uri);
  if (found.ok) {
    const { skill, manifest, below } = found.value;
    const folder = below && `${below}/`;
    if (manifest.folders.includes(folder)) return ok(childrenOf(skill, manifest, folder));
  }
  return refuse('not_found', 'No directory is served at that address.');
}
