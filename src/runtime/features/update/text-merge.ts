// The three-way merge of one text. Texts are Latin-1 here, so that bytes of any encoding come out as they went in.

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parseDocument } from 'yaml';
import { cacheFolder, type Environment } from '../../model/environment.ts';
import { LIMITS } from '../../model/limits.ts';
import { splitFrontmatter } from '../../scan/frontmatter.ts';

export type Side = 'mine' | 'theirs';

/** Whole lines on which both sides agree, or what each side has in their place. */
export type Segment = string | Record<Side, string>;

const BOM = '\xEF\xBB\xBF';

/** Git's rule: a text has no zero byte near its start. */
export const isText = (bytes: Buffer) => !bytes.subarray(0, 8000).includes(0);

/** What an editor may change in a file without its user meaning to. */
interface Style {
  bom: boolean;
  crlf: boolean;
  finalNewline: boolean;
}

function styleOf(bytes: Buffer): Style {
  const text = bytes.toString('latin1');
  const crlf = 2 * (text.split('\r\n').length - 1) > text.split('\n').length - 1;
  return { bom: text.startsWith(BOM), crlf, finalNewline: text === '' || text.endsWith('\n') };
}

/** The text without its style. */
export function plainText(bytes: Buffer): string {
  const text = bytes.toString('latin1').replace(/^\xEF\xBB\xBF/, '');
  return (text === '' || text.endsWith('\n') ? text : `${text}\n`).replaceAll('\r\n', '\n');
}

/** Makes the way back to bytes, in the style of whichever side changed that. */
export function styleFor(base: Buffer | undefined, mine: Buffer, theirs: Buffer): (text: string) => Buffer {
  const [was, own, offered] = [base && styleOf(base), styleOf(mine), styleOf(theirs)];
  const has = (key: keyof Style) => (own[key] === was?.[key] ? offered : own)[key];
  return (text) => {
    const ended = has('finalNewline') ? text : text.replace(/\n$/, '');
    return Buffer.from((has('bom') ? BOM : '') + (has('crlf') ? ended.replaceAll('\n', '\r\n') : ended), 'latin1');
  };
}

/** Longer than any rule that people draw, so that no line of a text is taken for a marker. */
const MARKER_SIZE = 999;
const CONFLICT = /^<{999} mine\n(.*?)^={999}\n(.*?)^>{999} theirs\n/ms;
/** `git merge-file` exits with the number of conflicts, up to this. */
const MOST_COUNTED = 127;

/** Nothing where git is missing or fails. */
function runMergeFile(env: Environment, texts: Record<Side | 'base', string>): string | undefined {
  fs.mkdirSync(cacheFolder(env), { recursive: true, mode: 0o700 });
  const cwd = fs.mkdtempSync(path.join(cacheFolder(env), 'merge-'));
  try {
    for (const [name, text] of Object.entries(texts)) fs.writeFileSync(path.join(cwd, name), text, 'latin1');
    const options = ['--stdout', `--marker-size=${MARKER_SIZE}`];
    const { status, stdout } = spawnSync(
      'git',
      ['--git-dir=none', '-c', 'merge.conflictStyle=merge', 'merge-file', ...options, 'mine', 'base', 'theirs'],
      { cwd, env: { PATH: env.variables.PATH }, encoding: 'latin1', maxBuffer: LIMITS.copiedBytes },
    );
    return status !== null && status <= MOST_COUNTED ? stdout : undefined;
  } finally {
    fs.rmSync(cwd, { recursive: true, force: true });
  }
}

/** With no base, all that differs is a conflict. */
export function mergeText(env: Environment, base: string | undefined, mine: string, theirs: string): Segment[] {
  if (mine === theirs || theirs === base) return [mine];
  if (mine === base) return [theirs];
  const parts = runMergeFile(env, { base: base ?? '', mine, theirs })?.split(CONFLICT);
  // Against an empty base, an empty side would count as unchanged.
  if (!parts || (base === undefined && parts.length === 1)) return [{ mine, theirs }];
  return parts.flatMap((part, at): Segment[] =>
    at % 3 === 0 ? [part] : at % 3 === 1 ? [{ mine: part, theirs: parts[at + 1] ?? '' }] : [],
  );
}

export const textFor = (segments: readonly Segment[], side: Side) =>
  segments.map((segment) => (typeof segment === 'string' ? segment : segment[side])).join('');

export function hasSoundFrontmatter(text: string): boolean {
  const split = splitFrontmatter(Buffer.from(text, 'latin1').toString());
  return split.kind === 'block' && parseDocument(split.yaml).errors.length === 0;
}

/** Sets the two frontmatters against each other whole, and merges only what follows them. */
export function mergeBodies(env: Environment, base: string | undefined, mine: string, theirs: string): Segment[] {
  const [was, own, offered] = [base ?? '', mine, theirs].map((text) => {
    const split = splitFrontmatter(text);
    const start = split.kind === 'block' ? split.bodyStart : 0;
    return { head: text.slice(0, start), body: text.slice(start) };
  }) as [Parts, Parts, Parts];
  return [{ mine: own.head, theirs: offered.head }, ...mergeText(env, base && was.body, own.body, offered.body)];
}

type Parts = { head: string; body: string };

/** The text with both sides of each conflict between git's markers. It is only ever written to a draft. */
export const markedText = (segments: readonly Segment[]) =>
  segments
    .map((part) =>
      typeof part === 'string' ? part : `<<<<<<< mine\n${part.mine}=======\n${part.theirs}>>>>>>> theirs\n`,
    )
    .join('');

const MARKERS = [/^[ \t]*<{7}(?!<)/gm, /^[ \t]*={7}[ \t]*$/gm, /^[ \t]*>{7}(?!>)/gm];

/** Whether an edited draft has markers beyond those that the texts have themselves, as one about git may. */
export function holdsMarkers(edited: string, segments: readonly Segment[]): boolean {
  const own = segments.map((part) => (typeof part === 'string' ? part : part.mine + part.theirs)).join('');
  const count = (text: string, marker: RegExp) => text.match(marker)?.length ?? 0;
  const labelled = /<{7} mine$|>{7} theirs$/gm;
  return [...MARKERS, labelled].some((marker) => count(edited, marker) > count(own, marker));
}
