import path from 'node:path';
import { type Environment, shortPath } from '../../environment.ts';
import type { Problem } from '../../model/problem.ts';
import { type FoundSkill, realFileOf } from '../../model/skill.ts';
import type { Config } from './layers.ts';
import { decidingRuleIn, type Rule, rulesIn } from './rules.ts';

const VERSION_FOLDER = /(?<=[\\/]plugins[\\/]cache[\\/][^\\/]+[\\/][^\\/]+[\\/])[^\\/]+/;
const anyVersion = (file: string) => file.replace(VERSION_FOLDER, '*');

/** Gives a skill's hints about rules that seem to switch it and do not, or will not for long. */
export function ruleHintsIn(
  env: Environment,
  config: Config,
  rules: readonly Rule[],
): (skill: FoundSkill) => Problem[] {
  const paths = new Set(rules.filter(({ by }) => by === 'path').map(({ subject }) => subject));
  const versioned = new Set([...paths].map(anyVersion));
  const idle = config.layers
    .filter((layer) => layer !== config.user)
    .map((layer) => ({ file: layer.path, rules: rulesIn(env, layer) }))
    .filter(({ rules }) => rules.length > 0)
    .map(({ file, rules }) => ({ file, deciding: decidingRuleIn(rules) }));

  return (skill) => {
    const hints: Problem[] = idle
      .filter(({ deciding }) => deciding(skill) >= 0)
      .map(({ file }) => ({
        code: 'ignored_rule',
        severity: 'warning',
        message: `Its rule in ${shortPath(env, file)} has no effect: Codex takes skills.config only from the user's config.`,
      }));
    if (paths.size === 0) return hints;
    const file = realFileOf(skill);
    if (paths.has(path.dirname(file))) {
      const message = 'A rule names its folder, and so has no effect. The path must end in SKILL.md.';
      hints.push({ code: 'rule_names_folder', severity: 'warning', message });
    }
    if (skill.scope === 'plugin' && versioned.has(anyVersion(file))) {
      const fate = paths.has(file) ? 'will lapse when the plugin is updated' : 'lapsed when the plugin was updated';
      const message = `A rule names it by a path with the plugin's version, and ${fate}. One with name = "${skill.id}" lasts.`;
      hints.push({ code: 'versioned_rule', severity: 'warning', message });
    }
    return hints;
  };
}
