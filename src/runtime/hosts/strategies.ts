// Ready-made answers for a host's duplicates and switches. Those for its catalog are in catalogs.ts.

import { groupBy, memoizeWeak } from '../model/collections.ts';
import type { BudgetSetting, NamedRule } from '../model/host.ts';
import { valueAt } from '../model/json.ts';
import type { KeyChange } from '../model/plan.ts';
import { ok, type Refusal, refuse } from '../model/result.ts';
import { type FoundSkill, OFF, ON, type Skill } from '../model/skill.ts';
import type { JsonLayer, LayeredSettings } from '../settings/json-layers.ts';
import { NO_PROJECT } from '../settings/store.ts';
import type { BudgetSettingsDescription, DuplicateRule, Switches, SwitchRequest } from './description.ts';

interface FirstWins {
  /** What two copies must share to be duplicates. */
  by: 'name' | 'id' | ((skill: FoundSkill) => string);
  /** The warning on a copy that loses, if the host gives one. */
  warn?(skill: Skill, winner: Skill): { field: string; message: string } | undefined;
}

/** Of the valid copies of a skill, the one that was found first shadows the others, even while it is disabled. */
export const firstWins = ({ by, warn }: FirstWins): DuplicateRule<unknown> => ({
  mark(skills) {
    const winners = new Map<string, Skill>();
    for (const skill of skills) {
      if (!skill.valid) continue;
      const key = typeof by === 'function' ? by(skill) : skill[by];
      const winner = winners.get(key);
      if (!winner) winners.set(key, skill);
      else {
        skill.shadowedBy = winner.ref;
        const warning = warn?.(skill, winner);
        if (warning) skill.issues = [...skill.issues, { code: 'duplicate_id', severity: 'warning', ...warning }];
      }
    }
  },
});

/** For a host whose settings work out the winners, since a switch can change them. `winnerOver` gives a ref. */
export const winnersFrom = <HostSettings>(
  winnerOver: (settings: HostSettings, skill: Skill) => string | undefined,
): DuplicateRule<HostSettings> => ({
  mark(skills, settings) {
    for (const skill of skills) skill.shadowedBy = winnerOver(settings, skill);
  },
  winnerUnder: (settings, _index, skill) => winnerOver(settings, skill),
});

interface DisabledList<HostSettings> {
  /** The path of the list, which the settings' format must name among its `lists`. */
  at: readonly string[];
  foldCase?: boolean;
  /** The name that an item of the list stands for, where that is not its text. */
  nameOf?(item: string, settings: HostSettings): string;
  /** A second name by which an item disables a skill. skilltop takes it off a list, and never adds it. */
  aliasOf?(skill: FoundSkill): string | undefined;
}

/**
 * A list of names in each layer. The lists add up, so no layer can bring back what another disables. The name of a
 * project's skill goes on the project's list, since the user's would switch off its namesakes in all projects.
 */
export function disabledList<HostSettings extends LayeredSettings>({
  at,
  foldCase,
  nameOf = (item) => item,
  aliasOf,
}: DisabledList<HostSettings>) {
  type Layer = HostSettings['layers'][number];
  const fold = (name: string) => (foldCase ? name.toLowerCase() : name);
  const itemsByName = memoizeWeak((settings: HostSettings) =>
    settings.layers.map(({ values }) =>
      groupBy(Object.keys(valueAt(values, at) ?? {}), (item) => fold(nameOf(item, settings))),
    ),
  );
  const layersListing = (settings: HostSettings, ...names: string[]): Layer[] =>
    settings.layers.filter((_, index) => names.some((name) => itemsByName(settings)[index]?.has(fold(name))));
  const namesOf = (skill: FoundSkill) => [skill.name, aliasOf?.(skill) ?? skill.name];

  /** The project's list is the place for its skills even while the host ignores that list, and then nothing is written. */
  function usualLayer({ layers, ignoredLayers }: HostSettings, copies: readonly Skill[]): string {
    const hasProject = ignoredLayers?.project || layers.some((each) => each.layer === 'project');
    return hasProject && copies.every(({ scope }) => scope === 'project') ? 'project' : 'user';
  }

  function keysToDisable(settings: HostSettings, file: Layer, { targets, layer }: SwitchRequest): KeyChange[] {
    return [...groupBy(targets, ({ name }) => fold(name)).values()].flatMap((copies) => {
      const { name } = copies.at(-1) as Skill;
      const usual = usualLayer(settings, copies);
      const listing = layersListing(settings, name);
      // A name that one layer lists already is added to another only if the user picked that layer.
      const isNew = layer ? !listing.includes(file) : listing.length === 0;
      return isNew && file.layer === (layer ?? usual) ? { path: [...at, name], after: true } : [];
    });
  }

  function keysToEnable(settings: HostSettings, file: Layer, { targets, layer }: SwitchRequest): KeyChange[] {
    const items = itemsByName(settings)[settings.layers.indexOf(file)];
    return [...new Set(targets.flatMap(namesOf).map(fold))].flatMap((name) => {
      // Where the user's list and the project's both have a name, it comes back only if both lose it.
      const isOnUserList = layersListing(settings, name).some((each) => each.layer === 'user');
      const isFileToEdit = file.layer === (layer ?? 'user') || (isProjects(file) && (!layer || isOnUserList));
      return (isFileToEdit ? (items?.get(name) ?? []) : []).map((item) => ({ path: [...at, item], before: true }));
    });
  }

  const switches = {
    staysInProject: true,
    covers: { what: 'every skill of that name', keyOf: ({ name }) => fold(name) },
    stateOf(settings) {
      const lists = itemsByName(settings).filter(({ size }) => size > 0);
      const isListed = (name?: string) => name !== undefined && lists.some((list) => list.has(fold(name)));
      return (skill) => (isListed(skill.name) || isListed(aliasOf?.(skill)) ? OFF : ON);
    },
    edit({ settings }, request) {
      const { layer, action } = request;
      if (layer && !settings.layers.some((file) => file.layer === layer))
        return settings.ignoredLayers?.[layer] ?? NO_PROJECT;
      const keysFor = action === 'disable' ? keysToDisable : keysToEnable;
      const edits = settings.layers.map((file) => ({ file, keys: keysFor(settings, file, request), byName: true }));
      return ok(edits.filter(({ keys }) => keys.length > 0));
    },
    whyNoEffect(_before, { settings }, { action, targets }): Refusal | undefined {
      const ignored = action === 'disable' && settings.ignoredLayers?.project;
      if (ignored && targets.some((skill) => layersListing(settings, ...namesOf(skill)).length === 0)) {
        const advice = typeof ignored.remedy === 'string' ? ` ${ignored.remedy}` : '';
        const message = `${ignored.message}${advice} Your own list would hold in every project.`;
        return refuse(ignored.reason, message, { kind: 'use-layer', layer: 'user' });
      }
      for (const skill of action === 'enable' ? targets : []) {
        const files = layersListing(settings, ...namesOf(skill));
        const file = files.find(isAdminLayer) ?? files[0];
        if (!file) continue;
        const remedy = isAdminLayer(file) ? ADMINISTRATOR_ONLY : ({ kind: 'use-layer', layer: file.layer } as const);
        return refuse('no_effect', `${file.shown} disables ${skill.name}, and no other file can undo that.`, remedy);
      }
      return undefined;
    },
  } satisfies Switches<HostSettings>;

  /** The items of the lists that the user can mend, for the doctor. */
  const rules = ({ layers }: HostSettings): NamedRule[] =>
    layers
      .filter((each) => !isAdminLayer(each))
      .flatMap(({ path: file, layer, values }) =>
        Object.keys(valueAt(values, at) ?? {}).map((name) => ({
          file,
          key: at.join('.'),
          name,
          isProjects: layer !== 'user',
        })),
      );
  return { ...switches, layersListing, rules };
}

/**
 * A host's only setting, which stops a whole kind of power. The highest layer that has it decides. The settings' format
 * must pick it, at the path that its key spells.
 */
export function powerSwitch(label: string, setting: Required<Pick<BudgetSetting, 'key' | 'meaning' | 'stops'>>) {
  const { key, stops } = setting;
  const path = key.split('.');
  const valueIn = (layer?: JsonLayer<object>) => valueAt(layer?.values, path) as boolean | undefined;
  const winnerIn = ({ layers }: LayeredSettings) => layers.findLast((layer) => valueIn(layer) !== undefined);
  const inEffect = (settings: LayeredSettings) => valueIn(winnerIn(settings)) ?? !stops.value;
  const description: BudgetSettingsDescription<LayeredSettings> = {
    list: (settings) => [{ ...setting, type: 'boolean', value: inEffect(settings), layer: winnerIn(settings)?.layer }],
    edit({ layers, ignoredLayers }, { values: { [key]: value, ...others }, layer = 'user' }) {
      const [unknown] = Object.keys(others);
      if (unknown) return refuse('unknown_setting', `${label} has no setting ${unknown}. It has ${key}.`);
      if (typeof value === 'number') return refuse('invalid_value', `${key} must be true or false.`);
      const file = layers.find((each) => each.layer === layer);
      if (!file) return ignoredLayers?.[layer] ?? NO_PROJECT;
      const [before, after] = [valueIn(file), value ?? undefined];
      return ok([{ file, keys: before === after ? [] : [{ path, before, after }] }]);
    },
    whyNoEffect(_before, after, { values: { [key]: value } }) {
      const winner = winnerIn(after);
      if (!winner || inEffect(after) === (value ?? !stops.value)) return undefined;
      const remedy = isAdminLayer(winner) ? ADMINISTRATOR_ONLY : ({ kind: 'use-layer', layer: winner.layer } as const);
      return refuse('no_effect', `That would have no effect: ${winner.shown} sets ${key}.`, remedy);
    },
  };
  /** Part of a sentence, where the setting stops its powers. */
  const whyStopped = (settings: LayeredSettings) =>
    inEffect(settings) === stops.value ? `${key} is ${stops.value}` : undefined;
  return { ...description, whyStopped };
}

export const ADMINISTRATOR_ONLY = 'Only an administrator can change that.';

export const ENABLE_PLUGIN = 'Enabling the whole plugin brings it back.';

export const isAdminLayer = ({ layer }: JsonLayer<unknown>) => !['user', 'project', 'local'].includes(layer);

const isProjects = (file: JsonLayer<unknown>) => file.layer !== 'user' && !isAdminLayer(file);
