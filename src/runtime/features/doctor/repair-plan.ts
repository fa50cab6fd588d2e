// Turns the repairs of a checkup into one change that can be previewed, applied and undone.

import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isPresent } from '../../changes/atomic.ts';
import type { CommitResult, PlannedChange } from '../../changes/commit.ts';
import { checkMoves } from '../../changes/moves.ts';
import { readIfPresent } from '../../disk/files.ts';
import { checkSkillPath } from '../../disk/write-target.ts';
import { applyPlan } from '../../hosts/apply.ts';
import { groupBy } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import type { Plan, PlannedEdit, PlannedMove } from '../../model/plan.ts';
import { errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import { MISNAMED_SKILL_FILE, SKILL_FILE } from '../../model/skill.ts';
import { counted } from '../../model/wording.ts';
import { withoutUtf8Bom } from '../../scan/content.ts';
import { CONFLICTED_COPY, NEAR_SKILL_FILE } from '../../scan/listing.ts';
import { MAKE_EXECUTABLE, misnamedPath } from './findings.ts';
import { moveFinder } from './moves.ts';
import { BOM, type Repair, repairBytes } from './repair.ts';
import type { CheckedFile, Checkup, Move } from './types.ts';

export interface FileRepair {
  file: CheckedFile;
  path: string;
  renameTo?: string;
  /** Present where it is a move, which then is all of the repair. */
  move?: Move;
  before: Buffer;
  after: Buffer;
  /** The new mode of a script. */
  mode?: number;
  /** What it does, as in "quote description". */
  steps: readonly string[];
}

export interface SkippedRepair {
  path: string;
  reason: string;
  message: string;
}

export interface RepairPlan {
  repairs: readonly FileRepair[];
  skipped: readonly SkippedRepair[];
}

const needsRepair = (file: CheckedFile) =>
  file.move ||
  file.settings?.isOnlyBom ||
  file.analysis?.repairable.length ||
  file.analysis?.whyNotRepaired ||
  misnamedPath(file);

/** The repairs for the files of a checkup, as they are on disk now. It writes nothing. */
export async function planRepairs(
  env: Environment,
  { files, findings = [] }: Pick<Checkup, 'files'> & Partial<Pick<Checkup, 'findings'>>,
  job: JobOptions = {},
): Promise<RepairPlan> {
  const repairs: FileRepair[] = [];
  const skipped: SkippedRepair[] = [];
  await forEachInJob(job, 'Planning repairs', files.filter(needsRepair), (file) => {
    const planned = catchingErrors(() => planRepair(env, file));
    if (!planned.ok) skipped.push({ path: file.path, reason: planned.reason, message: planned.message });
    else if (planned.value.steps.length > 0) repairs.push(planned.value);
  });
  const scripts = new Map(
    findings.flatMap(({ repair, path, file }) => (repair === MAKE_EXECUTABLE ? [[path, file]] : [])),
  );
  for (const [script, file] of scripts) {
    // Its folder moves in this change, so the script waits for the next.
    if (file.move) continue;
    const planned = catchingErrors(() => planExecuteBit(env, file, script));
    if (planned.ok) repairs.push(planned.value);
    else skipped.push({ path: script, reason: planned.reason, message: planned.message });
  }
  return { repairs, skipped };
}

/** Whoever may read the script may then run it. */
function planExecuteBit(env: Environment, file: CheckedFile, script: string): Result<FileRepair> {
  if (file.ownership && !file.isNamed) return notNamed(file);
  const [bytes, mode] = [fs.readFileSync(script), fs.statSync(script).mode & 0o777];
  const repair = {
    file,
    path: script,
    before: bytes,
    after: bytes,
    mode: mode | ((mode & 0o444) >> 2),
    steps: [MAKE_EXECUTABLE],
  };
  const allowed = checkRepair(env, repair);
  return allowed.ok ? ok(repair) : allowed;
}

const notNamed = ({ ownership }: CheckedFile) =>
  refuse('not_named', `It ${ownership}, so it is repaired only when named.`);

function catchingErrors<Value>(plan: () => Result<Value>): Result<Value> {
  try {
    return plan();
  } catch (error) {
    return refuse('no_access', `It cannot be repaired: ${errorMessage(error)}.`);
  }
}

const NO_TEXT = { before: Buffer.alloc(0), after: Buffer.alloc(0) };

function planRepair(env: Environment, file: CheckedFile): Result<FileRepair> {
  const { move } = file;
  if (move && file.ownership) return refuse('not_named', `It ${file.ownership}, so nothing in it is moved.`);
  if (move)
    return ok({ file, path: file.path, renameTo: move.nowAt, move, ...(move.text ?? NO_TEXT), steps: [move.step] });
  const before = readIfPresent(file.path);
  if (!before) return refuse('changed', 'It is no longer there.');
  const { bytes, problems, whyNotRepaired }: Repair = file.settings
    ? { bytes: withoutUtf8Bom(before), problems: [BOM] }
    : repairBytes(before);
  if (whyNotRepaired) return refuse('uncertain', `The result is not certain: ${whyNotRepaired}.`);
  if (file.ownership && !file.isNamed) return notNamed(file);

  const misnamed = misnamedPath(file);
  const repair = {
    file,
    path: misnamed ?? file.path,
    renameTo: misnamed && path.join(path.dirname(misnamed), SKILL_FILE),
    before,
    after: bytes,
    steps: [...problems.map((problem) => problem.repair), ...(misnamed ? [`rename it to ${SKILL_FILE}`] : [])],
  };
  const allowed = checkRepair(env, repair);
  return allowed.ok ? ok(repair) : allowed;
}

const isLink = (file: string) => fs.lstatSync(file).isSymbolicLink();

/** Works the move out afresh, since all that made it certain may have changed. */
function checkMove(
  env: Environment,
  { file, move }: FileRepair,
  findMove: ReturnType<typeof moveFinder>,
): Result<unknown> {
  const now = findMove(file, (_, code) => code === move?.code);
  if (!now || !isDeepStrictEqual(now, move)) return refuse('changed', 'It has changed since the plan was made.');
  for (const each of now.moves) {
    const folder = path.dirname('from' in each ? each.from : each.path);
    fs.accessSync(folder, fs.constants.W_OK);
  }
  return checkMoves(env, now.moves);
}

/** Tests each repair alone, since a single file that cannot be written would make the whole change fail. */
function checkRepair(env: Environment, { file, path: filePath, renameTo, before }: FileRepair): Result<unknown> {
  if (!readIfPresent(filePath)?.equals(before)) return refuse('changed', 'It has changed since the plan was made.');
  const folder = path.dirname(filePath);
  const blocked = [filePath, folder].map((place) => checkSkillPath(env, place)).find((check) => !check.ok);
  if (blocked) return blocked;
  fs.accessSync(path.dirname(file.realPath), fs.constants.W_OK);
  if (!renameTo) return ok(true);
  fs.accessSync(folder, fs.constants.W_OK);
  if (isPresent(renameTo)) return refuse('exists', `The name ${SKILL_FILE} is taken in its folder.`);
  const mayBeIt = (name: string) =>
    [MISNAMED_SKILL_FILE, NEAR_SKILL_FILE, CONFLICTED_COPY].some((each) => each.test(name));
  if (fs.readdirSync(folder).some((name) => name !== path.basename(filePath) && mayBeIt(name)))
    return refuse('uncertain', `Its folder has several files that could be the ${SKILL_FILE}.`);
  const isLinkedTo = !isLink(filePath) && file.verdicts.some((verdict) => isLink(verdict.path));
  return isLinkedTo ? refuse('uncertain', 'A link leads to it by its present name.') : ok(true);
}

function changesFor({
  file,
  path: filePath,
  renameTo,
  before,
  after,
  mode,
  move,
}: FileRepair): (PlannedEdit | PlannedMove)[] {
  if (move) return [...move.moves];
  // The journal records no change of mode, so a script is replaced, and an undo brings back the old one.
  if (mode !== undefined)
    return [
      { kind: 'trash', path: filePath },
      { kind: 'create', path: filePath, content: { bytes: after, mode } },
    ];
  const isSettings = file.settings !== undefined;
  const editOf = (edited: string) =>
    after.equals(before) ? [] : [{ path: edited, before, after, keys: [], isSettings }];
  if (!renameTo) return editOf(filePath);
  if (after.equals(before) || isLink(filePath))
    return [...editOf(file.realPath), { kind: 'rename', from: filePath, path: renameTo }];
  // A plan may not edit a path that it also moves, so the file is replaced instead.
  return [
    { kind: 'trash', path: filePath },
    { kind: 'create', path: renameTo, content: { bytes: after, mode: fs.statSync(filePath).mode & 0o7777 } },
  ];
}

/** All the repairs as one change. */
function toPlan(repairs: readonly FileRepair[]): Plan {
  const [only] = repairs.length === 1 ? repairs : [];
  const isSkill = only && MISNAMED_SKILL_FILE.test(path.basename(only.path));
  const changes = groupBy(repairs.flatMap(changesFor), (change) => 'kind' in change);
  return {
    action: 'repair',
    subject: only ? path.basename(isSkill ? path.dirname(only.path) : only.path) : counted(repairs.length, 'file'),
    refs: repairs.flatMap(({ file }) => file.verdicts.find(({ metadata }) => metadata)?.key ?? []),
    notes: [],
    edits: (changes.get(false) ?? []) as PlannedEdit[],
    moves: changes.get(true) as PlannedMove[] | undefined,
  };
}

/** Makes the repairs that were shown, and skips each whose file has changed since. */
export async function applyRepairs(
  origin: Pick<PlannedChange, 'host' | 'across'>,
  env: Environment,
  shown: RepairPlan,
  dryRun = false,
): Promise<RepairPlan & { outcome: CommitResult }> {
  let made = shown;
  const plan = () => {
    const repairs: FileRepair[] = [];
    const skipped = [...shown.skipped];
    const findMove = moveFinder(env);
    for (const repair of shown.repairs) {
      const check = catchingErrors(() => (repair.move ? checkMove(env, repair, findMove) : checkRepair(env, repair)));
      if (check.ok) repairs.push(repair);
      else skipped.push({ path: repair.path, reason: check.reason, message: check.message });
    }
    made = { repairs, skipped };
    return ok(toPlan(repairs));
  };
  const outcome = await applyPlan(origin, env, plan, dryRun);
  return { ...made, outcome };
}
