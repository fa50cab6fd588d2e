// Checks that concern several skills: copies of one id, and `!$` dependencies that cannot load.

import path from 'node:path';
import { type SkillRow, skillRows } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { digestOf, readStart, resolveLinks } from '../../disk/files.ts';
import { groupBy } from '../../model/collections.ts';
import { briefPath, isInside, shortPath } from '../../model/environment.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { LIMITS } from '../../model/limits.ts';
import type { Problem } from '../../model/problem.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { isBundled } from '../../model/skill.ts';
import { excerpt, foldText } from '../../model/wording.ts';
import { nameDependencies } from '../invocation/dependencies.ts';
import { isKnown, resolveRequest, whyNotInvocable } from '../invocation/invocable.ts';
import { INVOCATION_LIMITS } from '../invocation/types.ts';
import { adviceOnCopies } from '../lifecycle/copies.ts';
import { idleTest } from './collect.ts';
import { pluginFinder } from './repository.ts';
import type { CheckedFile, Examination } from './types.ts';

/** A file that is not checked itself, such as a bundled one, has no analysis. */
function digestOfFile({ analysis, realPath }: CheckedFile): string | undefined {
  try {
    return analysis?.digest ?? digestOf(readStart(realPath, LIMITS.fileBytes).bytes);
  } catch {
    return undefined;
  }
}

const areIdentical = (a: CheckedFile, b: CheckedFile) => (digestOfFile(a) ?? '') === digestOfFile(b);

const declaredName = ({ verdicts }: CheckedFile) => verdicts.find(({ metadata }) => metadata?.name)?.metadata?.name;

/** Finds the skills that share a name, in each library and among the files that lie in none. */
export async function checkCopies(examination: Examination): Promise<void> {
  for (const view of examination.views) await checkCopiesIn(view, examination);
  if (examination.paths) checkNamesakes(examination);
}

/** Says of each later copy of an id how it differs from the first, and which of them the model gets. */
function checkCopiesIn(view: LibraryView, examination: Examination): Promise<void> {
  const { set, job } = examination;
  const linkedRoots = checkLinkedRoots(view, examination);
  const isIdle = idleTest(view);
  const rows = skillRows(view).filter(({ skill }) => skill.valid && (isBundled(skill) || !isIdle(skill)));
  const byRef = new Map(rows.map((row) => [row.key, row]));
  return forEachInJob(job, 'Comparing copies', [...groupBy(rows, ({ id }) => foldText(id)).values()], (copies) => {
    if (copies.length < 2) return;
    // The finding is for the copy that the user can change.
    const inUse = copies.filter(({ skill }) => skill.shadowedBy === undefined);
    const unshadowed = inUse.find(({ skill }) => isBundled(skill)) ?? inUse[0];
    for (const row of copies) {
      const first = byRef.get(row.skill.shadowedBy ?? '') ?? unshadowed;
      if (!first || first === row || row.skill.bodiless) continue;
      const file = set.at(row.path);
      const firstFile = first.skill.bodiless ? undefined : set.at(first.path);
      if (file === firstFile && linkedRoots.some((root) => isInside(root, row.path) || isInside(root, first.path)))
        continue;
      const problem = describeCopy(file, [first.key, row.key], firstFile);
      if (file === firstFile) problem.path = row.path;
      if (file !== firstFile) problem.message += ` ${describeWinner(first, row)}`;
      const advice = problem.code === 'identical_copy' ? adviceOnCopies(first, row) : undefined;
      if (advice) problem.message += ` ${advice.message}`;
      if (advice?.spare) problem.remedy = { kind: 'remove', ref: advice.spare, host: view.host.shortName };
      file.verdicts.find(({ host, key }) => host === view.host && key === row.key)?.problems.push(problem);
    }
  });
}

/** `firstFile` is absent where the first copy is built into the agent. */
function describeCopy(
  file: CheckedFile,
  [firstRef, ref]: readonly [string, string],
  firstFile: CheckedFile | undefined,
): Problem {
  if (file === firstFile)
    return { severity: 'note', code: 'same_file', message: `It is the same file as ${firstRef}, under a second name.` };
  if (firstFile && areIdentical(file, firstFile))
    return { severity: 'note', code: 'identical_copy', message: `Its text is the same as that of ${firstRef}.` };
  return {
    severity: 'warning',
    code: 'duplicate_id',
    message: `${firstRef} has the same name and a different text.`,
    remedy: firstFile && { kind: 'compare', refs: [firstRef, ref] },
  };
}

function describeWinner({ skill: first }: SkillRow, { skill, decision }: SkillRow): string {
  if (skill.shadowedBy !== undefined)
    return first.enabled
      ? (decision.cause ?? 'That copy wins.')
      : 'That copy is disabled and still shadows this one, so the model gets neither.';
  if (first.enabled)
    return skill.enabled ? 'Neither shadows the other.' : 'This copy is disabled, and that one is in use.';
  return skill.enabled ? 'That copy is disabled, and this one takes over.' : 'Both are disabled.';
}

/** Returns the roots that are another root under a second name. Each gets one note, in place of one for each skill. */
function checkLinkedRoots({ host, env }: LibraryView, { set, paths }: Examination): string[] {
  const roots = new Set(host.roots(env).map(({ path }) => path));
  return [...groupBy(roots, resolveLinks).values()].flatMap(([first = '', ...others]) => {
    for (const path of others) {
      if (paths?.every((place) => !isInside(place, path))) continue;
      const message = `This root is the same folder as ${shortPath(env, first)}. Each skill in it is one file under two names, and no duplicate.`;
      set.at(path).problems.push({ severity: 'note', code: 'same_root', message, path });
    }
    return others;
  });
}

/** For skills that lie in no root. Each plugin puts its own name before those of its skills, so only one's own can clash. */
function checkNamesakes({ env, files, paths = [] }: Examination): void {
  const findPlugin = pluginFinder();
  const loose = files().filter((file) => declaredName(file) && !file.verdicts.some(({ key }) => key));
  const keyOf = (file: CheckedFile) =>
    `${findPlugin(path.dirname(file.realPath))?.folder} ${foldText(declaredName(file) ?? '')}`;
  for (const [first, ...others] of groupBy(loose, keyOf).values()) {
    for (const file of others) {
      if (!first || areIdentical(first, file)) continue;
      const project = paths.find((given) => isInside(given, first.realPath) && isInside(given, file.realPath));
      const message = `${briefPath({ ...env, project }, first.realPath)} has the same name and a different text, so the two clash once both are installed.`;
      file.problems.push({ severity: 'warning', code: 'duplicate_id', message, remedy: 'Rename one of them.' });
    }
  }
}

export async function checkDependencies({ views, set, files, paths, job }: Examination): Promise<void> {
  if (paths) return checkDependenciesAmong(files(), job);
  for (const view of views) await checkInstalledDependencies(view, set, files(), job);
}

/** Finds the file that the name after a `!$` leads to. */
interface NameResolver {
  isKnown(name: string): boolean;
  resolve(name: string): Result<CheckedFile>;
}

/** Resolves dependencies as the view's host would, so what is broken goes into that host's verdict. */
function checkInstalledDependencies(
  view: LibraryView,
  set: Examination['set'],
  files: readonly CheckedFile[],
  job: JobOptions,
): Promise<void> {
  const findBroken = brokenDependencyFinder({
    isKnown: (name) => isKnown(view, name),
    resolve(name) {
      const found = resolveRequest(view, name);
      if (!found.ok) return found;
      const gate = whyNotInvocable(found.value, 'user', true);
      return gate ? refuse('not_invocable', `${found.value.id} ${gate}.`) : ok(set.at(found.value.path));
    },
  });
  return forEachInJob(job, 'Following dependencies', files, (file) => {
    if (file.analysis?.dependencies.length)
      file.verdicts.find(({ host }) => host === view.host)?.problems.push(...findBroken(file));
  });
}

/** For skills that are not installed. A dependency is looked up among them, by folder name or declared name. */
function checkDependenciesAmong(files: readonly CheckedFile[], job: JobOptions): Promise<void> {
  const namesOf = (file: CheckedFile) => [path.basename(path.dirname(file.path)), declaredName(file) ?? ''];
  const byName = new Map(files.flatMap((file) => namesOf(file).map((name) => [foldText(name), file] as const)));
  const findBroken = brokenDependencyFinder({
    isKnown: (name) => byName.has(foldText(name)),
    resolve(name) {
      const file = byName.get(foldText(name));
      return file ? ok(file) : refuse('not_found', `There is no skill "${excerpt(name)}" among those checked.`);
    },
  });
  return forEachInJob(job, 'Following dependencies', files, (file) => file.problems.push(...findBroken(file)));
}

/** Either why a skill cannot load, with the names that lead to the cause, or how deep its dependencies go. */
type Outcome = { chain: readonly string[]; cause: string } | { depth: number };

/** Makes a function that finds a file's dependencies that would block a message. It visits each skill only once. */
function brokenDependencyFinder(names: NameResolver): (file: CheckedFile) => Problem[] {
  const outcomes = new Map<CheckedFile, Outcome>();
  const { dependencyDepth } = INVOCATION_LIMITS;
  const tooDeep = { chain: [], cause: `Dependencies may go at most ${dependencyDepth} deep.` };

  const dependenciesOf = ({ analysis, verdicts }: CheckedFile) =>
    nameDependencies(analysis?.dependencies ?? [], verdicts[0]?.metadata?.traits, names.isKnown);

  function follow(name: string, ancestors: readonly CheckedFile[]): Outcome {
    const found = names.resolve(name);
    if (!found.ok) return { chain: [name], cause: found.message };
    if (ancestors.includes(found.value)) return { chain: [name], cause: 'That is a cycle.' };
    const below = ancestors.length > dependencyDepth ? tooDeep : outcomeOf(found.value, ancestors);
    if ('depth' in below)
      return ancestors.length + below.depth > dependencyDepth ? tooDeep : { depth: below.depth + 1 };
    return below === tooDeep ? below : { ...below, chain: [name, ...below.chain] };
  }

  function outcomeOf(file: CheckedFile, ancestors: readonly CheckedFile[]): Outcome {
    const known = outcomes.get(file);
    if (known) return known;
    let outcome: Outcome = { depth: 0 };
    for (const { name } of dependenciesOf(file)) {
      if (!('depth' in outcome)) break;
      const next = follow(name, [...ancestors, file]);
      if (!('depth' in next) || next.depth > outcome.depth) outcome = next;
    }
    // Whether it is too deep depends on where the chain began.
    if (outcome !== tooDeep) outcomes.set(file, outcome);
    return outcome;
  }

  return (file) =>
    dependenciesOf(file).flatMap(({ name, line, column, start, end }): Problem[] => {
      const outcome = follow(name, [file]);
      if ('depth' in outcome) return [];
      const message = `It requires ${outcome.chain.join(' > ') || name}, which cannot load. ${outcome.cause}`;
      return [{ severity: 'warning', code: 'broken_dependency', message, line, column, length: end - start }];
    });
}
