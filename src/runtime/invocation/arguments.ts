import type { Traits } from '../model/skill.ts';
import { type Replacement, rangeOf, replaced } from './text-ranges.ts';

// A word, a quotation or the placeholder of a mention. A lone apostrophe, as in "don't", is part of its word.
const ARGUMENT = /"([^"]*)"(?=\s|$)|'([^']*)'(?=\s|$)|(?:\[skill:[^\s[\]]+ -- \w+\]|\S)+/g;

// A number that goes on, as in $0.10, $1,000 or $5k, is a price. So is a rate or range such as $29/mo or $20-100.
const PLACEHOLDER =
  /(?<escape>\\)?\$(?:ARGUMENTS\[(?<index>\d+)\]|(?<all>ARGUMENTS)(?![A-Za-z0-9])|(?!\d{2,}[/–-])(?<number>\d+)(?![.,]\d|[A-Za-z\d])|(?<word>[A-Za-z_][\w-]*))/g;

export const hasNumberedPlaceholder = (body: string) => /\$\d/.test(body);

export const isPlaceholderName = (name: string, traits: Traits | undefined) =>
  /^(ARGUMENTS|\d+)$/.test(name) || traits?.argumentNames?.includes(name) === true;

/** A declared name may be followed by a hyphen that is not part of it, as in `$env-config`. */
function declaredName(word: string, names: readonly string[]): string | undefined {
  const fitting = names.filter((name) => word === name || word.startsWith(`${name}-`));
  return fitting.sort((a, b) => b.length - a.length)[0];
}

/** What to put in a command's body, and the arguments for which it has no place. */
export function fillArguments(
  body: string,
  given: string,
  { argumentNames }: Traits,
  isCode: (offset: number) => boolean,
  isDependency: (offset: number) => boolean,
): { replacements: Replacement[]; unplaced: string } {
  const written = [...given.matchAll(ARGUMENT)];
  const placed = new Set<number>();
  let placedAll = false;
  const replacements: Replacement[] = [];

  for (const match of body.matchAll(PLACEHOLDER)) {
    if (isDependency(match.index)) continue;
    const { escape: backslash, index, all, number, word } = match.groups ?? {};
    const name = word && declaredName(word, argumentNames ?? []);
    // In code, $1 is the shell's or awk's, unless the author says that the skill takes arguments.
    if (word ? !name : number && !argumentNames && isCode(match.index)) continue;
    const { start, end } = rangeOf(match);
    const position = name ? (argumentNames ?? []).indexOf(name) : Number(index ?? number);
    const argument = written[position];
    if (backslash) replacements.push({ start, end: start + 1, text: '' });
    else if (all && given) {
      placedAll = true;
      replacements.push({ start, end, text: given });
    } else if (argument) {
      placed.add(position);
      replacements.push({
        start,
        end: name ? start + 1 + name.length : end,
        text: argument[1] ?? argument[2] ?? argument[0],
      });
    }
  }

  if (placedAll) return { replacements, unplaced: '' };
  // Each goes with the blanks before it, and the rest keeps its layout: it may be pasted code.
  const taken = written.flatMap((match, position) => {
    const before = written[position - 1];
    return placed.has(position) ? { start: before ? rangeOf(before).end : 0, end: rangeOf(match).end, text: '' } : [];
  });
  return { replacements, unplaced: replaced(given, taken).replace(/^[ \t]+/, '') };
}
