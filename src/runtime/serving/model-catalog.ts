import { compactText, fitCompact } from '../catalog/compact.ts';
import type { LibraryView } from '../catalog/view.ts';
import { oncePer } from '../collections.ts';
import { canonicalName, invocableSkills } from '../invocation/invocable.ts';
import type { Skill } from '../model/skill.ts';
import type { SkillEvent } from '../receipts/events.ts';

export interface ModelCatalog {
  text: string;
  event: SkillEvent;
}

/** The skills that the model may load under their canonical names, the pinned ones first. */
export const modelCandidates = oncePer((view: LibraryView) =>
  invocableSkills(view, 'model')
    .sort((a, b) => Number(b.pinned) - Number(a.pinned))
    .map((skill) => ({ name: canonicalName(view, skill), skill })),
);

const EMPTY = 'No skill is listed. A ListSkills query may still find one.';

/** The compact catalog within `budget`. A dormant skill is in it only once it is awake. */
export function modelCatalog(view: LibraryView, budget: number, isAwake?: (skill: Skill) => boolean): ModelCatalog {
  const all = modelCandidates(view);
  const awake = all.filter(({ skill }) => skill.traits?.paths && isAwake?.(skill));
  const candidates = [...awake, ...all.filter(({ skill }) => !skill.traits?.paths)];
  const catalog = fitCompact(candidates, budget);
  const advertisedCount = catalog.entries.filter(Boolean).length;
  const counts = {
    eligibleCount: candidates.length,
    advertisedCount,
    omittedCount: candidates.length - advertisedCount,
  };
  const sizes = { policyVersion: 1, budgetChars: budget, usedChars: catalog.used, totalCount: view.report.totalCount };
  return { text: compactText(catalog) || EMPTY, event: { type: 'skill_catalog_built', data: { ...sizes, ...counts } } };
}
