// The scan of one root: check it, walk it, read its skill files, and search what the host skips.
import path from 'node:path';
import { ancestorsOf, resolveLinks } from '../disk/files.ts';
import { shortPath } from '../model/environment.ts';
import { LIMITS } from '../model/limits.ts';
import type { Problem } from '../model/problem.ts';
import { errorMessage } from '../model/result.ts';
import { type Diagnostic, type FoundSkill, foundSkill, type Metadata, type Root, type Unseen } from '../model/skill.ts';
import { formatNumber } from '../model/wording.ts';
import type { TextFindings } from './content.ts';
import { diagnoseDamage, findDamage } from './damage.ts';
import type { DiscoveryDescription, HostRoot, Scan, ScannedRoot } from './discovery.ts';
import { FileTable, MetadataTable, type Reader } from './file-table.ts';
import { Lister, type Listing, TooManyEntries } from './listing.ts';
import type { Scanner } from './scanner.ts';
import { readStrays, readUnseen, type SkippedFile, searchSkippedFolders, UNSEEN } from './unseen.ts';
import { enclosingSkill, idOfFile, type WalkedFile, Walker } from './walk.ts';

interface DescribedHost<R extends HostRoot, Reading extends Metadata> extends DiscoveryDescription<R, Reading> {
  label: string;
  reader(): Promise<Reader<Reading>>;
}

export function mayExist(scanner: Scanner, root: Root): boolean {
  try {
    return scanner.lstat(root.path) !== undefined;
  } catch {
    // The walk meets the same failure, and reports it.
    return true;
  }
}

function diagnostic(
  { path, scope, source }: Root,
  code: Diagnostic['code'],
  message: string,
  remedy: string,
): Diagnostic {
  return { path, scope, source, code, severity: 'error', message, remedy };
}

export const blockedRoot = (root: Root, cause: string, remedy: string) =>
  diagnostic(root, 'blocked_path', `No skill in this root is read: ${cause}.`, remedy);

const unreadableRoot = (root: Root, error: unknown) =>
  diagnostic(
    root,
    'read_failed',
    `No skill in this root is read: ${errorMessage(error)}.`,
    error instanceof TooManyEntries
      ? 'The agent may read further, so its catalog may differ. Move some entries out.'
      : 'Check that each part of its path is a folder that you may read.',
  );

const unfinishedRoot = (host: string, root: Root, stoppedAt: string) =>
  diagnostic(
    root,
    'read_failed',
    `This root has more than the ${formatNumber(LIMITS.foldersPerRoot)} folders that skilltop searches. Skills from ${path.relative(root.path, stoppedAt)} onwards are missing here.`,
    `${host} has no such limit, so its catalog may differ. Move large folders, or links to them, out of the root.`,
  );

/** A file where the root or a folder above it should be is most often a link that did not survive. */
function checkIsNoFile(scanner: Scanner, root: Root): Diagnostic | undefined {
  const entry = ancestorsOf(root.path).find((each) => scanner.tryStat(each));
  if (!entry || !scanner.tryStat(entry)?.isFile()) return undefined;
  const damage = diagnoseDamage(entry, (target) => /[./]|^skills$/.test(target));
  if (damage?.code !== 'link_as_text' && damage?.code !== 'shortcut') return undefined;
  const subject = entry === root.path ? 'it' : shortPath(scanner.env, entry);
  return blockedRoot(root, subject + damage.message.slice('It'.length, -1), damage.remedy);
}

function checkIsFolder(scanner: Scanner, root: Root): Diagnostic | undefined {
  const target = scanner.tryStat(root.path);
  if (target?.isFile() && root.scope === 'plugin')
    return blockedRoot(root, 'its plugin names this file where a folder belongs', 'Name its folder in the manifest.');
  if (target && !target.isDirectory()) return blockedRoot(root, 'it is not a folder', 'Replace it with a folder.');
  if (!target && scanner.tryLstat(root.path)?.isSymbolicLink())
    return blockedRoot(root, 'it is a link that leads nowhere', 'Point it at a folder, or remove it.');
  return undefined;
}

export const emptyRoot = <R extends Root>(root: R, exists: boolean, ...diagnostics: Diagnostic[]): ScannedRoot<R> => ({
  root,
  exists,
  skills: [],
  unseen: [],
  diagnostics,
});

const tableName = (kind: string, host: string, root: Root) => `${kind} ${host} ${root.source} ${root.path}`;

/** `realRoots` gives the real paths of all the host's roots. */
export async function scanRoot<R extends HostRoot, Reading extends Metadata>(
  host: DescribedHost<R, Reading>,
  scan: Scan,
  root: R,
  realRoots: () => readonly string[],
  wanted: 'all' | 'unseen only' = 'all',
): Promise<ScannedRoot<R>> {
  const { env, scanner, depth, notes } = scan;
  const { label } = host;
  const rules = root.walk ?? host.walk ?? {};
  const listings = scanner.table<Listing>(tableName('folders', label, root), root.path);
  const walker = new Walker(label, root.path, scanner, listings);
  let files: WalkedFile[];
  try {
    const refusal = checkIsNoFile(scanner, root) ?? host.checkRoot?.(root, scan) ?? checkIsFolder(scanner, root);
    if (refusal) return emptyRoot(root, true, refusal);
    files = typeof rules === 'function' ? rules(walker) : walker.walk(root.path, rules);
  } catch (error) {
    return emptyRoot(root, true, unreadableRoot(root, error));
  } finally {
    listings.save();
  }

  const { hostLimit, stoppedAt, skippedFiles } = walker;
  if (hostLimit) {
    notes.push(
      `${shortPath(env, root.path)} has more than the ${formatNumber(hostLimit.most)} ${hostLimit.of} that ${label} searches in a root. Any skills past them are unseen.`,
    );
  }
  const skills = wanted === 'all' ? await readSkills(host, scan, root, files, skippedFiles) : [];
  if (depth === 'full') await addTextFindings(host, scanner, root, skills);
  const unseen = await findUnseen(host, scan, root, walker, realRoots);
  return { root, exists: true, skills, unseen, diagnostics: stoppedAt ? [unfinishedRoot(label, root, stoppedAt)] : [] };
}

/** A file that proves to be unseen is added to `skipped`. */
async function readSkills<R extends HostRoot, Reading extends Metadata>(
  host: DescribedHost<R, Reading>,
  scan: Scan,
  root: R,
  files: readonly WalkedFile[],
  skipped: SkippedFile[],
): Promise<FoundSkill[]> {
  const { label, frontmatter } = host;
  if (root.problem) {
    for (const { folder, path, isPage } of files)
      skipped.push({ id: folder.name, path, problem: root.problem, needsDescription: isPage });
    return [];
  }
  const adjust = await host.adjustSkills?.(root, scan, files);
  const table = new MetadataTable(scan.scanner, tableName('frontmatter', label, root), host.reader, root.path);
  const idIsName = typeof frontmatter === 'function' || frontmatter.id === 'name';
  // A root with several walks may give two files the same key, so there the cache goes by path.
  const cacheKey = typeof root.walk === 'function' ? 'path' : 'key';
  const skills: FoundSkill[] = [];
  for (const file of files) {
    const { path, fingerprint, folder } = file;
    let reading: Reading;
    try {
      reading = table.get(file[cacheKey], fingerprint) ?? (await table.read(file[cacheKey], fingerprint, path));
    } catch (error) {
      skipped.push({ id: idOfFile(file), path, problem: UNSEEN.unreadable(label, error) });
      continue;
    }
    const skill = foundSkill(root, file, (idIsName && reading.name) || folder.name, reading);
    const outer = enclosingSkill(folder);
    // The outer skill's ref is this one's, with the outer folder's key at its end.
    if (outer) skill.hints = [...skill.hints, nestedSkillHint(label, skill.ref.slice(0, -file.key.length) + outer.key)];
    const adjusted = adjust ? adjust(skill, file, reading) : skill;
    if (adjusted && 'ref' in adjusted) skills.push(adjusted);
    else if (adjusted) skipped.push({ id: idOfFile(file), path, problem: adjusted });
  }
  table.save();
  return skills;
}

const nestedSkillHint = (host: string, outerRef: string): Problem => ({
  code: 'nested_skill',
  severity: 'note',
  message: `It lies inside the skill ${outerRef}, and ${host} counts it as a skill of its own.`,
});

/** Adds the problems that only a whole file reveals. None of them changes a verdict. */
async function addTextFindings(
  { label, checkText }: Pick<DescribedHost<HostRoot, Metadata>, 'label' | 'checkText'>,
  scanner: Scanner,
  root: Root,
  skills: readonly FoundSkill[],
): Promise<void> {
  const load = async () => (await import('./content.ts')).textChecker(checkText);
  const table = new FileTable<TextFindings>(scanner, tableName('text', label, root), load, root.path);
  for (const skill of skills) {
    const { ref, fingerprint, path } = skill;
    let findings: TextFindings;
    try {
      findings = table.get(ref, fingerprint) ?? (await table.read(ref, fingerprint, path));
    } catch (error) {
      findings = { unchecked: errorMessage(error) };
    }
    const { issue, hint, unchecked } = findings;
    // Where the frontmatter cannot be read, that is the fault to mend first.
    const isWorthAdding = (issue || hint) && !skill.issues.some(isFrontmatterError) && !findDamage(skill);
    if (issue && isWorthAdding) skill.issues = [...skill.issues, issue];
    if (hint && isWorthAdding) skill.hints = [...skill.hints, hint];
    if (unchecked) {
      const message = `The body was not checked: ${unchecked}.`;
      skill.hints = [...skill.hints, { code: 'body_not_checked', severity: 'warning', message }];
    }
  }
  table.save();
}

const isFrontmatterError = ({ field, severity }: Problem) => field === 'frontmatter' && severity === 'error';

async function findUnseen(
  { label, reader }: Pick<DescribedHost<HostRoot, Metadata>, 'label' | 'reader'>,
  { scanner, depth }: Scan,
  root: Root,
  { skippedFiles, skippedFolders, strays, searched }: Walker,
  realRoots: () => readonly string[],
): Promise<Unseen[]> {
  // A cache table forgets what a scan did not use. So where a full scan searches more folders, each depth has its own
  // tables, or a head scan would discard the work of a full one.
  const few = skippedFolders.filter(({ isOneOfMany }) => !isOneOfMany);
  const folders = depth === 'full' ? skippedFolders : few;
  const kind = few.length < skippedFolders.length ? `${depth} unseen` : 'unseen';
  let files = skippedFiles;
  if (folders.length > 0) {
    // A root that lies inside this one has its own scan.
    const realRoot = resolveLinks(root.path);
    for (const other of realRoots()) if (other !== realRoot) searched.add(other);
    const listings = scanner.table<Listing>(tableName(`${kind} folders`, label, root), root.path);
    files = files.concat(searchSkippedFolders(scanner, new Lister(scanner, listings), folders, searched));
    listings.save();
  }
  let unseen: Unseen[] = [];
  if (files.length > 0) {
    const table = new MetadataTable(scanner, tableName(`${kind} files`, label, root), reader, root.path);
    unseen = await readUnseen(files, root, table);
    table.save();
  }
  if (strays.length > 0) {
    const load = async () => (await import('./strays.ts')).examineStray;
    const table = new FileTable(scanner, tableName('strays', label, root), load, root.path);
    unseen = unseen.concat(await readStrays(scanner, label, strays, root, table));
    table.save();
  }
  return unseen.sort((a, b) => (a.path < b.path ? -1 : 1));
}
