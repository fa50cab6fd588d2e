// Files for the scenarios, and those that try the edges of how Codex reads a skill.
import fs from 'node:fs';
import path from 'node:path';
import { skill } from './library.mjs';

export const USER = 'home/.agents/skills';
export const PLUGINS = 'home/.codex/plugins/cache';

export function add(place, ...folders) {
  for (const folder of folders)
    place.write(`${folder}/SKILL.md`, skill({ description: `Does what ${path.basename(folder)} needs.` }));
}

export function link(place, file, target) {
  fs.mkdirSync(path.dirname(path.join(place.top, file)), { recursive: true });
  fs.symlinkSync(path.join(place.top, target), path.join(place.top, file));
}

/** `where` is MARKET/PLUGIN/VERSION. */
export function addPlugin(place, where, folders, manifest = { name: where.split('/')[1] }) {
  place.write(`${PLUGINS}/${where}/.codex-plugin/plugin.json`, JSON.stringify(manifest));
  add(place, ...folders.map((folder) => `${PLUGINS}/${where}/${folder}`));
}

export const enabled = (...plugins) => Object.fromEntries(plugins.map((plugin) => [plugin, { enabled: true }]));

const block = (yaml) => `---\n${yaml}\n---\nSteps.\n`;

export const ODD_SKILLS = [
  ...[
    'name: ""\ndescription: The folder names it',
    'name: ~\ndescription: So here',
    'name: [a]\ndescription: A list for a name',
    `name: ${'n'.repeat(64)}\ndescription: Just short enough`,
    `name: ${'n'.repeat(65)}\ndescription: Too long`,
    `name: ${'名'.repeat(64)}\ndescription: Counted in characters`,
    'name: "  Two   Words/and: more "\ndescription: Kept',
    'name: 007\ndescription: 0x1F',
    'description: null',
    'description: "null"',
    'description: True',
    'description: "  "',
    'description: Twice is fine\nother: 1\nother: 2',
    'description: Empty\nmetadata:',
    'description: Null\nmetadata: ~',
    'description: A list\nmetadata: []',
    'description: Text\nmetadata: text',
    'description: A list within\nmetadata:\n  short-description: [a]',
    'description: a: b # and a comment',
    "description: It's this: that",
    'description: Ends with:',
    'description: @team',
    'description: `code` first',
    'description: [draft] notes',
    'description: [a: b]',
    'description: {a: b}',
    'description: {a}',
    'description: *unknown',
    'description: %percent',
    'description: - dash',
    'description: "Closed"#early',
    'description: "Not\nindented"',
    "description: 'Not\n\nindented'",
    'description: Brackets\nother: [a,\nb]',
    'description: Brackets\nother: [\n  a,\n  b\n]',
    'description: In a list\nother:\n  - a: b: c',
    'description: >\n  a: b: c\nother: a: b',
    'description: |\n  Cut\n  ---\n  here',
    'description: Second\n...\nother: 1',
    'description: "a\\u00A0b\\uFEFFc\\u0085d\\u3000e"',
    'description: A raw \x1B escape',
    'description: A raw \x7F delete',
    'description: Two\u2028lines',
    'description:\tAfter a tab',
    'description:\n  On the\n  next lines',
    '<<: {description: Merged}',
    '"description": Quoted key',
    '  description: Indented\n  other: 1',
    'description: A key\n? [a]\n: b',
    '- a list',
    '',
    `description: ${'é'.repeat(1024)}`,
    `description: ${'🚀'.repeat(1025)}`,
  ].map(block),
  '  --- \ndescription: Loose fences\n  ---\n',
  '---\ndescription: No last line end\n---',
  Buffer.concat([Buffer.from(block('description: Latin-1 in the body')), Buffer.from([0xe9])]),
];

const HIDDEN = 'policy:\n  allow_implicit_invocation: false\n';

export const SIDECARS = [
  ...['false', 'False', 'true', 'no', '"false"', '~'].map(
    (value) => `policy:\n  allow_implicit_invocation: ${value}\n`,
  ),
  ...['', 'codex', 'chatgpt', 'CHATGPT', 'ChatGPT', 'atlas, CODEX', 'other'].map(
    (names) => `policy:\n  products: [${names}]\n`,
  ),
  ...[
    '  products:',
    '  products: ~',
    '  products: codex',
    '  allow_implicit_invocation: false',
    'other: 1',
    'interface:',
    'interface: ~',
    'interface: text',
    'interface:\n  display_name: 4',
    'interface:\n  display_name: [4]',
    'interface:\n  default_prompt: Use it: now',
    'dependencies:\n  tools: text',
    'dependencies:\n  tools:\n    - text',
    'dependencies:\n  tools:\n    - type: mcp',
  ].map((more) => `${HIDDEN}${more}\n`),
  `\uFEFF${HIDDEN}`,
  '',
];
