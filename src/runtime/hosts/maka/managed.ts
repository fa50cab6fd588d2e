import fs from 'node:fs';
import path from 'node:path';
import type { FolderContent, PlannedEdit, PlannedMove } from '../../changes/plan.ts';
import { digestOf } from '../../digest.ts';
import type { Environment } from '../../environment.ts';
import { readIfPresent, statOrNothing } from '../../files.ts';
import type { ManagedSource, ManagedSources } from '../../model/managed.ts';
import { type FoundSkill, SKILL_FILE } from '../../model/skill.ts';
import { errorMessage, ok, type Result, refuse } from '../../result.ts';
import { Scanner } from '../../skills/scanner.ts';
import { checkSettingsFile } from '../../write-target.ts';
import { SAFE_ID, sourceFileOf, sourcesFolderOf } from './places.ts';
import { LOCK_FILE, readProvenance } from './provenance.ts';

const BASELINE = path.join('.maka', 'baseline', SKILL_FILE);

export const root = 'workspace:legacy';

export const records = [LOCK_FILE, path.dirname(BASELINE)];

const provenanceNow = (env: Environment, skill: FoundSkill) =>
  skill.scope === 'workspace' ? readProvenance(env, new Scanner(env), skill) : undefined;

/** Only for a skill whose lock Maka trusts. */
const lockOf = (skill: FoundSkill) => JSON.parse(String(readIfPresent(path.join(path.dirname(skill.path), LOCK_FILE))));

export const sourceOf: ManagedSources['sourceOf'] = (env, skill) =>
  provenanceNow(env, skill)?.updateStatus && lockOf(skill).sourceId;

export function list(env: Environment): ManagedSource[] {
  const folder = sourcesFolderOf(env);
  return (statOrNothing(folder, fs.statSync)?.isDirectory() ? fs.readdirSync(folder).sort() : [])
    .map((id) => ({ id, path: sourceFileOf(env, id) }))
    .filter(({ id, path: file }) => SAFE_ID.test(id) && statOrNothing(file)?.isFile());
}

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

/** A source is its SKILL.md alone. */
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

export function planUpdate(env: Environment, skill: FoundSkill): ReturnType<ManagedSources['planUpdate']> {
  try {
    return renewal(env, skill);
  } catch (error) {
    return refuse('read_failed', `A file of ${skill.ref} cannot be read: ${errorMessage(error)}.`);
  }
}

/** Only the three files that an install wrote change, so those that the user added stay. */
function renewal(env: Environment, skill: FoundSkill): ReturnType<ManagedSources['planUpdate']> {
  const folder = path.dirname(skill.path);
  const present = readIfPresent(skill.path);
  const provenance = provenanceNow(env, skill);
  if (!provenance?.updateStatus)
    return refuse('not_managed', `${skill.ref} is no managed skill. ${provenance?.message ?? ''}`.trim());
  if (provenance.updateStatus === 'up_to_date') return ok({ edits: [], moves: [] });
  if (provenance.updateStatus === 'local_modified')
    return refuse(
      'local_modified',
      `${skill.ref} has been edited, and an update would overwrite that. To drop the edits, remove it and install it again.`,
    );
  const lock = lockOf(skill);
  const offered = provenance.updateStatus === 'update_available' && readIfPresent(sourceFileOf(env, lock.sourceId));
  if (!offered) return refuse('source_missing', `The source of ${skill.ref} is gone.`);
  const [baseline, lockFile] = [path.join(folder, BASELINE), path.join(folder, LOCK_FILE)];
  if (!checkSettingsFile(path.dirname(baseline), folder).ok)
    return refuse('blocked_path', `The baseline of ${skill.ref} leads out of its folder.`);
  const edits: PlannedEdit[] = [
    { path: skill.path, before: present, after: offered, keys: [] },
    { path: lockFile, before: readIfPresent(lockFile), after: lockBytes(lock, offered), keys: [] },
  ];
  // The baseline is the old version whole, so that is what the trash keeps.
  const moves: PlannedMove[] = statOrNothing(baseline) ? [{ kind: 'trash', path: baseline }] : [];
  return ok({ edits, moves: [...moves, { kind: 'create', path: baseline, content: { bytes: offered } }] });
}
