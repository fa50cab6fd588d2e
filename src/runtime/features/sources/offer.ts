// What a source offers: its skills, the files of each, and the origin to record. Opening it is the only step that fetches.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { readStart, tryStat } from '../../disk/files.ts';
import { tryLock } from '../../disk/lock.ts';
import { createLink } from '../../disk/windows.ts';
import { memoizeLast } from '../../model/collections.ts';
import { cacheFolder, type Environment, shortPath } from '../../model/environment.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { LIMITS } from '../../model/limits.ts';
import type { FolderContent } from '../../model/plan.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { counted } from '../../model/wording.ts';
import { planFolderCopy } from '../lifecycle/folder-contents.ts';
import { fetchRepository } from './fetch.ts';
import { describeOffered, findSkills, folderOfKey, type OfferedSkill } from './find-skills.ts';
import { readArchive, readFolderTree } from './local.ts';
import { hashFiles, hashFolder, type LockRecord } from './locks.ts';
import type { Repository } from './repository.ts';
import { parseRemote, parseSource, type Source } from './source.ts';
import type { FileTree, FolderFiles } from './tree.ts';

/** An offered skill, ready to be installed. */
export interface LoadedSkill extends OfferedSkill {
  /** A folder that holds its files until the offer is closed, for reading only. It is written when first asked for. */
  unpack(): string;
  content: FolderContent;
  leftOut: readonly string[];
  /** Absent for an archive, which cannot be fetched again. */
  record?: LockRecord;
}

export interface Offer {
  /** For people. It holds no credential. */
  label: string;
  commit?: string;
  /** It is a repository or an archive, and not a folder whose files the user can have looked at. */
  isFetched: boolean;
  skills: readonly OfferedSkill[];
  /** The skill that the source itself is. */
  top?: OfferedSkill;
  notes: readonly string[];
  load(skills: readonly OfferedSkill[], job: JobOptions): Promise<Result<LoadedSkill[]>>;
  close(): void;
}

const MOST_LEFT_OUT_NAMED = 20;

/** A sentence for each file that these skills have in their source and do not get. */
export function describeLeftOut(skills: readonly Pick<LoadedSkill, 'name' | 'leftOut'>[]): string[] {
  const all = skills.flatMap(({ name, leftOut }) => leftOut.map((cause) => `Left out: ${name}/${cause}.`));
  const more = all.length - MOST_LEFT_OUT_NAMED;
  return more > 0 ? [...all.slice(0, MOST_LEFT_OUT_NAMED), `Left out: ${counted(more, 'more file')}.`] : all;
}

export interface SourceChoice {
  source: string;
  /** The folder at which a relative path starts. */
  from: string;
  ref?: string;
}

/** A folder for unpacked skills. It takes away those that ended processes left behind. */
function createScratch(env: Environment) {
  const parent = path.join(cacheFolder(env), 'unpacked');
  fs.mkdirSync(parent, { recursive: true, mode: 0o700 });
  const take = (folder: string) => {
    const lock = tryLock(folder);
    return () => {
      if ('heldBy' in lock) return;
      fs.rmSync(folder, { recursive: true, force: true });
      lock.release();
    };
  };
  for (const name of fs.readdirSync(parent)) take(path.join(parent, path.basename(name, '.lock')))();
  const folder = path.join(parent, randomUUID());
  return { folder, remove: take(folder) };
}

function writeFolder(folder: string, { files, links }: Pick<FolderFiles, 'files' | 'links'>): string {
  const parents = new Set([...files.keys(), ...links.keys()].map((name) => path.dirname(path.join(folder, name))));
  for (const parent of parents) fs.mkdirSync(parent, { recursive: true });
  for (const [name, { bytes, mode }] of files) fs.writeFileSync(path.join(folder, name), bytes, { mode });
  for (const [name, target] of links) createLink(target, path.join(folder, name), { isInner: true });
  return folder;
}

interface Opened extends Pick<Offer, 'label' | 'commit'> {
  tree: FileTree;
  /** The folder of the tree that was asked for. */
  folder?: string;
  origin?: Pick<LockRecord, 'url' | 'localPath' | 'ref' | 'commit'>;
  /** git's id of the whole tree. */
  treeId?: string;
}

export async function offerTree(env: Environment, opened: Opened): Promise<Result<Offer>> {
  const { tree, label, commit, origin } = opened;
  const top = tree.follow(opened.folder ?? '');
  if (top?.kind !== 'folder') return refuse('not_found', `${label} has no folder ${opened.folder}.`);
  const { skills, notes } = await findSkills(tree, top.path, path.basename(label).replace(/\.(git|zip|skill)$/i, ''));
  if (skills.length === 0)
    return refuse('not_found', [`${label} has no ${SKILL_FILE}${top.path && ` in ${top.path}`}.`, ...notes].join(' '));
  const localPath = origin?.localPath;
  const loaded = new Map<OfferedSkill, LoadedSkill>();
  let scratch: ReturnType<typeof createScratch> | undefined;

  function keep(skill: OfferedSkill, { leftOut, borrowed, ...content }: FolderFiles): void {
    const at = folderOfKey(skill.key);
    const place = path.join(String(loaded.size), skill.name);
    const unpack = memoizeLast(() => {
      if (localPath) return path.join(localPath, at);
      scratch ??= createScratch(env);
      return writeFolder(path.join(scratch.folder, place), content);
    });
    const own = [...content.files].flatMap(([name, { bytes }]) => (borrowed.has(name) ? [] : [[name, bytes] as const]));
    const id = commit && (at ? tree.follow(at)?.id : opened.treeId);
    const record = origin && { ...origin, folder: at, hash: hashFiles(own), tree: id };
    loaded.set(skill, { ...skill, unpack, content, leftOut, record });
  }
  async function load(wanted: readonly OfferedSkill[], job: JobOptions): Promise<Result<LoadedSkill[]>> {
    const missing = wanted.filter((skill) => !loaded.has(skill));
    const read = await tree.readFolders(missing.map(({ key }) => folderOfKey(key)));
    if (!read.ok) return read;
    await forEachInJob(job, 'Reading skills', missing, (skill, index) => keep(skill, read.value[index] as FolderFiles));
    return ok(wanted.map((skill) => loaded.get(skill) as LoadedSkill));
  }
  const own = skills.find(({ key }) => folderOfKey(key) === top.path);
  return ok({ label, commit, isFetched: !localPath, skills, top: own, notes, load, close: () => scratch?.remove() });
}

/** One skill's folder is copied as it is, under its own name. `records` are files that only the original may have. */
function offerFolder(env: Environment, folder: string, records: readonly string[]): Offer {
  const name = path.basename(folder);
  const { bytes } = readStart(path.join(folder, SKILL_FILE), LIMITS.frontmatterBytes);
  const top = { ...describeOffered('.', name, bytes), name };
  async function load(): Promise<Result<LoadedSkill[]>> {
    const content = planFolderCopy(folder, records);
    if (!content.ok) return content;
    const record = { localPath: folder, folder: '', hash: hashFolder(folder) };
    return ok([{ ...top, unpack: () => folder, content: content.value, leftOut: [], record }]);
  }
  return { label: shortPath(env, folder), isFetched: false, skills: [top], top, notes: [], load, close() {} };
}

/** Splits the end of a link at the longest ref that the repository has. */
async function splitLink(repository: Repository, link: string) {
  const steps = link.split('/');
  for (let end = steps.length; end > 1; end--) {
    const ref = steps.slice(0, end).join('/');
    if ((await repository.resolve(ref)).ok) return { ref, folder: steps.slice(end).join('/') };
  }
  return { ref: steps[0], folder: steps.slice(1).join('/') };
}

async function openRepository(
  env: Environment,
  source: Extract<Source, { kind: 'git' }>,
  given: string | undefined,
  job: JobOptions,
): Promise<Result<Offer>> {
  const { remote } = source;
  const link = source.refAndFolder?.replace(/^refs\/(heads|tags)\//, '');
  const refs = link ? [link.split('/')[0], ...(given ? [given] : [])] : [given ?? source.ref];
  const fetched = await fetchRepository(env, remote, { ...job, refs });
  if (!fetched.ok) return fetched;
  const repository = fetched.value;
  const place = link ? await splitLink(repository, link) : source;
  const wanted = given ?? place.ref;
  const resolved = await repository.resolve(wanted);
  if (!resolved.ok) return resolved;
  const { commit, kind } = resolved.value;
  const ref = kind === 'commit' ? commit : wanted === 'HEAD' ? undefined : wanted?.replace(/^refs\/(heads|tags)\//, '');
  const { tree, treeId } = await repository.treeWithId(commit);
  const [label, origin] = [remote.github ?? remote.url, { url: remote.url, ref, commit }];
  return offerTree(env, { tree, treeId, folder: place.folder, label, commit, origin });
}

/** With `looksInside`, a folder that is a skill itself is searched for more. */
export async function openSource(
  env: Environment,
  { source: text, from, ref }: SourceChoice,
  { looksInside = false, records = [], ...job }: JobOptions & { looksInside?: boolean; records?: readonly string[] },
): Promise<Result<Offer>> {
  const parsed = parseSource(env, text, from);
  if (!parsed.ok) return parsed;
  const source = parsed.value;
  if (source.kind === 'git') return openRepository(env, source, ref, job);
  const label = shortPath(env, source.path);
  if (ref !== undefined) {
    const remote = parseRemote(source.path);
    if (!tryStat(path.join(source.path, '.git')))
      return refuse('usage', `${label} is no repository, so it has no ref.`);
    return remote.ok ? openRepository(env, { kind: 'git', remote: remote.value }, ref, job) : remote;
  }
  const isArchive = source.kind === 'archive';
  if (!isArchive && !looksInside && tryStat(path.join(source.path, SKILL_FILE))?.isFile())
    return ok(offerFolder(env, source.path, records));
  const tree = await (isArchive ? readArchive : readFolderTree)(source.path, job);
  const origin = isArchive ? undefined : { localPath: source.path };
  return tree.ok ? offerTree(env, { tree: tree.value, label, origin }) : tree;
}
