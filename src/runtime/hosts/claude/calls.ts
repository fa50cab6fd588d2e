// What goes wrong when a skill that Claude Code lists is called by its name.
import type { Problem } from '../../model/problem.ts';
import type { Skill } from '../../model/skill.ts';
import { COMMAND_NAMES } from './bundled.ts';
import { LABEL } from './paths.ts';
import type { Layers } from './settings-file.ts';

/** These are prompts that ship with the client. To replace one with a skill of one's own is a way to customize it. */
const PROMPTS = ['batch', 'debug', 'deep-research', 'verify'];
/** With the second names that commands have. */
const BUILT_IN = new Set(
  [...COMMAND_NAMES, 'cost', 'new', 'quit', 'reset', 'settings'].filter((name) => !PROMPTS.includes(name)),
);

/** A prefix rule is `Skill(PREFIX:*)` or `Skill(PREFIX *)`. In the client, `Skill(PREFIX*)` matches nothing. */
const SKILL_RULE = /^Skill\((?:skill:)?\/?(.+?)([: ]\*)?\)$/;

type Called = Pick<Skill, 'id' | 'name' | 'traits' | 'mode'>;

/** Makes a function that gives the problems of a skill's name, under these settings if any. */
export function callChecker(layers: Layers | undefined): (skill: Called) => Problem[] {
  const files = layers?.files ?? [];
  const isManagedOnly = files.some(({ values }) => values.allowManagedPermissionRulesOnly === true);
  const rules = files
    .filter(({ layer }) => layer === 'managed' || !isManagedOnly)
    .flatMap(({ values, shown }) =>
      (values.rules?.deny ?? []).flatMap((text) => {
        const [, subject, isPrefix] = SKILL_RULE.exec(text) ?? [];
        return subject ? { text, shown, subject, isPrefix } : [];
      }),
    );
  return ({ id, name, traits, mode }) => {
    const problems: Problem[] = [];
    // A rule does not stop the user from typing the name.
    const rule =
      traits?.userOnly || mode === 'user-only'
        ? undefined
        : rules.find(({ subject, isPrefix }) =>
            isPrefix ? id.startsWith(subject) : id === subject || name === subject,
          );
    if (rule)
      problems.push({
        code: 'denied_skill',
        severity: 'warning',
        message: `${LABEL} lists it and then refuses every call by the model, since permissions.deny in ${rule.shown} has ${rule.text}.`,
        remedy: 'Remove the rule, or make the skill user-only, which also frees its place in the catalog.',
      });
    if (BUILT_IN.has(id) && !traits?.modelOnly)
      problems.push({
        code: 'captures_command',
        severity: 'warning',
        message: `/${id} runs this skill in place of ${LABEL}'s own command of that name.`,
        remedy: 'Rename the skill.',
      });
    return problems;
  };
}
