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

/** A server's variables and headers, in JSON and in YAML. Any of them may hold a secret, whatever its name. */
const JSON_TABLE = new RegExp(String.raw`"(?:env|environment|headers)"\s*:\s*\{(?:${JSON_STRING}|[^"{}]){0,8192}`, 'g');
const JSON_PAIR = new RegExp(String.raw`(${JSON_STRING}\s*:\s*)(${JSON_STRING})`, 'g');
const YAML_TABLE = /^( {0,99})(?:env|headers):[ \t\r]*\n(?:\1 +\S.*\r?\n?){1,500}/gm;
const YAML_PAIR = /^( +[\w-]+: +)(\S.*)/gm;
const ONLY_A_VARIABLE = /^["']?(Bearer )?\$\{?[\w.]+\}?[\w/.-]*["']?$/;

const SERVER_FILE = /\.(jsonc?|ya?ml)$/i;

/** `hidden` holds what was taken out. With a file's name, the tables of a server in that kind of file count too. */
export function hideSecrets(whole: string, name = ''): { text: string; hidden: string[] } {
  const hidden: string[] = [];
  function hide(match: string, lead: string): string {
    hidden.push(match);
    return lead + HIDDEN;
  }
  const hidePair = (quote: string) => (pair: string, lead: string, value: string) =>
    ONLY_A_VARIABLE.test(value) ? pair : hide(pair, lead + quote) + quote;
  // Below the frontmatter, such a table is part of the instructions, which the reader must see.
  const end = SERVER_FILE.test(name) ? whole.length : whole.startsWith('---') ? whole.indexOf('\n---') + 1 : 0;
  const head = whole
    .slice(0, end)
    .replace(JSON_TABLE, (table) => table.replace(JSON_PAIR, hidePair('"')))
    .replace(YAML_TABLE, (table) => table.replace(YAML_PAIR, hidePair('')));
  const text = [PRIVATE_KEY, ...VALUES].reduce((rest, value) => rest.replace(value, hide), head + whole.slice(end));
  return { text, hidden };
}
