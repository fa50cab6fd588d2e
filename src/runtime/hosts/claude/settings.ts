// Claude Code's settings as the shared code sees them, and what follows from them for the library: the order of the
// listing, which copy wins, and which skills get descriptions first.

import { memoizeWeak } from '../../model/collections.ts';
import { type Discovery, type FoundSkill, realFileOf } from '../../model/skill.ts';
import { formatNumber } from '../../model/wording.ts';
import { jsonLayers } from '../../settings/json-layers.ts';
import { applyKeys } from '../../settings/keys.ts';
import type { SettingsStore } from '../../settings/store.ts';
import type { DuplicateRule } from '../description.ts';
import { bundledRef, COMMAND_NAMES, isBundled, isReserved } from './bundled.ts';
import { isFolderPlugin, type MergedSettings } from './merged-settings.ts';
import { fixedBudget, MODEL_IDS } from './models.ts';
import { findSettingsFiles } from './paths.ts';
import { cannotLoad } from './plugins.ts';
import { PLUGIN_COMMANDS_SUFFIX } from './roots.ts';
import { FORMAT, type Layers, readLayers } from './settings-file.ts';
import { buildSetup, isLoaded, type Setup } from './setup.ts';
import { type ClaudeSettings, discoveryData, owningPlugin, skillData } from './types.ts';

const WEEK_MS = 7 * 24 * 60 * 60 * 1000;
const LEAST_RECENCY = 0.1;

export const settings: SettingsStore<ClaudeSettings> = {
  files: findSettingsFiles,
  read: (env, discovery) => deriveSettings(discovery, readLayers(env, discoveryData(discovery).variables), Date.now()),
  apply(earlier, { file, keys }) {
    const { discovery, now } = earlier;
    const files = earlier.layers.files.map((layer) =>
      layer.path === file.path ? { ...layer, values: applyKeys(layer.values, keys) } : layer,
    );
    const layers = { ...earlier.layers, files };
    const setup = buildSetup(layers, discoveryData(discovery));
    const switched = keys.flatMap(({ path: [table, key] }) => (table === 'enabledPlugins' ? key : []));
    const plugins = [...switched, ...pluginsThatDiffer(earlier.setup, setup)];
    // Only a plugin that starts or stops can change the order, and only one that shares a name can change who wins.
    if (plugins.length === 0) return { ...earlier, layers, setup };
    if (plugins.some((key) => pluginsSharingNames(discovery).has(key))) return deriveSettings(discovery, layers, now);
    const order = listingOrder(discovery.skills, setup);
    return { ...earlier, layers, setup, order, ranking: rankByUsage(discovery, order, now) };
  },
  planWrite: jsonLayers(findSettingsFiles, FORMAT).planWrite,
};

/** Which copy wins depends on which plugins are on, so the settings have worked it out already. */
export const duplicates: DuplicateRule<ClaudeSettings> = {
  mark(skills, { shadowedBy }) {
    for (const [index, skill] of skills.entries()) skill.shadowedBy = shadowedBy[index];
  },
  winnerUnder: ({ shadowedBy }, index) => shadowedBy[index],
};

/** Works out all that follows from the settings files. */
function deriveSettings(discovery: Discovery, layers: Layers, now: number): ClaudeSettings {
  const setup = buildSetup(layers, discoveryData(discovery));
  const precedence = resolvePrecedence(discovery.skills, setup);
  const [fault, ...otherFaults] = layers.files.flatMap((layer) => layer.fault ?? []);
  return {
    discovery,
    layers,
    now,
    ...precedence,
    setup,
    ranking: rankByUsage(discovery, precedence.order, now),
    state: fault ?? { ok: true },
    configuresWindow: configuresWindow(setup),
    notes: [
      ...otherFaults.map(({ message }) => message),
      ...layers.files.flatMap(({ notes }) => notes ?? []),
      ...setupNotes(setup),
    ],
  };
}

/** Whether anything that the user has set bears on the model. */
function configuresWindow({ model, mainAgent, startingModel, variables }: Setup): boolean {
  const isChosen = model || mainAgent?.model || variables.ANTHROPIC_DEFAULT_MODEL || startingModel !== MODEL_IDS[0];
  return Boolean(isChosen || variables.CLAUDE_CODE_MAX_CONTEXT_TOKENS);
}

function setupNotes(setup: Setup): string[] {
  const fixed = fixedBudget(setup);
  return [
    setup.whyNoListing?.cause,
    ...[...setup.installed.values()].map(
      ({ key, fault }) => fault && !setup.stoppedPlugins.has(key) && cannotLoad(key, fault),
    ),
    fixed && `SLASH_COMMAND_TOOL_CHAR_BUDGET fixes the budget at ${formatNumber(fixed)}, whatever the model.`,
  ].filter((note) => typeof note === 'string');
}

/**
 * Sorts by the client's usage score: the count of uses, halved for each week since the last one, down to a tenth. Ties
 * keep their order.
 */
function rankByUsage(discovery: Discovery, order: readonly number[], now: number): readonly number[] {
  const { usage } = discoveryData(discovery);
  if (usage.length === 0) return order;
  const byId = new Map(
    usage.map(([id, count, last]) => [id, count * Math.max(LEAST_RECENCY, 0.5 ** ((now - last) / WEEK_MS))]),
  );
  const scores = discovery.skills.map(({ id }) => byId.get(id) ?? 0);
  return order.toSorted((a, b) => (scores[b] as number) - (scores[a] as number));
}

/** The plugins that load under one of two setups and not under the other. */
export const pluginsThatDiffer = (a: Setup, b: Setup) =>
  [...a.installed.keys()].filter((key) => a.stoppedPlugins.has(key) !== b.stoppedPlugins.has(key));

interface Precedence {
  /** Indexes, in the listing's order. */
  order: number[];
  shadowedBy: (string | undefined)[];
  aliases: (string | undefined)[];
}

/**
 * The number of a skill's section. The listing has six: skills and commands, plugins' workflows, other workflows,
 * plugins' commands, plugins' skills, and bundled skills.
 */
function sectionOf(skill: FoundSkill): number {
  const isInPlugin = skill.plugin !== undefined;
  if (skillData(skill).isWorkflow) return isInPlugin ? 1 : 2;
  if (isInPlugin) return skill.source.endsWith(PLUGIN_COMMANDS_SUFFIX) ? 3 : 4;
  return isBundled(skill) ? 5 : 0;
}

/**
 * The indexes of the skills in the order of the listing: by section, then by the order of the keys in `enabledPlugins`,
 * then as found.
 */
function listingOrder(skills: readonly FoundSkill[], { plugins }: MergedSettings): number[] {
  const positions = new Map([...plugins.keys()].filter((key) => !isFolderPlugin(key)).map((key, at) => [key, at]));
  const sortKeys = skills.map((skill) => {
    const position = skill.plugin === undefined ? 0 : (positions.get(skill.plugin) ?? positions.size);
    return sectionOf(skill) * (positions.size + 1) + position;
  });
  return [...skills.keys()].sort((a, b) => (sortKeys[a] as number) - (sortKeys[b] as number));
}

/** Works out which copies are shadowed and which skills get their alias. `skillOverrides` affects neither. */
function resolvePrecedence(skills: readonly FoundSkill[], setup: Setup): Precedence {
  const order = listingOrder(skills, setup);
  const shadowedBy: Precedence['shadowedBy'] = new Array(skills.length);
  const aliases: Precedence['aliases'] = new Array(skills.length);
  const firstByFile = new Map<string, string>();
  const firstById = new Map<string, string>();
  const taken = new Set(COMMAND_NAMES);
  const wantingAlias: number[] = [];

  for (const index of order) {
    const skill = skills[index] as FoundSkill;
    const { ref, id } = skill;
    const { hidden, alias } = skillData(skill);
    if (!isLoaded(skill, setup)) {
      // It gets its alias now, so that switching on a plugin that shares no name needs no new pass.
      if (alias !== id) aliases[index] = alias;
      continue;
    }
    const file = realFileOf(skill);
    shadowedBy[index] = isReserved(skill) ? bundledRef(id) : firstByFile.get(file);
    if (shadowedBy[index] !== undefined) continue;
    if (file) firstByFile.set(file, ref);
    shadowedBy[index] = firstById.get(id);
    if (shadowedBy[index] === undefined && !hidden) firstById.set(id, ref);
    // Even a shadowed or manual copy keeps others from using its id as an alias. A dormant one does not.
    if (hidden === 'dormant') continue;
    taken.add(id);
    if (alias !== undefined) wantingAlias.push(index);
  }

  for (const index of wantingAlias) {
    const alias = skillData(skills[index] as FoundSkill).alias as string;
    if (!taken.has(alias)) aliases[index] = alias;
    taken.add(alias);
  }
  return { order, shadowedBy, aliases };
}

/**
 * The plugins that share an id, an alias or a file with another skill. Switching any other plugin changes no winner and
 * no alias.
 */
const pluginsSharingNames = memoizeWeak(({ skills }: Discovery): ReadonlySet<string | undefined> => {
  const plugins = new Set<string | undefined>();
  const holders = new Map<string, FoundSkill | undefined>(COMMAND_NAMES.map((name) => [name, undefined]));
  for (const skill of skills) {
    for (const claim of new Set([skill.id, skillData(skill).alias, realFileOf(skill)])) {
      if (!claim) continue;
      const holder = holders.get(claim);
      if (holders.has(claim)) plugins.add(owningPlugin(skill)).add(holder && owningPlugin(holder));
      holders.set(claim, skill);
    }
  }
  return plugins;
});
