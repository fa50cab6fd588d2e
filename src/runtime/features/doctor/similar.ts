// Reports each pair of skills that do the same job, in a library or at given paths.

import path from 'node:path';
import type { SkillRow } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { tryStat } from '../../disk/files.ts';
import { groupBy } from '../../model/collections.ts';
import { isInside } from '../../model/environment.ts';
import type { Remedy } from '../../model/problem.ts';
import { toTokens } from '../../model/report.ts';
import { counted, listedInFull } from '../../model/wording.ts';
import { fingerprintOf } from '../../scan/fingerprint.ts';
import { linksAmong, linksOf, pairsIn } from '../overlap/overlap.ts';
import { isSkillFile, nameOf, pickPairs } from '../overlap/pairs.ts';
import type { Pair } from '../overlap/types.ts';
import { pluginFinder } from './repository.ts';
import type { CheckedFile, Examination } from './types.ts';

/** One skill of a pair, as a finding tells of it. */
interface Side {
  file: CheckedFile;
  name: string;
  tokens: number;
  /** Absent where no use could be on record. */
  uses?: number;
}

export async function checkSimilarSkills(examination: Examination): Promise<void> {
  const files = examination.files();
  if (files.length < 2) return;
  if (examination.paths) return checkPaths(examination, examination.paths, files);
  const wanted = new Set(files);
  for (const view of examination.views) await checkInstalled(examination, view, wanted);
}

function report({ spare, kept, kind, percent, sharedWords }: Pair<Side>, remedy: Remedy): void {
  const tells = (own: Side, other: Side) => own.file.problems.some((problem) => problem.other === other.file.realPath);
  // Several agents may have both.
  if (tells(spare, kept) || tells(kept, spare)) return;
  const shared = `${percent}% alike${sharedWords.length > 0 ? `, and share the words ${listedInFull(sharedWords)}` : ''}`;
  const likeness = {
    equal: `${spare.name} has the same description and instructions as ${kept.name}.`,
    backup: `${spare.name} looks like a stale backup of ${kept.name}: they are ${shared}.`,
    similar: `${spare.name} and ${kept.name} seem to do the same job: they are ${shared}.`,
  }[kind];
  const weigh = ({ name, tokens, uses }: Side) =>
    `${name} costs about ${counted(tokens, 'token')}${uses === undefined ? '' : ` and has ${counted(uses, 'use')}`}`;
  const message = `${likeness} ${weigh(spare)}; ${weigh(kept)}.`;
  const [own, other] = kept.file.isNamed && !spare.file.isNamed ? [kept, spare] : [spare, kept];
  own.file.problems.push({ severity: 'note', code: 'similar_skill', message, remedy, other: other.file.realPath });
}

async function checkInstalled({ set, job }: Examination, given: LibraryView, wanted: ReadonlySet<CheckedFile>) {
  const { host, env, discovery, report: scale } = given;
  const links = await linksOf(given, job);
  const isWanted = (row: SkillRow) => wanted.has(set.at(row.path));
  // The records of use may be large, so they are read only for a library that may have a pair.
  const { textOf, links: near } = links;
  if (new Set(textOf).size === textOf.length && !near.some((each) => each.some(([, , strength]) => strength))) return;
  const usage =
    given.usage ??
    (await (await import('../usage/read.ts')).readUsage(host, env, discovery, { ...job, now: Date.now() }));
  const pairs = pairsIn(usage && !given.usage ? { ...given, usage } : given, links, isWanted);
  for (const { spare, kept, ...pair } of pairs) {
    const sideOf = ({ path, id, key, decision, use }: SkillRow): Side => ({
      file: set.at(path),
      name: spare.id === kept.id ? key : id,
      tokens: toTokens(decision.cost ?? decision.needs ?? 0, scale),
      uses: use?.count,
    });
    const remedy = { kind: 'keep-one', spare: spare.key, kept: kept.key, host: host.shortName } as const;
    report({ ...pair, spare: sideOf(spare), kept: sideOf(kept) }, remedy);
  }
}

/** The folders such as .claude that a file lies in below the given path. A collection may have a tree for each agent. */
const treeOf = (top: string, file: string) =>
  path
    .relative(top, path.dirname(path.dirname(file)))
    .split(path.sep)
    .filter((name) => /^\.[^.]/.test(name))
    .join();

/** As opposed to a folder in which someone has gathered skills from anywhere. */
const isPublished = (folder: string) =>
  ['.claude-plugin', '.agents/plugins', 'LICENSE'].some((name) => tryStat(path.join(folder, name)));

async function checkPaths({ env, name, job }: Examination, paths: readonly string[], files: readonly CheckedFile[]) {
  const skills = files.flatMap((file) => {
    const metadata = file.verdicts.find((verdict) => verdict.metadata?.valid)?.metadata;
    // A mirror may link a SKILL.md to the file of a command or subagent, which is no skill of the collection.
    const stats = metadata && isSkillFile(file.realPath) && tryStat(file.realPath);
    if (!stats) return [];
    const top = paths.find((given) => isInside(given, file.path)) ?? '';
    const { realPath } = file;
    const [tree, fingerprint] = [treeOf(top, file.path), fingerprintOf(stats)];
    return { file, top, tree, realPath, fingerprint, name: nameOf(file.path), description: metadata.description };
  });
  type Found = (typeof skills)[number];
  // One folder name in several places of a collection is a mirror or a translation, and one of them stands for all.
  const originals = Array.from(
    groupBy(skills, ({ top, name }) => `${top}\0${name}`).values(),
    (mirrors) =>
      mirrors.sort((a, b) => a.tree.length - b.tree.length || a.realPath.length - b.realPath.length)[0] as Found,
  );
  const findPlugin = pluginFinder();
  const pluginOf = ({ realPath }: Found) => findPlugin(path.dirname(realPath))?.folder;
  const pairs = pickPairs(originals, await linksAmong(env, name, originals, job), {
    counts: () => true,
    areExempt: (a, b) => a.top === b.top && a.tree !== b.tree,
    sharedSource(a, b) {
      if (pluginOf(a) !== undefined && pluginOf(a) === pluginOf(b)) return 'plugin';
      return a.top === b.top && isPublished(a.top) ? 'collection' : undefined;
    },
  });
  for (const { spare, kept, ...pair } of pairs) {
    const sideOf = ({ file, top, name, description }: Found): Side => ({
      file,
      name: spare.name === kept.name ? path.relative(path.dirname(top), path.dirname(file.path)) : name,
      tokens: toTokens(name.length + description.length, { unit: 'chars' }),
    });
    const remedy = 'Keep one, or say in each description when to use it and not the other.';
    report({ ...pair, spare: sideOf(spare), kept: sideOf(kept) }, remedy);
  }
}
