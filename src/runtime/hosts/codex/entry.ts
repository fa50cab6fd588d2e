// The lines of the catalog. A character is a code point throughout.
export const LONGEST_NAME = 64;
export const LONGEST_DESCRIPTION = 1024;
const ELLIPSIS = '...';

// Spreading the text would do, but that shows at a thousand descriptions.
export const characterCount = (text: string) => text.length - (text.match(/[\uDC00-\uDFFF]/g)?.length ?? 0);

export const isLongerThan = (text: string, most: number) => text.length > most && characterCount(text) > most;

export const capped = (description: string) =>
  isLongerThan(description, LONGEST_DESCRIPTION)
    ? [...description].slice(0, LONGEST_DESCRIPTION - ELLIPSIS.length).join('') + ELLIPSIS
    : description;

export const entryLine = (name: string, description: string, file: string) =>
  `- ${name}: ${description}${description ? ' ' : ''}(file: ${file})`;

export const rootLine = (alias: string, root: string) => `- \`${alias}\` = \`${root}\``;

/** These read the lines back: a name, a description and a file, or an alias and its root. */
export const ENTRY_LINE = /^- (.*?): (?:(.*) )?\(file: (.*)\)$/s;
export const ROOT_LINE = /^- `(r\d+)` = `(.*)`$/s;
