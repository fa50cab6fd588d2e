// The worker's half of the reader. It reads, lays out and searches a file, and hands over only the rows to be drawn.

import path from 'node:path';
import type { Piece } from '../../../components/sheet.ts';
import { firstIndex } from '../../../components/sheet.ts';
import { memoizeLast } from '../../../runtime/model/collections.ts';
import { matchesWords } from '../../../runtime/model/filter.ts';
import { formatSize } from '../../../runtime/model/limits.ts';
import { counted } from '../../../runtime/model/wording.ts';
import type { Item, Page, Range } from '../../../runtime/session/data.ts';
import { pageOf } from '../../../runtime/session/lists.ts';
import type { FileEntry } from '../../../runtime/session/reader.ts';
import { findSkillFolder, listFiles, readEntry, readText, readVersion } from '../../../runtime/session/reader.ts';
import type { Preface } from '../../present/document.ts';
import { layOutFile } from '../../present/document.ts';

export interface TextQuery {
  /** The skill's folder, or its file. */
  skill: string;
  /** A path from that folder. By default, the skill's own file. */
  file?: string;
  prefaces: readonly Preface[];
  width: number;
  search: string;
}

/** Its key is its index. */
export interface TextRow extends Item {
  /** The line of the file that it comes from, or 0 for a preface. */
  line: number;
  pieces: readonly Piece[];
}

export interface TextSummary {
  path: string;
  /** Its size, and its encoding if that is unusual. */
  facts: readonly string[];
  refusal?: string;
  /** How many rows the list of the skill's other files has. Counted only for its own file. */
  fileCount: number;
  matchCount: number;
}

const MOST_FILES_NAMED = 6;

function describeOtherFiles(names: readonly string[]): Preface[] {
  if (names.length === 0) return [];
  const noun = names.some((name) => name.endsWith('/')) ? ['other file or folder', 'other files and folders'] : [];
  const count = counted(names.length, noun[0] ?? 'other file', noun[1]);
  const tops = [...new Set(names.map((name) => name.replace(/\/.*/s, '/')))];
  const named = [...tops.slice(0, MOST_FILES_NAMED), ...(tops.length > MOST_FILES_NAMED ? ['…'] : [])];
  return [[{ text: `${count}: `, tone: 'dim' }, { text: named.join('  ') }]];
}

/** The arguments are text, so that they can be compared. `_version` is there to be compared and nothing else. */
const layOut = memoizeLast((query: string, _version: string) => {
  const { skill: place, file, prefaces, width } = JSON.parse(query) as TextQuery;
  const skill = findSkillFolder(place);
  const text = readText(skill, file ?? skill.main);
  const { names } = file === undefined ? listFiles(skill) : { names: [] };
  const sheet = layOutFile(text, [...prefaces, ...describeOtherFiles(names)], width);
  const summary = {
    path: path.join(skill.folder, file ?? skill.main),
    facts: text.ok ? [formatSize(text.value.size), ...(text.value.encoding ? [text.value.encoding] : [])] : [],
    refusal: text.ok ? undefined : text.message,
    fileCount: names.length,
  };
  return { sheet, summary, find: memoizeLast((words: string) => sheet.search(words)) };
});

function open({ search, ...query }: TextQuery) {
  const skill = findSkillFolder(query.skill);
  const { find, ...laidOut } = layOut(JSON.stringify(query), readVersion(skill, query.file ?? skill.main));
  return { ...laidOut, matches: find(search) };
}

function text(query: TextQuery, { index = 0, eachSide }: Range): Page<TextRow, TextSummary> {
  const { sheet, summary, matches } = open(query);
  const total = sheet.rows.length;
  const start = Math.max(Math.min(index, total - 1) - eachSide, 0);
  const items = sheet.rows
    .slice(start, index + eachSide + 1)
    .map((row, offset) => ({ key: String(start + offset), line: row.line, pieces: sheet.piecesOf(row, matches) }));
  const counts = { start, first: 0, total, rowCount: total, rowsBefore: start };
  return { items, ...counts, summary: { ...summary, matchCount: matches.length } };
}

/** The first row that comes from this line of the file, or from the nearest one before it. */
function rowOfLine(query: TextQuery, line: number): number {
  const { rows } = open(query).sheet;
  const nearest = rows[firstIndex(rows, (row) => row.line > line) - 1]?.line ?? 0;
  return firstIndex(rows, (row) => row.line >= nearest);
}

/** The match that is `step` matches on from a match, or from the first one in or below a row. The ends are joined. */
function findMatch(query: TextQuery, from: { match: number } | { row: number }, step: number) {
  const { sheet, matches } = open(query);
  const offset = 'row' in from ? sheet.offsetOf(from.row) : 0;
  const start = 'row' in from ? firstIndex(matches, (match) => match.from >= offset) : from.match;
  const number = (start + step + matches.length) % matches.length;
  const match = matches[number];
  return match && { number, row: sheet.rowOf(match) };
}

const listOnce = memoizeLast((place: string, below: string, _version: string) => {
  const { names, problem } = listFiles(findSkillFolder(place), below);
  return { items: names.map((key) => ({ key })), problem };
});

/** The summary says why some files are not listed. */
function files(place: string, below: string, filter: string, range: Range): Page<FileEntry, string | undefined> {
  const skill = findSkillFolder(place);
  const { items, problem } = listOnce(place, below, readVersion(skill, below));
  const matching = filter.trim() === '' ? items : items.filter(({ key }) => matchesWords(filter, key));
  return pageOf({ items: matching, summary: problem, toPlain: ({ key }) => readEntry(skill, key) }, range);
}

export const READING = { text, rowOfLine, findMatch, files };
