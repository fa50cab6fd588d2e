// Many agents read YAML with js-yaml 3 or 4. This gives the same results with the yaml library.
import type { Document, ScalarTag } from 'yaml';
import { errorMessage } from '../model/result.ts';
import { lineAt } from './frontmatter.ts';
import { coreSchema, FIRST_BLOCK_LINE, findForbidden, parseLoosely, toPlainValue, type YamlFault } from './yaml.ts';

/** More forms of number. Their value is never used: it matters only that they are not text. */
const numbersLike = (test: RegExp): ScalarTag => ({
  tag: 'tag:yaml.org,2002:int',
  default: true,
  test,
  resolve: () => 0,
});

const WITH_UNDERSCORES = numbersLike(/^[-+]?(0b[01_]*[01]|0x[\da-fA-F_]*[\da-fA-F]|[1-9][\d_]*(\.[\d_]*)?\d)$/);
const IN_BASE_60 = numbersLike(/^[-+]?([1-9][\d_]*(:[0-5]?\d)+|\d[\d_]*(:[0-5]?\d)+\.[\d_]*)$/);
const DATES: ScalarTag = {
  tag: 'tag:yaml.org,2002:timestamp',
  default: true,
  test: /^\d{4}-(\d\d-\d\d|\d\d?-\d\d?([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?)$/,
  resolve: (text) => new Date(text),
};

const SCHEMAS = {
  3: coreSchema({ merge: true, customTags: [WITH_UNDERSCORES, IN_BASE_60, DATES] }),
  4: coreSchema({ merge: true, customTags: [DATES] }),
};

const TAB_BEFORE_KEY = /^( *)\t+(?=[\w-]+:|- )/gm;
const KEY_AFTER_VALUE = /^( *)([\w-]+:[ \t]+(?:\[[^\]\n]*\]|"[^"\n]*"|'[^'\n]*'))[ \t]+(?=[^\s#][^\n]*:(\s|$))/gm;

/** Version 3 takes a tab for no indent at all, and a key may follow a closed value on its line. */
const asVersion3Reads = (text: string) => text.replace(TAB_BEFORE_KEY, '$1').replace(KEY_AFTER_VALUE, '$1$2\n$1');

export type JsYamlResult = { value: unknown; fault?: undefined } | { value?: undefined; fault: YamlFault };

function firstUnknownTag({ warnings }: Document) {
  const warning = warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  return warning && { message: warning.message, offset: warning.pos[0] };
}

export function loadAsJsYaml(version: keyof typeof SCHEMAS, text: string): JsYamlResult {
  const faultAt = (message: string, line = 1) => ({ fault: { message, line: line + FIRST_BLOCK_LINE - 1 } });
  const parse = (source: string) => parseLoosely(source, SCHEMAS[version]);
  const plain = text.replace(/\r\n?/g, '\n').replace(/(?<!\n)$/, '\n');
  const first = parse(plain);
  const parsed = first.ok || version === 4 ? first : ([parse(asVersion3Reads(plain))].find(({ ok }) => ok) ?? first);
  if (!parsed.ok) return faultAt(parsed.message, parsed.line);
  const { document, source } = parsed;
  try {
    const found = firstUnknownTag(document) ?? findForbidden(document.contents, () => true, false);
    return found
      ? faultAt(found.message, lineAt(source, found.offset ?? 0))
      : { value: toPlainValue(document, source) };
  } catch (error) {
    return faultAt(error instanceof RangeError ? 'It is nested too deeply' : errorMessage(error));
  }
}
