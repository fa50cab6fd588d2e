import { EventEmitter } from 'node:events';
import { emitKeypressEvents, type Key as Keypress } from 'node:readline';
import { StringDecoder } from 'node:string_decoder';

export interface Key {
  /** As the command table spells it: `j`, `G`, `space`, `ctrl+d`, `alt+y`, `shift+tab`, `pagedown`, `paste`. */
  name: string;
  /** What it puts in a text field. */
  text?: string;
  /** For the mouse, whose name is `mouse`. */
  pointer?: Pointer;
}

/** A click of the left button, or the wheel. The top left cell is at 0, 0. */
export interface Pointer {
  column: number;
  row: number;
  /** How far the wheel turned: down is positive, and 0 is a click. */
  notches: number;
}

const ESC = '\x1b';
const BELL = '\x07';
const CTRL_C = '\x03';
const PASTE_START = `${ESC}[200~`;
const PASTE_END = `${ESC}[201~`;
/** An escape byte with nothing after it for this long is the esc key. */
const ESCAPE_TIMEOUT_MS = 50;
/** Amid the mouse's reports, a lone escape byte is most likely the start of the next, so it waits longer. */
const AMID_REPORTS = { withinMs: 100, escapeTimeoutMs: 600 };
/** After this long, the rest of a paste or of a terminal's reply is no longer expected. */
const STALLED_MS = 1000;

// Node's own parser knows no mouse report or reply, and lets their ends through as typed letters. So it only names keys.
const PAYLOAD = `[^${ESC}${CTRL_C}]`;
/** The start of an OSC, DCS or APC string, in which a terminal answers a question. */
const REPLY_START = String.raw`(?:\][\dLl]|P[\d>!+$=|]|_G)`;
const REPLY_TEXT = `[^${ESC}${CTRL_C}${BELL}]*`;
/** What may follow an escape byte, each as far as it has come. The first that matches counts. */
const SEQUENCES = [
  String.raw`\[M${PAYLOAD}{0,3}`, // An X10 mouse report.
  String.raw`\[\[[A-E]?`, // A function key on the Linux console.
  String.raw`\[\d\d?\$`, // A shifted key in rxvt.
  String.raw`\[(?:[0-?]+[ -/]*)?[@-~]?`, // CSI: most keys, and mouse, focus and status reports.
  String.raw`O\d?[A-Za-z]?`, // SS3: arrows and function keys.
  String.raw`${REPLY_START}${REPLY_TEXT}(?:${BELL}|${ESC}\\|${ESC}$)?`,
  String.raw`${ESC}(?:[[O][A-D]|\[\d~)`, // Alt with an arrow or an editing key.
  `(?!/)${PAYLOAD}`, // Alt with any other key. Esc and / are often typed together, and can only open a filter.
];
/** An escape sequence, or one character. */
const TOKEN = new RegExp(`${ESC}(?:${SEQUENCES.join('|')})?|.`, 'gsu');
const UNFINISHED_KEY = new RegExp(String.raw`^${ESC}(?:\[M.{0,2}|\[\[|\[(?!\d\d?\$)(?:[0-?]+[ -/]*)?|O\d?)?$`, 'su');
const UNFINISHED_REPLY = new RegExp(String.raw`^${ESC}(?:[\]P_]|${REPLY_START}${REPLY_TEXT}${ESC}?)$`, 'u');
const MAY_BECOME_ARROW = new RegExp(String.raw`^${ESC}(?:O|\[\d?)?$`);
/** Just after esc, this is the rest of a key, a report or a reply that a slow link has cut, and not something typed. */
const REST_OF_SEQUENCE = new RegExp(String.raw`^(?:\[(?:[\d<?>A-FHIMOZ]|\[[A-E])|O[\dA-FHP-S]|${REPLY_START})`);
/** Just after esc, one of these alone is a key, unless more of a sequence follows at once. */
const MAY_START_REST = /^[[\]OP_]$/;

const MOUSE_REPORT = new RegExp(String.raw`^${ESC}\[<(\d{1,3});(\d{1,5});(\d{1,5})([Mm])$`);
/** By the number of the button: the left one, and the wheel up and down. The other buttons and modifiers do nothing. */
const NOTCHES: Record<string, number> = { 0: 0, 64: -1, 65: 1 };

const RENAMED: Record<string, string> = { return: 'enter' };

/**
 * Splits a terminal's input into keys, however it is chunked, and hands over together those that one read completes.
 * A bracketed paste is one key. So is a click, and all that the wheel turned in one go. Focus reports and the terminal's
 * replies are none.
 */
export function readKeys(input: NodeJS.ReadableStream, onKeys: (keys: readonly Key[]) => void): void {
  const decoder = new StringDecoder();
  let paste: string | undefined;
  let unfinished = '';
  let escapeTimedOut = false;
  let held = '';
  let lastReadAt = 0;
  let lastReportAt = 0;
  let timer: NodeJS.Timeout | undefined;

  function take(token: string, isStalled: boolean): Key[] {
    // If the end of a paste is lost, ctrl+c must still get out.
    if (isStalled && token === CTRL_C) paste = undefined;
    if (paste === undefined) {
      if (token !== PASTE_START) return keysOf(token);
      paste = '';
    } else if (token === PASTE_END) {
      const text = paste.trim();
      paste = undefined;
      return [{ name: 'paste', text }];
    } else paste += token;
    return [];
  }

  input.on('data', (chunk: Buffer | string) => {
    clearTimeout(timer);
    const text = held + decoder.write(chunk);
    const isStalled = Date.now() - lastReadAt > STALLED_MS;
    if (isStalled && UNFINISHED_REPLY.test(unfinished)) unfinished = '';
    held = escapeTimedOut && !isStalled && MAY_START_REST.test(text) ? text : '';
    if (held) {
      timer = setTimeout(() => {
        [held, escapeTimedOut] = ['', false];
        onKeys(keysOf(text));
      }, ESCAPE_TIMEOUT_MS);
      return;
    }
    if (escapeTimedOut && REST_OF_SEQUENCE.test(text) && (!isStalled || text.startsWith('[<'))) unfinished = ESC;
    escapeTimedOut = false;

    const tokens: string[] = (unfinished + text).match(TOKEN) ?? [];
    const last = tokens.at(-1) ?? '';
    unfinished = UNFINISHED_KEY.test(last) || UNFINISHED_REPLY.test(last) ? shortened(tokens.pop() as string) : '';
    // Some terminals send alt and an arrow as an escape byte before the arrow's own sequence.
    if (tokens.at(-1) === ESC && MAY_BECOME_ARROW.test(unfinished)) unfinished = tokens.pop() + unfinished;
    // A chunk that starts a paste is no sign that one has stalled.
    const startsPaste = tokens.includes(PASTE_START);
    const keys = withWheelSummed(tokens.flatMap((token) => take(token, isStalled && !startsPaste)));
    const isAmidReports = Date.now() - lastReportAt < AMID_REPORTS.withinMs;
    const hasReport = tokens.some((token) => MOUSE_REPORT.test(token));
    if (hasReport) lastReportAt = Date.now();
    if (keys.length > 0) onKeys(keys);
    lastReadAt = Date.now();
    if (![ESC, ESC + ESC].includes(unfinished) || paste !== undefined) return;
    timer = setTimeout(
      () => {
        const escapes = [...unfinished].flatMap(keysOf);
        unfinished = '';
        escapeTimedOut = true;
        onKeys(escapes);
      },
      isAmidReports || hasReport ? AMID_REPORTS.escapeTimeoutMs : ESCAPE_TIMEOUT_MS,
    );
  });
}

/** A long sequence is no key, so only its kind and its end are kept, and no read has to go through it again. */
const shortened = (sequence: string) => (sequence.length > 256 ? sequence.slice(0, 16) + sequence.slice(-1) : sequence);

/** A fast wheel sends hundreds of reports a second, and those in one direction make one move. */
function withWheelSummed(keys: readonly Key[]): Key[] {
  const summed: Key[] = [];
  for (const key of keys) {
    const [last, next] = [summed.at(-1)?.pointer, key.pointer];
    if (last && next && last.notches * next.notches > 0) last.notches += next.notches;
    else summed.push(key);
  }
  return summed;
}

function keysOfReport([, button = '', column, row, end]: RegExpExecArray): Key[] {
  const notches = NOTCHES[button];
  if (notches === undefined || end === 'm') return [];
  return [{ name: 'mouse', pointer: { column: Number(column) - 1, row: Number(row) - 1, notches } }];
}

function keysOf(token: string): Key[] {
  const report = MOUSE_REPORT.exec(token);
  if (report) return keysOfReport(report);
  if (token === ESC) return [{ name: 'esc' }];
  if (!/\p{Cc}/u.test(token)) return [{ name: token === ' ' ? 'space' : token, text: token }];
  const rest = token.slice(1);
  if (token.startsWith(ESC) && (rest.startsWith(ESC) || [...rest].length === 1))
    return keysOf(rest).map(({ name }) => ({ name: `alt+${name}` }));
  const { name, ctrl, meta, shift, sequence } = pressOf(token);
  // An unknown sequence is the terminal's answer to something, and no key.
  if (!name || name === 'undefined' || sequence !== token || token === PASTE_END) return [];
  return [{ name: `${meta ? 'alt+' : ''}${ctrl ? 'ctrl+' : ''}${shift ? 'shift+' : ''}${RENAMED[name] ?? name}` }];
}

function pressOf(token: string): Keypress {
  const terminal = new EventEmitter();
  let press: Keypress = {};
  emitKeypressEvents(terminal as NodeJS.ReadableStream);
  terminal.on('keypress', (_text, read: Keypress) => {
    press = read;
  });
  terminal.emit('data', token);
  return press;
}
