// The agents' own YAML readers take a little more than the standard does, and no control character.
import { type Document, parseDocument, type SchemaOptions, visit } from 'yaml';
import { lineAt } from './frontmatter.ts';
import { pastYamlLimits } from './yaml-limits.ts';

export type Parsed = { ok: true; document: Document; source: string } | { ok: false; message: string; line: number };

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const FORBIDDEN = /[\x00-\x08\x0B\x0C\x0E-\x1F\x7F-\x84\x86-\x9F\uFFFE\uFFFF]/;
const ENCLOSED_VALUE = /^( *)[\w-]+:[ \t]+(?:"(?:[^"\\]|\\[\s\S])*"|'(?:[^']|'')*'|\[[^\]]*\]|\{[^}]*\})/gm;

export function parseLoosely(source: string, schema: SchemaOptions = {}): Parsed {
  const forbidden = source.search(FORBIDDEN);
  if (forbidden >= 0)
    return { ok: false, message: 'YAML allows no control character', line: lineAt(source, forbidden) };
  const strict = parseStrictly(source, schema);
  if (strict.ok) return strict;
  // Between quotes or brackets, they take a next line that is not indented.
  const indented = source.replace(ENCLOSED_VALUE, (value, indent) => value.replaceAll('\n', `\n ${indent}`));
  return indented === source ? strict : parseStrictly(indented, schema);
}

function parseStrictly(source: string, schema: SchemaOptions): Parsed {
  const fail = (message: string, offset = 0): Parsed => ({ ok: false, message, line: lineAt(source, offset) });
  const excess = pastYamlLimits(source);
  if (excess) return fail(excess.message, excess.offset);
  try {
    const document = parseDocument(source, { ...schema, prettyErrors: false, uniqueKeys: false, logLevel: 'error' });
    const error = document.errors.find(({ message }) => !message.startsWith('Comments must be separated'));
    if (error)
      return fail(error.code === 'MULTIPLE_DOCS' ? 'A second YAML document starts here' : error.message, error.pos[0]);
    let dangling: Parsed | undefined;
    visit(document, {
      Alias(_, alias) {
        if (!alias.resolve(document)) dangling ??= fail('This YAML alias has no anchor', alias.range?.[0]);
      },
    });
    return dangling ?? { ok: true, document, source };
  } catch {
    return fail('It is nested too deeply');
  }
}
