// Keys that come in one read are either typing that a slow link held back, or a paste from a terminal that sends no
// bracket codes. The bytes do not say which, so this goes by their shape, and in doubt lets them change nothing.
import { COMMANDS } from './keymap.ts';
import type { Key } from './terminal/keys.ts';

export interface Burst {
  /** It reads as text, so none of it is a command. */
  isPaste: boolean;
  /** It reads as moves with a switch between them, as `jj space` or `/pdf enter space` does. */
  mayWrite: boolean;
  /** The keys that would be commands if the text field that they are meant for did not open. */
  fieldText: ReadonlySet<Key>;
}

const FIELD_KEYS = new Set(COMMANDS.flatMap(({ keys, opensField }) => (opensField ? keys : [])));

/** Stands for a key that is not found in text, such as an arrow, and for all that is typed into a field. */
const OTHER = '\0';
const CHARACTERS: Record<string, string> = { enter: '\n', tab: '\t' };

/** Two different letters in a row, neither of which moves the cursor. */
const WORD = /(?![jkgGJK])(\p{L})(?![jkgGJK]|\1)\p{L}/u;
/** A line break, a tab, two commands with no move between them, or a word such as "ok". */
const MORE_THAN_SWITCHES = /[\n\t]|[^jk\0]{2}|(?![jk])\p{L}k/u;

const characterOf = ({ name, text }: Key) => (name === 'paste' ? OTHER : (text ?? CHARACTERS[name] ?? OTHER));

/** `isTyping` says that a text field is open when the first key comes. */
export function judgeBurst(keys: readonly Key[], isTyping: boolean): Burst {
  const fieldText = new Set<Key>();
  let commands = '';
  let inField = isTyping;
  // Any line of text that starts with m or I would pass for an entry in that key's field.
  let onlyFilters = !isTyping;
  for (const key of keys) {
    if (inField) {
      inField = key.name !== 'enter' && key.name !== 'esc';
      if (key.text !== undefined) fieldText.add(key);
    } else if (FIELD_KEYS.has(key.name)) {
      inField = true;
      onlyFilters &&= key.name === '/';
      commands += key.name === '/' ? OTHER : characterOf(key) + OTHER;
    } else commands += characterOf(key);
  }
  return {
    isPaste: WORD.test(commands),
    mayWrite: keys.length === 1 || (onlyFilters && !MORE_THAN_SWITCHES.test(commands.replace(/q$/, ''))),
    fieldText,
  };
}

/** The one key that the terminal would have sent, had it marked the paste. */
export const asPaste = (keys: readonly Key[]): Key => ({
  name: 'paste',
  text: keys.map(characterOf).join('').replaceAll(OTHER, '').trim(),
});
