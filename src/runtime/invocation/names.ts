/** What may follow `$` or `!$`: an id, a canonical name or a ref. Without a bound, a huge one overflows the stack. */
export const NAME = String.raw`[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.:/-]{0,4095}`;

const withoutClosingPunctuation = (token: string) => token.replace(/(?<![.:/-])[.:/-]+$/, '');

/** The names that a token may stand for, longest first. It may end a sentence, or run on into CJK text. */
export function readingsOf(token: string): string[] {
  const beforeCjk = /^[!-~]+(?=[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}])/u;
  const start = /^[!-~]*$/.test(token) ? undefined : beforeCjk.exec(token)?.[0];
  return [token, withoutClosingPunctuation(token), ...(start ? [withoutClosingPunctuation(start)] : [])];
}

export const placeholder = (name: string, attached: boolean) =>
  `[skill:${name} -- ${attached ? 'attached' : 'unavailable'}]`;
