import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Without a BOM, UTF-16 shows in the zero byte beside each ASCII character. */
export function encodingOf(bytes: Uint8Array): string {
  const [a, b, c, d] = bytes;
  if (a && b === 0 && c && d === 0) return 'utf-16le';
  if (a === 0 && b && c === 0 && d) return 'utf-16be';
  return getBOMEncoding(bytes) ?? 'utf-8';
}

/** A file as an editor would show it, but that the BOM of UTF-8 stays. */
export function textOf(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  return encoding === 'utf-8' ? bytes.toString() : legacyHookDecode(bytes, encoding);
}

export const withoutUtf8Bom = (bytes: Buffer) => bytes.subarray(getBOMEncoding(bytes) === 'utf-8' ? 3 : 0);
