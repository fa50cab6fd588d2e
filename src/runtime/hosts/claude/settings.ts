import type { Discovery, Inventory, Skill } from '../../model/skill.ts';
import { jsonLayers } from '../../settings/json-layers.ts';
import { applyKeys } from '../../settings/keys.ts';
import type { SettingsStore } from '../../settings/store.ts';
import { formatNumber } from '../../wording.ts';
import type { DuplicateRule } from '../description.ts';
import { fixedBudgetOf } from './budget.ts';
import { type Entry, entriesOf } from './entries.ts';
import { MODEL_IDS } from './model.ts';
import { type InventoryOwn, ownOfDiscovery, ownOfInventory, type SkillOwn } from './own.ts';
import { settingsPlaces } from './places.ts';
import { cannotLoad } from './plugins.ts';
import { listingOrder, pluginsWithRivals, precedenceOf } from './precedence.ts';
import { type Session, sessionOf } from './session.ts';
import { FORMAT, type Layers, readLayers } from './settings-file.ts';

const WEEK_MS = 7 * 24 * 60 * 60 * 1000;
const LEAST_RECENCY = 0.1;

export const settings: SettingsStore<InventoryOwn> = {
  files: settingsPlaces,
  read: (env, discovery) => arrange(discovery, readLayers(env, ownOfDiscovery(discovery).variables), Date.now()),
  apply(earlier, { file, keys }) {
    const { discovery, now } = earlier;
    const files = earlier.layers.files.map((layer) =>
      layer.path === file.path ? { ...layer, values: applyKeys(layer.values, keys) } : layer,
    );
    const layers = { ...earlier.layers, files };
    const session = sessionOf(layers, ownOfDiscovery(discovery));
    const switched = keys.flatMap(({ path: [table, key] }) => (table === 'enabledPlugins' ? key : []));
    const plugins = [...switched, ...pluginsThatDiffer(earlier.settings, session)];
    // Most switches move no skill, so the arrangement is worked out again only as far as it must be.
    if (plugins.length === 0) return { ...earlier, layers, settings: session };
    if (plugins.some((key) => pluginsWithRivals(discovery).has(key))) return arrange(discovery, layers, now);
    const order = listingOrder(discovery.skills, session);
    return { ...earlier, layers, settings: session, order, ranking: byUsage(discovery, order, now) };
  },
  write: jsonLayers(settingsPlaces, FORMAT).write,
};

/** Which copy wins depends on which plugins are on, so it is part of the arrangement. */
export const duplicates: DuplicateRule<InventoryOwn> = {
  mark(skills, { shadowedBy }) {
    for (const [index, skill] of skills.entries()) skill.shadowedBy = shadowedBy[index];
  },
  winnerUnder: ({ shadowedBy }, index) => shadowedBy[index],
};

function arrange(discovery: Discovery, layers: Layers, now: number): InventoryOwn {
  const session = sessionOf(layers, ownOfDiscovery(discovery));
  const precedence = precedenceOf(discovery.skills, session);
  const [fault, ...otherFaults] = layers.files.flatMap((layer) => layer.fault ?? []);
  return {
    ...{ discovery, layers, now, ...precedence },
    settings: session,
    ranking: byUsage(discovery, precedence.order, now),
    state: fault ?? { ok: true },
    configuresWindow: configuresWindow(session),
    notes: [
      ...otherFaults.map(({ message }) => message),
      ...layers.files.flatMap(({ notes }) => notes ?? []),
      ...notesOn(session),
    ],
  };
}

/** Whether anything that the user has set bears on the model. */
function configuresWindow({ model, mainAgent, startingModel, variables }: Session): boolean {
  const isChosen = model || mainAgent?.model || variables.ANTHROPIC_DEFAULT_MODEL || startingModel !== MODEL_IDS[0];
  return Boolean(isChosen || variables.CLAUDE_CODE_MAX_CONTEXT_TOKENS);
}

function notesOn(settings: Session): string[] {
  const fixed = fixedBudgetOf(settings);
  return [
    settings.withoutListing?.cause,
    ...[...settings.installed.values()].map(
      ({ key, fault }) => fault && !settings.stoppedPlugins.has(key) && cannotLoad(key, fault),
    ),
    fixed && `SLASH_COMMAND_TOOL_CHAR_BUDGET fixes the budget at ${formatNumber(fixed)}, whatever the model.`,
  ].filter((note) => typeof note === 'string');
}

/** A use counts half as much after each week, and never less than a tenth. The sort keeps ties in order. */
function byUsage(discovery: Discovery, order: readonly number[], now: number): readonly number[] {
  const { usage } = ownOfDiscovery(discovery);
  if (usage.length === 0) return order;
  const byId = new Map(
    usage.map(([id, count, last]) => [id, count * Math.max(LEAST_RECENCY, 0.5 ** ((now - last) / WEEK_MS))]),
  );
  const scores = discovery.skills.map(({ id }) => byId.get(id) ?? 0);
  return order.toSorted((a, b) => (scores[b] as number) - (scores[a] as number));
}

/** The plugins that one of two sessions stops and the other does not, by their own switch or through a dependency. */
export const pluginsThatDiffer = (a: Session, b: Session) =>
  [...a.installed.keys()].filter((key) => a.stoppedPlugins.has(key) !== b.stoppedPlugins.has(key));

/** Only these skills, for a selection. Each keeps its alias and its turn, and one last row is as wide as all `nameOnly`. */
export function narrow(inventory: Inventory, indexes: readonly number[], nameOnly: readonly number[]): Inventory {
  const own = ownOfInventory(inventory);
  const places = new Int32Array(inventory.skills.length).fill(-1);
  for (const [place, index] of indexes.entries()) places[index] = place;
  const renumbered = (list: readonly number[]) =>
    list.filter((index) => places[index] !== -1).map((index) => places[index] as number);
  const skills = indexes.map((index) => inventory.skills[index] as Skill);
  const [order, ranking] = [renumbered(own.order), renumbered(own.ranking)];

  const [first] = nameOnly;
  if (first !== undefined) {
    const entries = entriesOf(own);
    const width = nameOnly.reduce((sum, index) => sum + (entries[index] as Entry).idOnly.cost + '\n'.length, 0);
    const id = 'x'.repeat(width - '- \n'.length);
    order.push(skills.length);
    skills.push({ ...(inventory.skills[first] as Skill), id, mode: 'name-only', own: { width: 0 } satisfies SkillOwn });
  }
  const aliases = indexes.map((index) => own.aliases[index]);
  const discovery = { ...own.discovery, skills };
  return { ...inventory, skills, own: { ...own, discovery, order, ranking, aliases } satisfies InventoryOwn };
}
