// Analyses the bytes of a skill file. This is the slow part of a checkup and the only one that needs parsers, so it is
// loaded only when the cache has no answer.

import querystring from 'node:querystring';
import { digestOf } from '../../disk/files.ts';
import type { Problem } from '../../model/problem.ts';
import { placeholderDescription } from '../../model/skill.ts';
import { contentHints, decodeText, detectEncoding, findHiddenCharacter } from '../../scan/content.ts';
import { lineAt, splitFrontmatter } from '../../scan/frontmatter.ts';
import { parseYamlBlock } from '../../scan/yaml.ts';
import { findDependencyTokens } from '../invocation/dependencies.ts';
import { detectCode, inRanges, rangeOf } from '../invocation/text-ranges.ts';
import { INVOCATION_LIMITS } from '../invocation/types.ts';
import { rangeFinder, repairBytes } from './repair.ts';
import { findCommands } from './scripts.ts';
import type { FileAnalysis } from './types.ts';

const MOST_LINKS = 200;
const MOST_HIDDEN_CHARACTERS = 20;

const DESTINATION = String.raw`(?:<([^<>\n]{1,500})>|((?:[^\s()<>]|\([^\s()]{0,100}\)){1,500}))`;
const TITLE = String.raw`(?: +["'][^\n]{0,300}?["'])? *`;
/** A Markdown link, `[text](destination)`, or a definition, `[label]: destination`. */
const LINK = new RegExp(
  String.raw`(?<![\\\w])\[(?:[^[\]]|\[[^[\]]{0,300}\]){0,300}\]\( *${DESTINATION}${TITLE}\)|^ {0,3}\[(?!\^)[^[\]\n]{1,300}\]: +${DESTINATION}${TITLE}\r?$`,
  'dgm',
);
const HTML_COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
/** A URL, a place outside any skill, or a pattern that stands for many names. */
const NOT_LOCAL =
  /^([a-z][a-z\d+.-]*:|[/~#@]|www\.|[\w.-]+\.(com|org|net|io|dev|ai)(\/|$))|[{}$*<>[\]|\\]|\.{3}|…|\bpath\/to\b/i;
/** A target with no extension, as in `[text](url)` or `wiki/page`, is a placeholder or a page elsewhere. */
const FILE_LIKE = /^\.\/|\/$|\.[a-z][a-z\d]*$/i;
/** What was meant as frontmatter, also where it is out of place or never closed. */
const FIRST_BLOCK = /^(?:.*\r?\n){0,5}?\uFEFF?---.*\r?\n(?:(?!---).*\r?\n){0,200}/;
const MANUAL = /^[ \t]*disable[-_]model[-_]invocation *: *["']?(true|yes)/im;
/** A requirement field whose value is not an empty list. */
const REQUIREMENT = /^required-(tools|capabilities)(?=:(?![ \t]*\[\]))/gm;

export async function analyzeFile(bytes: Buffer): Promise<FileAnalysis> {
  const text = decodeText(bytes);
  const repair = repairBytes(bytes);
  const split = splitFrontmatter(text);
  const bodyStart = split.kind === 'block' ? split.bodyStart : 0;
  const [head, body] = [text.slice(0, bodyStart), text.slice(bodyStart)];
  const rangeAt = rangeFinder(text);
  const repaired = splitFrontmatter(repair.bytes.toString());
  const notUtf8 =
    detectEncoding(bytes) === 'utf-8' && contentHints(bytes, text).find(({ code }) => code === 'not_utf8');
  return {
    digest: digestOf(bytes),
    hasSkillFields: repaired.kind !== 'missing' && /^(name|description) *:/m.test(repaired.yaml),
    repairable: repair.problems,
    whyNotRepaired: repair.whyNotRepaired,
    problems: [
      ...(notUtf8 ? [{ ...notUtf8, remedy: undefined }] : []),
      ...findHiddenCharacters(text),
      ...findPlaceholder(head),
      ...(split.kind === 'block' ? findEscapedHiddenCharacters(split.yaml) : []),
    ],
    requirements: Array.from(head.matchAll(REQUIREMENT), ({ 0: field, index }) => ({
      field,
      line: rangeAt(index, 0).line,
    })),
    links: (await findLinks(body)).map(({ target, start, length }) => ({
      target,
      ...rangeAt(bodyStart + start, length),
    })),
    commands: findCommands(body, lineAt(text, bodyStart)),
    saysManual: MANUAL.test(FIRST_BLOCK.exec(text)?.[0] ?? ''),
    dependencies: (await findDependencyTokens(body))
      .slice(0, INVOCATION_LIMITS.bodies)
      .map((found) => ({ ...found, ...rangeAt(bodyStart + found.start, 0) })),
  };
}

function findPlaceholder(head: string): Problem[] {
  const found = /^description: *["']?(\S+ \S+ (\S+) .*?)["']? *\r?$/m.exec(head);
  if (!found || found[1] !== placeholderDescription(found[2] ?? '')) return [];
  const message = 'The description is still the placeholder, so the model cannot tell when to use the skill.';
  const remedy = 'Write what the skill does, and when to use it.';
  return [
    {
      severity: 'warning',
      code: 'placeholder_description',
      field: 'description',
      message,
      remedy,
      line: lineAt(head, found.index),
    },
  ];
}

const HIDDEN = { severity: 'warning', code: 'hidden_characters' } as const;

/** Reports the first on each line. */
function findHiddenCharacters(text: string): Problem[] {
  const problems: Problem[] = [];
  const rangeAt = rangeFinder(text);
  for (let from = 0; from >= 0 && problems.length < MOST_HIDDEN_CHARACTERS; ) {
    const hidden = findHiddenCharacter(text.slice(from));
    if (!hidden) break;
    problems.push({ ...HIDDEN, message: hidden.message, ...rangeAt(from + hidden.offset, hidden.length) });
    from = text.indexOf('\n', from + hidden.offset);
  }
  return problems;
}

/** In a double-quoted value, escapes such as `\e` and `\u200B` give hidden characters too. */
function findEscapedHiddenCharacters(yaml: string): Problem[] {
  const block = yaml.includes('\\') && !findHiddenCharacter(yaml) ? parseYamlBlock(yaml, { lenient: true }) : undefined;
  if (!block?.ok) return [];
  return Object.entries(block.fields).flatMap(([key, value]) => {
    const hidden = typeof value === 'string' && findHiddenCharacter(value);
    return hidden ? { ...HIDDEN, message: hidden.message, line: block.lineOf.get(key) } : [];
  });
}

/** The relative links outside code and comments, each without its fragment or query. */
async function findLinks(body: string): Promise<{ target: string; start: number; length: number }[]> {
  const links = Array.from(body.matchAll(LINK)).flatMap(({ indices }) => {
    const [start, end] = indices?.slice(1).find(Boolean) ?? [0, 0];
    const written = body.slice(start, end);
    const target = querystring.unescape(written.replace(/[#?].*/, ''));
    return FILE_LIKE.test(target) && !NOT_LOCAL.test(target) ? { target, start, length: written.length } : [];
  });
  if (links.length === 0) return [];
  const isCode = await detectCode(body);
  const isComment = inRanges(Array.from(body.matchAll(HTML_COMMENT), rangeOf).filter(({ start }) => !isCode(start)));
  return links.filter(({ start }) => !isCode(start) && !isComment(start)).slice(0, MOST_LINKS);
}
