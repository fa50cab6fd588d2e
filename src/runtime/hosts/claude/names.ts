export const LARGEST_FILE = 1_000_000;

const LONGEST_NAME = 256;
const UNSAFE = /[<>]|^\s|\s$|\s\s/;
const INVISIBLE = String.raw`[\p{Cc}\p{Cf}\p{Co}\p{Zl}\p{Zp}]`;

let collator: Intl.Collator | undefined;

/** The client's order, in any locale. The collator is slow to make, so a warm scan does without. */
export function byName(a: string, b: string): number {
  collator ??= new Intl.Collator('en');
  return collator.compare(a, b);
}

/** Why the client passes over a skill or command of this name. */
export function faultInName(name: string): string | undefined {
  if (/^(synced|anthropic-skills)$/i.test(name)) return 'is reserved for the skills of a claude.ai account';
  if (name.length > LONGEST_NAME) return `is longer than ${LONGEST_NAME} characters`;
  if (UNSAFE.test(name)) return 'has <, >, two spaces in a row or a space at one end';
  return /[^ -~]/.test(name) && new RegExp(INVISIBLE, 'u').test(name) ? 'has an invisible character' : undefined;
}
