import type { KeyChange, SwitchIntent } from '../../changes/plan.ts';
import { groupBy, oncePer } from '../../collections.ts';
import type { Environment } from '../../environment.ts';
import type { Problem } from '../../model/problem.ts';
import {
  type Discovery,
  type FoundSkill,
  type Inventory,
  type Mode,
  OFF,
  ON,
  type Skill,
  withPreference,
} from '../../model/skill.ts';
import { formatNumber } from '../../wording.ts';
import { fixedBudgetOf } from './budget.ts';
import { type Entry, entriesOf } from './entries.ts';
import { MODEL_IDS } from './model.ts';
import { type InventoryOwn, ownOfDiscovery, ownOfInventory, ownOfSkill, pluginOf, type SkillOwn } from './own.ts';
import { cannotLoad } from './plugins.ts';
import { listingOrder, pluginsWithRivals, precedenceOf } from './precedence.ts';
import { pluginFaultOf, type Session, sessionOf, whyNotLoaded } from './session.ts';
import { type Layer, type Layers, readLayers } from './settings-file.ts';
import type { Override } from './settings-schema.ts';
import { keysToSwitch, layerFor, withKeys } from './switches.ts';
import { whyInvalid } from './verdict.ts';

const MODES: Partial<Record<Override, Mode>> = { 'name-only': 'name-only', 'user-invocable-only': 'user-only' };

const WEEK_MS = 7 * 24 * 60 * 60 * 1000;
const LEAST_RECENCY = 0.1;

export const resolve = (env: Environment, discovery: Discovery) =>
  inventoryOf(discovery, readLayers(env, ownOfDiscovery(discovery).variables), Date.now());

function inventoryOf(discovery: Discovery, layers: Layers, now: number): Inventory {
  const settings = sessionOf(layers, ownOfDiscovery(discovery));
  const { order, shadowedBy, aliases } = precedenceOf(discovery.skills, settings);
  const ranking = byUsage(discovery, order, now);
  const own: InventoryOwn = { discovery, layers, settings, now, order, ranking, aliases };
  const [fault, ...otherFaults] = layers.files.flatMap(({ fault }) => fault ?? []);
  return {
    ...discovery,
    skills: discovery.skills.map((found, index) => skillOf(found, own, shadowedBy[index])),
    reviews: [],
    state: fault ?? { ok: true },
    configuresWindow: configuresWindow(settings),
    notes: [
      ...otherFaults.map(({ message }) => message),
      ...layers.files.flatMap(({ notes }) => notes ?? []),
      ...notesOn(settings),
      ...ownOfDiscovery(discovery).notes,
    ],
    own,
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

function skillOf(found: FoundSkill, own: InventoryOwn, shadowedBy: string | undefined): Skill {
  const { settings } = own;
  const override = found.plugin === undefined ? settings.overrides.get(found.id)?.value : undefined;
  const skill = withPreference(found, override !== 'off' && !whyNotLoaded(found, settings) ? ON : OFF);
  // A plugin that is off harms no one, however broken.
  if (skill.enabled && pluginFaultOf(found, settings)) {
    skill.valid = false;
    skill.issues = [
      { code: 'invalid_plugin', severity: 'error', message: whyInvalid(found, settings).cause },
      ...found.issues,
    ];
  }
  skill.mode = override && MODES[override];
  skill.shadowedBy = shadowedBy;
  const hint = settings.overrides.size > 0 && ignoredOverride(found, own);
  if (hint) skill.hints = [...skill.hints, hint];
  return skill;
}

const indexesById = oncePer(({ skills }: Discovery) => groupBy(skills.keys(), (index) => skills[index]?.id));
const indexesByPlugin = oncePer(({ skills }: Discovery) =>
  groupBy(skills.keys(), (index) => pluginOf(skills[index] as FoundSkill)),
);
const skillsByRef = oncePer(({ skills }: Discovery) => new Map(skills.map((skill) => [skill.ref, skill])));

function ignoredOverride(skill: FoundSkill, { settings: { overrides }, discovery }: InventoryOwn): Problem | undefined {
  const { id, plugin } = skill;
  const { alias } = ownOfSkill(skill);
  if (plugin === undefined && (alias ?? id) === id) return undefined;
  const meansThis = (key: string | undefined) =>
    key !== undefined && overrides.has(key) && (key === id || !indexesById(discovery).has(key));
  const key = (plugin === undefined ? [alias] : [id, alias, id.slice(id.indexOf(':') + 1)]).find(meansThis);
  if (key === undefined) return undefined;
  const why = plugin
    ? `a plugin's skills ignore it, and only all of ${plugin} can be switched`
    : `the key must be "${id}"`;
  const message = `skillOverrides has "${key}" in ${overrides.get(key)?.from.shown}, to no effect: ${why}.`;
  return { code: 'ignored_override', severity: 'warning', message };
}

/** The plugins that one of two sessions stops and the other does not, by their own switch or through a dependency. */
export const pluginsThatDiffer = (a: Session, b: Session) =>
  [...a.installed.keys()].filter((key) => a.stoppedPlugins.has(key) !== b.stoppedPlugins.has(key));

/** The inventory as these changes to one file would leave it. */
export function withChanges(inventory: Inventory, target: Layer, keys: readonly KeyChange[]): Inventory {
  const earlier = ownOfInventory(inventory);
  const { discovery } = earlier;
  const layers = withKeys(earlier.layers, target, keys);
  const keysIn = (table: string) => keys.flatMap(({ path }) => (path[0] === table ? (path[1] ?? []) : []));
  const settings = sessionOf(layers, ownOfDiscovery(discovery));
  const plugins = [...new Set([...keysIn('enabledPlugins'), ...pluginsThatDiffer(earlier.settings, settings)])];
  if (plugins.some((key) => pluginsWithRivals(discovery).has(key))) return inventoryOf(discovery, layers, earlier.now);

  const own = { ...earlier, layers, settings };
  if (plugins.length > 0) {
    own.order = listingOrder(discovery.skills, own.settings);
    own.ranking = byUsage(discovery, own.order, own.now);
  }
  const switched = [
    ...keysIn('skillOverrides').flatMap((id) => indexesById(discovery).get(id) ?? []),
    ...plugins.flatMap((key) => indexesByPlugin(discovery).get(key) ?? []),
  ];
  const skills = inventory.skills.slice();
  for (const index of switched)
    skills[index] = skillOf(discovery.skills[index] as FoundSkill, own, skills[index]?.shadowedBy);
  return { ...inventory, skills, own };
}

export function suppose(inventory: Inventory, intent: SwitchIntent): Inventory {
  const own = ownOfInventory(inventory);
  const { layers, discovery } = own;
  const target = layerFor(layers, intent.layer);
  if (!target || intent.action === 'pin' || intent.action === 'unpin') return inventory;
  const skills = intent.refs.flatMap((ref) => skillsByRef(discovery).get(ref) ?? []);
  return withChanges(inventory, target, keysToSwitch(own, target, skills, intent));
}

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
