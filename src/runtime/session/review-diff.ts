// The diff of a changed skill against its accepted version, with the changed words told apart.
import { diffWordsWithSpace } from 'diff';
import { differingNames, digestOfSnapshot, type FileState, readSnapshot, type Snapshot } from '../changes/snapshots.ts';
import type { Change } from '../features/review/difference.ts';
import { snapshotOf } from '../features/review/tracked.ts';
import { type Environment, shortPath } from '../model/environment.ts';
import { counted } from '../model/wording.ts';
import { unifiedDiff } from './diff.ts';

/** A line of a unified diff, in parts. Every second part is a run of changed words. */
export type MarkedLine = readonly string[];

export interface FileDiff {
  name: string;
  /** What the lines do not tell, each as part of a sentence. */
  notes: string[];
  lines: MarkedLine[];
}

export interface ChangeDiff {
  notes: string[];
  files: FileDiff[];
}

/** Past these, whole lines count as changed. */
const LONGEST_BLOCK = 20_000;
const MOST_CHANGED_WORDS = 300;
/** Of one skill. Further files are only named. */
const MOST_LINES = 20_000;
const MOST_MILLISECONDS = 2000;

/** Marks the words in which some removed lines differ from the added ones that follow them. */
function markBlock(block: readonly string[]): MarkedLine[] {
  const [removed = '', added = ''] = ['-', '+'].map((sign) =>
    block.flatMap((line) => (line[0] === sign ? line.slice(1) : [])).join('\n'),
  );
  const isComparable = removed !== '' && added !== '' && removed.length + added.length <= LONGEST_BLOCK;
  const words = isComparable && diffWordsWithSpace(removed, added, { maxEditLength: MOST_CHANGED_WORDS });
  if (!words) return block.map((line) => [line]);
  return (['-', '+'] as const).flatMap((sign) => {
    const lines: string[][] = [[sign]];
    for (const word of words.filter((each) => !(sign === '-' ? each.added : each.removed))) {
      for (const [at, text] of word.value.split('\n').entries()) {
        if (at > 0) lines.push([sign]);
        if (text !== '') append(lines.at(-1) as string[], text, word.added || word.removed);
      }
    }
    return lines;
  });
}

function append(parts: string[], text: string, isChanged: boolean): void {
  // Changed words with only a space between them read better as one run.
  if (isChanged && parts.length > 2 && parts.length % 2 === 1 && parts.at(-1) === ' ') {
    parts.pop();
    parts[parts.length - 1] += ` ${text}`;
  } else if (isChanged === (parts.length % 2 === 0)) parts[parts.length - 1] += text;
  else parts.push(text);
}

function markWords(lines: readonly string[]): MarkedLine[] {
  const marked: MarkedLine[] = [];
  let block: string[] = [];
  for (const line of [...lines.filter((each) => each[0] !== '\\'), '']) {
    if (/^[-+]/.test(line)) block.push(line);
    else {
      marked.push(...markBlock(block), [line]);
      block = [];
    }
  }
  return marked.slice(0, -1);
}

/** A whole file needs no search, however long it is. */
const wholeFile = (sign: string, text: string) =>
  text
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line) => [sign + line]);

function diffFile(name: string, before: FileState | undefined, after: FileState | undefined): FileDiff {
  const notes = before && after ? [] : [after ? 'new' : 'removed'];
  if (after && before?.isExecutable !== after.isExecutable)
    notes.push(!before ? 'executable' : after.isExecutable ? 'now executable' : 'no longer executable');
  if (after && before?.linkTo !== after.linkTo) {
    const now = after.linkTo === undefined ? 'no longer a link' : `a link to ${after.linkTo}`;
    notes.push(before?.linkTo === undefined ? now : `${now}, was a link to ${before.linkTo}`);
  }
  if (before?.digest === after?.digest) return { name, notes, lines: [] };
  const whyNot = after?.whyNoText ?? (after ? undefined : before?.whyNoText);
  if (whyNot) return { name, notes: [...notes, `not shown, since it ${whyNot}`], lines: [] };
  if (before?.whyNoText) notes.push('shown whole, since its earlier text was not kept');
  if (before?.text === undefined || after?.text === undefined)
    return { name, notes, lines: after ? wholeFile('+', after.text ?? '') : wholeFile('-', before?.text ?? '') };
  if (before.secrets !== after.secrets) notes.push('a hidden value changed');
  const [was, is] = [before.text.replaceAll('\r\n', '\n'), after.text.replaceAll('\r\n', '\n')];
  if (was === is && before.secrets === after.secrets) notes.push('only its line ends or its encoding changed');
  const lines = unifiedDiff(was, is);
  if (lines.length !== 1) return { name, notes, lines: markWords(lines) };
  return { name, notes: [...notes, 'shown whole, since too many lines differ'], lines: wholeFile('+', is) };
}

const NO_FILES: Snapshot = new Map();

export function diffChange(env: Environment, { tracked, before, after, formerPlace }: Change): ChangeDiff {
  const present = tracked ? snapshotOf(tracked) : NO_FILES;
  if (tracked && digestOfSnapshot(present) !== after) return { notes: ['It has just changed again.'], files: [] };
  const accepted = before === undefined ? NO_FILES : readSnapshot(env, before);
  const notes = accepted ? [] : ['The accepted version is no longer kept, so all of it counts as new.'];
  if (tracked && formerPlace)
    notes.push(`Its files are now those of ${shortPath(env, tracked.place)}, not ${shortPath(env, formerPlace)}.`);
  return { notes, files: diffSnapshots(accepted ?? NO_FILES, present) };
}

export function diffSnapshots(before: Snapshot, after: Snapshot): FileDiff[] {
  const names = differingNames(after, before);
  const files: FileDiff[] = [];
  const end = performance.now() + MOST_MILLISECONDS;
  let room = MOST_LINES;
  for (const name of names) {
    const isShown = room > 0 && performance.now() < end;
    const file = isShown ? diffFile(name, before.get(name), after.get(name)) : undefined;
    const rest = (file?.lines.length ?? 0) - room;
    if (file && rest > 0) file.notes.push(`without its last ${counted(rest, 'line')}`);
    files.push(
      file
        ? { ...file, lines: file.lines.slice(0, room) }
        : { name, notes: ['not shown, after so much else'], lines: [] },
    );
    room -= file?.lines.length ?? 0;
  }
  return files;
}
