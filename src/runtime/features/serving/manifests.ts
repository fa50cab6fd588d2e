// A skill as the MCP Skills extension describes it: its frontmatter as JSON, and the digest of each of its files.

import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { LibraryView } from '../../catalog/view.ts';
import { childPath, digestOf } from '../../disk/files.ts';
import { isRecord, memoizeWeak } from '../../model/collections.ts';
import { describeBytes } from '../../model/limits.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { type Fingerprint, isPortableName, PORTABLE_LENGTHS, SKILL_FILE, type Skill } from '../../model/skill.ts';
import { isSettled, sameFingerprint } from '../../scan/fingerprint.ts';
import { cutAfterFrontmatter, splitFrontmatter, traitsOf } from '../../scan/frontmatter.ts';
import { listSkillFiles, type SkillFile } from '../../scan/skill-files.ts';
import { parseYamlBlock } from '../../scan/yaml.ts';
import { isLoneFile, isWithheld, mayServe, NOT_SERVED, readServedFile } from './resources.ts';

export type Frontmatter = { name: string; description: string } & Record<string, unknown>;

export interface ManifestFile {
  /** Its path from the skill's folder, with forward slashes. The skill's own file is SKILL.md, whatever its real name. */
  name: string;
  path: string;
  digest: string;
  size: number;
  isText: boolean;
}

export interface Manifest {
  frontmatter: Frontmatter;
  /** SKILL.md comes first. */
  files: ManifestFile[];
  /** Each with a final slash. The skill's own is the empty name. */
  folders: string[];
}

/** What the extension has every client accept for one skill. A server should offer no more. */
const MOST_FILES = 512;
const MOST_BYTES = 16 * 1024 * 1024;

/** Unlike a skill that the model may not load, such a one is no secret, so the cause is given. */
const leftOut = (cause: string) =>
  refuse('unfit', `The Skills extension cannot carry this skill, since ${cause}. The Skill tool still loads it.`);

const isTextUpTo = (value: unknown, most: number) =>
  typeof value === 'string' && value.trim() !== '' && (value.length <= most || [...value].length <= most);

/** Agents take much that the Agent Skills format forbids, but the extension requires that format, and its clients refuse the rest. */
function findFormatFault(fields: Record<string, unknown>): string | undefined {
  const { name, description, compatibility, metadata = {} } = fields;
  if (typeof name !== 'string' || !isPortableName(name))
    return `its name is not 1 to ${PORTABLE_LENGTHS.name} lower-case letters, digits and single hyphens`;
  if (!isTextUpTo(description, PORTABLE_LENGTHS.description))
    return `its description is not 1 to ${PORTABLE_LENGTHS.description} characters of text`;
  if (compatibility !== undefined && !isTextUpTo(compatibility, PORTABLE_LENGTHS.compatibility))
    return `its compatibility is not 1 to ${PORTABLE_LENGTHS.compatibility} characters of text`;
  if (!isRecord(metadata) || Object.values(metadata).some((value) => typeof value !== 'string'))
    return 'its metadata holds more than text';
  const survivesJson = isDeepStrictEqual(JSON.parse(JSON.stringify(fields)), fields);
  return survivesJson && !Object.hasOwn(fields, '__proto__') ? undefined : 'its frontmatter cannot be sent as JSON';
}

/** As standard YAML and not as the host reads it, since the client compares it with its own reading of the file. */
function readFrontmatter(bytes: Buffer): Result<Frontmatter> {
  if (!isUtf8(bytes)) return leftOut('it is not saved as UTF-8');
  const split = splitFrontmatter((cutAfterFrontmatter(bytes) ?? bytes).toString());
  if (split.kind !== 'block') return leftOut('it has no frontmatter');
  const block = parseYamlBlock(`${split.yaml}\n`, { allowAliases: true });
  if (!block.ok) return leftOut('its frontmatter is not standard YAML');
  if (traitsOf(block.fields)?.userOnly) return NOT_SERVED;
  const fault = findFormatFault(block.fields);
  return fault ? leftOut(fault) : ok(block.fields as Frontmatter);
}

interface Reading {
  fingerprint: Fingerprint;
  file: ManifestFile;
  /** Only of the skill's own file. */
  frontmatter?: Result<Frontmatter>;
}

/** A skill's files as they were last read, by name. They are forgotten with the scan's fingerprint of the skill. */
const readingsOf = memoizeWeak((_: Fingerprint) => new Map<string, Reading>());

/** Opens the file only if it has changed since it was last read. */
function readFile(skill: Skill, { name, fingerprint }: SkillFile): Reading | undefined {
  const readings = readingsOf(skill.fingerprint);
  const earlier = readings.get(name);
  if (earlier && sameFingerprint(earlier.fingerprint, fingerprint)) return earlier;
  const isMain = name === path.basename(skill.path);
  const [place, mayKeep] = [childPath(path.dirname(skill.path), name), isSettled(fingerprint, Date.now())];
  const read = readServedFile(place, isMain ? SKILL_FILE : name);
  if (!read.ok) return undefined;
  const { bytes, isText } = read.value;
  const file = { name: read.value.name, path: place, digest: digestOf(bytes), size: bytes.length, isText };
  const reading = { fingerprint, file, frontmatter: isMain ? readFrontmatter(bytes) : undefined };
  if (mayKeep) readings.set(name, reading);
  return reading;
}

/** Looks at the folder each time, since no scan follows the files beside a SKILL.md. */
export function readManifest(view: LibraryView, skill: Skill): Result<Manifest> {
  const { dir: folder, base: main } = path.parse(skill.path);
  const listing = listSkillFiles({ folder, main, isLone: isLoneFile(skill) }, (name) =>
    isWithheld(view, childPath(folder, name), name.endsWith('/')),
  );
  const [own, ...beside] = listing.files;
  const reading = own?.name === main ? readFile(skill, own) : undefined;
  if (!reading?.frontmatter) return NOT_SERVED;
  if (!reading.frontmatter.ok) return reading.frontmatter;

  const served = beside.filter(({ name, isLink }) => !isLink || mayServe(view, folder, name));
  if (listing.isPartial || served.length >= MOST_FILES) return leftOut(`it has more than ${MOST_FILES} files`);
  const size = served.reduce((sum, { fingerprint }) => sum + fingerprint[1], reading.file.size);
  if (size > MOST_BYTES) return leftOut(`its files hold more than ${describeBytes(MOST_BYTES)}`);
  const files = [reading.file, ...served.flatMap((file) => readFile(skill, file)?.file ?? [])];
  return ok({
    frontmatter: reading.frontmatter.value,
    files,
    folders: listing.folders.length ? listing.folders : [''],
  });
}
