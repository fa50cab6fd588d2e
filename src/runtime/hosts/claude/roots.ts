// How Claude Code searches each kind of root (skills, commands and workflows), and what it calls the files there.
import path from 'node:path';
import { groupBy } from '../../collections.ts';
import type { Environment } from '../../environment.ts';
import { foundSkill } from '../../model/skill.ts';
import type { AdjustSkill, HostRoot } from '../../skills/discovery.ts';
import { unseenProblem } from '../../skills/unseen.ts';
import type { WalkedFile, Walker, WalkRules } from '../../skills/walk.ts';
import type { Reading, SkillOwn } from './own.ts';
import { findRootFolders, LABEL, type RootKind } from './places.ts';
import type { Plugin } from './plugin.ts';

export const LARGEST_FILE = 1_000_000;

const LONGEST_NAME = 256;
const UNSAFE = /[<>]|^\s|\s$|\s\s/;
const INVISIBLE = String.raw`[\p{Cc}\p{Cf}\p{Co}\p{Zl}\p{Zp}]`;

export interface ClaudeRoot extends HostRoot {
  kind: RootKind;
  plugin?: Plugin;
  /** Nothing for a file that is no skill. */
  identify(file: WalkedFile, reading: Reading): { id: string; own: SkillOwn } | undefined;
  /** Changes what was read, where a plugin's manifest overrules the file. */
  amend?(file: WalkedFile, reading: Reading): Reading;
}

let collator: Intl.Collator | undefined;

/** The client's order, in any locale. The collator is slow to make, so a warm scan does without. */
export function byName(a: string, b: string): number {
  collator ??= new Intl.Collator('en');
  return collator.compare(a, b);
}

const COMMON: WalkRules = { compareNames: byName, maxFileBytes: LARGEST_FILE };

export const WALKS: Record<RootKind, WalkRules> = {
  skills: { ...COMMON, depth: 1 },
  commands: { ...COMMON, extension: '.md', eachFolderOnce: true },
  workflows: { ...COMMON, extension: '.js', depth: 0 },
};

/** The commands at any depth below a folder, in the client's order. Their keys have no extension. */
export const walkCommands = (walker: Walker, folder: string) => arrangeCommands(walker.walk(folder, WALKS.commands), 0);

/**
 * `files` all lie in or below one folder, which is `depth` levels down. The client sorts by path, and then gathers the
 * files of each folder where its first one stands. A SKILL.md stands for its folder, and hides the files beside it.
 */
function arrangeCommands(files: readonly WalkedFile[], depth: number): WalkedFile[] {
  const here = files.filter(({ folder }) => folder.depth === depth);
  const deeper = files.filter(({ folder }) => folder.depth > depth);
  const firstName = here[0] && path.basename(here[0].path);
  const [before, after]: [WalkedFile[][], WalkedFile[][]] = [[], []];
  for (const [name, below] of groupBy(deeper, ({ key }) => key.split('/')[depth]))
    (!firstName || byName(`${name}/`, firstName) < 0 ? before : after).push(arrangeCommands(below, depth + 1));
  const skill = here.find(({ key }) => /(^|\/)skill\.md$/i.test(key));
  const own = skill
    ? [{ ...skill, key: depth > 0 ? skill.folder.key : skill.folder.name }]
    : here.map((file) => ({ ...file, key: file.key.slice(0, -'.md'.length) }));
  return [...before, own, ...after].flat();
}

/** `paths` hides only a skill in a folder of skills, outside any plugin. This drops it for all others. */
export const withoutPaths = ({ wording }: Reading, alias: string | undefined): SkillOwn => ({
  ...wording,
  alias,
  hidden: wording.hidden === 'manual' ? 'manual' : undefined,
});

/** A workflow goes by the name in its `meta`, and is none without a description. */
export const asWorkflow = (reading: Reading, prefix = '') =>
  reading.name && !reading.wording.undescribed
    ? { id: prefix + reading.name, own: { ...withoutPaths(reading, undefined), isWorkflow: true as const } }
    : undefined;

const IDENTIFY: Record<RootKind, ClaudeRoot['identify']> = {
  skills: ({ key }, { wording }) => ({ id: key, own: wording }),
  commands: ({ key }, reading) => ({ id: key.replaceAll('/', ':'), own: withoutPaths(reading, undefined) }),
  workflows: (_, reading) => asWorkflow(reading),
};

/** The roots outside plugins. */
export const findRoots = (env: Environment): ClaudeRoot[] =>
  findRootFolders(env).map((root) => ({
    ...root,
    walk: root.kind === 'commands' ? (walker) => walkCommands(walker, root.path) : WALKS[root.kind],
    identify: IDENTIFY[root.kind],
  }));

/** Why the client passes over a skill or command of this name. */
function faultInName(name: string): string | undefined {
  if (/^(synced|anthropic-skills)$/i.test(name)) return 'is reserved for the skills of a claude.ai account';
  if (name.length > LONGEST_NAME) return `is longer than ${LONGEST_NAME} characters`;
  if (UNSAFE.test(name)) return 'has <, >, two spaces in a row or a space at one end';
  return /[^ -~]/.test(name) && new RegExp(INVISIBLE, 'u').test(name) ? 'has an invisible character' : undefined;
}

/** Gives each skill of a root the id that the client calls it by, as its name too, and a ref made of that id. */
export function nameSkills(root: ClaudeRoot): AdjustSkill<Reading> {
  const refs = new Set<string>();
  return (asWritten, file, written) => {
    const reading = root.amend?.(file, written) ?? written;
    const { id, own } = root.identify(file, reading) ?? {};
    if (id === undefined) return undefined;
    const fault = faultInName(id);
    if (fault) return unseenProblem('bad_name', `${LABEL} skips it, since its name ${fault}.`, 'Rename it.');
    const skill = reading === written ? asWritten : foundSkill(root, file, id, reading);
    // `deploy.md` and `deploy/SKILL.md` have one id, as may two folders of one plugin.
    const wanted = `${root.scope}:${root.source}:${id}`;
    let ref = wanted;
    for (let copy = 2; refs.has(ref); copy++) ref = `${wanted}~${copy}`;
    refs.add(ref);
    return Object.assign(skill, { ref, id, name: id, plugin: root.plugin?.key, own });
  };
}
