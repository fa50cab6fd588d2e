// What a change does to a catalog, and how that is put in words.
import { counted, listed } from './wording.ts';

export interface NamedSkill {
  ref: string;
  name: string;
  /** Its name, or its ref where other copies have that name too. */
  label: string;
}

/** Who enters and who leaves the catalog, and who stays with more or less of a description. */
export interface Effect {
  entered: readonly NamedSkill[];
  left: readonly NamedSkill[];
  grew: readonly NamedSkill[];
  shrank: readonly NamedSkill[];
}

export const isEmptyEffect = ({ entered, left, grew, shrank }: Effect) =>
  entered.length + left.length + grew.length + shrank.length === 0;

const namesOf = (skills: readonly NamedSkill[]) => listed(skills.map(({ name }) => name));

/** "the description of api-docs", or "12 descriptions". */
export const descriptionsOf = (skills: readonly NamedSkill[]) =>
  skills.length === 1 ? `the description of ${namesOf(skills)}` : counted(skills.length, 'description');

/** "api-docs enters the catalog; old-deploy leaves; 2 descriptions shrink". */
export function describeEffect({ entered, left, grew, shrank }: Effect, mostNames?: number): string {
  const clause = (skills: readonly NamedSkill[], subject: string, verb: string, rest = '') =>
    skills.length > 0 ? [`${subject} ${verb}${skills.length === 1 ? 's' : ''}${rest}`] : [];
  const labels = (skills: readonly NamedSkill[]) =>
    listed(
      skills.map(({ label }) => label),
      mostNames,
    );
  const clauses = [
    ...clause(entered, labels(entered), 'enter', ' the catalog'),
    ...clause(left, labels(left), 'leave', entered.length > 0 ? '' : ' the catalog'),
    ...clause(grew, descriptionsOf(grew), 'grow'),
    ...clause(shrank, descriptionsOf(shrank), 'shrink'),
  ];
  return clauses.join('; ') || 'the same skills reach the model';
}
