const [QUOTE, BACKSLASH, LETTER_U] = Buffer.from('"\\u');

/** Names and paths stand at the start of a string. */
const STRING_BYTES = 2048;
const MOST_BYTES = 4 * 1024 * 1024;

/** Takes JSON of any length, piece by piece, and keeps all of it but the ends of long strings. */
export class Abridger {
  readonly #kept = Buffer.allocUnsafe(MOST_BYTES);
  #length = 0;
  #inString = false;
  #afterBackslash = false;
  #stringStart = 0;
  /** What is left of an escape, which is kept whole or not at all. */
  #owed = 0;

  add(bytes: Buffer): void {
    for (let at = 0; at < bytes.length && this.#length < MOST_BYTES; at++) {
      const byte = bytes[at] as number;
      const isEscaped = this.#afterBackslash;
      this.#afterBackslash = byte === BACKSLASH && !isEscaped;
      if (byte === QUOTE && !isEscaped) {
        this.#inString = !this.#inString;
        this.#stringStart = this.#length;
      } else if (this.#inString && this.#owed === 0 && this.#length - this.#stringStart > STRING_BYTES) continue;
      this.#kept[this.#length++] = byte;
      if (this.#afterBackslash) this.#owed = 1;
      else this.#owed = isEscaped && byte === LETTER_U ? 4 : Math.max(this.#owed - 1, 0);
    }
  }

  /** Empty for JSON that is too long even so. */
  get text(): string {
    return this.#length < MOST_BYTES ? this.#kept.toString('utf8', 0, this.#length) : '';
  }
}
