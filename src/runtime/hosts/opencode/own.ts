// What OpenCode's discovery hands to its settings and catalog, its one built-in skill included.
import { builtInSkill, type Discovery, type FoundSkill } from '../../model/skill.ts';
import { xmlElement } from '../strategies.ts';
import type { AgentFile } from './config.ts';
import type { Document } from './document.ts';

export interface AgentReading {
  fields: Document;
  fault?: string;
}

export interface DiscoveryOwn {
  agentFiles: readonly AgentFile[];
  /** The configured model as it was then, with the window that OpenCode's list of models gives it. */
  listed?: { model: string; contextWindow: number };
}

export const ownOfDiscovery = ({ own }: Discovery) => own as DiscoveryOwn;

export const NO_DESCRIPTION = 'missing_description';

/** An empty description counts as one. */
export const isDescribed = ({ description, issues }: FoundSkill) =>
  description !== '' || !issues.some(({ code }) => code === NO_DESCRIPTION);

const BUILT_IN_NAME = 'customize-opencode';
const BUILT_IN_DESCRIPTION_LENGTH = 386;

export const BUILT_IN_COST =
  xmlElement({ name: BUILT_IN_NAME, description: '', path: '&lt;built-in&gt;' }).cost + BUILT_IN_DESCRIPTION_LENGTH;

export const BUILT_IN = builtInSkill('opencode', BUILT_IN_NAME, 0);
