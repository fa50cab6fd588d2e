import fc from 'fast-check';

/** What trips parsers whatever their grammar. */
const AWKWARD = [...' \t\n\r\0\\"\'\uFEFF\u00A0\u2028éİß中😀', '\r\n', 'e\u0301', '__proto__', '$&'];

export const oneOf = (...choices) => fc.constantFrom(...choices);

export const runOf = (piece, maxLength = 12, separator = '') =>
  fc.array(piece, { maxLength, size: 'max' }).map((pieces) => pieces.join(separator));

/** One after another. A string stands for itself. */
export const sequence = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(''));

export const tokenOf = (tokens) =>
  fc.oneof(
    { arbitrary: oneOf(...tokens), weight: 12 },
    { arbitrary: oneOf(...AWKWARD), weight: 3 },
    fc.string({ unit: 'binary', maxLength: 1 }),
  );

/** A grammar's tokens in any order. */
export const soupOf = (tokens, maxLength = 16) => runOf(tokenOf(tokens), maxLength);

function mutate(characters, { at, length, token, times }) {
  const start = at % (characters.length + 1);
  const taken = characters.slice(start, start + length);
  return characters.toSpliced(start, length, ...token, ...taken.join('').repeat(times));
}

/** A sound text with a few stretches dropped, doubled or replaced, and tokens put in. */
export function mutated(sound, tokens) {
  const token = fc.option(tokenOf(tokens), { nil: '', freq: 3 });
  const mutation = fc.record({ at: fc.noBias(fc.nat(9999)), length: fc.nat(6), token, times: fc.nat(2) });
  return fc
    .tuple(sound, fc.array(mutation, { maxLength: 3 }))
    .map(([text, mutations]) => mutations.reduce(mutate, [...text]).join(''));
}
