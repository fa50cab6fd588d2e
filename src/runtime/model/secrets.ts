// Takes what looks like a secret out of a text, before that is stored or shown.

const HIDDEN = '<hidden>';

/** No space and no punctuation of a shell, so that hiding a value never hides a command. */
const OPAQUE = String.raw`[\w.+/=~-]`;
const JSON_STRING = String.raw`"(?:[^"\\\n]|\\.){0,8192}"`;

/** In each, all that follows the first group is the secret. */
const VALUES = [
  String.raw`((?:key|token|secret|passw(?:or)?d|credentials?)["']?(?:[ \t]{0,9}[:=][ \t]{0,9}|", ?(?="))["']?)(?=${OPAQUE}{0,200}\d)${OPAQUE}{8,}`,
  String.raw`(\b(?:bearer|basic) )(?=${OPAQUE}{0,200}\d)${OPAQUE}{12,}`,
  String.raw`(://[\w.%-]{1,99}:)[^\s/@$"'\x60]{1,200}(?=@)`,
  String.raw`(\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-))(?=[\w-]{0,200}\d)[\w-]{16,}`,
].map((source) => new RegExp(source, 'gi'));

const PRIVATE_KEY = /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)(?:[\w+/=\s]|\\n){40,8192}/g;

const QUOTED = String.raw`(?:${JSON_STRING}|'[^'\n]{0,8192}')`;
const TABLE_NAME = '(?:env|environment|(?:http_)?headers)';
const pattern = (source: string) => new RegExp(source, 'gim');

/**
 * Where a server is given values, each with the pattern of one value there: what leads up to it, and itself. Any of its
 * variables and headers may hold a secret, whatever its name.
 */
const SERVER_VALUES = [
  // A table in braces, in JSON, TOML or YAML.
  [
    String.raw`(?<![\w-])${TABLE_NAME}["']?\s{0,99}[:=]\s{0,99}\{(?:${QUOTED}|\$\{\w+\}|[^"'{}]){0,8192}`,
    String.raw`([{,](?:\s|//[^\n]{0,200}\n){0,200}(?:${QUOTED}|[\w-]{1,99})\s{0,99}[:=]\s{0,99})(${QUOTED}|[^\s,"'{][^\n,]{0,8192})`,
  ],
  // An indented table or list in YAML.
  [
    String.raw`^( {0,99})(?:- )?${TABLE_NAME}:[ \t\r]*\n(?:\1(?: +|- )\S.*\r?\n?|[ \t\r]*\n){1,500}`,
    String.raw`^( +["']?[\w-]+["']?: +| *- ["']?\w+=)(\S.*)`,
  ],
  // A section of TOML, and a dotted key.
  [
    String.raw`^ {0,99}\[(?:[^\]\n]{1,200}\.)?${TABLE_NAME}\].*\r?\n(?:(?! *\[).*\r?\n?){1,500}|^ {0,99}[\w.-]{0,200}\b${TABLE_NAME}\.[\w-]+ *=.*`,
    String.raw`^( *["']?[\w.-]+["']? *= *)(\S.*)`,
  ],
  // The query of its address.
  [String.raw`url["']? ?[:=] ?["']?\w+://[^\s"']{1,8192}`, '([?&][^=&?]{0,99}=)([^&]+)'],
  // The value of an option such as `--token`, among its arguments.
  [
    String.raw`"--?[\w-]{0,40}(?:key|token|secret|passw|credential|auth|cookie)[\w-]{0,40}(?:=|",\s{0,99}")${OPAQUE}{1,8192}(?=")`,
    String.raw`^("[\w-]+(?:=|",\s*"))((?!-)[^"\s]+)$`,
  ],
].map((sources) => sources.map(pattern) as [place: RegExp, value: RegExp]);

const ONLY_A_VARIABLE = /^["']?(Bearer )?\$\{?[\w.]+\}?[\w/.-]*["']?$/;

const SERVER_FILE = /\.(json[c5]?|toml|ya?ml)$/i;

/** `hidden` holds what was taken out. With a file's name, the tables of a server in that kind of file count too. */
export function hideSecrets(whole: string, name = ''): { text: string; hidden: string[] } {
  const hidden: string[] = [];
  function hide(match: string, lead: string): string {
    hidden.push(match);
    return lead + HIDDEN;
  }
  function hideValue(pair: string, lead: string, value: string): string {
    const quote = /^["']/.exec(value)?.[0] ?? '';
    return ONLY_A_VARIABLE.test(value.trim()) ? pair : hide(pair, lead + quote) + quote;
  }
  // Below the frontmatter, such a table is part of the instructions, which the reader must see.
  const end = SERVER_FILE.test(name) ? whole.length : /^\uFEFF?---/.test(whole) ? whole.indexOf('\n---') + 1 : 0;
  const head = SERVER_VALUES.reduce(
    (rest, [place, value]) => rest.replace(place, (found) => found.replace(value, hideValue)),
    whole.slice(0, end),
  );
  const text = [PRIVATE_KEY, ...VALUES].reduce((rest, value) => rest.replace(value, hide), head + whole.slice(end));
  return { text, hidden };
}
