import type { Host } from '../hosts/host.ts';
import type { Mark } from '../invocation/authored.ts';
import type { Status } from '../model/row.ts';
import type { Fingerprint, Metadata } from '../model/skill.ts';

/** The gravest first. */
export const SEVERITIES = ['error', 'warning', 'note'] as const;

export type Severity = (typeof SEVERITIES)[number];

/** Lines and columns count from 1, and columns in UTF-16 units, as editors do. */
export interface Spot {
  line: number;
  column: number;
  length: number;
}

/** What one host, or one of skilltop's own checks, has to say of a file. */
export interface Remark extends Partial<Spot> {
  severity: Severity;
  code: string;
  message: string;
  remedy?: string;
  field?: string;
  /** Where it is not the file's usual path. */
  path?: string;
}

/** A fault in a file's text that has one certain repair. */
export interface Slip extends Spot {
  code: string;
  message: string;
  /** "quote description". */
  repair: string;
  /** The lines that the faulty part spans. */
  lines: readonly [first: number, last: number];
}

/** All that depends on a file's bytes alone, so it is cached by fingerprint. */
export interface Examination {
  digest: string;
  /** It has a name or a description, as a skill does. */
  isLabelled: boolean;
  slips: readonly Slip[];
  /** Why its text is not repaired, where it has a fault. */
  doubt?: string;
  remarks: readonly Remark[];
  /** The lines of the fields that state requirements. */
  requirements: readonly { field: string; line: number }[];
  links: readonly (Spot & { target: string })[];
  /** Paths in the body that may be scripts. */
  scripts: readonly string[];
  marks: readonly (Spot & Mark)[];
}

/** A host's meeting with a file under one path. */
export interface Sighting {
  host: Host;
  path: string;
  /** `valid` stands for any status of a skill that is not installed. */
  status: Status | 'valid';
  /** Of its row, where it has one. */
  key?: string;
  metadata?: Metadata;
  remarks: Remark[];
}

/** One real file, however many paths lead to it. It may also be a folder or link that a host cannot use. */
export interface CheckedFile {
  path: string;
  realPath: string;
  /** Where a scan has taken it already. */
  fingerprint?: Fingerprint;
  sightings: Sighting[];
  /** From skilltop's own checks, which hold for every host. */
  remarks: Remark[];
  examination?: Examination;
  /** What makes it someone else's to change, to complete "It ...". */
  keeper?: string;
  /** The user asked for this very skill. */
  isNamed?: boolean;
  /** A settings file may hold secrets, so none of it is ever shown. */
  settings?: { isOnlyBom: boolean };
}

export interface HostEffect {
  host: Host;
  status: Sighting['status'];
  /** Absent where this host finds no fault here. */
  severity?: Severity;
  /** What it says beyond the finding's message. */
  detail?: string;
}

export interface Finding extends Partial<Spot> {
  file: CheckedFile;
  path: string;
  severity: Severity;
  code: string;
  message: string;
  remedy?: string;
  /** The offending line, or the part of a long one around the fault. `start` and `length` place the fault in it. */
  excerpt?: { text: string; start: number; length: number };
  effects: readonly HostEffect[];
  /** What a repair would do about it. */
  repair?: string;
}

export interface Checkup {
  /** The hosts whose errors count. */
  judges: readonly Host[];
  files: readonly CheckedFile[];
  /** By file, the files with the gravest findings last, and then by line. */
  findings: readonly Finding[];
  /** About a library as a whole. */
  notes: readonly string[];
}
