const NON_ASCII = /[\u0080-\uffff]/;
/** No language stacks this many marks, and normalizing a run of them takes quadratic time. */
const PILE_OF_MARKS = /[\p{M}\uff9e\uff9f]{32,}/gu;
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

export const isAscii = (text: string): boolean => !NON_ASCII.test(text);

const decompose = (text: string, form: 'NFD' | 'NFKD'): string =>
  isAscii(text) ? text : text.replace(PILE_OF_MARKS, '').normalize(form);

/** Equal for two names that differ only in letter case, surrounding blanks or how their accents are encoded. */
export const exactKey = (text: string): string => decompose(text.trim(), 'NFD').toLowerCase().toUpperCase();

/** Also gives ligatures and full-width letters their usual form. Keeps letter case, which compounds are split by. */
export const withoutAccents = (text: string): string =>
  decompose(text, 'NFKD').replace(OPTIONAL_MARKS, '').normalize('NFC');

export const plainLowerCase = (word: string): string =>
  word.toLowerCase().replace(SPECIAL_LETTERS, (letter) => PLAIN_LETTERS[letter] ?? letter);
