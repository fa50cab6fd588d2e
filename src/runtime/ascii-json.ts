export const jsonEscape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** One character outside Latin-1 doubles a whole text in memory, and makes it several times slower to decode. */
export const asciiJson = (value: unknown) => JSON.stringify(value).replace(/[\x80-\uFFFF]/g, jsonEscape);
