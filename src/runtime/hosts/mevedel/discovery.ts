// Where niwa looks for skills, its bundled ones included, and how it tells apart skills of one name.

import fs from 'node:fs';
import path from 'node:path';
import { digestOf, resolveLinks } from '../../disk/files.ts';
import { groupBy } from '../../model/collections.ts';
import { briefPath, type Environment, isInside, xdgFolder } from '../../model/environment.ts';
import { builtInSkill, type FoundSkill, isBundled, type Metadata, realFileOf } from '../../model/skill.ts';
import { cachedForInput } from '../../scan/cache.ts';
import type { DiscoveryDescription, HostRoot, Scan } from '../../scan/discovery.ts';
import { blockedRoot } from '../../scan/root-scan.ts';
import { unseenProblem } from '../../scan/unseen.ts';
import { asPaths } from '../../scan/walk.ts';
import { FORMER_FOLDER, findWorkspace, LABEL, OWN_FOLDER } from './outline.ts';

/** What niwa takes from a file beyond the usual. */
export interface Reading extends Metadata {
  /** Why its own fields keep it out of the catalog. */
  unlisted?: 'manual' | 'dormant';
  /** The names after each `!$` in its body. */
  requires?: readonly string[];
}

interface SkillData extends Pick<Reading, 'unlisted' | 'requires'> {
  /** How the state file names it. A bundled skill whose file was not found has no key. */
  key?: string;
  /** The `addressDigest` of its file. */
  digest?: string;
  /** For such a skill, the size of its entry's description, and whether that is only a part of the whole. */
  estimate?: { length: number; isCapped: boolean };
}

export const dataOf = ({ hostData }: FoundSkill) => hostData as SkillData;

function findRoots(env: Environment): HostRoot[] {
  const rootsIn = (...folders: string[]) =>
    Object.entries({ project: findWorkspace(env), user: env.home }).flatMap(([scope, base]) =>
      base
        ? folders.map((folder) => ({ scope, source: folder.slice(1), path: path.join(base, folder, 'skills') }))
        : [],
    );
  const roots = rootsIn(OWN_FOLDER, '.agents');
  // A link between the old folder and a new one loses nothing.
  const isLinked = (root: HostRoot) =>
    fs.existsSync(root.path) && roots.some((other) => resolveLinks(other.path) === resolveLinks(root.path));
  const former = rootsIn(FORMER_FOLDER).filter((root) => !isLinked(root));
  return [...roots, ...former.map((root) => ({ ...root, isRare: true, problem: formerRootProblem(env, root.path) }))];
}

const formerRootProblem = (env: Environment, root: string) =>
  unseenProblem(
    'former_root',
    `mevedel is now called ${LABEL}, and no longer reads ${briefPath(env, root)}.`,
    `Move its skills to ${briefPath(env, path.join(root, '../..', OWN_FOLDER, 'skills'))}.`,
  );

/** Where straight, Doom, Elpaca and package.el keep a package's source, below Emacs's own folder. */
const PACKAGE_FOLDERS = ['straight/repos', '.local/straight/repos', 'elpaca/sources', 'elpaca/repos', 'elpa'];

function findBundledFolder({ env, scanner }: Scan): string | undefined {
  const loadPath = env.isThrowaway ? [] : (env.variables.EMACSLOADPATH?.split(path.delimiter) ?? []);
  const installed = [path.join(env.home, '.emacs.d'), path.join(xdgFolder(env, 'XDG_CONFIG_HOME', '.config'), 'emacs')]
    .filter((emacs) => scanner.tryStat(emacs))
    .flatMap((emacs) =>
      PACKAGE_FOLDERS.flatMap((below) => ['niwa.el', 'niwa'].map((name) => path.join(emacs, below, name))),
    );
  const source = [...loadPath.filter(path.isAbsolute), ...installed].find(
    (folder) => scanner.tryStat(path.join(folder, 'niwa.el')) && scanner.tryStat(path.join(folder, 'skills')),
  );
  return source && path.join(resolveLinks(source), 'skills');
}

/** niwa's bundled skills in its order, each with the size of what it sends. One without a size is only for the user. */
const BUNDLED: readonly [id: string, length?: number, isCapped?: true][] = [
  ['analyze-log'],
  ['artifact-dashboard', 114, true],
  ['artifact-data-table', 160, true],
  ['artifact-design', 130, true],
  ['artifact-diagramming', 157, true],
  ['artifact-doc', 129, true],
  ['artifact-explainer', 141, true],
  ['artifact', 155],
  ['clean-work'],
  ['frontend', 112, true],
  ['git-worktree', 88],
  ['learn', 87],
  ['pair'],
  ['review'],
  ['schedule', 82],
  ['shared-whiteboard', 109, true],
];

const estimatedSkills = () =>
  BUNDLED.map(([id, length, isCapped = false], index) => {
    const data: SkillData = length ? { estimate: { length, isCapped } } : { unlisted: 'manual' };
    return builtInSkill(LABEL, id, index, data);
  });

export const isSameRoot = (a: FoundSkill, b: FoundSkill | undefined) => a.scope === b?.scope && a.source === b.source;

const sourceWord = ({ source }: FoundSkill) => source;
const scopeWord = ({ scope }: FoundSkill) => (scope === 'project' ? 'local' : 'global');

/** The shortest prefix that tells a skill from the user's other copies: its source, else its scope, else both. */
function choosePrefix(skill: FoundSkill, namesakes: readonly FoundSkill[]): string {
  if (isBundled(skill)) return 'bundled';
  const unique = [sourceWord, scopeWord].find((word) =>
    namesakes.every((namesake) => namesake === skill || isBundled(namesake) || word(namesake) !== word(skill)),
  );
  return unique?.(skill) ?? `${scopeWord(skill)}-${sourceWord(skill)}`;
}

/** Where several roots have a valid skill of one name, the first copy in each root gets a prefix. */
function prefixSharedNames(skills: readonly FoundSkill[]): void {
  const valid = skills.filter((skill) => skill.valid);
  for (const copies of groupBy(valid, ({ id }) => id).values()) {
    if (copies.length === 1) continue;
    // A root's skills are found together, so its copies are neighbours.
    const namesakes = copies.filter((copy, index) => !isSameRoot(copy, copies[index - 1]));
    if (namesakes.length > 1)
      for (const skill of namesakes) skill.name = `${choosePrefix(skill, namesakes)}:${skill.id}`;
  }
}

export const DIGEST_LENGTH = 64;

/** What follows the @ in the address that niwa gives the model for a skill's file. */
export const addressDigest = (file: string) => digestOf(`file:${file}`).slice(-DIGEST_LENGTH);

/** They are cached as one text, which spares a warm run the loading of node:crypto. */
function addDigests(env: Environment, skills: readonly FoundSkill[]): void {
  const files = skills.map(realFileOf);
  const all = cachedForInput(env, `niwa digests ${env.project}`, files.join('\0'), () =>
    files.map(addressDigest).join(''),
  );
  skills.forEach((skill, at) => {
    dataOf(skill).digest = all.slice(at * DIGEST_LENGTH, (at + 1) * DIGEST_LENGTH);
  });
}

export const discovery: DiscoveryDescription<HostRoot, Reading> = {
  roots: findRoots,
  async pluginRoots(scan) {
    const folder = findBundledFolder(scan);
    return folder ? [{ scope: 'bundled', source: LABEL, path: folder }] : [];
  },
  walk: {
    links: 'files',
    order: 'deepest-first',
    rootFile: 'first',
    fileNameCase: 'any',
    compareNames: asPaths,
  },
  frontmatter: () => import('./metadata.ts'),
  checkRoot(root) {
    const workspace = path.join(root.path, '../..');
    if (root.scope !== 'project' || root.problem || isInside(resolveLinks(workspace), resolveLinks(root.path))) return;
    return blockedRoot(root, 'a link leads from it out of the project', 'Put the real folder in the project.');
  },
  adjustSkills(root, { env }) {
    const workspace = findWorkspace(env);
    const below = workspace && isInside(workspace, root.path) ? path.relative(workspace, root.path) : undefined;
    return (skill, _file, { unlisted, requires }) => {
      // In the workspace a key is the path as it was found, so that it holds in every checkout.
      const key = below ? `workspace:${below}${skill.path.slice(root.path.length)}` : `file:${realFileOf(skill)}`;
      // Emacs writes a path with forward slashes on Windows too.
      skill.hostData = { key: key.replaceAll(path.sep, '/'), unlisted, requires } satisfies SkillData;
      return skill;
    };
  },
  finish(found, { env }, roots) {
    addDigests(env, found.skills);
    const skills = roots.some(({ root }) => isBundled(root)) ? found.skills : found.skills.concat(estimatedSkills());
    prefixSharedNames(skills);
    return { skills };
  },
};
