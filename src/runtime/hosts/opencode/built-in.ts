import { skillElement } from '../../catalog/unbudgeted.ts';
import type { FoundSkill } from '../../skills/types.ts';

const NAME = 'customize-opencode';
const DESCRIPTION_LENGTH = 386;

export const BUILT_IN_COST = skillElement(NAME, '', '&lt;built-in&gt;').cost + DESCRIPTION_LENGTH;

export const BUILT_IN: FoundSkill = {
  ref: `bundled:opencode:${NAME}`,
  id: NAME,
  name: NAME,
  description: '',
  scope: 'bundled',
  source: 'opencode',
  path: '',
  // No file has this.
  fingerprint: [-1, 0, 0, 0],
  bodiless: true,
  valid: true,
  declaredTools: [],
  requiredTools: [],
  requiredCapabilities: [],
  issues: [],
  hints: [],
};
