import type { Discovery, FoundSkill } from '../../model/skill.ts';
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
