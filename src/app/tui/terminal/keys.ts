import { emitKeypressEvents, type Interface, type Key as Keypress } from 'node:readline';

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

const RENAMED: Record<string, string> = { return: 'enter' };

/** Splits a terminal's input into keys, however it is chunked. A bracketed paste is one key. */
export function readKeys(input: NodeJS.ReadableStream, onKey: (key: Key) => void): void {
  let paste: { text: string; lastByteAt: number } | undefined;
  emitKeypressEvents(input, { escapeCodeTimeout: ESCAPE_TIMEOUT_MS } as unknown as Interface);
  input.on('keypress', (_text: string | undefined, press: Keypress) => {
    // If the end of a paste is lost, ctrl+c must still get out.
    if (paste && press.sequence === '\x03' && Date.now() - paste.lastByteAt > PASTE_STALLED_MS) paste = undefined;
    if (press.name === 'paste-end') {
      if (paste) onKey({ name: 'paste', text: paste.text.trim() });
      paste = undefined;
    } else if (paste) {
      paste = { text: paste.text + press.sequence, lastByteAt: Date.now() };
    } else if (press.name === 'paste-start') {
      paste = { text: '', lastByteAt: Date.now() };
    } else {
      for (const key of keysOf(press)) onKey(key);
    }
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
  // An unknown sequence is the terminal's answer to something, and no key.
  if (!press.name || press.name === 'undefined') return escapes;
  const modifiers = `${press.ctrl ? 'ctrl+' : ''}${press.shift ? 'shift+' : ''}`;
  return [...escapes, { name: modifiers + (RENAMED[press.name] ?? press.name) }];
}
