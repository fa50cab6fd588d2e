import { CST, Lexer, Parser } from 'yaml';
import { LIMITS } from '../limits.ts';

const count = (source: string, marks: RegExp) => source.match(marks)?.length ?? 0;

/**
 * Why some YAML must not be parsed, if so. The library bounds what aliases expand to, but it searches the whole
 * document for each one, and spends a kilobyte or more on each level.
 */
export function pastYamlLimits(source: string): { message: string; offset: number } | undefined {
  const { yamlAliases, yamlDepth } = LIMITS;
  if (count(source, /\*/g) <= yamlAliases && count(source, /[[{?:-]/g) <= yamlDepth) return undefined;
  const parser = new Parser();
  const past = (message: string) => ({ message: `${message} that skilltop reads`, offset: parser.offset });
  let aliases = 0;
  let isText = false;
  for (const lexeme of new Lexer().lex(source)) {
    if (!isText && lexeme.startsWith('*') && ++aliases > yamlAliases)
      return past(`It has more than the ${yamlAliases} YAML aliases`);
    isText = lexeme === CST.SCALAR;
    Array.from(parser.next(lexeme));
    // The document and the innermost value are on the stack too.
    if (parser.stack.length > yamlDepth + 2) return past(`It is nested more deeply than the ${yamlDepth} levels`);
  }
  return undefined;
}
