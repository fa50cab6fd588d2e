// What an interactive session of Qwen Code sends: each skill and then each custom command, by name. Above a threshold it
// keeps only the first line of each description, and nothing more is cut however long the list is.
import { groupBy, memoizeWeak } from '../../model/collections.ts';
import type { FoundSkill, Skill } from '../../model/skill.ts';
import { listed } from '../../model/wording.ts';
import { type Candidate, CatalogDraft, escapeXml, unescapeXml, usualVerdict, type Verdict } from '../catalogs.ts';
import type { Catalog } from '../description.ts';
import { dataOf, levelOf } from './discovery.ts';
import { LABEL } from './outline.ts';
import type { QwenSettings } from './settings.ts';
import { explainDisabled } from './switches.ts';

/** It counts the entries and the line breaks between them, and not the text around the list. */
const THRESHOLD = 8000;

export const wording = {
  budgetRule: 'Above 8,000 characters, each description keeps only its first line. No skill is dropped',
};

function render(skill: FoundSkill, description: string) {
  const level = levelOf(skill);
  const end = level ? ` (${level})\n</description>\n<location>\n${level}\n</location>` : '\n</description>';
  const entry = `<skill>\n<name>\n${escapeXml(skill.name)}\n</name>\n<description>\n${escapeXml(description)}${end}\n</skill>`;
  const { length } = dataOf(skill);
  return length ? { cost: entry.length + length } : { entry, cost: entry.length };
}

export function descriptionIn(entry: string, skill: FoundSkill): string {
  const text = entry.slice(
    entry.indexOf('<description>\n') + '<description>\n'.length,
    entry.indexOf('\n</description>'),
  );
  const level = levelOf(skill);
  return unescapeXml(level ? text.slice(0, -` (${level})`.length) : text);
}

const CUT = {
  fit: 'shortened',
  cause: `The catalog has more than 8,000 characters, so ${LABEL} sends only the first line of a description, and no when_to_use.`,
  remedy: 'Put all of it on one line of the description, which is never cut.',
} as const;

/** A skill's entry in a catalog below the threshold, and in one above it. */
const entriesOf = memoizeWeak((skill: Skill) => {
  const { description, scope } = skill;
  const { whenToUse } = dataOf(skill);
  const text = whenToUse ? `${description} — ${whenToUse}` : description;
  const whole = { fit: 'full', ...render(skill, text) } as const;
  const firstLine = (description.split('\n', 1)[0] ?? '').trim();
  if (scope === 'bundled' || firstLine === text) return { whole, trimmed: whole };
  return { whole, trimmed: { ...(firstLine === text.trim() ? whole : CUT), ...render(skill, firstLine) } };
});

function whyUnlisted(skill: Skill, settings: QwenSettings): Verdict | undefined {
  const usual = usualVerdict(skill);
  if (usual) return usual.reason === 'disabled' ? { ...usual, ...explainDisabled(settings, skill) } : usual;
  const { heldBack: reason, isCommand } = dataOf(skill);
  if (reason === 'dormant') {
    const cause = `${LABEL} neither lists it nor lets the model load it until a tool touches ${listed(skill.traits?.paths ?? [])}.`;
    return { reason, cause, remedy: 'To list it always, remove paths from its frontmatter.' };
  }
  if (reason && isCommand && !skill.traits?.userOnly)
    return { reason, cause: `${LABEL} lists an extension's command only if it has a description.` };
  return reason && { reason };
}

/** A command gives way to a skill of its name that is listed or dormant. */
function decideUnlisted(skills: readonly Skill[], settings: QwenSettings): (Verdict | undefined)[] {
  const verdicts = skills.map((skill) => whyUnlisted(skill, settings));
  if (!skills.some((skill) => dataOf(skill).isCommand)) return verdicts;
  const offered = skills.filter(
    (skill, at) => !dataOf(skill).isCommand && (verdicts[at]?.reason ?? 'dormant') === 'dormant',
  );
  const refs = new Map(offered.map(({ name, ref }) => [name, ref]));
  return skills.map((skill, at) => {
    const shadowedBy = dataOf(skill).isCommand && refs.get(skill.name);
    return verdicts[at] ?? (shadowedBy ? { reason: 'shadowed', shadowedBy } : undefined);
  });
}

export const catalog: Catalog<QwenSettings> = ({ skills, settings }, { contextWindow, isUnlimited }) => {
  const verdicts = decideUnlisted(skills, settings);
  const draft = new CatalogDraft(skills, (_skill, index) => verdicts[index]);
  const positionOf = ({ skill }: Candidate) => settings.positions.get(skill.name) ?? 0;
  const groups = groupBy(
    draft.candidates.sort((a, b) => positionOf(a) - positionOf(b)),
    ({ skill }) => (!dataOf(skill).isCommand ? 'skills' : skill.scope === 'extension' ? 'late' : 'commands'),
  );
  // Extensions load after the first list is made, so their commands come in a second, with a threshold of its own.
  for (const list of [(groups.get('skills') ?? []).concat(groups.get('commands') ?? []), groups.get('late') ?? []]) {
    const size = list.reduce((sum, { skill }) => sum + entriesOf(skill).whole.cost, list.length - 1);
    const form = isUnlimited || size <= THRESHOLD ? 'whole' : 'trimmed';
    for (const candidate of list) draft.advertise(candidate, entriesOf(candidate.skill)[form]);
  }
  const report = draft.finish(THRESHOLD, []);
  return { contextWindow, ...report, isThreshold: true, used: report.used + Math.max(report.advertisedCount - 1, 0) };
};
