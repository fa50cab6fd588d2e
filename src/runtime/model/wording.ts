/** Groups thousands. `toLocaleString` would do, but its first call costs as much as starting Node. */
export const formatNumber = (value: number) => String(value).replace(/\B(?=(\d{3})+$)/g, ',');

/** For a number that another program's record may lack. */
export const formatOptional = (value: number | undefined) => (value === undefined ? '?' : formatNumber(value));

export const counted = (count: number, one: string, many = `${one}s`) =>
  `${formatNumber(count)} ${count === 1 ? one : many}`;

/** "a", "a and b", "a, b and 3 more". */
export function listed(items: readonly string[], most = 3): string {
  const parts =
    items.length > most ? [...items.slice(0, most - 1), `${formatNumber(items.length - most + 1)} more`] : items;
  return parts.length > 1 ? `${parts.slice(0, -1).join(', ')} and ${parts.at(-1)}` : parts.join('');
}

/** For what the user is asked to approve, of which no part may be left out. */
export const listedInFull = (items: readonly string[]) => listed(items, items.length);

export const sentence = (text: string) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

/** Enough of a file's text to recognise it in a message. */
export const excerpt = (text: string, most = 60) => (text.length > most ? `${text.slice(0, most)}...` : text);

/** For comparing what people type: letter case and the encoding of accents do not count. */
export const foldText = (text: string) => text.normalize().toLowerCase().replaceAll('ς', 'σ');

/** Counts code points. `[...text].length` gives the same, and is too slow for a thousand descriptions. */
export const characterCount = (text: string) => text.length - (text.match(/[\uDC00-\uDFFF]/g)?.length ?? 0);
