import { isAscii, plainLowerCase, withoutAccents } from './folding.ts';
import { STOP_WORDS } from './stop-words.ts';

type Side = 'skill' | 'query';

/** A first, cheap cut at common blanks and punctuation. Chunks repeat, so their words can be remembered. */
const CHUNK = /\.?[A-Za-z0-9+#\u0080-\u1fff\u2070-\uffff\u200d]+/g;
const PLAIN_WORD = /^[A-Z]?[a-z]+$|^[A-Z]+$/;

/** Scripts without blanks between words, and Korean, which joins particles to them. */
const UNSPACED = ['Han', 'Hira', 'Kana', 'Hang', 'Thai', 'Laoo', 'Khmr', 'Mymr'].map((name) => `\\p{sc=${name}}`);
const UNSPACED_RUN = new RegExp(`([${UNSPACED.join('')}ー]+)`, 'u');

/** `.NET`, `C++` and `C#` mean something else without their symbols. */
const spelling = (lower: string, upper: string, other: string) => ({
  word: new RegExp(`\\.(?=(?:net|Net|NET)(?![${lower}]))|[A-Za-z](?:\\+\\+|#)|[${lower}${upper}${other}]+`, 'gu'),
  joint: new RegExp(
    `(?<=[${lower}])(?=[${upper}])|(?<=[${upper}])(?=[${upper}][${lower}]{2})|(?<=\\D)(?=\\d)|(?<=\\d)(?=\\D)`,
    'u',
  ),
});
const ASCII_SPELLING = spelling('a-z', 'A-Z', '0-9');
const UNICODE_SPELLING = spelling('\\p{Ll}', '\\p{Lu}', '\\p{L}\\p{M}\\p{N}');

export const chunksOf = (text: string): string[] => text.match(CHUNK) ?? [];

/** A compound gives itself and its parts, so that `github` and `hub` both find `GitHub`. */
function spacedWords(text: string): string[] {
  const { word, joint } = isAscii(text) ? ASCII_SPELLING : UNICODE_SPELLING;
  return (text.match(word) ?? []).flatMap((whole) => {
    if (whole === '.') return '.net';
    const parts = whole.split(joint);
    return (parts.length > 1 ? [whole, ...parts] : parts).map(plainLowerCase);
  });
}

/** A skill is found by any one character, but a longer query must share two neighbours with it. */
function unspacedWords(run: string, side: Side): string[] {
  const characters = [...run];
  const pairs = characters.slice(1).map((character, before) => characters[before] + character);
  return side === 'query' && pairs.length > 0 ? pairs : characters.concat(pairs);
}

function wordsOf(chunk: string, side: Side): string[] {
  if (PLAIN_WORD.test(chunk)) return [chunk.toLowerCase()];
  if (isAscii(chunk)) return spacedWords(chunk);
  return withoutAccents(chunk)
    .split(UNSPACED_RUN)
    .flatMap((piece, place) => (place % 2 ? unspacedWords(piece, side) : spacedWords(piece)));
}

/** The words of one chunk, in lower case, without accents and without stop words. */
export const keywordsOf = (chunk: string, side: Side): string[] => wordsOf(chunk, side).filter(isKeyword);

const isKeyword = (word: string): boolean => !STOP_WORDS.has(word);
