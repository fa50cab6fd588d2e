import { applyEdits, type Edit, visit } from 'jsonc-parser';

/** Anything but a short integer, or an escape: only these can come out of a parse and print changed. */
const MAY_BE_RESPELLED = /\\|[:,[]\s*(?:-|\d{16}|\d+[.eE])/;

function eachLiteral(
  text: string,
  use: (path: string, spelling: string, offset: number, value: unknown) => void,
): void {
  visit(text, {
    onLiteralValue: (value, offset, length, _line, _column, path) =>
      use(JSON.stringify(path()), text.slice(offset, offset + length), offset, value),
  });
}

/** Gives unchanged values their original spelling again. Otherwise a long number of someone else's would lose digits. */
export function keepSpelling(original: string, printed: string): string {
  if (!MAY_BE_RESPELLED.test(original)) return printed;
  const respelled = new Map<string, { spelling: string; plain: string }>();
  eachLiteral(original, (path, spelling, _offset, value) => {
    const plain = JSON.stringify(value);
    if (plain === spelling) respelled.delete(path);
    else respelled.set(path, { spelling, plain });
  });
  const edits: Edit[] = [];
  eachLiteral(printed, (path, spelling, offset) => {
    const was = respelled.get(path);
    if (was?.plain === spelling) edits.push({ offset, length: spelling.length, content: was.spelling });
  });
  return applyEdits(printed, edits);
}
