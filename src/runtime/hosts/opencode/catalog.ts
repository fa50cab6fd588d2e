// What OpenCode sends: every permitted skill that has a description, whole, and one copy of each name.
import { groupBy } from '../../model/collections.ts';
import type { Decision, Overhead } from '../../model/report.ts';
import { type FoundSkill, realFileOf, type Skill } from '../../model/skill.ts';
import { escapeXml, unbudgeted, XML_TAGS, xmlElement } from '../catalogs.ts';
import type { DuplicateRule } from '../description.ts';
import { type Config, describeRule, sourceOf } from './config.ts';
import { LABEL } from './paths.ts';
import { ruleFinder } from './rules.ts';
import type { OpenCodeSettings } from './settings.ts';

/** The copies of one name, of which OpenCode keeps the one that it happens to finish reading last. */
export interface Namesakes {
  /** The copy that stands for them all in the catalog: the longest, so that the cost is never understated. */
  counted: FoundSkill;
  /** How many different files have the name. */
  files: number;
}

/** The code of the warning on a skill that has no description key. */
export const NO_DESCRIPTION = 'missing_description';

/** OpenCode lists a skill whose description is empty, but not one that lacks the key. */
const isDescribed = ({ description, issues }: FoundSkill) =>
  description !== '' || !issues.some(({ code }) => code === NO_DESCRIPTION);

const entryLength = (skill: FoundSkill) => (isDescribed(skill) ? skill.description.length + skill.path.length : 0);

/** By name, for each name that more than one valid copy has. */
export function groupNamesakes(skills: readonly FoundSkill[]): Map<string, Namesakes> {
  const namesakesByName = new Map<string, Namesakes>();
  const valid = skills.filter((skill) => skill.valid);
  for (const [name, copies] of groupBy(valid, (skill) => skill.name)) {
    if (copies.length === 1) continue;
    const onDisk = copies.filter(({ bodiless }) => !bodiless);
    const counted = onDisk.reduce((longest, copy) => (entryLength(copy) > entryLength(longest) ? copy : longest));
    namesakesByName.set(name, { counted, files: new Set(onDisk.map(realFileOf)).size });
  }
  return namesakesByName;
}

export const duplicates: DuplicateRule<OpenCodeSettings> = {
  mark(skills, { namesakesByName }) {
    const message = `Another file has the same name, and which of them ${LABEL} keeps is unpredictable.`;
    for (const skill of namesakesByName.size > 0 ? skills : []) {
      const namesakes = skill.valid ? namesakesByName.get(skill.name) : undefined;
      if (namesakes && namesakes.counted.ref !== skill.ref) skill.shadowedBy = namesakes.counted.ref;
      if (namesakes && namesakes.files > 1 && !skill.bodiless)
        skill.issues = [...skill.issues, { code: 'duplicate_id', severity: 'warning', field: 'name', message }];
    }
  },
};

function explainDuplicate(
  skill: FoundSkill,
  { namesakesByName }: OpenCodeSettings,
): Pick<Decision, 'cause' | 'remedy'> | undefined {
  const namesakes = namesakesByName.get(skill.name);
  if (!namesakes) return undefined;
  const { counted, files } = namesakes;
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

/** With no skill to list, OpenCode may still send this and a short notice. skilltop counts neither then. */
const INTRODUCTION: Overhead = {
  label: 'introduction',
  position: 'before',
  cost: 146,
  text: 'Two lines say what skills are for, and that the skill tool loads one.',
  isParaphrase: true,
};

const BUILT_IN_DESCRIPTION_LENGTH = 386;

const escapeLocation = (location: string) => escapeXml(location).replaceAll('&apos;', '&#39;');

/** Names the rule that denies a skill, unless it is simply the skill's own key in the user's config. */
function whatDenies(name: string, config: Config): string {
  const rule = ruleFinder(config.rules)(name);
  const isPlain =
    rule?.action !== 'deny' || (rule.key === name && !rule.agent && sourceOf(config, rule).layer === 'user');
  return isPlain ? 'Its name is switched off' : `${describeRule(config, rule)} covers its name`;
}

function whyUnlisted(
  skill: Skill,
  settings: OpenCodeSettings,
): Pick<Decision, 'reason' | 'shadowedBy' | 'cause' | 'remedy'> | undefined {
  const { name, shadowedBy } = skill;
  const duplicate = explainDuplicate(skill, settings);
  const because = (cause: string) => (duplicate?.cause ? `${cause} ${duplicate.cause}` : cause);
  if (!skill.enabled)
    return {
      reason: 'disabled',
      cause: because(`${whatDenies(name, settings.config)}, so ${LABEL} neither lists nor loads it.`),
    };
  if (shadowedBy !== undefined) return { reason: 'shadowed', shadowedBy, ...duplicate };
  if (isDescribed(skill)) return undefined;
  const cause = because(`It has no description, so ${LABEL} does not list it. It still loads by name.`);
  return { reason: 'manual', cause, remedy: 'To offer it to the model, give it a description.' };
}

export const catalog = unbudgeted<OpenCodeSettings>({
  entry(skill, settings) {
    const { name, description, path } = skill;
    if (skill.bodiless)
      return {
        cost:
          xmlElement({ name, description: '', path: escapeLocation('<built-in>') }).cost + BUILT_IN_DESCRIPTION_LENGTH,
      };
    return { ...xmlElement({ name, description, path: escapeLocation(path) }), ...explainDuplicate(skill, settings) };
  },
  whyUnlisted,
  order: ({ order }) => order,
  overhead: () => [INTRODUCTION, ...XML_TAGS],
  model: ({ config, contextWindow }, context) =>
    context.contextWindow === undefined
      ? { model: config.model, contextWindow }
      : { model: context.model, contextWindow: context.contextWindow },
});
