// A host describes where its skills lie and how it reads them. This turns that description into the scan of all its
// roots.

import fs from 'node:fs';
import { basename } from 'node:path';
import { resolveLinks } from '../disk/files.ts';
import { memoizeLast } from '../model/collections.ts';
import { type Environment, resolveWrittenPath } from '../model/environment.ts';
import type { Problem } from '../model/problem.ts';
import type { Diagnostic, Discovery, FoundSkill, Metadata, Root, UnseenProblem } from '../model/skill.ts';
import type { Reader } from './file-table.ts';
import type { FrontmatterRules } from './reader.ts';
import { emptyRoot, mayExist, scanRoot } from './root-scan.ts';
import type { ScanDepth, Scanner } from './scanner.ts';
import type { WalkedFile, Walker, WalkRules } from './walk.ts';

/** One run of a host's discovery, as its hooks get it. */
export interface Scan {
  env: Environment;
  /** Hooks look at the disk through this, so that a change to a path that they looked at starts a new scan. */
  scanner: Scanner;
  depth: ScanDepth;
  /** What the user should know of the library as a whole. A hook may add to it. */
  notes: string[];
}

/** A root as data. `~/` is the home folder. Any other relative path lies in the project, if there is one. */
interface RootPattern extends Omit<Root, 'path'> {
  path: string | ((env: Environment) => string | undefined);
}

export interface HostRoot extends Root {
  /** Why the host loads none of its skills, such as a project that it does not trust. They count as unseen. */
  problem?: UnseenProblem;
  /** Goes before the key in each ref, where several roots share a scope and a source. */
  refPrefix?: string;
  /** The root is seldom used, so the list of roots that the user sees has it only where it exists. */
  isRare?: boolean;
  /** Replaces the host's usual rules. A function serves a root whose files lie in several places, as a plugin's may. */
  walk?: WalkRules | ((walker: Walker) => WalkedFile[]);
}

/** What the scan found in one root. */
export interface ScannedRoot<R extends Root = Root> extends Omit<Discovery, 'hostData' | 'notes'> {
  root: R;
  exists: boolean;
  skills: FoundSkill[];
}

/**
 * Returns the skill, which it may have changed; or a problem, which makes it unseen; or undefined if the file is no
 * skill.
 */
export type AdjustSkill<Reading = Metadata> = (
  skill: FoundSkill,
  file: WalkedFile,
  reading: Reading,
) => FoundSkill | UnseenProblem | undefined;

export interface DiscoveryDescription<R extends HostRoot = HostRoot, Reading extends Metadata = Metadata> {
  /** In order of precedence. A function gets no `scan` when the roots are only listed, and not scanned. */
  roots: readonly RootPattern[] | ((env: Environment, scan?: Scan) => readonly R[]);
  /** More roots, which take a scan to find. They come after the others, and `Host.roots` leaves them out. */
  pluginRoots?(scan: Scan): Promise<readonly R[]>;
  walk?: WalkRules;
  /**
   * Rules for the ready-made reader, or a function that imports the host's own reader. With its own, a skill's id is its
   * name, or without one the name of its folder.
   */
  frontmatter: FrontmatterRules | (() => Promise<Reader<Reading>>);

  /** Any reason of its own to refuse a root that exists. It may throw, as a root that cannot be read does. */
  checkRoot?(root: R, scan: Scan): Diagnostic | undefined;
  /** Runs once for each root, before its files are read. */
  adjustSkills?(
    root: R,
    scan: Scan,
    files: readonly WalkedFile[],
  ): AdjustSkill<Reading> | undefined | Promise<AdjustSkill<Reading>>;
  /** A rule of its own for the text of a whole file. Only a full scan applies it, so it must not change a verdict. */
  checkText?(text: string): Problem | undefined;
  /** Runs last, to add built-in skills, sort, or gather `hostData`. What it gives replaces those parts of `found`. */
  finish?(
    found: Discovery,
    scan: Scan,
    roots: readonly ScannedRoot<R>[],
  ): Partial<Discovery> | Promise<Partial<Discovery>>;
}

/** The parts of a host that find and read its skills. */
export interface HostDiscovery {
  roots(env: Environment, withRare?: boolean): readonly Root[];
  whyIgnored(env: Environment, root: Root): string | undefined;
  discover(env: Environment, scanner: Scanner, depth: ScanDepth): Promise<Discovery>;
  scanAsRoot(env: Environment, scanner: Scanner, folder: string): Promise<Discovery>;
  reader(): Promise<Reader>;
}

function resolveRoot(env: Environment, pattern: RootPattern): Root[] {
  const written = typeof pattern.path === 'string' ? pattern.path : pattern.path(env);
  const resolved = written && resolveWrittenPath(env, written);
  return resolved ? [{ ...pattern, path: resolved }] : [];
}

/** The skills of all these roots. `flatMap` would be measurably slower at ten thousand. */
export const skillsIn = (roots: readonly ScannedRoot[]) =>
  ([] as FoundSkill[]).concat(...roots.map(({ skills }) => skills));

/** `label` is the host's name in messages. */
export function createDiscovery<R extends HostRoot = HostRoot, Reading extends Metadata = Metadata>(
  label: string,
  description: DiscoveryDescription<R, Reading>,
): HostDiscovery {
  const { roots, pluginRoots, frontmatter, finish } = description;
  const findRoots = (env: Environment, scan?: Scan) =>
    typeof roots === 'function' ? roots(env, scan) : (roots.flatMap((pattern) => resolveRoot(env, pattern)) as R[]);
  const reader =
    typeof frontmatter === 'function'
      ? frontmatter
      : async () => (await import('./reader.ts')).standardReader(label, frontmatter) as Reader<Reading>;
  const host = { ...description, label, reader };

  async function discover(env: Environment, scanner: Scanner, depth: ScanDepth): Promise<Discovery> {
    const scan: Scan = { env, scanner, depth, notes: [] };
    // All the roots are looked at before any is walked, since only the first folders of a scan are watched.
    const ownRoots = findRoots(env, scan);
    const present = new Set(ownRoots.filter((root) => mayExist(scanner, root)));
    const inPlugins = (await pluginRoots?.(scan)) ?? [];
    for (const root of inPlugins) if (mayExist(scanner, root)) present.add(root);
    const realRoots = memoizeLast(() => [...present].map((root) => resolveLinks(root.path)));
    const scanned: ScannedRoot<R>[] = [];
    for (const root of [...ownRoots, ...inPlugins])
      scanned.push(present.has(root) ? await scanRoot(host, scan, root, realRoots) : emptyRoot(root, false));
    const found: Discovery = {
      skills: skillsIn(scanned),
      unseen: scanned.flatMap(({ unseen }) => unseen),
      diagnostics: scanned.flatMap(({ diagnostics }) => diagnostics),
    };
    const finished = await finish?.(found, scan, scanned);
    return { ...found, ...finished, ...(scan.notes.length > 0 && { notes: scan.notes }) };
  }

  return {
    roots: (env, withRare) =>
      findRoots(env)
        .filter((root) => withRare || !root.isRare || fs.existsSync(root.path))
        .map(({ path, scope, source }) => ({ path, scope, source })),
    whyIgnored(env, { path }) {
      const problem = findRoots(env).find((root) => root.path === path)?.problem;
      return problem && `${problem.message} ${problem.remedy}`;
    },
    discover,
    scanAsRoot(env, scanner, folder) {
      const isAlike = ({ path }: Root) => basename(path) === basename(folder);
      const alike = findRoots(env).findLast((root) => root.scope === 'user' && isAlike(root)) ?? findRoots(env)[0];
      const root = { ...alike, scope: 'path', source: 'given', path: folder, problem: undefined } as R;
      const scan: Scan = { env, scanner, depth: 'head', notes: [] };
      if (typeof root.walk === 'function') root.walk = { extension: '.md' };
      return scanRoot({ ...host, checkRoot: undefined }, scan, root, () => [], 'unseen only');
    },
    reader,
  };
}
