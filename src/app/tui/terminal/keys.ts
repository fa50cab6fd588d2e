import { emitKeypressEvents, type Interface, type Key as Keypress } from 'node:readline';

export interface Key {
  /** As the command table spells it: `j`, `G`, `space`, `ctrl+d`, `shift+tab`, `pagedown`, `paste`. */
  name: string;
  /** What it puts in a text field. */
  text?: string;
}

const ESC = '\x1b';
const CTRL_C = '\x03';
/** From the code of ctrl with a letter to that of the letter. */
const CTRL_OFFSET = 0x60;
/** How long the rest of an escape sequence may lag behind its first byte. */
const ESCAPE_TIMEOUT_MS = 50;
const PASTE_STALLED_MS = 500;
const PASTE_END = `${ESC}[201~`;

const RENAMED: Record<string, string> = { return: 'enter' };

/** Splits a terminal's input into keys, however it is chunked. A bracketed paste is one key. */
export function readKeys(input: NodeJS.ReadableStream, onKey: (key: Key) => void): void {
  let paste: { pieces: string[]; lastByteAt: number } | undefined;
  emitKeypressEvents(input, { escapeCodeTimeout: ESCAPE_TIMEOUT_MS } as unknown as Interface);
  input.on('keypress', (_text: string | undefined, press: Keypress) => {
    // If the end of a paste is lost, ctrl+c must still get out.
    if (paste && press.sequence?.endsWith(CTRL_C) && Date.now() - paste.lastByteAt > PASTE_STALLED_MS)
      paste = undefined;
    if (paste) {
      // Node does not know the end for what it is if the text breaks off in an escape sequence.
      paste.pieces.push(press.sequence ?? '');
      paste.lastByteAt = Date.now();
      if (!paste.pieces.slice(-PASTE_END.length).join('').endsWith(PASTE_END)) return;
      const text = paste.pieces.join('').slice(0, -PASTE_END.length).trim();
      paste = undefined;
      onKey({ name: 'paste', text });
      return;
    }
    if (press.name === 'paste-start') paste = { pieces: [], lastByteAt: Date.now() };
    for (const key of keysOf(press)) onKey(key);
  });
}

/** Node reads esc and the key after it as one key with alt. skilltop binds none of those, so they are two. */
function keysOf(press: Keypress & { code?: string }): Key[] {
  const sequence = press.sequence ?? '';
  let rest = sequence;
  while (rest.startsWith(ESC)) rest = rest.slice(1);
  const isSequence = press.code !== undefined;
  const escapes: Key[] = Array(sequence.length - rest.length - (isSequence ? 1 : 0)).fill({ name: 'esc' });
  if (rest === '') return escapes;
  if (!isSequence && !/\p{Cc}/u.test(rest)) return [...escapes, { name: rest === ' ' ? 'space' : rest, text: rest }];
  if (!press.name || press.name === 'undefined' || press.name.startsWith('paste-')) {
    // Behind an esc, or a sequence that broke off, Node has no name for ctrl with a letter.
    const letter = String.fromCharCode(rest.charCodeAt(rest.length - 1) + CTRL_OFFSET);
    // Any other is the terminal's answer to something, and no key.
    return /[a-z]/.test(letter) ? [...escapes, { name: `ctrl+${letter}` }] : escapes;
  }
  const modifiers = `${press.ctrl ? 'ctrl+' : ''}${press.shift ? 'shift+' : ''}`;
  return [...escapes, { name: modifiers + (RENAMED[press.name] ?? press.name) }];
}
