import { INVOCATION_LIMITS } from './limits.ts';
import { codeIn } from './markdown-code.ts';
import { NAME, placeholder, readingsOf } from './names.ts';
import { type Range, type Replacement, rangeOf, replaced, within } from './text-ranges.ts';

/** A request as it is written in a message. */
interface WrittenRequest extends Range {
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

const MARKER = /(?<=^|\s)\/skill:([A-Za-z0-9._-]+)/g;
const LEADING = new RegExp(String.raw`\s*\$(${NAME})(?=\s|$)`, 'uy');
const END_OF_STACK = /\s+--(?=\s|$)/y;
// After anything else in ASCII, such as a letter, `\` or `!`, a dollar sign is shell, escaped or a price.
const MENTION = new RegExp(String.raw`(?:(?<![!-~])|(?<=[(\[{,;*]))\$(${NAME})`, 'gu');
// An apostrophe within a word neither opens nor closes a quotation.
const QUOTATION = /(?<!\w)(?:"[^"\n]*"|“[^“”\n]*”|'(?:[^'\n]|(?<=\w)'(?=\w))*'(?!\w)|‘[^‘’\n]*’)/g;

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

async function mentionsFrom(text: string, from: number, isKnown: (name: string) => boolean) {
  const mentions: WrittenRequest[] = [];
  for (const { index: start, 1: token = '' } of text.includes('$', from) ? text.matchAll(MENTION) : []) {
    const name = start < from ? undefined : readingsOf(token).find(isKnown);
    if (name) mentions.push({ name, form: 'mention', start, end: start + 1 + name.length });
  }
  if (mentions.length === 0) return mentions;
  const isCode = await codeIn(text);
  const isQuoted = within(Array.from(text.matchAll(QUOTATION), rangeOf));
  return mentions.filter(({ start }) => !isCode(start) && !isQuoted(start));
}

/** Finds the requests in what a user typed. A `$NAME` is one only if it names a known skill. */
export async function parseMessage(text: string, isKnown: (name: string) => boolean): Promise<ParsedMessage> {
  const { commands, restStart } = leadingCommands(text, isKnown);
  const markers = Array.from(
    text.matchAll(MARKER),
    (match): WrittenRequest => ({ name: match[1] ?? '', form: 'marker', ...rangeOf(match) }),
  );
  const others = [...markers, ...(await mentionsFrom(text, restStart, isKnown))].sort((a, b) => a.start - b.start);
  return { text, requests: [...commands, ...others], restStart };
}

/** Closes the gaps that markers left in one line, and keeps its indentation. Nothing if only markers were on it. */
function tidied(line: string, rest: string): string {
  const [indent, ending] = [/^[ \t]*/.exec(line)?.[0], /\r?\n$/.exec(line)?.[0] ?? ''];
  const words = rest.replace(/[ \t]+/g, ' ').trim();
  return words && indent + words + ending;
}

/** The text after the leading commands, without its markers and with a placeholder for each mention. */
export function userTextOf(
  { text, requests, restStart }: ParsedMessage,
  isAttached: (name: string) => boolean,
): string {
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
    const edited = replaced(line, edits);
    result += edits.some((edit) => edit.text === '') ? tidied(line, edited) : edited;
  }
  return result;
}
