// Other installers do not copy a folder as it is. What they changed is no edit of the user's, and must not count as one.

import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Document, parseDocument } from 'yaml';
import { SKILL_FILE } from '../../model/skill.ts';
import { splitFrontmatter } from '../../scan/frontmatter.ts';
import { asRecord } from '../../settings/json.ts';
import type { Entry, Tree } from './merge.ts';

const NOT_COPIED = /(^|\/)(metadata\.json$|__pycache__\/|__pypackages__\/)/;

/** What a link leads to within its tree, by the paths through the link. */
export function filesBehind(tree: Tree, link: string): (readonly [string, Entry])[] {
  const target = posix.join(posix.dirname(link), String(tree.get(link)?.bytes));
  return [...tree]
    .filter(([name]) => `${name}/`.startsWith(`${target}/`))
    .map(([name, entry]) => [link + name.slice(target.length), entry]);
}

/** A version with copies for links and no execute bits, wherever the installed folder has none. */
export function asPlainFiles(version: Tree, mine: Tree): Tree {
  const tree = new Map(version);
  for (const [name, { kind, bytes }] of version) {
    const own = mine.get(name);
    if (kind === 'executable' && own?.kind === 'file') tree.set(name, { kind: 'file', bytes });
    else if (kind === 'link' && own?.kind !== 'link') {
      tree.delete(name);
      for (const [file, entry] of filesBehind(version, name)) tree.set(file, entry);
    }
  }
  return tree;
}

/** The base as `skills` and `gh skill` install it: as plain files, and without some. */
export const asInstalled = (base: Tree, mine: Tree): Tree =>
  new Map([...asPlainFiles(base, mine)].filter(([name]) => mine.has(name) || !NOT_COPIED.test(name)));

/** A SKILL.md in three parts. `gap` is the empty lines after the frontmatter. */
function partsOf(tree: Tree) {
  const text = tree.get(SKILL_FILE)?.bytes.toString() ?? '';
  const split = splitFrontmatter(text);
  const document = split.kind === 'block' ? parseDocument(split.yaml) : undefined;
  if (split.kind !== 'block' || !document || document.errors.length > 0) return undefined;
  const [, gap = '', body = ''] = /^([\r\n]*)(.*)$/s.exec(text.slice(split.bodyStart)) ?? [];
  return { document, head: text.slice(0, split.bodyStart), gap, body };
}

/** As `gh skill` prints it, in the line ends and with the byte order mark of the frontmatter that it replaces. */
function printHead(document: Document, old: string): string {
  const head = `${old.startsWith('\uFEFF') ? '\uFEFF' : ''}---\n${document.toString({ indent: 4, lineWidth: 0 })}---\n`;
  return old.includes('\r\n') ? head.replaceAll('\n', '\r\n') : head;
}

const withText = (tree: Tree, text: string): Tree =>
  new Map(tree).set(SKILL_FILE, { kind: tree.get(SKILL_FILE)?.kind ?? 'file', bytes: Buffer.from(text) });

/** Each value by the JSON of its path. Those under `metadata` count one by one, but for the keys of `gh skill`. */
function valuesOf(document: Document): Map<string, unknown> {
  const { metadata, ...fields } = asRecord(document.toJS());
  const inner = Object.entries(asRecord(metadata)).filter(([key]) => !key.startsWith('github-'));
  return new Map([
    ...Object.entries(fields).map(([key, value]) => [JSON.stringify([key]), value] as const),
    ...inner.map(([key, value]) => [JSON.stringify(['metadata', key]), value] as const),
  ]);
}

/** An upstream version with its values in the installed frontmatter, whose order, quotes and origin so stay. */
export function inStyleOfGh(version: Tree, mine: Tree): Tree {
  const [own, other] = [partsOf(mine), partsOf(version)];
  if (!own || !other) return version;
  const [have, want] = [valuesOf(own.document), valuesOf(other.document)];
  const keys = [...new Set([...have.keys(), ...want.keys()])];
  const differing = keys.filter((key) => !isDeepStrictEqual(have.get(key), want.get(key)));
  for (const key of differing)
    if (want.has(key)) own.document.setIn(JSON.parse(key), want.get(key));
    else own.document.deleteIn(JSON.parse(key));
  const head = differing.length > 0 ? printHead(own.document, own.head) : own.head;
  const body = own.head.includes('\r\n') ? other.body.replace(/\r?\n/g, '\r\n') : other.body;
  return withText(version, head + own.gap + body);
}

/** Sets the keys of `gh skill` under `metadata`, and drops those that have no value. */
export function withGhKeys(tree: Tree, values: Record<string, string | undefined>): Tree {
  const parts = partsOf(tree);
  if (!parts) return tree;
  const { document, head, gap, body } = parts;
  for (const [key, value] of Object.entries(values))
    if (value !== undefined) document.setIn(['metadata', key], value);
    else if (document.hasIn(['metadata', key])) document.deleteIn(['metadata', key]);
  return withText(tree, printHead(document, head) + gap + body);
}
