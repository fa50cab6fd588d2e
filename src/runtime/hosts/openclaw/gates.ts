// A gate is something that a skill requires of the machine or the settings. Of a variable or a setting, nothing leaves
// this file but its name and whether it is set.
import { isRecord, memoize } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import { excerpt, listed } from '../../model/wording.ts';
import { findCommand } from '../installed.ts';
import { type Config, variablesOf } from './config.ts';
import { LABEL } from './outline.ts';

export interface Gates {
  os?: readonly string[];
  bins?: readonly string[];
  anyBins?: readonly string[];
  env?: readonly string[];
  config?: readonly string[];
  /** The variable that the skill's `apiKey` setting stands for. */
  primaryEnv?: string;
}

/** Why a skill is held back, as the parts of its decision. */
export interface Unmet {
  missing: readonly string[];
  cause: string;
  remedy?: string;
}

const SYSTEMS: Record<string, string> = { darwin: 'macOS', linux: 'Linux', win32: 'Windows' };
const ON_BY_DEFAULT = ['browser.enabled', 'browser.evaluateEnabled'];

const ownSwitch = (key: string) => `skills.entries.${key}.enabled`;

/** A skill that requires its own switch is off until the settings turn it on. That counts as a switch, not a gate. */
export const isOptIn = (key: string, gates: Gates | undefined) => gates?.config?.includes(ownSwitch(key)) === true;

const isTruthy = (value: unknown) => Boolean(typeof value === 'string' ? value.trim() : value);

/** "the programs a and b", or an empty list for no names. */
function named(what: string, names: readonly string[]): string | [] {
  const shown = names.map((name) => excerpt(name));
  return names.length > 0 ? `the ${what}${names.length > 1 ? 's' : ''} ${listed(shown, 8)}` : [];
}

/** Makes the test of a skill's gates. `key` is what the settings call the skill. */
export function gateChecker(env: Environment, config: Config) {
  const { isSet } = variablesOf(env, config);
  const hasProgram = memoize((name) => findCommand(env, name, true) !== undefined);
  const isOn = (setting: string) => {
    const value = valueAt(config.document, setting.split('.').filter(Boolean));
    return value === undefined ? ON_BY_DEFAULT.includes(setting) : isTruthy(value);
  };

  return (key: string, { os, bins = [], anyBins = [], primaryEnv, ...gates }: Gates): Unmet | undefined => {
    if (os && !os.includes(env.platform)) {
      const systems = os.map((name) => String(valueAt(SYSTEMS, [name]) ?? excerpt(name)));
      return { missing: os, cause: `It is only for ${listed(systems)}, so ${LABEL} leaves it out here.` };
    }
    const entry = valueAt(config.document, ['skills', 'entries', key]);
    const hasVariable = (name: string) =>
      isSet(name) ||
      isTruthy(valueAt(entry, ['env', name])) ||
      (name === primaryEnv && isRecord(entry) && isTruthy(entry.apiKey));
    const programs = bins.filter((name) => !hasProgram(name));
    const choices = anyBins.some(hasProgram) ? [] : anyBins;
    const variables = gates.env?.filter((name) => !hasVariable(name)) ?? [];
    const settings = gates.config?.filter((name) => name !== ownSwitch(key) && !isOn(name)) ?? [];
    const missing = [...programs, ...choices, ...variables, ...settings];
    if (missing.length === 0) return undefined;

    const oneOf = choices.length > 1 ? `one of ${named('program', choices)}` : named('program', choices);
    const needs = [named('program', programs), oneOf, named('variable', variables), named('setting', settings)];
    const remedies = [
      programs.length + choices.length > 0 && `Install what is missing on the PATH that ${LABEL} runs with.`,
      variables.length > 0 &&
        `Set it in the environment, or under skills.entries.${excerpt(key)}.env in openclaw.json.`,
      settings.length > 0 && 'Set it in openclaw.json.',
    ];
    const cause = `${LABEL} leaves it out, since it lacks ${listed(needs.flat(), 4)}.`;
    return { missing, cause, remedy: remedies.filter(Boolean).join(' ') };
  };
}
