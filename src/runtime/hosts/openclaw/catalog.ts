// What OpenClaw sends. It gives up descriptions before it gives up skills, and skills from the end of the alphabet.
// Sizes are in UTF-16 units, after escaping.
import { memoizeWeak } from '../../model/collections.ts';
import { valueAt } from '../../model/json.ts';
import { type CatalogContext, formatWindow, type Overhead, relocated, UNLIMITED } from '../../model/report.ts';
import type { Skill } from '../../model/skill.ts';
import { counted, formatNumber } from '../../model/wording.ts';
import { CatalogDraft, escapeXml, usualVerdict, type Verdict, XML_TAGS, xmlElement } from '../catalogs.ts';
import type { Catalog } from '../description.ts';
import { dataOf, LIMITS } from './discovery.ts';
import { LABEL } from './outline.ts';
import { keyInEffect, limitKeys, type OpenClawSettings } from './settings.ts';
import { whyDisabled } from './switches.ts';

export const DEFAULT_WINDOW = 200_000;
export const WHEN_OMITTED = 'The model is not told of it, but you can still name it in a message.';

/** The longest description that a form sends. */
const [WHOLE, BARE] = [Number.POSITIVE_INFINITY, 0];
const [LEAST_CAP, LEAST_CAP_FOR_WINDOW, MOST_CAP] = [4, 64, 220];

/** For each form: the instructions, and the warning with all skills listed and with fewer, without its two numbers. */
const sizesOf = (cap: number) =>
  cap === WHOLE
    ? { instructions: 330, all: 0, fewer: 74 }
    : cap === BARE
      ? { instructions: 323, all: 101, fewer: 113 }
      : { instructions: 338, all: 103, fewer: 115 };

/** Two line breaks open the list. They always count against the budget, and are sent only after a warning. */
const OPENING = 2;
const TAGS = XML_TAGS.reduce((sum, { cost }) => sum + cost, 0);
const DESCRIPTION_LINE = '    <description></description>\n';

export const limitOf = (settings: OpenClawSettings, limit: keyof typeof LIMITS) => {
  const key = keyInEffect(settings, limitKeys(settings.agent, limit));
  return key ? Number(valueAt(settings.values, key)) : LIMITS[limit][0];
};

function cut(oneLine: string, cap: number): string {
  if (oneLine.length <= cap) return oneLine;
  return `${oneLine
    .slice(0, cap - 3)
    .replace(/[\uD800-\uDBFF]$/, '')
    .trimEnd()}...`;
}

/** The largest number from `least` to `most` that fits, or else `least`. */
function mostThatFits(least: number, most: number, fits: (value: number) => boolean): number {
  let [low, high] = [least, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** A skill's texts, escaped, and what its entry costs without a description and with all of it. */
function partsOf(skill: Skill, location: string) {
  const [name, path, description] = [skill.name, location, skill.description].map(escapeXml) as [
    string,
    string,
    string,
  ];
  const { cost } = xmlElement({ name, path, description });
  const bare = cost - description.length - DESCRIPTION_LINE.length;
  return { name, path, description, bare, whole: cost, oneLine: skill.description.replace(/\s\s+|[^\S ]/g, ' ') };
}

type Parts = ReturnType<typeof partsOf>;

/** A search runs the catalog hundreds of times, and a switch leaves a skill's `hostData` as it is. */
const keptFor = memoizeWeak((_data: object): { parts?: Parts } => ({}));

function entryParts(skill: Skill, context: CatalogContext): Parts {
  if (context.relocation && skill.scope === 'project') return partsOf(skill, relocated(skill.path, context));
  const kept = keptFor(dataOf(skill));
  kept.parts ??= partsOf(skill, dataOf(skill).location);
  return kept.parts;
}

/** How many skills are listed, the cap on their descriptions, and the size of the warning above them. */
function chooseForm(entries: readonly Parts[], total: number, budget: number) {
  const warningFor = (count: number, cap: number) =>
    count < total ? sizesOf(cap).fewer + `${count}${total}`.length - Number(count === 0) : sizesOf(cap).all;
  function fits(count: number, cap: number, warns = true): boolean {
    let size = (warns ? warningFor(count, cap) : 0) + (count > 0 ? OPENING + sizesOf(cap).instructions + TAGS : 0);
    for (const { bare, whole, oneLine } of entries.slice(0, count)) {
      if (cap === WHOLE || cap === BARE) size += cap === WHOLE ? whole : bare;
      else size += bare + DESCRIPTION_LINE.length + escapeXml(cut(oneLine, cap)).length;
    }
    return size <= budget;
  }
  const form = (count: number, cap: number, warns: boolean) => ({
    count,
    cap,
    warning: warns ? warningFor(count, cap) : 0,
  });
  const most = entries.length;
  if (fits(most, WHOLE)) return form(most, WHOLE, true);
  let count = fits(most, BARE) ? most : mostThatFits(0, most, (first) => fits(first, BARE));
  if (count === 0 && most > 0) {
    if (fits(most, WHOLE, false)) return form(most, WHOLE, false);
    count = mostThatFits(0, most, (first) => fits(first, BARE, false));
  }
  const warns = fits(count, BARE);
  const isDescribed = count > 0 && fits(count, LEAST_CAP, warns);
  return form(count, isDescribed ? mostThatFits(LEAST_CAP, MOST_CAP, (cap) => fits(count, cap, warns)) : BARE, warns);
}

function overheadOf({ count, cap, warning }: ReturnType<typeof chooseForm>, total: number): Overhead[] {
  const part = (label: string, cost: number, text: string): Overhead[] =>
    cost > 0 ? [{ label, position: 'before', cost, text, isParaphrase: true }] : [];
  const how = cap === WHOLE ? '' : cap === BARE ? ', without descriptions' : ', with shortened descriptions';
  const warned = `A warning says that ${count < total ? `${count} of ${total}` : 'all'} skills are listed${how}.`;
  if (count === 0) return part('warning', warning, warned);
  return [
    ...part('warning', warning && warning + OPENING, warned),
    ...part('instructions', sizesOf(cap).instructions, "Three lines say when to read a skill's file."),
    ...XML_TAGS,
  ];
}

/** The verdict on a skill that does not compete for room. */
function whyUnlisted(skill: Skill, settings: OpenClawSettings): Verdict | undefined {
  const usual = usualVerdict(skill);
  if (usual) return usual.reason === 'disabled' ? { ...usual, ...whyDisabled(skill, settings) } : usual;
  const unmet = settings.unmet[skill.ref];
  if (unmet) return { reason: 'host_incompatible', ...unmet };
  if (dataOf(skill).isHidden) return { reason: 'manual' };
  if (!settings.deniesReading) return undefined;
  const cause = `${settings.deniesReading} keeps the tool read from the model, so ${LABEL} lists no skill.`;
  return { reason: 'host_incompatible', missing: ['read'], cause, remedy: 'Allow that tool in openclaw.json.' };
}

export const catalog: Catalog<OpenClawSettings> = ({ skills, settings }, context) => {
  const limit = (key: keyof typeof LIMITS) => (context.isUnlimited ? UNLIMITED : limitOf(settings, key));
  const [budget, mostSkills] = [limit('maxSkillsPromptChars'), limit('maxSkillsInPrompt')];
  const contextWindow = context.contextWindow ?? settings.window;
  const draft = new CatalogDraft(skills, (skill) => whyUnlisted(skill, settings));
  const eligible = draft.candidates.map(({ skill, index }) => ({ skill, index, parts: entryParts(skill, context) }));
  eligible.sort((a, b) => dataOf(a.skill).rank - dataOf(b.skill).rank);
  const total = eligible.length;
  const form = chooseForm(
    eligible.slice(0, mostSkills).map(({ parts }) => parts),
    total,
    budget,
  );
  const { count, cap } = form;
  const overhead = overheadOf(form, total);

  // Last, OpenClaw cuts descriptions once more if the text has more characters than a fifth of the window has tokens.
  const listed = eligible.slice(0, count).map(({ parts }) => parts);
  const fixed = listed.reduce(
    (sum, { bare }) => sum + bare,
    overhead.reduce((sum, { cost }) => sum + cost, 0),
  );
  const sizeWith = (texts: readonly string[]) =>
    texts.reduce((sum, text) => sum + DESCRIPTION_LINE.length + text.length, fixed);
  const cutTo = (most: number) => listed.map(({ oneLine }) => escapeXml(cut(cut(oneLine, cap), most)));
  let texts = cap === BARE ? [] : cap === WHOLE ? listed.map(({ description }) => description) : cutTo(cap);
  const room = context.isUnlimited ? UNLIMITED : Math.floor((contextWindow ?? DEFAULT_WINDOW) / 5);
  const chars = `${formatNumber(budget)} characters`;
  let whyCut = `Whole, the catalog would pass its ${chars}, so ${LABEL} cuts every description to at most ${cap}.`;
  if (cap === BARE)
    whyCut = `The names and paths of ${counted(count, 'skill')} fill the catalog's ${chars}, so ${LABEL} sends no description.`;
  else if (sizeWith(texts) > room) {
    const most = mostThatFits(LEAST_CAP_FOR_WINDOW, MOST_CAP, (each) => sizeWith(cutTo(each)) <= room);
    if (sizeWith(cutTo(most)) < sizeWith(texts)) {
      texts = cutTo(most);
      whyCut = `A ${formatWindow(contextWindow ?? DEFAULT_WINDOW)} window leaves the catalog ${formatNumber(room)} characters, so ${LABEL} cuts every description to at most ${most}.`;
    }
  }

  const end = count === mostSkills ? `stops at ${formatNumber(count)}` : `its ${chars} hold ${formatNumber(count)}`;
  const last = count > 0 ? `, up to ${eligible[count - 1]?.skill.name}` : '';
  const whyDropped = `${LABEL} lists skills in the order of their names, and ${end} of the ${formatNumber(total)}${last}. ${WHEN_OMITTED}`;
  const remedy = `Disable skills that come before it, or raise ${count === mostSkills ? 'maxSkillsInPrompt' : 'maxSkillsPromptChars'}.`;
  for (const [at, candidate] of eligible.slice(0, count).entries()) {
    const [{ parts }, description] = [candidate, texts[at]];
    const element = xmlElement({ ...parts, description: description ?? '' }).entry;
    const entry = description === undefined ? element.replace(DESCRIPTION_LINE, '') : element;
    const isWhole = description === parts.description || description === escapeXml(parts.oneLine);
    const fit = isWhole ? 'full' : description === undefined ? 'name_only' : 'shortened';
    const cause = isWhole ? undefined : whyCut;
    draft.advertise(candidate, { fit, entry, cost: entry.length + 1, cause });
  }
  for (const candidate of eligible.slice(count))
    draft.omit(candidate, { needs: candidate.parts.whole, cause: whyDropped, remedy });
  return { contextWindow, ...draft.finish(budget, overhead), used: sizeWith(texts) };
};

/** The least budget under which the catalog is whole. */
export const neededBudget = (...[inventory, context]: Parameters<typeof catalog>) =>
  catalog(inventory, { ...context, isUnlimited: true }).used + OPENING;
