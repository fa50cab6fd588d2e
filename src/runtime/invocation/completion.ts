import { oncePer } from '../collections.ts';
import type { Selection } from '../model/report.ts';
import type { Skill } from '../model/skill.ts';
import { foldText } from '../wording.ts';
import { invocableSkills } from './invocable.ts';
import { NAME } from './names.ts';
import type { MessageInput } from './types.ts';

const UNFINISHED = /(?<=^|\s)(\$|\/skill:)(\S*)$/;
const WRITABLE = new RegExp(`^${NAME}$`, 'u');

const spellings = oncePer((selection: Selection) =>
  invocableSkills(selection, 'user').map((skill) => ({ skill, names: [skill.id, skill.name].map(foldText) })),
);

/** The skills that the `$NAME` or `/skill:NAME` at the end of a text could become: exact, then by start, then by part. */
export function completionsOf(selection: Selection, text: string): { skills: Skill[]; isWhole: boolean } {
  const typed = UNFINISHED.exec(text)?.[2];
  if (typed === undefined) return { skills: [], isWhole: false };
  const wanted = foldText(typed);
  const tiers: [Skill[], Skill[], Skill[]] = [[], [], []];
  for (const { skill, names } of spellings(selection)) {
    const ref = wanted.includes(':') ? foldText(skill.ref) : '';
    if ((ref === wanted && ref !== '') || names.includes(wanted)) tiers[0].push(skill);
    else if (ref.startsWith(wanted) || names.some((name) => name.startsWith(wanted))) tiers[1].push(skill);
    else if (names.some((name) => name.includes(wanted))) tiers[2].push(skill);
  }
  return { skills: tiers.flat(), isWhole: tiers[0].length === 1 };
}

/** A pick submits its ref: in the text after a `$`, which keeps its role, and otherwise as a structured request. */
export function withPick({ text, skillIds = [] }: MessageInput, ref: string): Required<MessageInput> {
  const unfinished = UNFINISHED.exec(text);
  const before = text.slice(0, unfinished?.index);
  if (unfinished?.[1] === '$' && WRITABLE.test(ref)) return { text: `${before}$${ref} `, skillIds };
  return { text: before, skillIds: [...new Set([...skillIds, ref])] };
}
