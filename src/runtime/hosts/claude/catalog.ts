// Claude Code's listing: the line for each skill, why a skill is left out, and which descriptions fit the budget.
import stringWidth from 'string-width';
import { memoizeWeak } from '../../model/collections.ts';
import { type CatalogContext, type Decision, type SkillSelectionReport, UNLIMITED } from '../../model/report.ts';
import type { FoundSkill, Inventory, Skill } from '../../model/skill.ts';
import { formatNumber, listed } from '../../model/wording.ts';
import { ADMINISTRATOR_ONLY } from '../strategies.ts';
import { isBundled, isReserved } from './bundled.ts';
import type { MergedSettings } from './merged-settings.ts';
import { computeBudget } from './models.ts';
import { LABEL } from './paths.ts';
import { pluginFault, type Setup, whyNotLoaded } from './setup.ts';
import {
  type CauseAndRemedy,
  type ClaudeInventory,
  type ClaudeSettings,
  type ClaudeSkillData,
  skillData,
} from './types.ts';

/** The default of `skillListingMaxDescChars`, the length at which the client cuts a description. */
export const DEFAULT_CAP = 1536;
export const ELLIPSIS = '…';

const PLAIN = /^[ -~]*$/;
/** The client does not join an Indic conjunct or a Thai or Lao AM into one cluster, as Unicode does. */
const CLUSTER_BREAKS = /(?<=[\u094D\u09CD\u0ACD\u0B4D\u0C4D\u0D4D])|(?=[\u0E33\u0EB3])/;

/** The width of text in terminal columns, the unit of the budget. */
export const widthOf = (text: string) =>
  PLAIN.test(text) ? text.length : text.split(CLUSTER_BREAKS).reduce((sum, part) => sum + stringWidth(part), 0);

/** Cuts text at the cap. The client counts UTF-16 units, so it can cut a character in half. */
export const capped = (text: string, cap: number) =>
  text.length <= cap ? text : text.slice(0, cap - 1).replace(/[\uD800-\uDBFF]$/, '\uFFFD') + ELLIPSIS;

/** One line of the listing, and its width. */
interface Line {
  text: string;
  cost: number;
}

/** The lines that the listing may have for a skill. */
interface Entry {
  /** With its description. For a bundled skill the cost is right, but the text lacks the description. */
  whole: Line;
  /** What is left when the budget takes its description. */
  labelOnly: Line;
  /** What `name-only` sends, which has no alias. */
  idOnly: Line;
  isCapped: boolean;
}

const measureLine = (text: string): Line => ({ text, cost: widthOf(text) });

/** The width of a description under a cap. The stored width is reused wherever the cap makes no difference. */
function textWidth({ size, width }: ClaudeSkillData, text: string, cap: number): number {
  if (size) return size.length <= cap ? width : cap - (size.breaks ?? []).filter((at) => at < cap - 1).length;
  return cap === DEFAULT_CAP || text.length <= Math.min(cap, DEFAULT_CAP) ? width : widthOf(capped(text, cap));
}

function buildEntry(skill: FoundSkill, alias: string | undefined, cap: number): Entry {
  const data = skillData(skill);
  const text = data.text ?? skill.description;
  const idOnly = measureLine(`- ${skill.id}`);
  const labelOnly = alias === undefined ? idOnly : measureLine(`- ${skill.id} (${alias})`);
  if (data.size?.length === 0) return { whole: labelOnly, labelOnly, idOnly, isCapped: false };
  const cost = labelOnly.cost + ': '.length + textWidth(data, text, cap);
  const isCapped = (data.size ?? text).length > cap;
  return { whole: { text: `${labelOnly.text}: ${capped(text, cap)}`, cost }, labelOnly, idOnly, isCapped };
}

/** An id may hold a colon and a space, and an alias cannot. */
export const descriptionIn = (entry: string, { id }: FoundSkill) =>
  entry.slice(entry.indexOf(': ', `- ${id}`.length) + ': '.length);

// A skill's data survives changes of the settings, so it serves as the key for the entry that was last made.
const lastMade = memoizeWeak<ClaudeSkillData, { id?: string; alias?: string; cap?: number; entry?: Entry }>(() => ({}));

function cachedEntry(skill: FoundSkill, alias: string | undefined, cap: number): Entry {
  const last = lastMade(skillData(skill));
  if (!last.entry || last.id !== skill.id || last.alias !== alias || last.cap !== cap)
    Object.assign(last, { id: skill.id, alias, cap, entry: buildEntry(skill, alias, cap) });
  return last.entry as Entry;
}

const entriesByAliases = new WeakMap<ClaudeSettings['aliases'], Entry[]>();

/**
 * The entry of each skill, by index. It is cached for as long as the aliases stay the same, as they do in most
 * previews.
 */
export function listEntries({ discovery, aliases, setup }: ClaudeSettings): readonly Entry[] {
  const entries =
    entriesByAliases.get(aliases) ??
    discovery.skills.map((skill, index) => cachedEntry(skill, aliases[index], setup.cap ?? DEFAULT_CAP));
  entriesByAliases.set(aliases, entries);
  return entries;
}

const describeOverride = ({ id }: Skill, { overrides }: MergedSettings) =>
  `skillOverrides in ${overrides.get(id)?.from.shown} sets it to ${overrides.get(id)?.value}`;

/** The remedy for an override. Only a managed one needs any, since the user is offered the switch for the others. */
const overrideRemedy = ({ id }: Skill, { overrides }: MergedSettings) =>
  overrides.get(id)?.from.layer === 'managed' ? ADMINISTRATOR_ONLY : undefined;

export const whyDisabled = (skill: Skill, setup: Setup): CauseAndRemedy =>
  whyNotLoaded(skill, setup) ?? {
    cause: `${describeOverride(skill, setup)}, so ${LABEL} neither lists nor loads it.`,
    remedy: overrideRemedy(skill, setup),
  };

export const whyInvalid = (skill: FoundSkill, setup: Setup) => ({
  cause: `${LABEL} loads nothing of the plugin ${skill.plugin}: ${pluginFault(skill, setup)}.`,
  remedy: 'Update the plugin, or have its author correct that.',
});

function whyShadowed(skill: Skill, shadowedBy: string): CauseAndRemedy {
  if (isReserved(skill))
    return { cause: `${LABEL} lets no project replace its own ${skill.id}.`, remedy: 'To use this copy, rename it.' };
  if (isBundled(skill))
    return {
      cause: `${shadowedBy} replaces this bundled skill.`,
      remedy: 'To get it back, rename or remove that one.',
    };
  return shadowedBy.endsWith(`:${skill.id}`)
    ? {}
    : { cause: `${shadowedBy} comes first, and has the same id or leads to the same file.` };
}

/** The decision on a skill that the listing leaves out. Nothing for one that it includes. */
function whyUnlisted(skill: Skill, setup: Setup): Decision | undefined {
  const { ref, id, name, shadowedBy } = skill;
  if (shadowedBy !== undefined)
    return { ref, id, name, reason: 'shadowed', shadowedBy, ...whyShadowed(skill, shadowedBy) };
  if (!skill.enabled) return { ref, id, name, reason: 'disabled', ...whyDisabled(skill, setup) };
  if (!skill.valid) return { ref, id, name, reason: 'invalid', ...whyInvalid(skill, setup) };
  const { hidden, undescribed } = skillData(skill);
  if (hidden === 'manual') return { ref, id, name, reason: 'manual' };
  if (skill.mode === 'user-only') {
    const cause = `${describeOverride(skill, setup)}, so only you can invoke it.`;
    return { ref, id, name, reason: 'manual', cause, remedy: overrideRemedy(skill, setup) };
  }
  if (hidden === 'dormant') {
    const cause = `${LABEL} announces it only once the model reads a file that matches ${listed(skill.traits?.paths ?? [])}.`;
    return { ref, id, name, reason: 'dormant', cause, remedy: 'To list it always, remove paths from its frontmatter.' };
  }
  if (undescribed && skill.plugin !== undefined) {
    const cause = `${LABEL} lists a plugin's skill only if it reads a description or when_to_use in it.`;
    return { ref, id, name, reason: 'manual', cause, remedy: 'Give it a description.' };
  }
  return setup.whyNoListing && { ref, id, name, reason: 'manual', ...setup.whyNoListing };
}

const SEPARATOR_COST = 1;

/** The line that a skill gets however small the budget is. */
function shortestLine(skill: Skill, entry: Entry): Line {
  if (skill.mode === 'name-only') return entry.idOnly;
  return skillData(skill).isProtected ? entry.whole : entry.labelOnly;
}

/** Every name is sent. Then each description that still fits is added, for the most used skills first. */
export function catalog(
  { skills, settings }: ClaudeInventory,
  context: CatalogContext,
): Omit<SkillSelectionReport, 'host'> {
  const { setup, order, ranking } = settings;
  const { budget, model, contextWindow, columnsPerToken } = computeBudget(setup, context);
  const room = context.isUnlimited ? UNLIMITED : budget;
  const entries = listEntries(settings);
  const decisions = skills.map((skill) => whyUnlisted(skill, setup));
  const lines = skills.map((skill, index) =>
    decisions[index] ? undefined : shortestLine(skill, entries[index] as Entry),
  );

  let used = -SEPARATOR_COST;
  for (const line of lines) if (line) used += line.cost + SEPARATOR_COST;
  for (const index of ranking) {
    const line = lines[index];
    const { whole } = entries[index] as Entry;
    if (!line || skills[index]?.mode === 'name-only' || used + whole.cost - line.cost > room) continue;
    used += whole.cost - line.cost;
    lines[index] = whole;
  }

  let rank = 0;
  for (const index of order) {
    const line = lines[index];
    if (!line) continue;
    const skill = skills[index] as Skill;
    const { ref, id, name } = skill;
    const fit = line === entries[index]?.whole ? (entries[index].isCapped ? 'shortened' : 'full') : 'name_only';
    const entry = isBundled(skill) ? undefined : line.text;
    const decision: Decision = { ref, id, name, reason: 'advertised', rank: ++rank, cost: line.cost, fit, entry };
    if (skill.mode === 'name-only') {
      decision.isCutByChoice = true;
      decision.cause = `${describeOverride(skill, setup)}, so the model sees it without its description.`;
      decision.remedy = overrideRemedy(skill, setup);
    } else if (fit === 'shortened') {
      decision.cause = `Its text is cut at the cap of ${formatNumber(setup.cap ?? DEFAULT_CAP)} characters for one entry.`;
      decision.remedy = 'Shorten its description, or raise skillListingMaxDescChars. No budget changes the cap.';
    }
    decisions[index] = decision;
  }
  return {
    unit: 'columns',
    unitsPerToken: columnsPerToken,
    model,
    contextWindow,
    budget,
    used: Math.max(used, 0),
    totalCount: skills.length,
    eligibleCount: rank,
    advertisedCount: rank,
    omittedCount: 0,
    overhead: [],
    decisions: decisions as Decision[],
  };
}

/** The skills that always keep their description, and then the rest by use, whatever their place in the listing. */
export function packingOrder({ skills, settings: { ranking } }: ClaudeInventory): number[] {
  const isProtected = (index: number) => skillData(skills[index] as Skill).isProtected;
  return [...ranking.filter(isProtected), ...ranking.filter((index) => !isProtected(index))];
}

/**
 * A smaller inventory on which `fit` can try switches quickly. The skills at `indexes` keep their aliases and their
 * order. One filler entry at the end takes as much room as all the names at `nameOnly`.
 */
export function narrow(inventory: ClaudeInventory, indexes: readonly number[], nameOnly: readonly number[]): Inventory {
  const { settings } = inventory;
  const positions = new Int32Array(inventory.skills.length).fill(-1);
  for (const [position, index] of indexes.entries()) positions[index] = position;
  const renumbered = (list: readonly number[]) =>
    list.filter((index) => positions[index] !== -1).map((index) => positions[index] as number);
  const skills = indexes.map((index) => inventory.skills[index] as Skill);
  const [order, ranking] = [renumbered(settings.order), renumbered(settings.ranking)];

  const [first] = nameOnly;
  if (first !== undefined) {
    const entries = listEntries(settings);
    const width = nameOnly.reduce((sum, index) => sum + (entries[index] as Entry).idOnly.cost + '\n'.length, 0);
    const id = 'x'.repeat(width - '- \n'.length);
    order.push(skills.length);
    skills.push({
      ...(inventory.skills[first] as Skill),
      id,
      mode: 'name-only',
      hostData: { width: 0 } satisfies ClaudeSkillData,
    });
  }
  const aliases = indexes.map((index) => settings.aliases[index]);
  const discovery = { ...settings.discovery, skills };
  return {
    ...inventory,
    skills,
    settings: { ...settings, discovery, order, ranking, aliases } satisfies ClaudeSettings,
  };
}
