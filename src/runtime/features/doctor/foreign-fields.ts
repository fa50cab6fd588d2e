// Most skills carry fields that some agent ignores. That is a fault only where the author meant the field to act there.

import path from 'node:path';
import { tryLstat } from '../../disk/files.ts';
import type { Problem } from '../../model/problem.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import type { CheckedFile, Examination, HostVerdict } from './types.ts';

/** The codes with which hosts say that they ignore another host's field. */
export const PORTABILITY_CODES = new Set(['unsupported_field', 'not_portable', 'foreign_field']);

const MANUAL = 'disable-model-invocation';

/** The fields that make some agent act, each with what follows where it does not. Any other is a label, such as `version`. */
const CONSEQUENCES = new Map([
  [MANUAL, 'The model can invoke this skill, which is meant to be manual.'],
  ['user-invocable', 'The user can still invoke the skill.'],
  ['paths', 'The skill takes room in every conversation.'],
  ['required-tools', 'The skill is listed even where those tools are missing.'],
  ['required-capabilities', 'The skill is listed even where those capabilities are missing.'],
  ['hooks', 'They never run.'],
]);

/** What a host only advises, or a value that it passes over while the skill works as before. */
const ADVICE = /^(invalid_(metadata|license|compatibility|category|allowed_tools)|(?!frontmatter)\w+_too_long)$/;

/** A host that does not know the requirement fields ignores them without a word. */
function ignoredRequirements({ host, metadata }: HostVerdict, { analysis }: CheckedFile): Problem[] {
  if (!metadata?.valid || metadata.requiredTools.length + metadata.requiredCapabilities.length > 0) return [];
  return (analysis?.requirements ?? []).map(({ field, line }) => ({
    ...{ severity: 'note', code: 'foreign_field', field, line },
    message: `${host.label} ignores ${field}.`,
  }));
}

/** Whether the model is kept from the skill in some other way. A skill that is not installed has only its sidecar for that. */
async function isKeptFromModel({ host, status, path: file }: HostVerdict): Promise<boolean> {
  if (status !== 'valid') return status !== 'advertised' && status !== 'budget';
  const sidecar = path.join(path.dirname(file), 'agents/openai.yaml');
  if (host.id !== 'codex' || path.basename(file) !== SKILL_FILE || !tryLstat(sidecar)) return false;
  return (await import('../../hosts/codex/metadata.ts')).readSidecar(sidecar).hiddenSince !== undefined;
}

/** A skill that is meant to be manual is so for every agent that it is shared with. Other fields count only in an agent's own place. */
async function isMeant({ field = '' }: Problem, verdict: HostVerdict): Promise<boolean> {
  const { madeFor, metadata } = verdict;
  if (field === MANUAL) return !!madeFor && !!metadata?.traits?.userOnly && !(await isKeptFromModel(verdict));
  if (field === 'user-invocable' && !metadata?.traits?.modelOnly) return false;
  return madeFor === 'host' && CONSEQUENCES.has(field);
}

const isAboutIgnoring = ({ code, severity }: Problem) =>
  severity !== 'error' && (PORTABILITY_CODES.has(code) || ADVICE.test(code));

/** Drops what the hosts say of fields that were not meant for them, and gives the rest its consequence. */
export async function checkForeignFields({ files }: Examination): Promise<void> {
  for (const file of files())
    for (const verdict of file.verdicts) {
      const ignored = [...verdict.problems.filter(isAboutIgnoring), ...ignoredRequirements(verdict, file)];
      if (ignored.length === 0) continue;
      verdict.problems = verdict.problems.filter((problem) => !isAboutIgnoring(problem));
      // Where a host has two remarks on one field, the later one says more.
      for (const problem of new Map(ignored.map((each) => [each.field ?? each.line, each])).values()) {
        if (ADVICE.test(problem.code)) {
          if (verdict.madeFor === 'host') verdict.problems.push(problem);
        } else if (await isMeant(problem, verdict))
          verdict.problems.push({ ...problem, message: `${problem.message} ${CONSEQUENCES.get(problem.field ?? '')}` });
      }
    }
}
