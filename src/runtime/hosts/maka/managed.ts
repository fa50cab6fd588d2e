// The skills that Maka installs into its workspace: the lock file that tells where each came from, and how to install
// and update one as Maka does.

import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { digestOf, readFileDigest, readIfPresent, tryLstat, tryStat } from '../../disk/files.ts';
import { checkSettingsFile } from '../../disk/write-target.ts';
import { isRecord } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import type { ManagedSource, ManagedSources } from '../../model/host.ts';
import type { FolderContent } from '../../model/plan.ts';
import { errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import { type FoundSkill, type Provenance, SKILL_FILE } from '../../model/skill.ts';
import { Scanner } from '../../scan/scanner.ts';
import { lineOfKey, parseStrictJson } from '../../settings/json.ts';
import { SAFE_ID, sourceFilePath, sourcesPath } from './paths.ts';

/** The skills that Maka ships, with the digest of each version that it has shipped. */
export const BUNDLED_SKILL_CATALOG: ReadonlyMap<string, readonly string[]> = new Map([
  [
    'computer-use',
    [
      'sha256:454d951a904f2579e6e7a86398e2e63f9008de08e7d8ce35fe0fc3d217b4d862',
      'sha256:419088b2f8a0b12061b4811323abc381869ebe8fccbfc8f2bdfc96ff37a1e45b',
      'sha256:8e4404349be4e5493fcf13981624ed55198c0670a794fbf88e2bad81ddb79f6c',
    ],
  ],
]);

const LOCK_FILE = 'skill.lock.json';

const digest = z.string().check(z.toLowerCase(), z.regex(/^sha256:[0-9a-f]{64}$/));
const common = { schemaVersion: z.literal(1), id: z.string(), sourceVersion: z.literal('1'), contentSha256: digest };
const lockSchema = z.discriminatedUnion('sourceType', [
  z.object({ ...common, sourceType: z.literal('bundled'), sourceName: z.literal('maka-bundled') }),
  z.object({
    ...common,
    sourceType: z.literal('managed'),
    sourceName: z.literal('local-library'),
    sourceId: z.string().check(z.regex(SAFE_ID)),
    sourceContentSha256: digest,
  }),
]);

const untrusted = (cause: string): Provenance => ({
  status: 'metadata_error',
  message: `${LOCK_FILE} is not trusted: ${cause}. Maka treats the skill as your own.`,
});

/** Reads from its lock file where a workspace skill came from. Maka lists and loads the skill whatever the answer. */
export function readProvenance(env: Environment, scanner: Scanner, skill: FoundSkill): Provenance {
  const file = `${skill.path.slice(0, -'SKILL.md'.length)}${LOCK_FILE}`;
  const stats = scanner.tryLstat(file);
  if (!stats) return { status: 'missing_lock', message: `No ${LOCK_FILE}: Maka did not install it.` };
  if (stats.isSymbolicLink()) return untrusted('it is a link');
  try {
    const bytes = readIfPresent(file) ?? Buffer.alloc(0);
    const json = parseStrictJson(bytes);
    if (!json.ok) return untrusted(json.message);
    const parsed = lockSchema.safeParse(json.value);
    if (parsed.success) return verifyLock(env, scanner, skill, parsed.data);
    const [key] = parsed.error.issues[0]?.path ?? [];
    if (key === undefined || !isRecord(json.value)) return untrusted('it holds no JSON object');
    if (!(key in json.value)) return untrusted(`${String(key)} is missing`);
    return untrusted(`${String(key)} (line ${lineOfKey(bytes.toString(), [key])}) is not as Maka writes it`);
  } catch (error) {
    return untrusted(errorMessage(error));
  }
}

/** Compares a well-formed lock with the skill and with its source. */
function verifyLock(
  env: Environment,
  scanner: Scanner,
  skill: FoundSkill,
  lock: z.infer<typeof lockSchema>,
): Provenance {
  if (lock.id !== skill.id) return untrusted(`it is the lock of "${lock.id}"`);
  const modified = readFileDigest(skill.path) !== lock.contentSha256;
  const status = modified ? 'modified' : 'ok';
  if (lock.sourceType === 'bundled') {
    if (!BUNDLED_SKILL_CATALOG.get(skill.id)?.includes(lock.contentSha256))
      return untrusted('Maka ships no such skill');
    return { status, message: `Bundled with Maka, and ${modified ? 'edited' : 'unchanged'} since.` };
  }
  if (lock.sourceContentSha256 !== lock.contentSha256) return untrusted('its two digests differ');
  const managed = (updateStatus: string, state: string) => ({
    status,
    updateStatus,
    message: `Installed from the source ${lock.sourceId}, ${state}.`,
  });
  if (modified) return managed('local_modified', 'and edited since');
  const source = sourceFilePath(env, lock.sourceId);
  const offered = scanner.tryLstat(source)?.isFile() ? readFileDigest(source) : undefined;
  if (!offered) return managed('source_missing', 'which is gone');
  return offered === lock.contentSha256
    ? managed('up_to_date', 'and up to date')
    : managed('update_available', 'which has an update');
}

/** Maka's copy of a skill as it was installed, in the skill's folder. */
const BASELINE = path.join('.maka', 'baseline', SKILL_FILE);

/** The root into which managed skills are installed. */
export const root = 'workspace:legacy';

/** What Maka keeps about a skill inside that skill's folder. */
export const records = [LOCK_FILE, path.dirname(BASELINE)];

const readProvenanceAfresh = (env: Environment, skill: FoundSkill) =>
  skill.scope === 'workspace' ? readProvenance(env, new Scanner(env), skill) : undefined;

/** Does not validate the lock, so call it only where the skill's provenance says that Maka trusts it. */
const readLock = (skill: FoundSkill) =>
  JSON.parse(String(readIfPresent(path.join(path.dirname(skill.path), LOCK_FILE))));

export const sourceOf: ManagedSources['sourceOf'] = (env, skill) =>
  readProvenanceAfresh(env, skill)?.updateStatus && readLock(skill).sourceId;

/** The sources from which skills can be installed. */
export function list(env: Environment): ManagedSource[] {
  const folder = sourcesPath(env);
  return (tryStat(folder)?.isDirectory() ? fs.readdirSync(folder).sort() : [])
    .map((id) => ({ id, path: sourceFilePath(env, id) }))
    .filter(({ id, path: file }) => SAFE_ID.test(id) && tryLstat(file)?.isFile());
}

/** The lock file for a skill with this content, installed now. */
function lockBytes(lock: object, content: Buffer): Buffer {
  const digest = digestOf(content);
  const stamped = {
    ...lock,
    contentSha256: digest,
    installedAt: new Date().toISOString(),
    sourceContentSha256: digest,
  };
  return Buffer.from(`${JSON.stringify(stamped, null, 2)}\n`);
}

/** The files of a newly installed skill. Of its source, only the SKILL.md is copied. */
export function contentFor(source: ManagedSource, id: string): Result<FolderContent> {
  if (!SAFE_ID.test(id))
    return refuse('bad_name', `Maka takes only letters, digits, dots, - and _ in the id of a managed skill.`);
  const bytes = readIfPresent(source.path);
  if (!bytes) return refuse('not_found', `The source ${source.id} is no longer there.`);
  const lock = {
    schemaVersion: 1,
    id,
    sourceType: 'managed',
    sourceName: 'local-library',
    sourceVersion: '1',
    sourceId: source.id,
  };
  const files = new Map([
    [SKILL_FILE, { bytes }],
    [BASELINE, { bytes }],
    [LOCK_FILE, { bytes: lockBytes(lock, bytes) }],
  ]);
  return ok({ files });
}

export const readVersions: ManagedSources['readVersions'] = (env, skill) => {
  const folder = path.dirname(skill.path);
  const provenance = readProvenanceAfresh(env, skill);
  if (!provenance?.updateStatus)
    return refuse('not_managed', `${skill.ref} is no managed skill. ${provenance?.message ?? ''}`.trim());
  const lock = readLock(skill);
  const source = sourceFilePath(env, lock.sourceId);
  const offered = tryLstat(source)?.isFile() && readIfPresent(source);
  if (!offered) return refuse('source_missing', `The source of ${skill.ref} is gone.`);
  const isInstalled = (bytes: Buffer | undefined) => bytes && digestOf(bytes) === lock.contentSha256.toLowerCase();
  if (isInstalled(offered)) return ok({ records: new Map() });
  const baseline = path.join(folder, BASELINE);
  if (!checkSettingsFile(path.dirname(baseline), folder).ok)
    return refuse('blocked_path', `The baseline of ${skill.ref} leads out of its folder.`);
  const base = [skill.path, baseline].map(readIfPresent).find(isInstalled);
  const records = new Map([
    [BASELINE, offered],
    [LOCK_FILE, lockBytes(lock, offered)],
  ]);
  return ok({ offered, base, records });
};
