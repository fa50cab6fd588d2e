// The causes that only Codex has.
import type { FoundSkill } from '../../model/skill.ts';
import type { Rule } from './rules.ts';
import type { Settings } from './settings.ts';

export interface Verdict {
  cause: string;
  remedy: string;
}

export const NAMES_ONLY: Verdict = {
  cause: 'Codex sends only names and paths while omit_skill_descriptions is on, as it is by default.',
  remedy: 'To send descriptions, set omit_skill_descriptions to false.',
};

export const SIDECAR_HIDES: Verdict = {
  cause: 'Its agents/openai.yaml has allow_implicit_invocation: false, so it loads only when you write $ and its name.',
  remedy: 'To offer it to the model, remove that line.',
};

export const NO_CATALOG: Verdict = {
  cause: 'skills.include_instructions is false, so Codex sends no catalog at all.',
  remedy: 'To send one, remove that key from config.toml.',
};

export const switchedOffBy = ({ by, written }: Rule): Pick<Verdict, 'cause'> => ({
  cause: `A skills.config rule in your config.toml switches it off ${by === 'name' ? `by the name ${written}` : 'by its path'}, so Codex neither lists nor loads it.`,
});

const setToTrue = (cause: string, key: string): Verdict => ({
  cause,
  remedy: `To use it, set ${key} = true in config.toml.`,
});

/** Why Codex does not search this skill's root, which no rule for the skill can change. */
export function switchedOffAbove({ scope, source }: FoundSkill, settings: Settings): Verdict | undefined {
  if (settings.fatal) return settings.fatal;
  if (scope === 'system' && !settings.bundled)
    return setToTrue('All bundled skills are switched off.', 'skills.bundled.enabled');
  if (scope !== 'plugin') return undefined;
  if (!settings.loadsPlugins) return setToTrue('All plugins are switched off.', 'features.plugins');
  if (settings.plugins.includes(source)) return undefined;
  return setToTrue(`Its plugin, ${source}, is not enabled.`, `plugins.${JSON.stringify(source)}.enabled`);
}
