// One config file of OpenCode's as a value: how it is parsed, checked and merged.
import { type ParseError, parse } from 'jsonc-parser';
import { isRecord, oncePer } from '../../collections.ts';
import type { Variables } from '../../environment.ts';
import { valueAt } from '../../key-path.ts';
import { ok, type Result, refuse, refuseAtLine } from '../../result.ts';
import { lineAt } from '../../skills/frontmatter.ts';
import { excerpt } from '../../wording.ts';

export type Document = Readonly<Record<string, unknown>>;

export const recordAt = (settings: unknown, ...path: string[]): Document => {
  const value = valueAt(settings, path);
  return isRecord(value) ? value : {};
};

/** A refusal quotes nothing: these files hold secrets. */
export function parseJsonc(given: string): Result<unknown> {
  const text = given.replace(/^\uFEFF/, '');
  if (text === '') return ok({});
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return ok(value);
  const line = lineAt(text, first.offset);
  return refuseAtLine('invalid_json', `line ${line} is not valid JSON`, line);
}

export const VARIABLE = /\{env:([^}]+)\}/g;

/** A config file, with the variables that it names filled in. */
export function parseDocument(text: string, variables: Variables): Result<Document> {
  const parsed = parseJsonc(text.replace(VARIABLE, (_, name) => String(valueAt(variables, [name]) ?? '')));
  if (!parsed.ok) return parsed;
  if (!isRecord(parsed.value)) return refuse('invalid_settings', 'it does not hold an object');
  const misfit = misfitIn(parsed.value);
  return misfit ? refuse('invalid_settings', misfit) : ok(parsed.value);
}

const AGENT_TABLES = ['agent', 'mode'];

/** Only among the keys that bear on skills. */
function misfitIn(document: Document): string | undefined {
  const { skills } = document;
  const lists = Array.isArray(skills) ? [skills] : [recordAt(skills).paths ?? [], recordAt(skills).urls ?? []];
  const areTexts = (list: unknown) => Array.isArray(list) && list.every((item) => typeof item === 'string');
  if (!lists.every(areTexts) || (skills !== undefined && !Array.isArray(skills) && !isRecord(skills)))
    return 'skills.paths and skills.urls must be lists of strings';
  const owners = [
    [],
    ...AGENT_TABLES.flatMap((table) => Object.keys(recordAt(document, table)).map((name) => [table, name])),
  ];
  for (const owner of owners) {
    const { permission, permissions } = recordAt(document, ...owner);
    if (permissions !== undefined) return `${[...owner, 'permissions'].join('.')} must be spelled permission`;
    const path = permission === undefined ? undefined : pathOfBadAction(permission, 2);
    if (path) return `${excerpt([...owner, 'permission', ...path].join('.'))} must be "allow", "ask" or "deny"`;
  }
  return undefined;
}

function pathOfBadAction(value: unknown, levels: number): string[] | undefined {
  if (typeof value === 'string') return /^(allow|ask|deny|\{file:.+\})$/.test(value) ? undefined : [];
  if (levels === 0 || !isRecord(value)) return [];
  for (const [key, inner] of Object.entries(value)) {
    const path = pathOfBadAction(inner, levels - 1);
    if (path) return [key, ...path];
  }
  return undefined;
}

/** The older `tools` switches, as permissions. */
export const permissionOfTools = (owner: Document): Document =>
  Object.fromEntries(Object.entries(recordAt(owner, 'tools')).map(([tool, isOn]) => [tool, isOn ? 'allow' : 'deny']));

/** A lone word is short for a table with one `*`. */
export const asTable = (rules: unknown): Document => (typeof rules === 'string' ? { '*': rules } : recordAt(rules));

/** A document with its short forms spelled out, as OpenCode has it before the merge. */
export const settingsOf = oncePer((document: Document): Document => {
  const settings: Record<string, unknown> = { ...document, permission: asTable(document.permission) };
  for (const table of AGENT_TABLES) {
    const agents = Object.keys(recordAt(document, table)).map((name) => {
      const agent = recordAt(document, table, name);
      return [name, { ...agent, permission: { ...permissionOfTools(agent), ...asTable(agent.permission) } }];
    });
    settings[table] = Object.fromEntries(agents);
  }
  const { skills } = document;
  const isUrl = (text: string) => /^https?:\/\//i.test(text);
  if (Array.isArray(skills))
    settings.skills = { paths: skills.filter((text) => !isUrl(text)), urls: skills.filter(isUrl) };
  return settings;
});

/** Tables are merged and anything else is replaced. A key keeps the position that it has in `lower`. */
export function merged(lower: Document, higher: Document): Document {
  const inBoth = Object.keys(higher).filter((key) => isRecord(higher[key]) && isRecord(valueAt(lower, [key])));
  const tables = inBoth.map((key) => [key, merged(recordAt(lower, key), recordAt(higher, key))]);
  return { ...lower, ...higher, ...Object.fromEntries(tables) };
}
