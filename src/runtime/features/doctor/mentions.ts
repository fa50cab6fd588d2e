// Finds the files that a body tells the model to open or run. Much that looks like a path is none of the skill's: a
// placeholder, an example, a file that the model is to create, or one of the user's own project.

import path from 'node:path';
import querystring from 'node:querystring';
import type { SkillText } from '../../model/load-rules.ts';
import { inRanges, rangeOf } from '../invocation/text-ranges.ts';
import { type Mention, SCRIPT_NAME } from './types.ts';

const MOST_MENTIONS = 200;
const LONGEST_PATH = 300;
/** How much of a line is read on each side of a path. */
const CONTEXT = 240;

const DESTINATION = String.raw`(?:<([^<>\n]{1,500})>|((?:[^\s()<>]|\([^\s()]{0,100}\)){1,500}))`;
const TITLE = String.raw`(?: +["'][^\n]{0,300}?["'])? *`;
/** A Markdown link, `[text](destination)`, or a definition, `[label]: destination`. */
const LINK = new RegExp(
  String.raw`(?<![\\\w])\[(?:[^[\]]|\[[^[\]]{0,300}\]){0,300}\]\( *${DESTINATION}${TITLE}\)|^ {0,3}\[(?!\^)[^[\]\n]{1,300}\]: +${DESTINATION}${TITLE}\r?$`,
  'dgm',
);
const HTML_COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
const FENCE = /^[ \t>]*(`{3,}|~{3,})[ \t]*([^\s`]*)[^`\n]*$/gm;
const SHELL = /^(!|(ba|z)?sh|shell|console|powershell|)$/;

/** A URL, a place outside any skill, or a pattern that stands for many names. */
const NOT_LOCAL =
  /^([a-z][a-z\d+.-]*:|[/~#@]|www\.|[\w.-]+\.(com|org|net|io|dev|ai)(\/|$))|[{}$*<>[\]|\\]|\.{3}|…|\bpath\/to\b/i;
/** A target with no extension, as in `[text](url)` or `wiki/page`, is a placeholder or a page elsewhere. */
const FILE_LIKE = /^\.\/|\/$|\.[a-z][a-z\d]*$/i;
const PLACEHOLDER = /(^|[/_-])(foo|bar|baz|xxx+|xyz|my|your|[XN]+|NAME|YYYY|file(name)?\d?|script(_name)?)[._/-]/;

const IN_WORD = /[^\s`'"()[\],;|=*“”‘’（），。：、]/.source;
/** A word with a dot inside, as a file's name has. Matching every word would take most of a checkup's time. */
const DOTTED_WORD = new RegExp(String.raw`(?<!${IN_WORD})${IN_WORD}*?\w\.[a-zA-Z]${IN_WORD}*`, 'g');
const FILE = /^([^#]*\w\.[a-z][a-z\d]{0,7})(?:#.*|:\d[\d-]*)?[.:!?]*$/i;
/** The ways in which authors write "this skill's folder" and "this plugin's folder". */
const OWN_FOLDER =
  /^(?:\$\{?(\w*SKILL_(?:DIR|ROOT|PATH)|CLAUDE_PLUGIN_ROOT)\}?|\{baseDir\}|<(?:this-)?skill[-_](?:dir|root|path)>)\//;
/** A place in an agent's skills, or in one person's home. */
const FIXED =
  /^(?:(?:~|\$HOME|\$\{HOME\})\/|\.\/)?\.[\w/-]+\/skills\/|^\/(?:mnt\/skills|(?:Users|home)(?!\/(?:me|you|name|user(?:name)?)\/))\//;
/** Folders that skills have and projects seldom do. */
const SKILL_FOLDER = /^references\/|^(reference|resources)\/.*\.(md|txt)$/i;

const OPENS = 'read|see|open|load|consult|refer|follow|check|review|use|using|run|execute|from|per|is at|lives in';
const WRITES = `creates?|created|writes?|written|saves?|saved|generates?|generated|produces?|outputs?|emits?|add|append|store|stored|put|place|move|extract|record|touch|mkdir|tee|delete|remove|into`;
const VERB = new RegExp(String.raw`\b(?:(${OPENS})|${WRITES})\b(?![-/_.]\w)`, 'gi');
/** A verb that writes is also a noun, as in "Output format:". It writes the path only if it leads up to it. */
const LEADS_UP = new RegExp(String.raw`\b(${WRITES}|to|in|at|under|as|a|new|file|called|named)\W*$`, 'i');
const WITH_BACKSLASHES = /^(scripts|references?|resources|assets|templates)(\\[\w.-]+)+$/;
const REDIRECT = /(\s>>?|\s-o|--out[\w-]*|→|->)[ =]*["'`]?$/;
const EXAMPLE =
  /\be\.g\.|\bfor (example|instance)\b|\bexamples?\W{0,3}:|\bsuch as\b|\blike\W*$|❌|\b(bad|wrong|never|not|don't)\b[^.,;:]*$/i;
const OPTIONAL =
  /\b(if|when|unless|whether)\b[^.]{0,80}\b(exists?|present|available|missing|absent)\b|\boptional|\bto be (created|added|written)|\b(planned|coming soon|TODO)\b/i;
const RUNS = /(^|[\s(`])(python[\d.]*|(ba|z)?sh|node|bun|deno|tsx|ruby|perl|pwsh|source|cat|uv run)( +-\S+)* +["']?$/;
const STARTS_COMMAND = /(^\s*(\$ +)?|(&&|\|\|?|;|\$\() *)["']?$/;
const RUNS_BY_NAME = /\b(run|execute|call|invoke):? +`["']?$|!`["']?$/i;
const HEADING_OF_FILES = /^#+ .*\b(resources?|references?|bundled|scripts|assets|supporting files)\b/i;
const SAYS_OWN =
  /\b(this|the) skill('s)? (own )?(folder|directory)|\bin this (folder|skill)\b|\bbundled\b|\b(next to|beside) this file/i;

const IS_HERE = /^`,? \(?(in|from|next to|beside|bundled with) (this|the skill's) /i;
const BESIDE_THE_SKILL = /^\.\.\/.*(\.md$|\/scripts\/)/;
const USUAL_FOLDER = /^(scripts|assets|templates|examples|references?|resources)\//;
const NOT_YET = /\((planned|coming soon|TODO)\)/i;
const OF_ANOTHER_SKILL = /\b(?!th(is|e)\b)[\w-]+`? skill's|\b(in|of|from) the `?[\w-]+`? skill\b/i;
const NAME_OF_SKILL = /(?<=`)[a-z][a-z\d-]+(?=`)|(?<![\w/-])[a-z][a-z\d]*(-[a-z\d]+)+(?![\w/-]|\.\w)/g;
/** A skill on how to write skills is full of paths that are only examples. */
const TEACHES_AUTHORING =
  /\b(creat|writ|author|develop|evaluat|scaffold)\w* (an? |new |agent )*(skill|plugin|hook|slash command)s?\b|\b(skill|plugin) (development|authoring|structure|quality)/i;

type Place = Pick<Mention, 'base' | 'target' | 'variable'>;

interface Context {
  /** The text before it, and the parts of its line on each side. */
  lead: string;
  before: string;
  after: string;
  block?: 'shell' | 'other';
  /** It stands under a heading such as "Resources". */
  isListed: boolean;
  teaches: boolean;
}

/** The fenced blocks, each with whether it holds commands. One that is not closed goes on to the end. */
function findFences(body: string) {
  const blocks: { start: number; end: number; isShell: boolean; marker: string }[] = [];
  for (const { 0: line, 1: marker = '', 2: info = '', index } of body.matchAll(FENCE)) {
    const open = blocks.at(-1);
    if (open?.end !== body.length) blocks.push({ start: index, end: body.length, isShell: SHELL.test(info), marker });
    else if (!info && marker.startsWith(open.marker)) open.end = index + line.length;
  }
  return blocks;
}

/** Whether the nearest verb before a path opens it or makes it. */
function verbOf(before: string): 'opens' | 'writes' | undefined {
  const last = [...(before.split(/[.!?] /).at(-1) ?? '').matchAll(VERB)].at(-1);
  return last && (last[1] ? 'opens' : 'writes');
}

function toPlace(written: string): Place | undefined {
  if (WITH_BACKSLASHES.test(written)) return { base: 'unknown', target: written };
  const own = OWN_FOLDER.exec(written);
  const fixed = own ? undefined : FIXED.exec(written);
  const rest = written.slice((own ?? fixed)?.[0].length ?? 0).replace(/^\.\//, '');
  if (NOT_LOCAL.test(rest) || PLACEHOLDER.test(rest)) return undefined;
  if (fixed) return { base: 'fixed', target: written.replace(/^\$\{?HOME\}?/, '~') };
  if (!own) return { base: 'unknown', target: rest };
  const variable = own[1]?.startsWith('CLAUDE_') ? own[0].slice(0, -1) : undefined;
  return { base: own[1] === 'CLAUDE_PLUGIN_ROOT' ? 'plugin' : 'skill', target: rest, variable };
}

/** What the words around a path tell of it. A path that the model is to make, or that may be absent, is `unsure`. */
function readContext(place: Place, { before, after, lead, block, isListed, teaches }: Context) {
  const { base, target } = place;
  const isScript = SCRIPT_NAME.test(path.posix.basename(target));
  const isProgram = isScript && (block ? block === 'shell' && STARTS_COMMAND.test(before) : RUNS_BY_NAME.test(before));
  const isRun = isProgram || (block !== 'other' && RUNS.test(before));
  const verb = isRun ? 'opens' : verbOf(before);
  const isWritten = verb === 'writes' && (!SKILL_FOLDER.test(target) || LEADS_UP.test(before));
  if (isWritten || (block && REDIRECT.test(before)) || OPTIONAL.test(`${before} ${after}`)) return 'unsure';

  const isBare = base === 'unknown' && !target.includes('/');
  const isExample = EXAMPLE.test(before) || (teaches && (block || verb !== 'opens'));
  if (isExample || (block && !isRun) || ((isBare || base === 'fixed') && verb !== 'opens')) return undefined;
  if (base === 'unknown' && OF_ANOTHER_SKILL.test(before + after)) return undefined;
  const isOwn = isBare
    ? before.endsWith('`') && IS_HERE.test(after)
    : SKILL_FOLDER.test(target) ||
      (verb === 'opens' && BESIDE_THE_SKILL.test(target)) ||
      (USUAL_FOLDER.test(target) && (SAYS_OWN.test(before + after) || (isListed && !block)));
  if (isBare && !isOwn && !isRun && !/\.md$/i.test(target)) return undefined;
  const neighbours = base === 'unknown' && !isBare ? `${lead}${after}`.match(NAME_OF_SKILL) : undefined;
  return {
    isOwn: isOwn || undefined,
    neighbours: neighbours ? [...new Set(neighbours)] : undefined,
    isRun: isRun || undefined,
  } satisfies Partial<Mention>;
}

/** Makes a function that gives the surroundings of a range of the body. */
function contextFinder(head: string, body: string): (start: number, end: number) => Context {
  const fences = findFences(body);
  const [isFenced, isShell] = [inRanges(fences), inRanges(fences.filter((block) => block.isShell))];
  const headings = [...body.matchAll(/^#{1,6} .{0,200}/gm)].filter(({ index }) => !isFenced(index));
  const isListed = inRanges(
    headings.flatMap(({ 0: heading, index }, at) =>
      HEADING_OF_FILES.test(heading) ? { start: index, end: headings[at + 1]?.index ?? body.length } : [],
    ),
  );
  const teaches = TEACHES_AUTHORING.test(head);
  return (start, end) => {
    const lead = body.slice(Math.max(start - CONTEXT, 0), start);
    const [after = ''] = body.slice(end, end + CONTEXT).split('\n', 1);
    const block = isFenced(start) ? (isShell(start) ? 'shell' : 'other') : undefined;
    return { lead, before: lead.slice(lead.lastIndexOf('\n') + 1), after, block, isListed: isListed(start), teaches };
  };
}

/** Each file once, where it is first named. */
export async function findMentions({ text, bodyStart, rangeAt, detectCode }: SkillText): Promise<Mention[]> {
  const body = text.slice(bodyStart);
  const links = [...body.matchAll(LINK)];
  const words = [...body.matchAll(DOTTED_WORD)].filter(([word]) => word.length < LONGEST_PATH && FILE.test(word));
  if (links.length + words.length === 0) return [];
  const isCode = links.length > 0 || body.includes('<!--') ? await detectCode() : () => false;
  const isComment = inRanges(Array.from(body.matchAll(HTML_COMMENT), rangeOf).filter(({ start }) => !isCode(start)));
  const [isLink, contextOf] = [inRanges(links.map(rangeOf)), contextFinder(text.slice(0, bodyStart), body)];

  const found: (Omit<Mention, 'line' | 'column'> & { start: number })[] = [];
  for (const { indices } of links) {
    const [start, end] = indices?.slice(1).find(Boolean) ?? [0, 0];
    const target = querystring.unescape(body.slice(start, end).replace(/[#?].*/, ''));
    if (isCode(start) || isComment(start) || NOT_YET.test(contextOf(start, end).after)) continue;
    const place = OWN_FOLDER.test(target) || FIXED.test(target) ? toPlace(target) : undefined;
    const isRelative = FILE_LIKE.test(target) && !NOT_LOCAL.test(target);
    if (place || isRelative)
      found.push({ base: 'link', target: target.replace(/^\.\/(?=.)/, ''), ...place, start, length: end - start });
  }

  const unsure = new Set<string>();
  for (const { 0: word, index: start } of words) {
    const written = FILE.exec(word)?.[1] ?? '';
    const place = isLink(start) || isComment(start) ? undefined : toPlace(written.replace(/^@/, ''));
    const use = place && readContext(place, contextOf(start, start + written.length));
    if (place && use === 'unsure') unsure.add(place.target);
    else if (place && use && use !== 'unsure') found.push({ ...place, ...use, start, length: written.length });
  }

  const firsts = new Map<string, (typeof found)[number]>();
  for (const mention of found.sort((a, b) => a.start - b.start)) {
    if (mention.base !== 'link' && !mention.isRun && unsure.has(mention.target)) continue;
    const key = `${mention.variable} ${mention.target}`;
    const first = firsts.get(key) ?? mention;
    firsts.set(key, first);
    first.isRun ??= mention.isRun;
    first.isOwn ??= mention.isOwn;
    if (mention.base === 'link') first.base = 'link';
  }
  return [...firsts.values()].slice(0, MOST_MENTIONS).map(({ start, ...mention }) => ({
    ...mention,
    ...rangeAt(bodyStart + start, mention.length),
    mayBeMade: (mention.base !== 'link' && unsure.has(mention.target)) || undefined,
  }));
}
