/** The gravest first. An error keeps a skill from the model. */
export const SEVERITIES = ['error', 'warning', 'note'] as const;

export type Severity = (typeof SEVERITIES)[number];

/** What a fault does to what the model gets, the worst first. */
export const HARMS = {
  unseen: 'The agent does not see the skill',
  misread: 'The model gets something other than was written',
  broken: 'Listed, but cannot work',
  weak: 'Weak or out of step',
  untidy: 'Untidy, and nothing is lost',
} as const;

export type Harm = keyof typeof HARMS;

/** Lines and columns count from 1, and columns in UTF-16 units, as editors do. */
export interface SourceRange {
  line: number;
  column: number;
  length: number;
}

/** Something that skilltop can do about a problem. A command words it as an option, and the app as a key. */
type RemedyAction =
  /** Write to this settings layer, or without one, to any other. */
  | { kind: 'use-layer'; layer?: string }
  /** With `skill`, the id of the one that was meant, the user may also copy skills out of the plugin. */
  | { kind: 'switch-plugin'; action: 'enable' | 'disable'; plugin: string; skill?: string }
  /** With `skills`, only those are wanted. */
  | { kind: 'unpack'; plugin: string; skills?: readonly string[] }
  | { kind: 'disable'; ref: string; wholePlugin?: boolean }
  | { kind: 'remove'; ref: string; host: string }
  /** `summary` completes "it can", as in "quote the description". */
  | { kind: 'repair'; summary: string }
  /** Give a setting the value that stops every power of a kind. `powers` is the word for those, as in "hooks". */
  | { kind: 'stop-all'; powers: string; key: string; value: boolean }
  | { kind: 'use-copy' }
  | { kind: 'fit'; refs: readonly string[] }
  | { kind: 'compare'; refs: readonly [string, string] }
  /** Switch off one of two skills that do the same job. Both are refs. */
  | { kind: 'keep-one'; kept: string; spare: string; host: string }
  | { kind: 'check-all-hosts' }
  /** Install under another folder name. */
  | { kind: 'install-as' }
  /** Look at a plan's powers, and agree to them. */
  | { kind: 'agree' }
  /** Give the host a skill that another agent has. */
  | { kind: 'share'; ref: string; host: string }
  /** Copy a skill's folder into a root of the host. Both paths are as people write them. */
  | { kind: 'install'; folder: string; root: string; host: string }
  /** Undo an earlier change, past one that cannot be undone. */
  | { kind: 'undo'; id: string; summary: string };

/** An action, or a sentence that tells the user what to do by hand. */
export type Remedy = string | RemedyAction;

/** Anything that is wrong with a skill, a root or a settings file, whoever found it. */
export interface Problem extends Partial<SourceRange> {
  /** For programs. One fault has one code, in every host. */
  code: string;
  severity: Severity;
  /** What is wrong, in whole sentences. No code reads it. */
  message: string;
  /** Absent where the problem lies in the file of the skill that carries it. */
  path?: string;
  /** The frontmatter field at fault. */
  field?: string;
  /** For a problem of two skills, the other's file. */
  other?: string;
  remedy?: Remedy;
}

export const describeAtLine = ({ line, message }: Problem) => `${line ? `Line ${line}: ` : ''}${message}`;
