// Reads the files of one skill or plugin, and finds its powers by the rules of every agent. No setting bears on this.
import { isAscii } from 'node:buffer';
import path from 'node:path';
import { looksPrivate } from '../../changes/reach.ts';
import { childPath, readAt, tryStat, withRegularFile } from '../../disk/files.ts';
import { loadAllHosts } from '../../hosts/index.ts';
import { groupBy, memoize } from '../../model/collections.ts';
import { isInside } from '../../model/environment.ts';
import { formatSize, LIMITS } from '../../model/limits.ts';
import { type FoundPower, POWER_WORDS, type PowerKind } from '../../model/power.ts';
import { errorCode } from '../../model/result.ts';
import { formatNumber } from '../../model/wording.ts';
import { decodeText, isBinary, MARKDOWN_FILE } from '../../scan/content.ts';
import { lineFinder } from '../../scan/frontmatter.ts';
import type { SkillFile, SkillFiles } from '../../scan/skill-files.ts';
import type { Findings, RuledPower, Subject } from './subject.ts';
import { findComments, findDownloadsRun, findInvisible, reveal, type TextMatch } from './texts.ts';

const SCRIPT_FILE = /(?<!\.d)\.(sh|bash|zsh|fish|py|[cm]?[jt]s|rb|pl|php|lua|ps1|bat|cmd|applescript|scpt|exe)$/i;
/** The first bytes of a script, and of a program for Linux or macOS. */
const PROGRAM_START = /^(2321|7f454c46|c[ef]faedfe|cafebabe)/;
const SETTINGS_FILE = /\.(json|toml|ya?ml)$/i;
/** What a plugin's repository holds for people, and no agent is pointed to. */
const FOR_PEOPLE = /^(\.github\/|(readme|changelog|contributing|security|code_of_conduct|license)[^/]*$)/i;
const SAMPLE_BYTES = 32 * 1024;

/** Reads each file once and within the limits, and notes what it leaves out. */
function createReader({ folder, main, planned }: Subject, unread: Map<string, string>) {
  let room: number = LIMITS.auditedBytes;
  const isText = (name: string, bytes: Buffer) =>
    !bytes.includes(0) || name === main || !isBinary(decodeText(bytes), MARKDOWN_FILE.test(name));
  return memoize((name): { bytes: Buffer; isText: boolean } | undefined => {
    const given = planned?.get(name)?.bytes;
    if (given) return { bytes: given, isText: isText(name, given.subarray(0, SAMPLE_BYTES)) };
    try {
      return withRegularFile(childPath(folder, name), (descriptor, size) => {
        const sample = readAt(descriptor, 0, Math.min(size, SAMPLE_BYTES));
        if (!isText(name, sample)) {
          unread.set(name, 'it is binary');
          return { bytes: sample, isText: false };
        }
        const most = Math.max(Math.min(size, name === main ? LIMITS.fileBytes : LIMITS.readerBytes, room), 0);
        const bytes = most > sample.length ? readAt(descriptor, 0, most) : sample;
        room -= bytes.length;
        if (bytes.length < size) unread.set(name, `only its first ${formatSize(bytes.length)} are read`);
        return { bytes, isText: true };
      });
    } catch (error) {
      unread.set(name, `it cannot be read (${errorCode(error) ?? 'it is no regular file'})`);
      return undefined;
    }
  });
}

async function findInFile(
  { name, isExecutable }: SkillFile,
  { bytes, isText }: { bytes: Buffer; isText: boolean },
  { main, isSkill }: Subject,
): Promise<FoundPower[]> {
  const isMain = isSkill && name === main;
  const isMarkdown = isMain || MARKDOWN_FILE.test(name);
  const isOnPath = isExecutable && name.startsWith('bin/');
  const isProgram = SCRIPT_FILE.test(name) || isOnPath || PROGRAM_START.test(bytes.toString('hex', 0, 4));
  const found: FoundPower[] = [];
  if (isProgram && !isMarkdown && bytes.length > 0)
    found.push({ kind: 'script', when: 'on_request', file: name, text: name });
  if (!isText) return found;

  const text = decodeText(bytes)
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n');
  const lineAt = lineFinder(text);
  const as = (kind: PowerKind, when: FoundPower['when'], matches: TextMatch[]) =>
    matches.map(({ offset, ...match }): FoundPower => ({ kind, when, file: name, line: lineAt(offset), ...match }));
  const isSettings = SETTINGS_FILE.test(name);
  const when = isMain ? 'load' : 'on_request';
  return found.concat(
    as('hidden_text', when, isMarkdown ? await findComments(text) : []),
    as('hidden_text', when, isAscii(bytes) ? [] : findInvisible(text, !isSettings)),
    // In JSON, one that acts is part of a hook or a server, and is found there.
    as('remote_code', 'on_request', name.endsWith('.json') ? [] : findDownloadsRun(text)),
  );
}

/** Makes an agent's powers fit to show, and notes the downloads that they run. */
export const finishPowers = (powers: readonly FoundPower[], unread = new Map<string, string>()): RuledPower[] =>
  withinLimits(powers, unread).map((power) => {
    const runs = ['command', 'hook', 'server'].includes(power.kind) ? findDownloadsRun(power.text) : [];
    return runs.length > 0 ? { ...power, downloads: runs.map(({ text }) => text) } : power;
  });

function withinLimits(powers: readonly FoundPower[], unread: Map<string, string>): FoundPower[] {
  // Doubtful ones count apart, so that they cannot crowd out the certain ones.
  const kept = [...groupBy(powers, ({ kind, isDoubtful }) => `${kind} ${isDoubtful}`).values()].flatMap((ofKind) => {
    const next = ofKind[LIMITS.powersOfAKind];
    if (next)
      unread.set(next.file, `only ${formatNumber(LIMITS.powersOfAKind)} ${POWER_WORDS[next.kind][1]} are listed`);
    return ofKind.slice(0, LIMITS.powersOfAKind);
  });
  return kept.map((power) => {
    const text = reveal(power.text.slice(0, LIMITS.powerLength));
    if (power.text.length <= LIMITS.powerLength) return { ...power, text };
    unread.set(power.file, `only ${formatNumber(LIMITS.powerLength)} characters of a power are shown`);
    return { ...power, text: `${text}...` };
  });
}

/** `isComplete` tells that the listing left nothing out. `unlisted` are the names outside the listing on which the findings depend. */
export async function readFindings(
  subject: Subject,
  listing: SkillFiles,
  isComplete: boolean,
  /** For files that come from elsewhere than the disk. */
  readGiven?: ReturnType<typeof createReader>,
): Promise<{ findings: Findings; unlisted: string[] }> {
  const { folder, main, isSkill, isLone, pluginFor } = subject;
  const unread = new Map(listing.unread.map(({ file, reason }) => [file, reason]));
  const readFile = readGiven ?? createReader(subject, unread);
  const names = listing.files.map(({ name }) => name);
  const [listed, folded] = [new Set(names), new Set(names.map((name) => name.toLowerCase()))];
  const unlisted: string[] = [];

  // The agent follows a link and knows no limit, so its rules may ask for a file that the listing lacks.
  const read = memoize((name) => {
    if (!listed.has(name)) {
      // Where letter case does not count, as on macOS, the agent finds a file by another spelling too.
      const isAbsent = isComplete && !folded.has(name.toLowerCase());
      if (isLone || isAbsent || path.isAbsolute(name)) return undefined;
      const file = path.resolve(folder, name);
      if (!isInside(folder, file)) return undefined;
      unlisted.push(name);
      if (!tryStat(file)?.isFile()) return undefined;
      unread.delete(name);
    }
    return readFile(name)?.bytes;
  });
  const byHost: Findings['byHost'] = {};
  let [hasManifest, hasCatalog] = [false, false];
  for (const host of loadAllHosts()) {
    const rules = await host.powers?.();
    hasManifest ||= rules?.manifests?.some((name) => listed.has(name)) === true;
    hasCatalog ||= listed.has(rules?.catalog ?? '');
    const source = { folder, main: isSkill ? main : undefined, isPlugin: pluginFor?.includes(host.id), names, read };
    const found = (await rules?.find(source)) ?? [];
    if (found.length > 0) byHost[host.id] = finishPowers(found, unread);
  }

  // The other files of a marketplace belong to no plugin, so no agent is handed them.
  if (hasCatalog && !hasManifest && !isSkill && !pluginFor)
    return { findings: { common: [], byHost, unread: [] }, unlisted };

  const ruled = Object.values(byHost).flat();
  const told = new Set(ruled.flatMap(({ file, downloads = [] }) => downloads.map((text) => `${file}\n${text}`)));
  const common: FoundPower[][] = [];
  for (const file of listing.files) {
    if (!isSkill && FOR_PEOPLE.test(file.name)) continue;
    const isPrivate = file.name !== main && looksPrivate(path.basename(file.name));
    if (isPrivate) unread.set(file.name, 'its name suggests that it holds secrets');
    const content = isPrivate ? undefined : readFile(file.name);
    if (content) common.push(await findInFile(file, content, subject));
  }
  const untold = common
    .flat()
    .filter(({ kind, file, text }) => kind !== 'remote_code' || !told.has(`${file}\n${text}`));
  const kept = withinLimits(untold, unread);
  return {
    findings: { common: kept, byHost, unread: Array.from(unread, ([file, reason]) => ({ file, reason })) },
    unlisted,
  };
}
