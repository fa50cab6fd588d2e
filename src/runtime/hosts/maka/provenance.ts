import * as z from 'zod/mini';
import { isRecord } from '../../collections.ts';
import { digestOfFile } from '../../digest.ts';
import type { Environment } from '../../environment.ts';
import { readIfPresent } from '../../files.ts';
import type { FoundSkill, Provenance } from '../../model/skill.ts';
import { errorMessage } from '../../result.ts';
import { lineOfKey, parseStrictJson } from '../../settings/json.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { SAFE_ID, sourceFileOf } from './places.ts';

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

export const LOCK_FILE = 'skill.lock.json';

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

/** Where a workspace skill came from. No status changes whether it is advertised or loads. */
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
    if (parsed.success) return judge(env, scanner, skill, parsed.data);
    const [key] = parsed.error.issues[0]?.path ?? [];
    if (key === undefined || !isRecord(json.value)) return untrusted('it holds no JSON object');
    if (!(key in json.value)) return untrusted(`${String(key)} is missing`);
    return untrusted(`${String(key)} (line ${lineOfKey(bytes.toString(), [key])}) is not as Maka writes it`);
  } catch (error) {
    return untrusted(errorMessage(error));
  }
}

function judge(env: Environment, scanner: Scanner, skill: FoundSkill, lock: z.infer<typeof lockSchema>): Provenance {
  if (lock.id !== skill.id) return untrusted(`it is the lock of "${lock.id}"`);
  const modified = digestOfFile(skill.path) !== lock.contentSha256;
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
  const source = sourceFileOf(env, lock.sourceId);
  const offered = scanner.tryLstat(source)?.isFile() ? digestOfFile(source) : undefined;
  if (!offered) return managed('source_missing', 'which is gone');
  return offered === lock.contentSha256
    ? managed('up_to_date', 'and up to date')
    : managed('update_available', 'which has an update');
}
