import stringWidth from 'string-width';

export const DEFAULT_CAP = 1536;
export const ELLIPSIS = '…';

const PLAIN = /^[ -~]*$/;
/** The client does not join an Indic conjunct or a Thai or Lao AM into one cluster, as Unicode does. */
const CLUSTER_BREAKS = /(?<=[\u094D\u09CD\u0ACD\u0B4D\u0C4D\u0D4D])|(?=[\u0E33\u0EB3])/;

/** In terminal columns, which is how the client charges its budget. */
export const widthOf = (text: string) =>
  PLAIN.test(text) ? text.length : text.split(CLUSTER_BREAKS).reduce((sum, part) => sum + stringWidth(part), 0);

/** The cap counts UTF-16 units, so it can halve a character. */
export const capped = (text: string, cap: number) =>
  text.length <= cap ? text : text.slice(0, cap - 1).replace(/[\uD800-\uDBFF]$/, '\uFFFD') + ELLIPSIS;
