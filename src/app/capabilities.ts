import type { Variables } from '../runtime/environment.ts';

export interface Capabilities {
  colour: boolean;
  unicode: boolean;
}

/** What the user's terminal can show. No locale at all is taken for UTF-8, since SSH often passes none on. */
export function capabilitiesOf({ NO_COLOR, TERM, LC_ALL, LC_CTYPE, LANG }: Variables): Capabilities {
  const locale = LC_ALL || LC_CTYPE || LANG;
  return { colour: !NO_COLOR && TERM !== 'dumb', unicode: !locale || /utf-?8/i.test(locale) };
}
