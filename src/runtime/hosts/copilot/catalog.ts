// Copilot CLI's catalog: whole entries until one does not fit, then one line of names, then only a count.

import { type Overhead, tokensSent, UNLIMITED } from '../../model/report.ts';
import { ok, refuse } from '../../model/result.ts';
import type { Skill } from '../../model/skill.ts';
import { formatNumber, listed } from '../../model/wording.ts';
import { type Candidate, CatalogDraft, escapeXml, usualVerdict, type Verdict } from '../catalogs.ts';
import type { BudgetSettingsDescription, Catalog } from '../description.ts';
import { findDisabledPlugin } from '../plugin-switches.ts';
import { ENABLE_PLUGIN } from '../strategies.ts';
import { dataOf, type Kind } from './discovery.ts';
import { NAMES_OPENING } from './logs.ts';
import { LABEL } from './outline.ts';
import { BUDGET_VARIABLE, type CopilotSettings, ENVIRONMENT, layersDisabling, type Place } from './settings.ts';

const DEFAULT_BUDGET = 15_000;
const LONGEST_LINE_OF_NAMES = 5000;

export const wording = {
  budgetRule: `${formatNumber(DEFAULT_BUDGET)} characters for any model, or ${BUDGET_VARIABLE}. After the first entry that does not fit, only names are sent`,
  whoGetsRoom: `The project's skills get room first, then yours, then those of plugins, each by name from A to Z. The first that does not fit ends the descriptions. Names then fill one line of ${formatNumber(LONGEST_LINE_OF_NAMES)} characters.`,
  whenOmitted: 'The line of names is full too, so the model is not told of it. It still loads by name.',
};

const locationOf = (kind: Kind) => (kind === 'inherited' ? 'project' : kind.startsWith('personal') ? 'user' : kind);

const entryOf = (name: string, description: string, kind: Kind) => `<skill>
  <name>${name}</name>
  <description>${description}</description>
  <location>${locationOf(kind)}</location>
</skill>`;

/** The tags of an entry, and the line break after it. */
const FRAME = entryOf('', '', 'plugin').length - 'plugin'.length + 1;

function whyUnlisted(skill: Skill, settings: CopilotSettings): Verdict | undefined {
  const usual = usualVerdict(skill);
  if (usual?.reason !== 'disabled') return usual ?? (dataOf(skill).isHidden && { reason: 'manual' });
  const plugin = findDisabledPlugin(settings.plugins, skill);
  if (plugin) return { ...usual, cause: `Its plugin ${plugin.key} is switched off.`, remedy: ENABLE_PLUGIN };
  const files = layersDisabling(settings, skill);
  if (files.some(({ layer }) => layer === 'user')) return usual;
  const where = listed(files.map(({ shown }) => shown));
  return {
    ...usual,
    cause: `It is switched off in ${where}, so ${LABEL} neither lists nor loads it, except under copilot -p.`,
  };
}

/** Only whole entries are charged. The tags and the line of names cost the model tokens, but take none of the budget. */
const uncharged = (label: string, position: Overhead['position'], text: string) => ({ label, position, cost: 0, text });

export const catalog: Catalog<CopilotSettings> = ({ skills, settings }, { isUnlimited, contextWindow }) => {
  const { places, budget = DEFAULT_BUDGET } = settings;
  const draft = new CatalogDraft(skills, (skill) => whyUnlisted(skill, settings));
  const placeOf = ({ skill }: Candidate) => places.get(skill.ref) as Place;
  const names: string[] = [];
  let [room, omitted, lineLength] = [isUnlimited ? UNLIMITED : budget, 0, NAMES_OPENING.length - ', '.length];
  for (const candidate of draft.candidates.sort((a, b) => placeOf(a).position - placeOf(b).position)) {
    const [{ skill }, { name }] = [candidate, placeOf(candidate)];
    const { size, kind } = dataOf(skill);
    const cost = FRAME + name.length + size + locationOf(kind).length;
    // Once this is below zero it stays there, so no later entry gets in, however short.
    room -= cost;
    if (room < 0) lineLength += ', '.length + name.length;
    if (room >= 0) {
      const entry = skill.bodiless ? undefined : entryOf(name, escapeXml(skill.description), kind);
      draft.advertise(candidate, { cost, entry });
    } else if (lineLength <= LONGEST_LINE_OF_NAMES) {
      draft.advertise(candidate, { fit: 'name_only', cost: 0, entry: name });
      names.push(name);
    } else {
      draft.omit(candidate, { needs: cost });
      omitted++;
    }
  }

  const line = `${NAMES_OPENING}${names.join(', ')}${omitted > 0 ? `... and ${omitted} more` : ''}`;
  const overhead: Overhead[] = [
    uncharged('opening tag', 'before', '<available_skills>'),
    ...(names.length > 0 ? [{ ...uncharged('line of names', 'after', line), holdsNames: true } as const] : []),
    uncharged('closing tag', 'after', '</available_skills>'),
  ];
  return { contextWindow, ...draft.finish(budget, overhead) };
};

const SET_BY_HAND = 'That is an environment variable, so export it in your shell.';

export const budgetSettings: BudgetSettingsDescription<CopilotSettings> = {
  list: ({ budget }) => [
    {
      key: BUDGET_VARIABLE,
      meaning: 'The characters that whole entries may take. It is an environment variable',
      type: 'number',
      value: budget ?? DEFAULT_BUDGET,
      layer: budget === undefined ? undefined : ENVIRONMENT.layer,
    },
  ],
  edit({ budget: before }, { values: { [BUDGET_VARIABLE]: value, ...others } }) {
    const [unknown] = Object.keys(others);
    if (unknown) return refuse('unknown_setting', `${LABEL} has no setting ${unknown}. It has ${BUDGET_VARIABLE}.`);
    if (value !== null && !(Number.isSafeInteger(value) && Number(value) > 0))
      return refuse('invalid_value', `${BUDGET_VARIABLE} must be a whole number above 0.`);
    return ok([{ file: ENVIRONMENT, keys: [{ path: [BUDGET_VARIABLE], before, after: value ?? undefined }] }]);
  },
  whyNoEffect(_before, { budget }) {
    const command = budget === undefined ? `unset ${BUDGET_VARIABLE}` : `export ${BUDGET_VARIABLE}=${budget}`;
    const message = `${BUDGET_VARIABLE} is an environment variable, and skilltop writes no shell file.`;
    return refuse('unsupported', message, `Run this in your shell, or add it to the shell's start-up file: ${command}`);
  },
  toFit({ inventory }, context) {
    const report = catalog(inventory, { ...context, isUnlimited: true });
    const values = { [BUDGET_VARIABLE]: Math.ceil(report.used / 1000) * 1000 };
    return { values, tokens: tokensSent(report), byHand: SET_BY_HAND };
  },
};
