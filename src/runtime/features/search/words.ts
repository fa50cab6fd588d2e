// Cuts text into the keywords that a search compares, in any script.

/** English function words, and what is left of a contraction after its apostrophe. */
const STOP_WORDS: ReadonlySet<string> = new Set(
  `a an the this that these those each every either neither some any all both few more most other such own same no
  i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers
  herself it its itself they them their theirs themselves what which who whom whose when where why how
  am is are was were be been being have has had having do does did doing
  can cannot could may might must shall should will would
  about above after against among at before below between by down during for from in into of off on onto out over
  through to under until up upon via with within without
  and or but nor so if then than because as while whether although though unless
  not only very too just also again once here there now further please
  s t ll re ve don doesn didn isn aren wasn weren hasn haven hadn couldn shouldn wouldn`.split(/\s+/),
);

const NON_ASCII = /[\u0080-\uffff]/;
/** No language stacks this many combining marks, and normalizing such a run takes quadratic time. */
const LONG_RUN_OF_MARKS = /[\p{M}\uff9e\uff9f]{32,}/gu;
/** Accents, Hebrew and Arabic vowel points, and invisible marks. Other marks spell the word, and stay. */
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f]|[\ufe00-\ufe0f]|\u00ad|\u0640|\u200d/g;
/** Letters that Unicode does not decompose. */
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  đ: 'd',
  ħ: 'h',
  ı: 'i',
  ł: 'l',
  ς: 'σ',
};
const SPECIAL_LETTERS = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');

const isAscii = (text: string): boolean => !NON_ASCII.test(text);

const decompose = (text: string, form: 'NFD' | 'NFKD'): string =>
  isAscii(text) ? text : text.replace(LONG_RUN_OF_MARKS, '').normalize(form);

/** Equal for two names that differ only in letter case, surrounding blanks or how their accents are encoded. */
export const exactKey = (text: string): string => decompose(text.trim(), 'NFD').toLowerCase().toUpperCase();

/** Also gives ligatures and full-width letters their usual form. Letter case stays, since it splits camelCase words. */
const withoutAccents = (text: string): string => decompose(text, 'NFKD').replace(OPTIONAL_MARKS, '').normalize('NFC');

const plainLowerCase = (word: string): string =>
  word.toLowerCase().replace(SPECIAL_LETTERS, (letter) => PLAIN_LETTERS[letter] ?? letter);

type TextKind = 'skill' | 'query';

/** The text between common blanks and punctuation. Such chunks repeat, so an index works out the words of each once. */
const CHUNK = /\.?[A-Za-z0-9+#\u0080-\u1fff\u2070-\uffff\u200d]+/g;
const PLAIN_WORD = /^[A-Z]?[a-z]+$|^[A-Z]+$/;

/** Scripts without blanks between words, and Korean, which joins particles to them. */
const UNSPACED = ['Han', 'Hira', 'Kana', 'Hang', 'Thai', 'Laoo', 'Khmr', 'Mymr'].map((name) => `\\p{sc=${name}}`);
const UNSPACED_RUN = new RegExp(`([${UNSPACED.join('')}ー]+)`, 'u');

/** The patterns for one alphabet. `.NET`, `C++` and `C#` keep their symbols, without which they mean something else. */
const wordPatterns = (lower: string, upper: string, other: string) => ({
  word: new RegExp(`\\.(?=(?:net|Net|NET)(?![${lower}]))|[A-Za-z](?:\\+\\+|#)|[${lower}${upper}${other}]+`, 'gu'),
  partBoundary: new RegExp(
    `(?<=[${lower}])(?=[${upper}])|(?<=[${upper}])(?=[${upper}][${lower}]{2})|(?<=\\D)(?=\\d)|(?<=\\d)(?=\\D)`,
    'u',
  ),
});

const ASCII_PATTERNS = wordPatterns('a-z', 'A-Z', '0-9');
const UNICODE_PATTERNS = wordPatterns('\\p{Ll}', '\\p{Lu}', '\\p{L}\\p{M}\\p{N}');

export const splitChunks = (text: string): string[] => text.match(CHUNK) ?? [];

/** A compound gives itself and its parts, so that `github` and `hub` both find `GitHub`. */
function spacedWords(text: string): string[] {
  const { word, partBoundary } = isAscii(text) ? ASCII_PATTERNS : UNICODE_PATTERNS;
  return (text.match(word) ?? []).flatMap((whole) => {
    if (whole === '.') return '.net';
    const parts = whole.split(partBoundary);
    return (parts.length > 1 ? [whole, ...parts] : parts).map(plainLowerCase);
  });
}

/**
 * Text without blanks is indexed as single characters and as pairs of neighbours. A query uses only its pairs, if it has
 * any, since most texts would share some single character with it.
 */
function unspacedWords(run: string, kind: TextKind): string[] {
  const characters = [...run];
  const pairs = characters.slice(1).map((character, before) => characters[before] + character);
  return kind === 'query' && pairs.length > 0 ? pairs : characters.concat(pairs);
}

function wordsIn(chunk: string, kind: TextKind): string[] {
  if (PLAIN_WORD.test(chunk)) return [chunk.toLowerCase()];
  if (isAscii(chunk)) return spacedWords(chunk);
  return withoutAccents(chunk)
    .split(UNSPACED_RUN)
    .flatMap((piece, position) => (position % 2 ? unspacedWords(piece, kind) : spacedWords(piece)));
}

/** The words of one chunk, in lower case, without accents and without stop words. */
export const keywordsIn = (chunk: string, kind: TextKind): string[] =>
  wordsIn(chunk, kind).filter((word) => !STOP_WORDS.has(word));
