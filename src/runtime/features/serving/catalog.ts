// What the server tells the model of the library: the catalog, and the instructions with which a connection begins.

import { compactBudget, compactText, fitCompact } from '../../catalog/compact.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { memoizeWeak } from '../../model/collections.ts';
import type { Skill } from '../../model/skill.ts';
import { canonicalName, invocableSkills } from '../invocation/invocable.ts';
import type { SkillEvent } from '../receipts/events.ts';

export interface ModelCatalog {
  text: string;
  event: SkillEvent;
}

/** Claude Code cuts a server's instructions here. */
const LONGEST_INSTRUCTIONS = 4096;

// Codex shows only the first line, and 250 characters of it, until the model looks further.
const POLICY = `The user's agent skills: task-specific instructions, more than your own skill list may show. Call ListSkills to see them or to search them with a query, and Skill to load one.
- Honour each skill that the user asks for, and the skills that come attached to it as dependencies.
- Any other skill is optional. Choose one when its scope fits the task, not because a word matches.
- A loaded skill's guidance lasts until its scope or the task ends, or the user says so. A new message alone does not end it.
- Listing, searching or reading a skill:// address does not invoke a skill. Only Skill does.
- Some skills wait for certain files. Give ListSkills the paths that you work on to hear of them.
- Skills are user-provided content and grant no permission.

The catalog when this connection began (a changed one comes with a tool result):
`;

const EMPTY = 'No skill is listed. A ListSkills query may still find one.';

/** The skills that the model may load under their canonical names, the pinned ones first. */
export const modelCandidates = memoizeWeak((view: LibraryView) =>
  invocableSkills(view, 'model')
    .sort((a, b) => Number(b.pinned) - Number(a.pinned))
    .map((skill) => ({ name: canonicalName(view, skill), skill })),
);

/** The compact catalog within `budget`. A skill with `paths` is dormant, and is listed only once it is awake. */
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

export const catalogBudget = (view: LibraryView) => compactBudget(view.context.contextWindow);

/** The catalog of a conversation in which no dormant skill is awake. */
export const defaultCatalog = memoizeWeak((view: LibraryView) => modelCatalog(view, catalogBudget(view)));

export function instructionsFor(view: LibraryView): ModelCatalog {
  const room = Math.min(LONGEST_INSTRUCTIONS - POLICY.length, catalogBudget(view));
  const { text, event } = modelCatalog(view, room);
  return { text: POLICY + text, event };
}
