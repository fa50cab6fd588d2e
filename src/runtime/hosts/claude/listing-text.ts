import { stripVTControlCharacters } from 'node:util';

const { raw } = String;

const INVISIBLE = raw`[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]`;
/** Arabic, Syriac and the Indic scripts. */
const JOINING = raw`[\u0600-\u074F\u0900-\u0DFF]`;
const PART_OF_A_GLYPH = [
  raw`(?<=\p{Emoji})[\uFE0E\uFE0F]`,
  raw`(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}\uFE0F])\u200D(?=\p{Extended_Pictographic})`,
  raw`(?<=\u{1F3F4}[\u{E0061}-\u{E007A}]{0,5})[\u{E0061}-\u{E007A}\u{E007F}]`,
  raw`(?<=${JOINING})[\u200C\u200D](?=${JOINING})`,
].join('|');

// Built from text, since V8 would check such a literal at every start of every command.
const INVISIBLE_RUN = new RegExp(`(?:(?=${INVISIBLE})(?!${PART_OF_A_GLYPH}).)+`, 'gsu');

/** A description as the client puts it in the listing, before the cap. */
export function listingText(text: string): string {
  const visible = /^[ -~]*$/.test(text) ? text : stripVTControlCharacters(text).replace(INVISIBLE_RUN, ' ');
  return visible.replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
