// Finds the skills in a source at any depth, each once, and picks those that the user names.
import { posix } from 'node:path';
import { groupBy } from '../../model/collections.ts';
import { LIMITS } from '../../model/limits.ts';
import { didYouMean, nearest } from '../../model/nearest.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { foldText, listed } from '../../model/wording.ts';
import { decodeText } from '../../scan/content.ts';
import { cutAfterFrontmatter, splitFrontmatter } from '../../scan/frontmatter.ts';
import { parseYamlBlock } from '../../scan/yaml.ts';
import { folderNameOf } from '../../settings/skill-lock.ts';
import { below, type FileTree, isAtOrBelow, isUnsafeName, parentOf, type TreeEntry } from './tree.ts';

export interface OfferedSkill {
  /** Its folder in the source, or `.` for the top. It tells namesakes apart. */
  key: string;
  /** Of the folder that it is installed as. */
  name: string;
  /** From its frontmatter, where that can be read. */
  declaredName?: string;
  readDescription(): string | undefined;
  /** The other folders in the source that link to it or hold the same files. */
  copies: string[];
  /** It lies in another skill's folder, and comes with that. */
  isInner: boolean;
}

export const folderOfKey = (key: string) => (key === '.' ? '' : key);

/** The usual way to write a name, which needs no parser. */
const PLAIN_NAME = /^name: +([a-z][a-z\d]*(?:-[a-z\d]+)*) *(?=\n\S|$(?!\n))/m;

function readField(yaml: string, field: string): string | undefined {
  const block = parseYamlBlock(yaml, { lenient: true });
  const value = block.ok ? block.fields[field] : undefined;
  return (typeof value === 'string' && value.trim()) || undefined;
}

/** `folderName` serves where the file has no name that suits a folder. */
export function describeOffered(key: string, folderName: string, bytes: Buffer): OfferedSkill {
  const split = splitFrontmatter(decodeText(cutAfterFrontmatter(bytes) ?? bytes.subarray(0, LIMITS.frontmatterBytes)));
  const yaml = split.kind === 'block' ? split.yaml : '';
  const declaredName = PLAIN_NAME.exec(yaml)?.[1] ?? readField(yaml, 'name');
  // The `skills` installer names the folder so, and finds it again by that.
  const name = declaredName && /^(?=.*[a-z\d])[ -~]+$/i.test(declaredName) ? folderNameOf(declaredName) : folderName;
  return { key, name, declaredName, readDescription: () => readField(yaml, 'description'), copies: [], isInner: false };
}

/** The copy that a collection's author keeps is more likely in plain sight, and near the top. */
const rankOf = (folder: string) => 1000 * Number(/(^|\/)\./.test(folder)) + folder.split('/').length;

async function haveSameFiles(tree: FileTree, skills: readonly OfferedSkill[]): Promise<OfferedSkill[][]> {
  const lists = skills.map(({ key }) => tree.list(folderOfKey(key)));
  const ids = await tree.identify(lists.flatMap(({ entries }) => [...entries.values()]));
  const signatures = lists.map(({ entries, links }) =>
    JSON.stringify([[...links].sort(), Array.from(entries, ([name, entry]) => [name, ids.get(entry)]).sort()]),
  );
  const signatureOf = new Map(skills.map((skill, index) => [skill, `${skill.name} ${signatures[index]}`]));
  return [...groupBy(skills, (skill) => signatureOf.get(skill)).values()];
}

/** The skills at or below `top`, by name. `topName` is what the source itself is called. */
export async function findSkills(tree: FileTree, top: string, topName: string) {
  const isSkipped = (name: string) => name === 'node_modules' || isUnsafeName(name);
  const places = tree.entries.filter(
    ({ kind, path }) => kind !== 'file' && isAtOrBelow(top, path) && !path.split('/').some(isSkipped),
  );
  const fileIn = (folder: string) => {
    const file = tree.follow(below(folder, SKILL_FILE));
    return file?.kind === 'file' && file.size <= LIMITS.fileBytes ? file : undefined;
  };
  const found = [...new Set([top, ...places.map(({ path }) => path)])].filter(fileIn);
  /** A folder that holds only a link to another skill's file is a way to that skill. */
  function realFolderOf(folder: string): string {
    const [own, file] = [(tree.follow(folder) as TreeEntry).path, (fileIn(folder) as TreeEntry).path];
    const isLinked = file !== below(own, SKILL_FILE) && posix.basename(file) === SKILL_FILE;
    return isLinked && tree.list(own).entries.size === 1 ? parentOf(file) : own;
  }
  const byRealFolder = groupBy(found, realFolderOf);
  const folders = [...byRealFolder.keys()].sort((a, b) => rankOf(a) - rankOf(b));
  const texts = await tree.read(folders.map((folder) => fileIn(folder) as TreeEntry));
  const isInSkill = (folder: string): boolean => {
    const parent = parentOf(folder);
    return parent !== top && parent !== '' && (byRealFolder.has(parent) || isInSkill(parent));
  };
  const all = folders.map((folder, index) => ({
    ...describeOffered(folder || '.', posix.basename(folder) || topName, texts[index] as Buffer),
    copies: byRealFolder.get(folder)?.filter((each) => each !== folder) ?? [],
    isInner: isInSkill(folder),
  }));
  all.sort((a, b) => Number(a.isInner) - Number(b.isInner));
  const namesakes = [...groupBy(all, ({ name }) => name).values()].flatMap((same) => (same.length > 1 ? same : []));
  const mirrors = new Set<OfferedSkill>();
  for (const [first, ...rest] of await haveSameFiles(tree, namesakes))
    for (const mirror of rest) {
      first?.copies.push(mirror.key, ...mirror.copies);
      mirrors.add(mirror);
    }
  const amongSkills = new Set(found.map(parentOf));
  const isLinkOut = ({ kind, path }: TreeEntry) =>
    kind === 'link' && amongSkills.has(parentOf(path)) && !byRealFolder.has(parentOf(path)) && !tree.follow(path);
  const linksOut = places.filter(isLinkOut).map(({ path }) => path);
  return {
    skills: all
      .filter((skill) => !mirrors.has(skill))
      .sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name)),
    notes: linksOut.length > 0 ? [`Links that lead out of the source are not followed: ${listed(linksOut)}.`] : [],
  };
}

/** Each is named by its name, by its folder's, or by its path in the source. `./` before a path rules out a name. */
export function pickSkills(skills: readonly OfferedSkill[], names: readonly string[]): Result<OfferedSkill[]> {
  const index = (wordsOf: (skill: OfferedSkill) => (string | undefined)[], fold = foldText) => {
    const pairs = skills.flatMap((skill) => wordsOf(skill).flatMap((word) => (word ? { word, skill } : [])));
    const groups = groupBy(pairs, ({ word }) => fold(word));
    return (word: string) => groups.get(fold(word))?.map(({ skill }) => skill);
  };
  const atPath = index(({ key, copies }) => [key, ...copies], String);
  const byName = index(({ name, declaredName }) => [name, declaredName]);
  const byFolder = index(({ key }) => [posix.basename(key)]);
  const picked = new Set<OfferedSkill>();
  for (const name of names) {
    const path = posix.normalize(name).replace(/\/(SKILL\.md)?$/, '');
    const matches = [
      ...new Set(name.includes('/') ? (atPath(path) ?? byName(name)) : (byName(name) ?? byFolder(name))),
    ];
    const outer = matches.some(({ isInner }) => !isInner) ? matches.filter(({ isInner }) => !isInner) : matches;
    const [skill, ...others] = outer;
    if (!skill) {
      const close = nearest(name, [...new Set(skills.map((each) => each.name))], (each) => [each]);
      return refuse('not_found', `The source has no skill "${name}".${didYouMean(close)}`);
    }
    const paths = outer.map(({ key }) => (key.includes('/') ? key : `./${folderOfKey(key)}`));
    if (others.length > 0)
      return refuse(
        'ambiguous',
        `${outer.length} skills that differ are called "${name}". Name one: ${paths.join(', ')}`,
      );
    picked.add(skill);
  }
  return ok([...picked]);
}
