import path from 'node:path';
import type { LibraryView } from '../catalog/view.ts';
import { dependenciesAmong } from '../invocation/authored.ts';
import { gateOn, isKnown, resolveRequest } from '../invocation/invocable.ts';
import { INVOCATION_LIMITS } from '../invocation/limits.ts';
import { ok, type Result, refuse } from '../result.ts';
import { excerpt, foldText } from '../wording.ts';
import { nameOf } from './copies.ts';
import type { FileSet } from './sightings.ts';
import type { CheckedFile, Remark } from './types.ts';

/** What the name after a `!$` leads to. */
export interface Names {
  isKnown(name: string): boolean;
  resolve(name: string): Result<CheckedFile>;
}

export const namesIn = (view: LibraryView, set: FileSet): Names => ({
  isKnown: (name) => isKnown(view, name),
  resolve(name) {
    const found = resolveRequest(view, name);
    if (!found.ok) return found;
    const gate = gateOn(found.value, 'user', true);
    return gate ? refuse('not_invocable', `${found.value.id} ${gate}.`) : ok(set.at(found.value.path));
  },
});

export function namesAmong(files: readonly CheckedFile[]): Names {
  const spellings = (file: CheckedFile) => [path.basename(path.dirname(file.path)), nameOf(file) ?? ''];
  const byName = new Map(files.flatMap((file) => spellings(file).map((name) => [foldText(name), file] as const)));
  return {
    isKnown: (name) => byName.has(foldText(name)),
    resolve(name) {
      const file = byName.get(foldText(name));
      return file ? ok(file) : refuse('not_found', `There is no skill "${excerpt(name)}" among those checked.`);
    },
  };
}

/** Why a skill cannot load, with the names that lead to the cause. Or else how deep its dependencies go. */
type Outcome = { chain: readonly string[]; cause: string } | { depth: number };

/** Gives the `!$` marks of a file that would block a message. It reads no file, and visits each skill once. */
export function brokenDependencies(names: Names): (file: CheckedFile) => Remark[] {
  const outcomes = new Map<CheckedFile, Outcome>();
  const { dependencyDepth } = INVOCATION_LIMITS;
  const tooDeep = { chain: [], cause: `Dependencies may go at most ${dependencyDepth} deep.` };

  const dependenciesOf = ({ examination, sightings }: CheckedFile) =>
    dependenciesAmong(examination?.marks ?? [], sightings[0]?.metadata?.traits, names.isKnown);

  function follow(name: string, above: readonly CheckedFile[]): Outcome {
    const found = names.resolve(name);
    if (!found.ok) return { chain: [name], cause: found.message };
    if (above.includes(found.value)) return { chain: [name], cause: 'That is a cycle.' };
    const below = above.length > dependencyDepth ? tooDeep : outcomeOf(found.value, above);
    if ('depth' in below) return above.length + below.depth > dependencyDepth ? tooDeep : { depth: below.depth + 1 };
    return below === tooDeep ? below : { ...below, chain: [name, ...below.chain] };
  }

  function outcomeOf(file: CheckedFile, above: readonly CheckedFile[]): Outcome {
    const known = outcomes.get(file);
    if (known) return known;
    let outcome: Outcome = { depth: 0 };
    for (const { name } of dependenciesOf(file)) {
      if (!('depth' in outcome)) break;
      const next = follow(name, [...above, file]);
      if (!('depth' in next) || next.depth > outcome.depth) outcome = next;
    }
    // Whether it is too deep depends on where the chain began.
    if (outcome !== tooDeep) outcomes.set(file, outcome);
    return outcome;
  }

  return (file) =>
    dependenciesOf(file).flatMap(({ name, line, column, start, end }): Remark[] => {
      const outcome = follow(name, [file]);
      if ('depth' in outcome) return [];
      const message = `It requires ${outcome.chain.join(' > ') || name}, which cannot load. ${outcome.cause}`;
      return [{ severity: 'warning', code: 'broken_dependency', message, line, column, length: end - start }];
    });
}
