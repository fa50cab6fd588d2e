import path from 'node:path';
import { loadViews, otherHosts } from '../agents/views.ts';
import type { Row } from '../catalog/rows.ts';
import type { LibraryView, Setting } from '../catalog/view.ts';
import type { Environment } from '../environment.ts';
import { readStart, statOrNothing } from '../files.ts';
import type { Host } from '../hosts/host.ts';
import { HOSTS } from '../hosts/index.ts';
import { LIMITS } from '../limits.ts';
import { type Fingerprint, NEAR_MISS } from '../model/skill.ts';
import { ok, type Result } from '../result.ts';
import type { CacheTable } from '../skills/cache.ts';
import { fingerprintOf, isSettled } from '../skills/fingerprint.ts';
import { Scanner } from '../skills/scanner.ts';
import { counted } from '../wording.ts';
import { missingFiles, type ScriptCache, unrunnableScripts } from './assets.ts';
import { remarkOnCopies, remarkOnNamesakes } from './copies.ts';
import { brokenDependencies, namesAmong, namesIn } from './dependencies.ts';
import { findingsOf, rankOf } from './findings.ts';
import { faultySettings, installedFiles } from './installed.ts';
import type { CheckedFile, Checkup, Examination, Finding, Sighting } from './types.ts';
import { filesAt } from './uninstalled.ts';

/** Full scans of the selected host, which comes first, and of every other that is present. */
export const viewsForCheckup = (setting: Setting) =>
  loadViews([setting.host, ...otherHosts(setting)], setting, 'full') as Promise<[LibraryView, ...LibraryView[]]>;

export interface Scope {
  /** Only these rows of the first view, which then count as named. */
  rows?: readonly Pick<Row, 'path'>[];
  /** Every view's files are checked, and every view's errors count. */
  forAllHosts?: boolean;
}

/** Checks the library of the first view. The others say what each fault does to their agents. */
export async function checkLibrary(
  views: readonly [LibraryView, ...LibraryView[]],
  { rows, forAllHosts }: Scope = {},
): Promise<Checkup> {
  const [{ env }] = views;
  const judging = forAllHosts ? views : views.slice(0, 1);
  const judges = judging.map(({ host }) => host);
  const set = installedFiles(views);
  const judged = () =>
    set.files.filter(
      ({ sightings, remarks }) => remarks.length > 0 || sightings.some(({ host }) => judges.includes(host)),
    );
  await inspect(env, `${judges.map(({ id }) => id)} ${env.project}`, judged());
  for (const view of judging) {
    remarkOnCopies(view, set);
    const brokenIn = brokenDependencies(namesIn(view, set));
    for (const file of set.files.filter(({ examination }) => examination?.marks.length))
      file.sightings.find(({ host }) => host === view.host)?.remarks.push(...brokenIn(file));
  }
  if (!rows) {
    const notes = judging.flatMap(({ inventory }) => inventory.notes ?? []);
    const unchecked = set.files.filter(({ sightings }) => sightings.length > 0).length - judged().length;
    if (unchecked > 0)
      notes.push(`Only other agents read ${counted(unchecked, 'more file')}. --host all checks those too.`);
    return checkupOf(judges, [...judged(), ...judging.flatMap(faultySettings)], notes);
  }
  const named = new Set(rows.flatMap((row) => (row.path ? set.at(row.path) : [])));
  for (const file of named) file.isNamed = true;
  return checkupOf(judges, [...named]);
}

/** The findings of one file for one agent, without reading the rest of the library. Its other copies are not compared. */
export async function findingsIn(view: LibraryView, path: string): Promise<Finding[]> {
  const set = installedFiles([view]);
  const file = set.at(path);
  await inspect(view.env, 'one file', [file]);
  if (file.examination?.marks.length) file.sightings[0]?.remarks.push(...brokenDependencies(namesIn(view, set))(file));
  return findingsOf(file, [view.host]);
}

/** The gravest first. A finding that has only moved to another line is not new. */
export function findingsAdded(earlier: readonly Finding[], later: readonly Finding[]): Finding[] {
  const keyOf = ({ code, message, excerpt }: Finding) => `${code} ${excerpt?.text ?? message}`;
  const known = new Set(earlier.map(keyOf));
  return later.filter((finding) => !known.has(keyOf(finding))).sort((a, b) => rankOf(a) - rankOf(b));
}

/** Checks skill files, skill folders and repositories by every host's reading rules. No setting has a part in it. */
export async function checkPaths(
  env: Environment,
  places: readonly string[],
  judges: readonly Host[] = HOSTS,
): Promise<Result<Checkup>> {
  const hosts = [...judges, ...HOSTS.filter((host) => !judges.some(({ id }) => id === host.id))];
  const found = await filesAt(places, hosts, new Scanner(env));
  if (!found.ok) return found;
  const files = found.value;
  await inspect({ ...env, project: undefined }, places.join('\n'), files);
  remarkOnNamesakes(env, files);
  const brokenIn = brokenDependencies(namesAmong(files));
  for (const file of files) file.remarks.push(...brokenIn(file));
  return ok(checkupOf(judges, files));
}

function checkupOf(judges: readonly Host[], files: readonly CheckedFile[], notes: readonly string[] = []): Checkup {
  const byFile = files.map((file) => findingsOf(file, judges)).filter((findings) => findings.length > 0);
  const gravest = new Map(byFile.map((findings) => [findings, Math.min(...new Set(findings.map(rankOf)))]));
  byFile.sort((a, b) => (gravest.get(b) ?? 0) - (gravest.get(a) ?? 0));
  return { judges, files, findings: byFile.flat(), notes };
}

/** A link may lead to any file, and only Markdown is skilltop's to quote or repair. */
const isMarkdown = (file: string) => /\.md$/i.test(file) || NEAR_MISS.test(path.basename(file));

function fingerprintAt(file: string): Fingerprint | undefined {
  const stats = statOrNothing(file);
  return stats?.isFile() ? fingerprintOf(stats) : undefined;
}

/** Adds to each file what skilltop's own checks find in it and beside it. */
async function inspect(env: Environment, cacheName: string, files: readonly CheckedFile[]): Promise<void> {
  const scanner = new Scanner(env);
  const examinations = scanner.table<Examination>(`doctor files ${cacheName}`);
  const scripts: ScriptCache = scanner.table(`doctor scripts ${cacheName}`);
  for (const file of files) {
    const { realPath } = file;
    const fingerprint = isMarkdown(realPath) ? (file.fingerprint ?? fingerprintAt(realPath)) : undefined;
    if (!fingerprint || fingerprint[1] > LIMITS.fileBytes) continue;
    file.examination =
      examinations.get(realPath, fingerprint) ?? (await examineInto(examinations, realPath, fingerprint));
    if (!file.examination) continue;
    file.remarks.push(...missingFiles(env, file));
    // A command file has no folder of its own, and Windows has no execute bit.
    if (env.platform !== 'win32' && NEAR_MISS.test(path.basename(realPath)))
      file.remarks.push(...unrunnableScripts(scripts, file));
    for (const sighting of file.sightings) remarkOnRequirements(sighting, file.examination);
  }
  await Promise.all([examinations.save(), scripts.save()]);
}

async function examineInto(cache: CacheTable<Examination>, file: string, fingerprint: Fingerprint) {
  const { examine } = await import('./examine.ts');
  const mayBeKept = isSettled(fingerprint, Date.now());
  let bytes: Buffer;
  try {
    ({ bytes } = readStart(file, LIMITS.fileBytes));
  } catch {
    // Its hosts say why it cannot be read.
    return undefined;
  }
  const examination = await examine(bytes);
  return mayBeKept ? cache.fill(file, fingerprint, () => examination) : examination;
}

/** A host that has no such field reads no requirement from it, and says nothing. */
function remarkOnRequirements({ host, metadata, remarks }: Sighting, { requirements }: Examination): void {
  if (!metadata?.valid || metadata.requiredTools.length + metadata.requiredCapabilities.length > 0) return;
  for (const { field, line } of requirements) {
    if (remarks.some((remark) => remark.line === line)) continue;
    remarks.push({ severity: 'note', code: 'foreign_field', message: `${host.label} ignores ${field}.`, line });
  }
}
