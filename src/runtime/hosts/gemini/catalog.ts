// What Gemini CLI sends: every enabled skill, whole.
import type { Overhead, SelectionContext } from '../../model/report.ts';
import type { Skill } from '../../model/skill.ts';
import { listed } from '../../wording.ts';
import { ADMINISTRATOR_ONLY, isAdministrators, unbudgeted, XML_TAGS, xmlElement } from '../strategies.ts';
import { DEFAULT_MODEL, hasOlderPrompt, windowOf } from './models.ts';
import { unshownLengthOf } from './own.ts';
import { LABEL } from './places.ts';
import { type GeminiSettings, layerDisablingAll, layersListing } from './settings.ts';

const heading = (model: string): Overhead => ({
  label: 'heading',
  position: 'before',
  cost: hasOlderPrompt(model) ? 201 : 193,
  text: 'A heading and a paragraph say that the activate_skill tool loads a skill.',
  isParaphrase: true,
});

const TOOL: Overhead = {
  label: 'activate_skill tool',
  position: 'after',
  // Its description without the names. Each name is charged two commas, which the last one does not get.
  cost: 330 - ', ,'.length,
  text: 'The tool has each name twice more: in its description, and as a value of its parameter.',
  isParaphrase: true,
};

const costInTool = (name: string) => `'${name}', `.length + `${JSON.stringify(name)},`.length;

const UNKNOWN_FOLDER = 'That is an estimate: the entry holds the path of the gemini command, which was not found.';

function entry(skill: Skill, { isInstalled }: GeminiSettings) {
  const { name, description, path } = skill;
  // Gemini CLI leaves at most one blank line anywhere in its prompt.
  const element = xmlElement({ name, description: description.replace(/\n{3,}/g, '\n\n'), path });
  const cost = element.cost + costInTool(name);
  if (!skill.bodiless) return { entry: element.entry, cost };
  return { cost: cost + unshownLengthOf(skill), cause: isInstalled ? undefined : UNKNOWN_FOLDER };
}

/** Names the file that switches a skill off, unless that is simply the user's own list. */
function whyUnlisted({ name, enabled, shadowedBy }: Skill, settings: GeminiSettings) {
  if (enabled || shadowedBy !== undefined) return undefined;
  const allOff = layerDisablingAll(settings);
  const files = allOff ? [allOff] : layersListing(settings, name);
  const where = listed(files.map(({ shown }) => shown));
  const remedy = files.some(isAdministrators) ? ADMINISTRATOR_ONLY : allOff && 'Set it to true there.';
  if (!allOff && settings.state.ok && files.every(({ layer }) => layer === 'user')) return undefined;
  const cause = allOff
    ? `skills.enabled is false in ${where}, so ${LABEL} has no skills.`
    : `skills.disabled names it in ${where}, so ${LABEL} neither lists nor loads it.`;
  return { reason: 'disabled', cause, remedy } as const;
}

const modelInEffect = (settings: GeminiSettings, { model }: SelectionContext) =>
  model ?? settings.model ?? DEFAULT_MODEL;

export const catalog = unbudgeted<GeminiSettings>({
  entry,
  whyUnlisted,
  order: ({ order }) => order,
  overhead: (settings, context) => [heading(modelInEffect(settings, context)), ...XML_TAGS, TOOL],
  model(settings, context) {
    const model = modelInEffect(settings, context);
    return { model, contextWindow: context.contextWindow ?? windowOf(model) };
  },
});
