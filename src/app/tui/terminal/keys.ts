import { EventEmitter } from 'node:events';
import { emitKeypressEvents, type Key as Keypress } from 'node:readline';
import { StringDecoder } from 'node:string_decoder';

export interface Key {
  /** As the command table spells it: `j`, `G`, `space`, `ctrl+d`, `shift+tab`, `pagedown`, `paste`. */
  name: string;
  /** What it puts in a text field. */
  text?: string;
}

const ESC = '\x1b';
/** How long the rest of an escape sequence may lag behind its first byte. */
const ESCAPE_TIMEOUT_MS = 50;
const PASTE_STALLED_MS = 500;
const PASTE_START = `${ESC}[200~`;
const PASTE_END = `${ESC}[201~`;

// Node's own splitting takes an esc for alt, and loses the key or the paste behind it. So Node only names the keys.
/** An escape sequence as far as it has come, or one character. */
const TOKEN = new RegExp(String.raw`${ESC}(?:\[\[[A-E]?|\[[0-?]{0,64}[$@-~]?|O\d?[A-Za-z]?)?|.`, 'gsu');
const UNFINISHED = new RegExp(String.raw`^${ESC}(?:\[\[|\[[0-?]*|O\d?)?$`);

const RENAMED: Record<string, string> = { return: 'enter' };

/** Splits a terminal's input into keys, however it is chunked. A bracketed paste is one key. */
export function readKeys(input: NodeJS.ReadableStream, onKey: (key: Key) => void): void {
  const decoder = new StringDecoder();
  let paste: string | undefined;
  let held = '';
  let lastByteAt = 0;
  let timer: NodeJS.Timeout | undefined;

  function take(token: string, isStalled: boolean): void {
    // If the end of a paste is lost, ctrl+c must still get out.
    if (isStalled && token === '\x03') paste = undefined;
    if (paste === undefined) {
      if (token === PASTE_START) paste = '';
      else for (const key of keysOf(token)) onKey(key);
    } else if (token === PASTE_END) {
      onKey({ name: 'paste', text: paste.trim() });
      paste = undefined;
    } else paste += token;
  }

  input.on('data', (chunk: Buffer | string) => {
    clearTimeout(timer);
    const isStalled = Date.now() - lastByteAt > PASTE_STALLED_MS;
    const tokens: string[] = (held + decoder.write(chunk)).match(TOKEN) ?? [];
    held = UNFINISHED.test(tokens.at(-1) ?? '') ? (tokens.pop() as string) : '';
    // A chunk that starts a paste is no sign that one has stalled.
    const startsPaste = tokens.includes(PASTE_START);
    for (const token of tokens) take(token, isStalled && !startsPaste);
    lastByteAt = Date.now();
    if (held !== ESC || paste !== undefined) return;
    timer = setTimeout(() => {
      held = '';
      onKey({ name: 'esc' });
    }, ESCAPE_TIMEOUT_MS);
  });
}

function keysOf(token: string): Key[] {
  if (token === ESC) return [{ name: 'esc' }];
  if (!/\p{Cc}/u.test(token)) return [{ name: token === ' ' ? 'space' : token, text: token }];
  const { name, ctrl, shift, sequence } = pressOf(token);
  // An unknown sequence is the terminal's answer to something, and no key.
  if (!name || name === 'undefined' || sequence !== token || token === PASTE_END) return [];
  return [{ name: `${ctrl ? 'ctrl+' : ''}${shift ? 'shift+' : ''}${RENAMED[name] ?? name}` }];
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
