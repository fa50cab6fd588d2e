/** Each of these is one UTF-16 unit, one grapheme and one column: Latin, punctuation, arrows and box drawing. */
export const NARROW_RANGES = '\\x20-\\x7E\\xA0-\\xAC\\xAE-\\u024F\\u2010-\\u2027\\u2190-\\u21FF\\u2500-\\u25FC\\u2605';

/** Each of these is one UTF-16 unit, one grapheme, and two columns on every terminal: kana, Han and Hangul. */
export const WIDE_RANGES = '\\u3001-\\u3029\\u3041-\\u3096\\u30A0-\\u30FF\\u4E00-\\u9FFF\\uAC00-\\uD7A3\\uFF01-\\uFF60';
