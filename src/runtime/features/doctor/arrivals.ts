// What would keep the skills that a plan brings in from working, in the places where it puts them.

import path from 'node:path';
import type { LibraryView } from '../../catalog/view.ts';
import { resolveLinks } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { LIMITS } from '../../model/limits.ts';
import type { FolderContent, PlannedMove } from '../../model/plan.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { counted } from '../../model/wording.ts';
import { analyzeFile } from './analyze.ts';
import { describeCode } from './codes.ts';
import { checkLoading } from './load-checks.ts';
import { DISK, type Files } from './named-files.ts';
import type { CheckedFile } from './types.ts';

const MOST_NOTES = 6;

type Content = FolderContent & { linkTo?: string };

/** The disk as it will be once these folders and links are made. */
function plannedFiles(planned: ReadonlyMap<string, Content>): Files & { realPath(file: string): string } {
  /** A path on the disk as it is now, or planned bytes, or a planned folder. */
  function locate(given: string, linksLeft = 8): string | Buffer | { isFolder: boolean } {
    const file = path.resolve(given);
    let folder = file;
    while (!planned.has(folder) && folder !== path.dirname(folder)) folder = path.dirname(folder);
    const { linkTo, copyOf, without = [], files, links } = planned.get(folder) ?? {};
    if (!planned.has(folder) || linksLeft === 0) return file;
    const name = path.relative(folder, file).replaceAll(path.sep, '/');
    const isAt = (entry: string) => `${name}/`.startsWith(`${entry}/`);
    if (linkTo !== undefined) return locate(path.resolve(targetOf(folder, linkTo), name), linksLeft - 1);
    for (const [link, target] of links ?? [])
      if (isAt(link)) return locate(path.join(folder, link, '..', target, name.slice(link.length)), linksLeft - 1);
    const bytes = files?.get(name)?.bytes;
    if (bytes) return bytes;
    if (copyOf !== undefined && !without.some(isAt)) return path.join(copyOf, name);
    return { isFolder: [...(files?.keys() ?? [])].some((each) => name === '' || each.startsWith(`${name}/`)) };
  }
  const targetOf = (link: string, linkTo: string) => path.resolve(resolveLinks(path.dirname(link)), linkTo);
  return {
    has(file) {
      const found = locate(file);
      return typeof found === 'string' ? DISK.has(found) : Buffer.isBuffer(found) || found.isFolder;
    },
    list(folder) {
      const found = locate(folder);
      return typeof found === 'string' ? DISK.list(found) : [];
    },
    start(file, most) {
      const found = locate(file);
      return typeof found === 'string' ? DISK.start(found, most) : Buffer.isBuffer(found) ? found : undefined;
    },
    realPath(folder) {
      const { linkTo } = planned.get(folder) ?? {};
      return linkTo === undefined ? folder : resolveLinks(targetOf(folder, linkTo));
    },
  };
}

/**
 * A sentence for each such fault, for those of `hosts` that read the place. `loadView` gives a host's settings, and is
 * called only where they count.
 */
export async function describeArrivals(
  env: Environment,
  { moves = [], done }: { moves?: readonly PlannedMove[]; done: boolean },
  hosts: readonly Host[],
  loadView: (host: Host) => Promise<LibraryView>,
  job: JobOptions,
): Promise<string[]> {
  const planned = new Map(
    moves.flatMap((move) =>
      move.kind !== 'create' || 'bytes' in move.content || 'trashed' in move.content
        ? []
        : [[move.path, move.content as Content] as const],
    ),
  );
  const files = done ? { ...DISK, realPath: resolveLinks } : plannedFiles(planned);
  const roots = new Map(hosts.map((host) => [host, host.roots(env, true).map((root) => root.path)]));
  const [checked, readers] = [[] as CheckedFile[], new Set<Host>()];
  await forEachInJob(job, 'Checking the new skills', [...planned.keys()], async (folder) => {
    const [skillFile, realPath] = [path.join(folder, SKILL_FILE), path.join(files.realPath(folder), SKILL_FILE)];
    const bytes = files.start(skillFile, LIMITS.fileBytes);
    if (!bytes || bytes.length >= LIMITS.fileBytes) return;
    const analysis = await analyzeFile(bytes, skillFile);
    const file: CheckedFile = { path: skillFile, realPath, analysis, verdicts: [], problems: [] };
    for (const host of hosts.filter((each) => roots.get(each)?.includes(path.dirname(folder)))) {
      const metadata = (await host.reader()).readMetadata(skillFile, () => ({ bytes, whole: true }));
      const problems = [...metadata.issues, ...metadata.hints].filter(({ code }) => code === 'miswritten_field');
      file.verdicts.push({ host, path: skillFile, status: 'valid', metadata, problems });
      if ((await host.loading?.())?.readsSettings) readers.add(host);
    }
    checked.push(file);
  });
  const views = await Promise.all([...readers].map(loadView));
  await checkLoading({ env, views, files: () => checked, job }, files);

  const notes = new Set(
    checked
      .flatMap(({ path: file, problems, verdicts }) =>
        [problems, ...verdicts.map((verdict) => verdict.problems)].flat().map(({ code, line, message }) => ({
          entry: describeCode(code),
          text: `${path.basename(path.dirname(file))}${line ? `, line ${line}` : ''}: ${message}`,
        })),
      )
      .filter(({ entry }) => entry?.harm !== 'weak')
      .sort((a, b) => (a.entry?.rank ?? 0) - (b.entry?.rank ?? 0))
      .map(({ text }) => text),
  );
  const rest = notes.size - MOST_NOTES;
  return [...notes].slice(0, MOST_NOTES).concat(rest > 0 ? `The doctor tells of ${counted(rest, 'more fault')}.` : []);
}
