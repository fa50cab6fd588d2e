import { groupBy } from '../../collections.ts';
import type { Decision } from '../../model/report.ts';
import { type FoundSkill, realFileOf } from '../../model/skill.ts';
import type { DuplicateRule } from '../description.ts';
import { isDescribed } from './own.ts';
import { LABEL } from './places.ts';

/** The copies of one name, of which OpenCode keeps the one that it happens to finish reading last. */
export interface Contest {
  /** The copy that stands for them all in the catalog: the dearest, so that the cost is never understated. */
  counted: FoundSkill;
  /** How many different files have the name. */
  files: number;
}

const weightOf = (skill: FoundSkill) => (isDescribed(skill) ? skill.description.length + skill.path.length : 0);

/** By name, for each name that more than one valid copy has. */
export function contestsAmong(skills: readonly FoundSkill[]): Map<string, Contest> {
  const contests = new Map<string, Contest>();
  for (const [name, copies] of groupBy(
    skills.filter(({ valid }) => valid),
    ({ name }) => name,
  )) {
    if (copies.length === 1) continue;
    const onDisk = copies.filter(({ bodiless }) => !bodiless);
    const counted = onDisk.reduce((dearest, copy) => (weightOf(copy) > weightOf(dearest) ? copy : dearest));
    contests.set(name, { counted, files: new Set(onDisk.map(realFileOf)).size });
  }
  return contests;
}

export const duplicates: DuplicateRule<{ contests: ReadonlyMap<string, Contest> }> = {
  mark(skills, { contests }) {
    const message = `Another file has the same name, and which of them ${LABEL} keeps is unpredictable.`;
    for (const skill of contests.size > 0 ? skills : []) {
      const contest = skill.valid ? contests.get(skill.name) : undefined;
      if (contest && contest.counted.ref !== skill.ref) skill.shadowedBy = contest.counted.ref;
      if (contest && contest.files > 1 && !skill.bodiless)
        skill.issues = [...skill.issues, { code: 'duplicate_id', severity: 'warning', field: 'name', message }];
    }
  },
};

export function wordsOnContest(skill: FoundSkill, { counted, files }: Contest): Pick<Decision, 'cause' | 'remedy'> {
  if (skill.bodiless)
    return { cause: `A file with the same name always replaces the built-in skill, as ${counted.ref} does.` };
  const isCounted = skill.ref === counted.ref;
  if (files === 1)
    return isCounted
      ? {}
      : { cause: `It is the same file as ${counted.ref}. ${LABEL} lists it once, under either path.` };
  return {
    cause: `${files} different files have this name. ${LABEL} keeps one, and which one is unpredictable: it can change at each start. skilltop counts the longest entry, ${isCounted ? 'this one' : `that of ${counted.ref}`}.`,
    remedy: 'Keep one copy, or give each a name of its own.',
  };
}
