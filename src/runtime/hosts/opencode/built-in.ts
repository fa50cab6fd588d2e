import { skillElement } from '../../catalog/unbudgeted.ts';
import { builtInSkill } from '../../model/skill.ts';

const NAME = 'customize-opencode';
const DESCRIPTION_LENGTH = 386;

export const BUILT_IN_COST = skillElement(NAME, '', '&lt;built-in&gt;').cost + DESCRIPTION_LENGTH;

export const BUILT_IN = builtInSkill('opencode', NAME, 0);
