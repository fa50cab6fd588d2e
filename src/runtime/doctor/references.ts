// The files that a skill's body points to.
import querystring from 'node:querystring';
import { codeIn } from '../invocation/markdown-code.ts';
import { rangeOf, within } from '../invocation/text-ranges.ts';
import { SCRIPT_NAME } from './assets.ts';

const MOST_LINKS = 200;
const MOST_SCRIPTS = 50;

const DESTINATION = String.raw`(?:<([^<>\n]{1,500})>|((?:[^\s()<>]|\([^\s()]{0,100}\)){1,500}))`;
const TITLE = String.raw`(?: +["'][^\n]{0,300}?["'])? *`;
const LINK = new RegExp(
  String.raw`(?<![\\\w])\[(?:[^[\]]|\[[^[\]]{0,300}\]){0,300}\]\( *${DESTINATION}${TITLE}\)|^ {0,3}\[(?!\^)[^[\]\n]{1,300}\]: +${DESTINATION}${TITLE}\r?$`,
  'dgm',
);
const HTML_COMMENT = /<!--[\s\S]*?(?:-->|$)/g;

// A URL, a place outside any skill, or a pattern that stands for many names.
const NOT_LOCAL =
  /^([a-z][a-z\d+.-]*:|[/~#@]|www\.|[\w.-]+\.(com|org|net|io|dev|ai)(\/|$))|[{}$*<>[\]|\\]|\.{3}|…|\bpath\/to\b/i;
// Without an extension, as in [text](url) or wiki/page, it is a placeholder or a page elsewhere.
const FILE_LIKE = /^\.\/|\/$|\.[a-z][a-z\d]*$/i;

/** The relative links outside code, each without its fragment. */
export async function linksIn(body: string): Promise<{ target: string; start: number; length: number }[]> {
  const links = Array.from(body.matchAll(LINK)).flatMap(({ indices }) => {
    const [start, end] = indices?.slice(1).find(Boolean) ?? [0, 0];
    const written = body.slice(start, end);
    const target = querystring.unescape(written.replace(/[#?].*/, ''));
    return FILE_LIKE.test(target) && !NOT_LOCAL.test(target) ? { target, start, length: written.length } : [];
  });
  if (links.length === 0) return [];
  const isCode = await codeIn(body);
  const isComment = within(Array.from(body.matchAll(HTML_COMMENT), rangeOf).filter(({ start }) => !isCode(start)));
  return links.filter(({ start }) => !isCode(start) && !isComment(start)).slice(0, MOST_LINKS);
}

// What stands before it may be a variable for the skill's folder.
const PATH = /(?<![\w./:-])(?:\.?\/)?((?:[\w-][\w.-]*\/)+[\w-]+(?:\.\w+)*)/g;

/** The paths in subfolders that may be scripts, in code or not. */
export function scriptsIn(body: string): string[] {
  const paths = Array.from(body.replace(/\$\w+(?=\/)/g, ' ').matchAll(PATH), ([, file = '']) => file);
  const likely = paths.filter((file) => (file.includes('.') ? SCRIPT_NAME.test(file) : /^(bin|scripts)\//.test(file)));
  return [...new Set(likely)].slice(0, MOST_SCRIPTS);
}
