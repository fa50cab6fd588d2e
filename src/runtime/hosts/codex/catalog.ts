// Decides what Codex sends of each skill: the model's window gives a budget, and the eligible skills are packed into
// it.

import { type Decision, type Overhead, relocated, type SelectionContext, UNLIMITED } from '../../model/report.ts';
import type { Skill } from '../../model/skill.ts';
import { formatNumber } from '../../model/wording.ts';
import { usualVerdict } from '../catalogs.ts';
import type { Catalog } from '../description.ts';
import {
  absoluteLayout,
  aliasedLayout,
  CHARACTERS,
  entryLine,
  isLongerThan,
  LONGEST_DESCRIPTION,
  type Meter,
  measure,
  type PathLayout,
  type PathPrefix,
  pathWithPrefix,
  TOKENS,
} from './entries.ts';
import { DROPPED, isBetter, type Packing, pack } from './packing.ts';
import { decidingRuleFinder, type Rule } from './rules.ts';
import { maxTokensOf, sendsNamesOnly, whyNotSearched } from './settings.ts';
import type { CodexSettings, Explanation } from './types.ts';

interface Model {
  id: string;
  contextWindow: number;
  /** What `model_context_window` is clamped to. */
  largestWindow: number;
}

const model = (id: string, contextWindow = 272_000, largestWindow = 872_000): Model => ({
  id,
  contextWindow,
  largestWindow,
});

const DEFAULT_MODEL = model('gpt-6.3-astra');
const UNKNOWN_MODEL = model('', 272_000, 272_000);

export const MODELS: readonly Model[] = [
  DEFAULT_MODEL,
  model('gpt-6.2-sol', 500_000),
  model('gpt-6.2-astra'),
  model('gpt-6.1-terra', 500_000),
  model('gpt-6.1-sol', 500_000),
  ...['6-astra', '6-sol', '6-luna', '5.6-sol', '5.6-terra', '5.6-luna'].map((version) => model(`gpt-${version}`)),
  model('gpt-5.5', 272_000, 272_000),
];

/** Codex does not offer these, but knows their windows. */
const UNLISTED_MODELS = [
  model('gpt-daybreak-blue-latest'),
  model('gpt-daybreak-red-latest', 372_000, 372_000),
  model('codex-auto-review'),
];

/** A known id may have a suffix, such as a date, and one provider's prefix. */
function modelNamed(id: string): Model {
  const bare = id.replace(/^[\w-]+\/(?=[^/]*$)/, '');
  return [...MODELS, ...UNLISTED_MODELS].find((known) => bare.startsWith(known.id)) ?? UNKNOWN_MODEL;
}

export const knowsModel = (id: string) => modelNamed(id) !== UNKNOWN_MODEL;

function modelInEffect(configured: { model?: string; window?: number }, context: SelectionContext) {
  const id = context.model ?? configured.model ?? DEFAULT_MODEL.id;
  const { contextWindow, largestWindow } = modelNamed(id);
  return { id, window: context.contextWindow ?? Math.min(configured.window ?? contextWindow, largestWindow) };
}

/** The largest value that counts for `max_context_tokens`. A budget that follows from the window has no cap. */
export const TOKEN_CAP = 10_000;
const CHARACTERS_WITHOUT_WINDOW = 8000;

export const tokensForWindow = (window: number) => Math.max(1, Math.floor((window * 2) / 100));

function budgetOf(settings: CodexSettings, window: number): { limit: number; meter: Meter } {
  const tokens = maxTokensOf(settings);
  if (tokens !== undefined) return { limit: Math.min(tokens, TOKEN_CAP), meter: TOKENS };
  return window > 0
    ? { limit: tokensForWindow(window), meter: TOKENS }
    : { limit: CHARACTERS_WITHOUT_WINDOW, meter: CHARACTERS };
}

const NAMES_ONLY: Explanation = {
  cause: 'Codex sends only names and paths while omit_skill_descriptions is on, as it is by default.',
  remedy: 'To send descriptions, set omit_skill_descriptions to false.',
};

const CAPPED = {
  isCapped: true,
  cause: `Its description is cut at Codex's cap of ${formatNumber(LONGEST_DESCRIPTION)} characters.`,
  remedy: 'Shorten it. No budget changes the cap.',
} as const;

export const SIDECAR_HIDES: Explanation = {
  cause: 'Its agents/openai.yaml has allow_implicit_invocation: false, so it loads only when you write $ and its name.',
  remedy: 'To offer it to the model, remove that line.',
};

const NO_CATALOG: Explanation = {
  cause: 'skills.include_instructions is false, so Codex sends no catalog at all.',
  remedy: 'To send one, remove that key from config.toml.',
};

const explainRule = ({ by, written }: Rule): Pick<Explanation, 'cause'> => ({
  cause: `A skills.config rule in your config.toml switches it off ${by === 'name' ? `by the name ${written}` : 'by its path'}, so Codex neither lists nor loads it.`,
});

/**
 * The decision on a skill that Codex leaves out whatever the budget. Any other skill is eligible, and gets none here.
 */
function exclusionOf(
  skill: Skill,
  settings: CodexSettings,
  ruleFor: (skill: Skill) => Rule | undefined,
): Decision | undefined {
  const { ref, id, name } = skill;
  const verdict = usualVerdict(skill);
  if (verdict?.reason === 'disabled') {
    const rule = ruleFor(skill);
    return { ref, id, name, reason: 'disabled', ...(whyNotSearched(skill, settings) ?? (rule && explainRule(rule))) };
  }
  if (verdict) return { ref, id, name, ...verdict };
  if (skill.mode === 'user-only') return { ref, id, name, reason: 'manual', ...SIDECAR_HIDES };
  if (!settings.sendsCatalog) return { ref, id, name, reason: 'manual', ...NO_CATALOG };
  return undefined;
}

/** Codex packs the catalog once with absolute paths and once with aliases, and sends the better one. */
function bestPacking(
  skills: readonly Skill[],
  roots: CodexSettings['roots'],
  meter: Meter,
  limit: number,
  namesOnly: boolean,
): Packing {
  const measured = skills.map((skill) => measure(skill, meter));
  const absolute = pack(measured, absoluteLayout(skills, roots, meter), meter, limit, namesOnly);
  const layout = aliasedLayout(skills, roots, meter, namesOnly);
  const aliased = layout.overhead < limit && pack(measured, layout, meter, limit, namesOnly);
  return aliased && isBetter(aliased, absolute) ? aliased : absolute;
}

const rootTable = ({ rootLines, overhead }: PathLayout): Overhead[] =>
  rootLines.length > 0
    ? [{ label: 'skill roots', position: 'before', cost: overhead, text: rootLines.join('\n') }]
    : [];

export const catalog: Catalog<CodexSettings> = (inventory, context) => {
  const { settings } = inventory;
  const { rules } = settings;
  const model = modelInEffect(settings, context);
  const { limit, meter } = budgetOf(settings, model.window);
  const deciding = decidingRuleFinder(rules);
  const ruleFor = (skill: Skill) => rules[deciding(skill)];
  const exclusions = inventory.skills.map((skill) => exclusionOf(skill, settings, ruleFor));
  const eligible = inventory.skills.filter((_, index) => !exclusions[index]);
  const namesOnly = !context.isUnlimited && sendsNamesOnly(settings);
  const room = context.isUnlimited ? UNLIMITED : limit;
  const roots = settings.roots.map((root) => ({ ...root, path: relocated(root.path, context) }));
  const { layout, lengths, costs, entries, used } = bestPacking(eligible, roots, meter, room, namesOnly);

  const { cause, remedy }: Partial<Explanation> = namesOnly ? NAMES_ONLY : {};
  let [position, rank] = [-1, 0];
  const decisions = exclusions.map((exclusion): Decision => {
    if (exclusion) return exclusion;
    const skill = eligible[++position] as Skill;
    const { ref, id, name } = skill;
    const [length, cost] = [lengths[position], costs[position]];
    if (length === DROPPED) return { ref, id, name, reason: 'budget', needs: cost };
    const { description } = measure(skill, meter);
    const fit = length === 0 ? 'name_only' : length === description.length ? 'full' : 'shortened';
    const entry = entryLine(
      id,
      description.slice(0, length),
      pathWithPrefix(skill, layout.prefixes[position] as PathPrefix),
    );
    const decision: Decision = { ref, id, name, reason: 'advertised', rank: ++rank, cost, fit, entry, cause, remedy };
    return fit === 'full' && isLongerThan(skill.description, LONGEST_DESCRIPTION)
      ? { ...decision, ...CAPPED }
      : decision;
  });
  return {
    unit: meter.unit,
    model: model.id,
    contextWindow: model.window > 0 ? model.window : undefined,
    budget: limit,
    used,
    totalCount: decisions.length,
    eligibleCount: eligible.length,
    advertisedCount: entries,
    omittedCount: eligible.length - entries,
    overhead: rootTable(layout),
    decisions,
  };
};
