// The lines of the catalog. A character is a code point throughout.
export const LONGEST_NAME = 64;
export const LONGEST_DESCRIPTION = 1024;
const ELLIPSIS = '...';

export const isLongerThan = (text: string, most: number) => text.length > most && [...text].length > most;

export const capped = (description: string) =>
  isLongerThan(description, LONGEST_DESCRIPTION)
    ? [...description].slice(0, LONGEST_DESCRIPTION - ELLIPSIS.length).join('') + ELLIPSIS
    : description;

export const entryLine = (name: string, description: string, file: string) =>
  `- ${name}: ${description}${description ? ' ' : ''}(file: ${file})`;

export const rootLine = (alias: string, root: string) => `- \`${alias}\` = \`${root}\``;
