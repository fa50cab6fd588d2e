// What OpenCode sends: every permitted skill that has a description, whole.
import type { Decision, Overhead } from '../../model/report.ts';
import type { Skill } from '../../model/skill.ts';
import { unbudgeted, XML_TAGS, xmlElement } from '../strategies.ts';
import { type Config, describeRule, sourceOf } from './config.ts';
import { wordsOnContest } from './duplicates.ts';
import { BUILT_IN_COST, isDescribed } from './own.ts';
import { LABEL } from './places.ts';
import { ruleFinder } from './rules.ts';
import type { OpenCodeSettings } from './settings.ts';

const INTRODUCTION: Overhead = {
  label: 'introduction',
  position: 'before',
  cost: 146,
  text: 'Two lines say what skills are for, and that the skill tool loads one.',
  isParaphrase: true,
};

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

const escaped = (location: string) => location.replace(/[&<>"']/g, (character) => ENTITIES[character] as string);

function contestWords(skill: Skill, { contests }: OpenCodeSettings) {
  const contest = contests.get(skill.name);
  return contest && wordsOnContest(skill, contest);
}

/** The plain switch in the user's config needs no naming. */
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
  const contest = contestWords(skill, settings);
  const because = (cause: string) => (contest?.cause ? `${cause} ${contest.cause}` : cause);
  if (!skill.enabled)
    return {
      reason: 'disabled',
      cause: because(`${whatDenies(name, settings.config)}, so ${LABEL} neither lists nor loads it.`),
    };
  if (shadowedBy !== undefined) return { reason: 'shadowed', shadowedBy, ...contest };
  if (isDescribed(skill)) return undefined;
  const cause = because(`It has no description, so ${LABEL} does not list it. It still loads by name.`);
  return { reason: 'manual', cause, remedy: 'To offer it to the model, give it a description.' };
}

export const catalog = unbudgeted<OpenCodeSettings>({
  entry(skill, settings) {
    if (skill.bodiless) return { cost: BUILT_IN_COST };
    const { name, description, path } = skill;
    return { ...xmlElement({ name, description, path: escaped(path) }), ...contestWords(skill, settings) };
  },
  whyUnlisted,
  order: ({ order }) => order,
  overhead: () => [INTRODUCTION, ...XML_TAGS],
  model: ({ config, contextWindow }, context) =>
    context.contextWindow === undefined
      ? { model: config.model, contextWindow }
      : { model: context.model, contextWindow: context.contextWindow },
});
