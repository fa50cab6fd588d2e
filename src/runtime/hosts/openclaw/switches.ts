// What turns a skill off in OpenClaw: its own entry in the settings, or an allowlist that lacks it.
import { groupBy, memoizeWeak } from '../../model/collections.ts';
import type { NamedRule } from '../../model/host.ts';
import { valueAt } from '../../model/json.ts';
import { ok, refuse } from '../../model/result.ts';
import { type FoundSkill, OFF, ON } from '../../model/skill.ts';
import { asRecord } from '../../settings/json.ts';
import { collapseKeys } from '../../settings/keys.ts';
import type { KeyEdit } from '../../settings/store.ts';
import type { Switches } from '../description.ts';
import { isLostInMerge } from './config.ts';
import { dataOf, isPluginOff } from './discovery.ts';
import { isOptIn } from './gates.ts';
import { LABEL } from './outline.ts';
import {
  allowlistKeys,
  BUNDLED_LIST,
  ENTRIES,
  editsToSet,
  filesAbove,
  keyInEffect,
  type OpenClawSettings,
} from './settings.ts';

const switchKeyOf = (skill: FoundSkill) => [...ENTRIES, dataOf(skill).key, 'enabled'];

/** Makes the tests of a skill under these settings. */
const rulesOf = memoizeWeak((settings: OpenClawSettings) => {
  const tableAt = (key: readonly string[]) => asRecord(valueAt(settings.values, key));
  const agentList = keyInEffect(settings, allowlistKeys(settings.agent));
  const [entries, bundled, allowed] = [tableAt(ENTRIES), tableAt(BUNDLED_LIST), tableAt(agentList ?? [])];
  // Unlike an agent's list, an empty list of bundled skills allows all.
  const limitsBundled = Object.keys(bundled).length > 0;
  return {
    isSwitchedOn(skill: FoundSkill): boolean {
      const { key, gates } = dataOf(skill);
      return Boolean(valueAt(entries, [key, 'enabled']) ?? !isOptIn(key, gates));
    },
    /** The keys of the allowlists that keep it out. */
    listsWithout(skill: FoundSkill): (readonly string[])[] {
      const isListed = () => Object.hasOwn(bundled, skill.name) || Object.hasOwn(bundled, dataOf(skill).key);
      const isCovered = limitsBundled && skill.scope === 'bundled' && !dataOf(skill).plugin;
      const lists = isCovered && !isListed() ? [BUNDLED_LIST] : [];
      return agentList && !Object.hasOwn(allowed, skill.name) ? [...lists, agentList] : lists;
    },
  };
});

const explainPlugin = (skill: FoundSkill) => ({
  cause: `Its plugin ${dataOf(skill).plugin?.id} is off, so ${LABEL} does not read it.`,
  remedy: `To turn that on, run openclaw plugins enable ${dataOf(skill).plugin?.id}.`,
});

/** Where the usual words for a disabled skill would not say what keeps it out. */
export function whyDisabled(skill: FoundSkill, settings: OpenClawSettings): { cause?: string; remedy?: string } {
  if (isPluginOff(skill)) return explainPlugin(skill);
  const [list] = rulesOf(settings).listsWithout(skill);
  const unmet = settings.unmet[skill.ref];
  const remedy = unmet && `Enabling it is not enough. ${unmet.cause}`;
  if (list) return { cause: `The allowlist ${list.join('.')} does not name it, so ${LABEL} leaves it out.`, remedy };
  const isUnset = valueAt(settings.values, switchKeyOf(skill)) === undefined;
  return isUnset ? { cause: `${LABEL} leaves this skill off until you enable it.`, remedy } : {};
}

function editsToEnable(settings: OpenClawSettings, skill: FoundSkill): KeyEdit[] {
  const { isSwitchedOn, listsWithout } = rulesOf(settings);
  const { key, gates } = dataOf(skill);
  return [
    ...(isSwitchedOn(skill) ? [] : editsToSet(settings, switchKeyOf(skill), isOptIn(key, gates) || undefined)),
    ...listsWithout(skill).flatMap((list) => editsToSet(settings, [...list, skill.name], true)),
  ];
}

export const switches: Switches<OpenClawSettings> = {
  covers: { what: 'every skill of that name', keyOf: (skill) => dataOf(skill).key },
  stateOf(settings) {
    const { isSwitchedOn, listsWithout } = rulesOf(settings);
    return (skill) => (isSwitchedOn(skill) && listsWithout(skill).length === 0 && !isPluginOff(skill) ? ON : OFF);
  },
  edit({ settings }, { action, targets }) {
    const edits = targets.flatMap((skill) => {
      if (action === 'enable') return editsToEnable(settings, skill);
      return skill.enabled ? editsToSet(settings, switchKeyOf(skill), false) : [];
    });
    return ok(
      Array.from(
        groupBy(edits, ({ file }) => file),
        ([file, same]) => ({
          file,
          keys: collapseKeys(same.flatMap(({ keys }) => keys)),
          byName: true,
        }),
      ),
    );
  },
  whyNoEffect({ settings }, _after, { action, targets }) {
    const off = action === 'enable' && targets.find(isPluginOff);
    if (off) return refuse('no_effect', explainPlugin(off).cause, explainPlugin(off).remedy);
    const isMerged = filesAbove(settings, [...ENTRIES, '']).some(({ file }) => !file.isSole);
    const isLost = (key: string) => key === '__proto__' || (isMerged && isLostInMerge(key));
    const lost = action === 'disable' && targets.map((skill) => dataOf(skill).key).find(isLost);
    return lost
      ? refuse('no_effect', `${LABEL} would lose the key ${lost} as it reads its settings.`, 'Rename the skill.')
      : undefined;
  },
  describe(before, after) {
    const { agentCount, agent, agentId } = before.settings;
    const [earlier, later] = [before, after].map(({ settings }) => settings.values);
    const differs = (key: readonly string[]) => valueAt(earlier, key) !== valueAt(later, key);
    const lists = [BUNDLED_LIST, ...allowlistKeys(agent)].filter(differs);
    const isShared = differs(['skills']) || differs(['agents', 'defaults']);
    const reach = `This holds for ${isShared ? `all ${agentCount} agents` : `the agent ${agentId}`} of ${LABEL}.`;
    const notes = lists.map((list) => `This adds to the allowlist ${list.join('.')}.`);
    return { notes: earlier !== later && agentCount > 1 ? [...notes, reach] : notes };
  },
};

/** The entries that switch a skill, for the doctor. One that a skill has as its key goes by that skill's name. */
export function namedRules({ files }: OpenClawSettings, skills: readonly FoundSkill[]): NamedRule[] {
  const names = new Map(skills.map((skill) => [dataOf(skill).key, skill.name]));
  return files.flatMap(({ file, values }) =>
    Object.keys(asRecord(valueAt(values, ENTRIES))).map((key) => ({
      file: file.path,
      key: ENTRIES.join('.'),
      name: names.get(key) ?? key,
    })),
  );
}
