// What `check` reports. Paths go from the top of the repository, with forward slashes, and through no link.
import type { FoundPower } from './power.ts';
import type { HostId, Verdict } from './row.ts';

export interface CheckFailure {
  /** One of check's own, which its help lists, or that of the doctor's finding. */
  code: string;
  /** `all` for a fault in skilltop.yaml that is no one agent's. */
  host: HostId | 'all';
  id?: string;
  /** What the agent makes of a required skill. */
  verdict?: Verdict;
  message: string;
  path?: string;
  line?: number;
}

export interface CheckedAgent {
  host: HostId;
  label: string;
  /** What its catalog adds to each request. */
  tokens: number;
  /** How many of the project's skills are in that catalog. */
  skillCount: number;
  /** With a base: the tokens there, and the ids of the skills that were shortened there and now lose more. */
  tokensBefore?: number;
  shortenedFurther?: string[];
}

/** A skill whose verdict differs from the base. It is `not_seen` on the side that does not have it. */
export interface VerdictChange {
  host: HostId;
  id: string;
  before: Verdict;
  after: Verdict;
  /** Absent for a skill that is gone, or is bundled with the agent. */
  path?: string;
}

export interface NewPower extends Pick<FoundPower, 'kind' | 'when' | 'line' | 'text' | 'detail' | 'cause'> {
  id: string;
  path: string;
  /** Those for which it is in effect, and was not at the base. None for a new one that the settings hold back, with its `cause`. */
  agents: HostId[];
}

export interface CheckReport {
  ok: boolean;
  /** The project's skilltop.yaml, if it has one. */
  file?: string;
  failures: CheckFailure[];
  agents: CheckedAgent[];
  notes: string[];
  /** These three come with a base, which is the commit that was compared. */
  base?: string;
  changes?: VerdictChange[];
  newPowers?: NewPower[];
}
