import fs from 'node:fs';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '../..');

/** The README and the pages under docs/. */
export const PAGES = ['README.md', ...fs.readdirSync(path.join(ROOT, 'docs')).map((name) => `docs/${name}`)]
  .filter((name) => name.endsWith('.md'))
  .map((name) => ({ name, text: fs.readFileSync(path.join(ROOT, name), 'utf8') }));

/** A page's fenced blocks, also those within a list. `file` is from a fence such as ```yaml file=skilltop.yaml. */
export const codeBlocks = (text) =>
  Array.from(text.matchAll(/^( *)```(\w*)(?: file=(\S+))?\n(.*?)^\1```$/gms), ([, indent, language, file, code]) => ({
    language,
    file,
    code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }));
