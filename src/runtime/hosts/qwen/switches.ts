// What switches a skill off in Qwen Code, and the keys that change it. Each list adds up over all the settings files.
import { ok, refuse } from '../../model/result.ts';
import { type FoundSkill, OFF, ON, type Skill } from '../../model/skill.ts';
import { listed } from '../../model/wording.ts';
import { type KeyEdit, NO_PROJECT } from '../../settings/store.ts';
import type { DuplicateRule, SwitchRequest } from '../description.ts';
import { explainDisabledExtension, isInDisabledExtension, withExtensionSwitches } from '../extensions.ts';
import { ADMINISTRATOR_ONLY, disabledList, firstWins, isAdminLayer } from '../strategies.ts';
import { dataOf, levelOf } from './discovery.ts';
import { LABEL } from './outline.ts';
import { LISTS, type QwenSettings } from './settings.ts';

const listAt = (at: readonly string[]) =>
  disabledList<QwenSettings>({
    at,
    foldCase: true,
    nameOf: (item) => item.trim(),
    aliasOf: (skill) => dataOf(skill).bareName,
  });

const [ofSkills, ofCommands] = [listAt(LISTS.disabled), listAt(LISTS.commands)];
const [byDefault, exceptions] = [listAt(LISTS.defaultDisabled), listAt(LISTS.enabled)];

const listFor = (skill: FoundSkill) => (dataOf(skill).isCommand ? ofCommands : ofSkills);
const namesOf = (skill: FoundSkill) => [skill.name, dataOf(skill).bareName ?? []].flat();
const keyOf = (skill: FoundSkill) => (dataOf(skill).isCommand ? `/${skill.name}` : skill.name);

/** The file whose `disabledLevels` has the skill's level. Such a skill is not loaded, and so shadows no other. */
const layerSkipping = ({ layers }: QwenSettings, skill: FoundSkill) =>
  layers.find(({ values }) => values.disabledLevels?.includes(levelOf(skill) ?? ''));

/** The names that `skills.enabled` lacks for the skill to be on. Each name of `defaultDisabled` needs its own. */
function missingExceptions(settings: QwenSettings, skill: FoundSkill): string[] {
  const { isCommand, offByDefault } = dataOf(skill);
  const isOff = (name: string) =>
    byDefault.layersListing(settings, name).length > 0 || (offByDefault !== undefined && name === skill.name);
  return isCommand ? [] : namesOf(skill).filter((name) => isOff(name) && !exceptions.layersListing(settings, name)[0]);
}

/** An exception holds for all projects, unless the skill is the project's own or is off only here. */
function addExceptions(settings: QwenSettings, { targets, layer }: SwitchRequest) {
  const hasProject = settings.layers.some((file) => file.layer === 'project');
  const edits = new Map<string, KeyEdit>();
  for (const skill of targets) {
    for (const name of missingExceptions(settings, skill)) {
      const files = byDefault.layersListing(settings, name);
      const isOffOnlyHere = files[0] ? files.every(({ project }) => project) : dataOf(skill).offByDefault === 'here';
      const wanted = layer ?? (hasProject && (skill.scope === 'project' || isOffOnlyHere) ? 'project' : 'user');
      const file = settings.layers.find((each) => each.layer === wanted);
      if (!file) return NO_PROJECT;
      edits.set(name.toLowerCase(), { file, keys: [{ path: [...LISTS.enabled, name], after: true }], byName: true });
    }
  }
  return ok([...edits.values()]);
}

function explainSkippedLevel(settings: QwenSettings, skill: FoundSkill) {
  const file = layerSkipping(settings, skill);
  if (!file) return undefined;
  const cause = `skills.disabledLevels in ${file.shown} turns off all ${levelOf(skill)} skills.`;
  return { cause, remedy: isAdminLayer(file) ? ADMINISTRATOR_ONLY : 'Take that level off the list.' };
}

/** Names what disables a skill. For the user's own list, the usual verdict says enough. */
export function explainDisabled(settings: QwenSettings, skill: Skill): { cause: string; remedy?: string } | undefined {
  if (isInDisabledExtension(skill, settings)) return explainDisabledExtension(skill, settings);
  const level = explainSkippedLevel(settings, skill);
  if (level) return level;
  const { isCommand, offByDefault } = dataOf(skill);
  const always = listFor(skill).layersListing(settings, ...namesOf(skill));
  if (always.length > 0 && settings.state.ok && always.every(({ layer }) => layer === 'user')) return undefined;
  const files = always.length > 0 ? always : byDefault.layersListing(settings, ...missingExceptions(settings, skill));
  const where = offByDefault === 'here' ? 'in this project' : 'by default';
  if (files.length === 0) return { cause: `Its extension has it off ${where}.` };
  const key = (isCommand ? LISTS.commands : files === always ? LISTS.disabled : LISTS.defaultDisabled).join('.');
  return {
    cause: `${key} names it in ${listed(files.map(({ shown }) => shown))}, so ${LABEL} neither lists nor loads it.`,
    remedy: always.some(isAdminLayer) ? ADMINISTRATOR_ONLY : undefined,
  };
}

const partFor = (list: typeof ofSkills, request: SwitchRequest) => ({
  ...request,
  targets: request.targets.filter((skill) => listFor(skill) === list),
});

export const switches = withExtensionSwitches<QwenSettings>({
  staysInProject: true,
  covers: { what: 'every skill of that name', keyOf: (skill) => keyOf(skill).toLowerCase() },
  stateOf(settings) {
    const [asSkill, asCommand, asDefault] = [
      ofSkills.stateOf(settings),
      ofCommands.stateOf(settings),
      byDefault.stateOf(settings),
    ];
    const skipsLevels = settings.layers.some(({ values }) => values.disabledLevels?.length);
    return (skill) => {
      const { isCommand, offByDefault } = dataOf(skill);
      if (isCommand) return asCommand(skill);
      if (!asSkill(skill).enabled || (skipsLevels && layerSkipping(settings, skill))) return OFF;
      return (offByDefault || !asDefault(skill).enabled) && missingExceptions(settings, skill).length > 0 ? OFF : ON;
    };
  },
  edit(inventory, request) {
    const parts = [ofSkills, ofCommands].map((list) => list.edit(inventory, partFor(list, request)));
    const all = request.action === 'enable' ? [...parts, addExceptions(inventory.settings, request)] : parts;
    return all.find((part) => !part.ok) ?? ok(all.flatMap((part): readonly KeyEdit[] => (part.ok ? part.value : [])));
  },
  whyNoEffect(before, after, request) {
    for (const skill of request.action === 'enable' ? request.targets : []) {
      const level = explainSkippedLevel(after.settings, skill);
      if (level) return refuse('no_effect', level.cause, level.remedy);
    }
    return [ofSkills, ofCommands].map((list) => list.whyNoEffect(before, after, partFor(list, request))).find(Boolean);
  },
  describe(before, after, requests) {
    const names = new Set(requests.flatMap(({ targets }) => targets.map((skill) => keyOf(skill).toLowerCase())));
    const isTakenAlong = (skill: Skill, index: number) =>
      skill.enabled !== before.skills[index]?.enabled &&
      !names.has(keyOf(skill).toLowerCase()) &&
      requests.every(({ plugins }) => !plugins?.length);
    const others = after.skills.filter(isTakenAlong).map(({ name }) => name);
    const note = `A name in the list also stands for an extension's skill of that name, so this covers ${listed(others)}.`;
    return { notes: others.length > 0 ? [note] : [] };
  },
});

/** For the doctor. A list may name an extension's skill without its extension. */
export const disabledNames = (settings: QwenSettings) =>
  [ofSkills, byDefault]
    .flatMap((list) => list.rules(settings))
    .filter(({ name }) => !settings.bareNames.includes(name.toLowerCase()));

const firstOfName = firstWins({ by: keyOf });

export const duplicates: DuplicateRule<QwenSettings> = {
  mark: (skills, settings, discovery) =>
    firstOfName.mark(
      skills.filter((skill) => !layerSkipping(settings, skill)),
      settings,
      discovery,
    ),
};
