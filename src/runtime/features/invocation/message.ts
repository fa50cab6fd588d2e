// The syntax of requests in what a user types: finding them, completing one, and taking them out of the text.

import { memoizeWeak } from '../../model/collections.ts';
import type { Selection } from '../../model/report.ts';
import type { Skill } from '../../model/skill.ts';
import { foldText } from '../../model/wording.ts';
import { invocableSkills } from './invocable.ts';
import { applyReplacements, detectCode, inRanges, type Replacement, rangeOf, type TextRange } from './text-ranges.ts';
import { INVOCATION_LIMITS, type MessageInput } from './types.ts';

/** A command is a `$NAME` at the start, a mention is one further on, and a marker is `/skill:NAME` anywhere. */
interface WrittenRequest extends TextRange {
  name: string;
  form: 'command' | 'marker' | 'mention';
}

export interface ParsedMessage {
  text: string;
  /** In written order. */
  requests: readonly WrittenRequest[];
  /** Where the text after the leading commands starts. */
  restStart: number;
}

/** What may follow `$` or `!$`: an id, a name or a ref. Without the bound, matching a huge one overflows the stack. */
export const NAME = String.raw`[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.:/-]{0,4095}`;

const MARKER = /(?<=^|\s)\/skill:([A-Za-z0-9._-]+)/g;
const LEADING = new RegExp(String.raw`\s*\$(${NAME})(?=\s|$)`, 'uy');
/** Ends the leading commands, so that a `$NAME` after it is no further command. */
const END_OF_STACK = /\s+--(?=\s|$)/y;
// After anything else in ASCII, such as a letter, `\` or `!`, a dollar sign is shell, escaped or a price.
const MENTION = new RegExp(String.raw`(?:(?<![!-~])|(?<=[(\[{,;*]))\$(${NAME})`, 'gu');
// An apostrophe within a word neither opens nor closes a quotation.
const QUOTATION = /(?<!\w)(?:"[^"\n]*"|“[^“”\n]*”|'(?:[^'\n]|(?<=\w)'(?=\w))*'(?!\w)|‘[^‘’\n]*’)/g;
/** A request that is still being typed at the end of the text. */
const UNFINISHED = /(?<=^|\s)(\$|\/skill:)(\S*)$/;
const WHOLE_NAME = new RegExp(`^${NAME}$`, 'u');

const withoutClosingPunctuation = (token: string) => token.replace(/(?<![.:/-])[.:/-]+$/, '');

/** The names that a token may stand for, longest first. It may end a sentence, or run on into CJK text. */
export function candidateNames(token: string): string[] {
  const beforeCjk = /^[!-~]+(?=[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}])/u;
  const start = /^[!-~]*$/.test(token) ? undefined : beforeCjk.exec(token)?.[0];
  return [token, withoutClosingPunctuation(token), ...(start ? [withoutClosingPunctuation(start)] : [])];
}

/** What stands in a text where it mentioned a skill. */
export const placeholder = (name: string, attached: boolean) =>
  `[skill:${name} -- ${attached ? 'attached' : 'unavailable'}]`;

function leadingCommands(text: string, isKnown: (name: string) => boolean) {
  const commands: WrittenRequest[] = [];
  let end = 0;
  while (commands.length < INVOCATION_LIMITS.stackedCommands) {
    LEADING.lastIndex = end;
    const name = LEADING.exec(text)?.[1];
    if (name === undefined || !isKnown(name)) break;
    commands.push({ name, form: 'command', start: end, end: LEADING.lastIndex });
    end = LEADING.lastIndex;
  }
  END_OF_STACK.lastIndex = end;
  return { commands, restStart: commands.length > 0 && END_OF_STACK.test(text) ? END_OF_STACK.lastIndex : end };
}

async function findMentions(text: string, from: number, isKnown: (name: string) => boolean) {
  const mentions: WrittenRequest[] = [];
  for (const { index: start, 1: token = '' } of text.includes('$', from) ? text.matchAll(MENTION) : []) {
    const name = start < from ? undefined : candidateNames(token).find(isKnown);
    if (name) mentions.push({ name, form: 'mention', start, end: start + 1 + name.length });
  }
  if (mentions.length === 0) return mentions;
  const isCode = await detectCode(text);
  const isQuoted = inRanges(Array.from(text.matchAll(QUOTATION), rangeOf));
  return mentions.filter(({ start }) => !isCode(start) && !isQuoted(start));
}

/** Finds the requests in what a user typed. A `$NAME` is one only if it names a known skill. */
export async function parseMessage(text: string, isKnown: (name: string) => boolean): Promise<ParsedMessage> {
  const { commands, restStart } = leadingCommands(text, isKnown);
  const markers = Array.from(
    text.matchAll(MARKER),
    (match): WrittenRequest => ({ name: match[1] ?? '', form: 'marker', ...rangeOf(match) }),
  );
  const others = [...markers, ...(await findMentions(text, restStart, isKnown))].sort((a, b) => a.start - b.start);
  return { text, requests: [...commands, ...others], restStart };
}

/** Tidies a line from which markers were removed, and keeps its indentation. A line of only markers disappears. */
function closeGaps(line: string, rest: string): string {
  const [indent, ending] = [/^[ \t]*/.exec(line)?.[0], /\r?\n$/.exec(line)?.[0] ?? ''];
  const words = rest.replace(/[ \t]+/g, ' ').trim();
  return words && indent + words + ending;
}

/** The text after the leading commands, without its markers and with a placeholder for each mention. */
export function userText({ text, requests, restStart }: ParsedMessage, isAttached: (name: string) => boolean): string {
  let next = requests.findIndex(({ form }) => form !== 'command');
  let result = '';
  for (const { 0: line, index } of text.slice(restStart).matchAll(/[^\n]+\n?|\n/g)) {
    const lineStart = restStart + index;
    const edits: Replacement[] = [];
    for (let request = requests[next]; request && request.start < lineStart + line.length; request = requests[++next]) {
      const { form, name, start, end } = request;
      const inserted = form === 'marker' ? '' : placeholder(name, isAttached(name));
      edits.push({ start: start - lineStart, end: end - lineStart, text: inserted });
    }
    const edited = applyReplacements(line, edits);
    result += edits.some((edit) => edit.text === '') ? closeGaps(line, edited) : edited;
  }
  return result;
}

const foldedNames = memoizeWeak((selection: Selection) =>
  invocableSkills(selection, 'user').map((skill) => ({ skill, names: [skill.id, skill.name].map(foldText) })),
);

/**
 * The skills that the request at the end of a text could become: exact matches, then those that start with it, then
 * those that contain it. `isWhole` says that it already names exactly one.
 */
export function completionsOf(selection: Selection, text: string): { skills: Skill[]; isWhole: boolean } {
  const typed = UNFINISHED.exec(text)?.[2];
  if (typed === undefined) return { skills: [], isWhole: false };
  const wanted = foldText(typed);
  const tiers: [Skill[], Skill[], Skill[]] = [[], [], []];
  for (const { skill, names } of foldedNames(selection)) {
    const ref = wanted.includes(':') ? foldText(skill.ref) : '';
    if ((ref === wanted && ref !== '') || names.includes(wanted)) tiers[0].push(skill);
    else if (ref.startsWith(wanted) || names.some((name) => name.startsWith(wanted))) tiers[1].push(skill);
    else if (names.some((name) => name.includes(wanted))) tiers[2].push(skill);
  }
  return { skills: tiers.flat(), isWhole: tiers[0].length === 1 };
}

/** Puts a picked skill's ref in place of the unfinished request: after its `$` if it has one, or else in `skillIds`. */
export function withPick({ text, skillIds = [] }: MessageInput, ref: string): Required<MessageInput> {
  const unfinished = UNFINISHED.exec(text);
  const before = text.slice(0, unfinished?.index);
  if (unfinished?.[1] === '$' && WHOLE_NAME.test(ref)) return { text: `${before}$${ref} `, skillIds };
  return { text: before, skillIds: [...new Set([...skillIds, ref])] };
}
