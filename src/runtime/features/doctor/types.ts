import type { LibraryView } from '../../catalog/view.ts';
import type { Environment } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import type { JobOptions } from '../../model/job.ts';
import type { PlannedMove } from '../../model/plan.ts';
import type { Harm, Problem, Severity, SourceRange } from '../../model/problem.ts';
import type { Status } from '../../model/row.ts';
import type { Fingerprint, Metadata } from '../../model/skill.ts';
import type { DependencyToken } from '../invocation/dependencies.ts';

/** A file that may be a script: it has no extension, or that of a scripting language. */
export const SCRIPT_NAME = /^[^.]+$|\.(sh|bash|zsh|fish|py|rb|pl|php|lua|r|[cm]?[jt]s)$/i;

/** A problem in a file's text that has one certain repair. */
export interface RepairableProblem extends Problem {
  /** What the repair does, as in "quote description". */
  repair: string;
  /** The lines of the whole faulty part. What a host reports on any of them is taken for the same problem. */
  lines: readonly [first: number, last: number];
}

/** A script that a body runs by its name. */
export interface Command {
  /** Its path, without any variable at its start. */
  script: string;
  line: number;
  /** That variable stands for the folder of the skill's plugin. */
  inPlugin: boolean;
}

/** A file that a body tells the model to open or run. */
export interface Mention extends SourceRange {
  /** What `target` starts from. A link and an unknown path may start from the skill's folder or from the project. */
  base: 'link' | 'skill' | 'plugin' | 'fixed' | 'unknown';
  target: string;
  /** The variable of Claude Code's that stands for the base, as it is written. */
  variable?: string;
  /** Its folder or the words around it make it the skill's own, though the base is unknown. */
  isOwn?: true;
  /** Words around it that may name another skill, whose file it then is. */
  neighbours?: readonly string[];
  /** The body also tells the model to make it, or allows that it is absent. */
  mayBeMade?: true;
  isRun?: true;
}

/** What can be told from a file's bytes alone, which is why it can be cached by fingerprint. */
export interface FileAnalysis {
  digest: string;
  /** Its frontmatter has a name or a description. */
  hasSkillFields: boolean;
  repairable: readonly RepairableProblem[];
  /** Why a faulty text is left as it is, as a clause. */
  whyNotRepaired?: string;
  /** The problems that have no repair. */
  problems: readonly Problem[];
  /** The `required-tools` and `required-capabilities` fields that it has. */
  requirements: readonly { field: string; line: number }[];
  descriptionLine?: number;
  /** The files that its body sends the model to. */
  mentions: readonly Mention[];
  /** Where its text first calls a skill by the name of its own folder, as in `$NAME`. */
  folderCall?: SourceRange;
  /** By host, what its `LoadRules` found. */
  byHost?: Readonly<Record<string, unknown>>;
  commands: readonly Command[];
  /** Its frontmatter is meant to keep the model from it, whether or not that can be read. */
  saysManual: boolean;
  /** Where quotes mend its YAML, the description that it then has. Empty if it has none. */
  meantDescription?: string;
  /** Each `!$NAME` in its body. */
  dependencies: readonly (SourceRange & DependencyToken)[];
}

/** What one host makes of a file that it finds under one path. */
export interface HostVerdict {
  host: Host;
  path: string;
  /** A skill that is not installed has no place in a catalog, so at best it is `valid`. */
  status: Status | 'valid';
  /** The key of its row, where it has one. */
  key?: string;
  /** Absent where the host does not read the file. */
  metadata?: Metadata;
  /** The file lies in this host's own root or plugin, or in one that is for several. Absent in another agent's place. */
  madeFor?: 'host' | 'several';
  /** It is bundled with the host or lies in a disabled plugin, so nothing is said of it unless the user names it. */
  isIdle?: boolean;
  problems: Problem[];
}

/** A repair that moves, links or removes entries. */
export interface Move {
  /** The code of the problem that it mends. */
  code: string;
  /** What it does, as in "remove the dead link". */
  step: string;
  moves: readonly PlannedMove[];
  /** Where the skill's file lies afterwards, if that changes. */
  nowAt?: string;
  /** Present where the skill's text changes too. */
  text?: { before: Buffer; after: Buffer };
}

/** One real file, however many paths lead to it. It may also be a folder or link that a host cannot use. */
export interface CheckedFile {
  /** The path that is shown. */
  path: string;
  realPath: string;
  /** Present where a scan has taken it already. */
  fingerprint?: Fingerprint;
  verdicts: HostVerdict[];
  /** From skilltop's own checks, which hold for every host. */
  problems: Problem[];
  /** Absent unless it is a Markdown file that could be read. */
  analysis?: FileAnalysis;
  /** The move that would mend it. A file has one at most, and it comes before any repair of its text. */
  move?: Move;
  /** Present where it is someone else's to change. It completes "It ...", as in "belongs to a plugin". */
  ownership?: string;
  /** The user asked for this very skill, which allows its repair whoever owns it. */
  isNamed?: boolean;
  /** Present for a settings file. That may hold secrets, so none of its text is ever shown. */
  settings?: { isOnlyBom: boolean };
}

/** What every check is given. A check adds problems to a file, or where they hold for one host, to its verdict. */
export interface Examination {
  env: Environment;
  /** The agents that were asked for. */
  hosts: readonly Host[];
  /** Their libraries. With `paths`, only what they find in those as projects, so a file may have no row. */
  views: readonly LibraryView[];
  /** Present where the user gave paths. */
  paths?: readonly string[];
  /** Finds or adds the file at a path. */
  set: { readonly files: readonly CheckedFile[]; at(path: string): CheckedFile };
  /** The files to check: none that is bundled, excluded or in a disabled plugin. A function, since checks may add files. */
  files(): CheckedFile[];
  /** Tells its cache tables from those of another library or path. */
  name: string;
  job: JobOptions;
}

/** What a finding means for one host. */
export interface HostEffect {
  host: Host;
  status: HostVerdict['status'];
  /** Absent where this host does not mind. */
  severity?: Severity;
  /** What this host says beyond the finding's message. */
  detail?: string;
}

/** A problem as the doctor reports it: once for all hosts, with the faulty line and its effect on each. */
export interface Finding extends Problem {
  file: CheckedFile;
  /** The real file, unless the fault is in a link to it. */
  path: string;
  /** The id of the skill that it is about, or else the name of the file. */
  skill: string;
  harm: Harm;
  /** The faulty line, or the part of a long one around the fault. `start` and `length` place the fault in it. */
  excerpt?: { text: string; start: number; length: number };
  effects: readonly HostEffect[];
  /** What a repair would do about it. */
  repair?: string;
}

export interface Checkup {
  /** The hosts that it was made for. A problem that only others have is one step less severe. */
  hosts: readonly Host[];
  files: readonly CheckedFile[];
  /** The most harmful first, with those of one code together. */
  findings: readonly Finding[];
  /** About the library as a whole. */
  notes: readonly Pick<Problem, 'message' | 'remedy'>[];
}
