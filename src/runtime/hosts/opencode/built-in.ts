import { builtInSkill } from '../../model/skill.ts';
import { xmlElement } from '../strategies.ts';

const NAME = 'customize-opencode';
const DESCRIPTION_LENGTH = 386;

export const BUILT_IN_COST =
  xmlElement({ name: NAME, description: '', path: '&lt;built-in&gt;' }).cost + DESCRIPTION_LENGTH;

export const BUILT_IN = builtInSkill('opencode', NAME, 0);
