import { selectAll, skillElement } from '../../catalog/unbudgeted.ts';
import type { Decision, Overhead, SelectionContext, SkillSelectionReport } from '../../model/report.ts';
import type { Inventory, Skill } from '../../model/skill.ts';
import { listed } from '../../wording.ts';
import { DEFAULT_MODEL, hasOlderPrompt, windowOf } from './models.ts';
import { ownOfInventory, unshownLengthOf } from './own.ts';
import { LABEL } from './places.ts';
import { allOffIn, listersOf, type Settings } from './settings.ts';

const heading = (model: string): Overhead => ({
  label: 'heading',
  position: 'before',
  cost: hasOlderPrompt(model) ? 201 : 193,
  text: 'A heading and a paragraph say that the activate_skill tool loads a skill.',
  isParaphrase: true,
});

/** Its description without the names, less the commas that the last name is charged and does not get. */
const TOOL: Overhead = {
  label: 'activate_skill tool',
  position: 'after',
  cost: 330 - ', ,'.length,
  text: 'The tool has each name twice more: in its description, and as a value of its parameter.',
  isParaphrase: true,
};

const costInTool = (name: string) => `'${name}', `.length + `${JSON.stringify(name)},`.length;

const UNKNOWN_FOLDER = 'That is an estimate: the entry holds the path of the gemini command, which was not found.';

function listing(skill: Skill, isInstalled: boolean) {
  const { name, description, path } = skill;
  // Gemini CLI leaves at most one blank line anywhere in its prompt.
  const { entry, cost } = skillElement(name, description.replace(/\n{3,}/g, '\n\n'), path);
  if (!skill.bodiless) return { entry, cost: cost + costInTool(name) };
  return { cost: cost + unshownLengthOf(skill) + costInTool(name), cause: isInstalled ? undefined : UNKNOWN_FOLDER };
}

/** The plain switch in the user's file needs no words of its own. */
function whyOff({ name }: Skill, settings: Settings): Pick<Decision, 'cause' | 'remedy'> {
  const allOff = allOffIn(settings);
  const files = allOff ? [allOff] : listersOf(settings, name);
  const where = listed(files.map(({ shown }) => shown));
  const ofSystem = files.some(({ layer }) => layer === 'system') ? 'Only an administrator can change that.' : undefined;
  if (allOff)
    return {
      cause: `skills.enabled is false in ${where}, so ${LABEL} has no skills.`,
      remedy: ofSystem ?? 'Set it to true there.',
    };
  if (files.every(({ layer }) => layer === 'user') && !settings.fault) return {};
  return { cause: `skills.disabled names it in ${where}, so ${LABEL} neither lists nor loads it.`, remedy: ofSystem };
}

function whyUnlisted(skill: Skill, settings: Settings): Decision | undefined {
  const { ref, id, name, shadowedBy } = skill;
  if (!skill.valid) return { ref, id, name, reason: 'invalid' };
  if (shadowedBy !== undefined) return { ref, id, name, reason: 'shadowed', shadowedBy };
  return skill.enabled ? undefined : { ref, id, name, reason: 'disabled', ...whyOff(skill, settings) };
}

export function select(inventory: Inventory, context: SelectionContext): SkillSelectionReport {
  const { settings, order, isInstalled } = ownOfInventory(inventory);
  const model = context.model ?? settings.model ?? DEFAULT_MODEL;
  return selectAll(inventory.skills, {
    host: 'gemini',
    model,
    contextWindow: context.contextWindow ?? windowOf(model),
    whyUnlisted: (skill) => whyUnlisted(skill, settings),
    listing: (skill) => listing(skill, isInstalled),
    order,
    overhead: [heading(model), TOOL],
  });
}
