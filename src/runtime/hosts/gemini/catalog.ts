// What Gemini CLI sends: every enabled skill, whole. The model matters only for the window and the heading's length.
import type { Overhead, SelectionContext } from '../../model/report.ts';
import type { Skill } from '../../model/skill.ts';
import { listed } from '../../model/wording.ts';
import { unbudgeted, XML_TAGS, xmlElement } from '../catalogs.ts';
import { explainDisabledExtension, isInDisabledExtension } from '../extensions.ts';
import { ADMINISTRATOR_ONLY, isAdminLayer } from '../strategies.ts';
import { LABEL } from './paths.ts';
import { type GeminiSettings, layerDisablingAll, layersListing } from './settings.ts';

const DEFAULT_MODEL = 'auto';

const GEMMA = ['gemma-4-31b-it', 'gemma-4-26b-a4b-it'];

const windowOf = (model: string) => (GEMMA.includes(model) ? 256_000 : 1_048_576);

export const MODELS = [
  ...['3.8-flash', '3.5-flash', '3.5-flash-lite', '3.1-pro-preview', '3.1-flash-lite', '3-pro-preview']
    .concat('3-flash-preview', '2.5-pro', '2.5-flash')
    .map((name) => `gemini-${name}`),
  ...GEMMA,
].map((id) => ({ id, contextWindow: windowOf(id) }));

/** The aliases, which Gemini CLI turns into a model of its own choice. */
export const knowsModel = (id: string) => /^(auto(-gemini-(2\.5|3))?|pro|flash(-lite)?)$/.test(id);

/** Every generation of Gemini other than 3 gets an older wording of the prompt. */
const hasOlderPrompt = (model: string) => /^(auto-)?gemini-(?!3([.-]|$))/.test(model);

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
  // The tool's text without the names. `costInTool` charges separators for each name, but the last has none.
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
  // skilltop holds only the length of a built-in skill's description and path, and not their text.
  return { cost: cost + (skill.hostData as number), cause: isInstalled ? undefined : UNKNOWN_FOLDER };
}

/** Names the file that disables a skill. For the user's own list, the usual verdict says enough. */
function whyUnlisted(skill: Skill, settings: GeminiSettings) {
  const { name, enabled, shadowedBy } = skill;
  if (enabled || shadowedBy !== undefined) return undefined;
  if (isInDisabledExtension(skill, settings))
    return { reason: 'disabled', ...explainDisabledExtension(skill, settings) } as const;
  const allOff = layerDisablingAll(settings);
  const files = allOff ? [allOff] : layersListing(settings, name);
  const where = listed(files.map(({ shown }) => shown));
  const remedy = files.some(isAdminLayer) ? ADMINISTRATOR_ONLY : allOff && 'Set it to true there.';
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
