// Libraries for the scenarios: made up from a seed, or drawn from a folder of real skills.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { stringify } from 'yaml';

export const USER = 'home/.claude';
export const PROJECT = 'project/.claude';

const LATIN = 'review the schema & draft <release> notes for a "flaky" deploy: when #ops asks — naïvely'.split(' ');
export const MANY_SCRIPTS = [
  ...'检查 数据库迁移 リリース ｶﾞｲﾄﾞ 배포 हिन्दी বাংলায় தமிழ் กำลัง مرحبا שלום'.split(' '),
  ...['می\u200Cخواهم', '🚀', '👩\u200D💻', '🇯🇵', '❤\uFE0F', 'e\u0301', 'a\u200Bb', 'tab\there'],
];

export const skill = (fields) => `---\n${stringify(fields)}---\nFollow these steps.\n`;

function realSkills(folder, count, seed) {
  const files = fs.readdirSync(folder, { recursive: true }).filter((file) => path.basename(file) === 'SKILL.md');
  const size = Math.min(count, files.length);
  const [chosen] = fc.sample(fc.shuffledSubarray(files.sort(), { minLength: size, maxLength: size }), { seed });
  return chosen.map((file) => [path.basename(path.dirname(file)), fs.readFileSync(path.join(folder, file))]);
}

function madeUpSkills(count, seed, vocabulary) {
  const words = (maxLength) =>
    fc.array(fc.constantFrom(...vocabulary), { minLength: 1, maxLength, size: 'max' }).map((list) => list.join(' '));
  const name = fc.stringMatching(/^[a-dA-B_][a-c0-9.-]{1,6}$/);
  const fields = fc.record(
    { name, description: fc.oneof(words(12), words(60), words(400)), when_to_use: words(10) },
    { requiredKeys: ['description'] },
  );
  return fc.sample(fc.tuple(name, fields.map(skill)), { seed, numRuns: count });
}

/** Spreads skills over the roots in turn, and gives their folders' names. */
export function fill(place, roots, { count, seed, skills, vocabulary }) {
  const library =
    skills && !vocabulary ? realSkills(skills, count, seed) : madeUpSkills(count, seed, vocabulary ?? LATIN);
  for (const [index, [id, text]] of library.entries())
    place.write(`${roots[index % roots.length]}/${id}/SKILL.md`, text);
  return library.map(([id]) => id);
}

/** For a host that switches by name in any case. `compare` holds the prediction against the agent, and gives its names. */
export async function compareAroundDisable(place, compare) {
  const names = await compare(place);
  const chosen = new Set(names.filter((_, index) => index % 3 === 1).map((name) => name.toLowerCase()));
  const copies = place.skilltop('list').skills.filter(({ name, valid }) => valid && chosen.has(name.toLowerCase()));
  place.skilltop('disable', ...copies.map(({ ref }) => ref));
  assert.deepEqual(
    await compare(place),
    names.filter((name) => !chosen.has(name.toLowerCase())),
  );
}

const LIBRARY_SIZES = [5, 12, 25, 40, 70, 110, 160, 250, 400, 600];

/** Ten scenarios, for libraries of 5 to 600 skills. `scenario` makes one from the options that `fill` takes. */
export const randomLibraries = ({ seed, skills }, scenario) =>
  Object.fromEntries(
    LIBRARY_SIZES.map((count) => [`a library of ${count}`, scenario({ count, seed: seed * 1000 + count, skills })]),
  );

const block = (yaml) => `---\n${yaml}\n---\n\n# A title\n`;

/** Each is read in some way that its author may not expect. */
export const ODD_FILES = {
  alias: block('anchor: &text Reused\ndescription: *text'),
  'bad-escape': block('description: "Matches \\d"'),
  'blank-above': `\n${block('description: Lost')}`,
  bom: `\uFEFF${block('description: After a BOM')}`,
  bold: block('description: *Bold* start'),
  brackets: block('description: Kept #tail\nargument-hint: [file] [line]'),
  colon: block('description: Use when: asked'),
  'colon-and-block': block('description: Use when: asked\nnotes: |\n  More'),
  'colon-and-list': block('description: Use when: asked\npaths: []'),
  'colon-continued': block('description: Use when: asked\n  twice\ndisable-model-invocation: true'),
  comment: block('description: Posts to #ops daily'),
  crlf: block('name: windows\ndescription: Use when: asked').replaceAll('\n', '\r\n'),
  dashes: block('description: Before --- after\nname: lost'),
  empty: '',
  folded: block('description: >\n  One\n  two\nwhen_to_use: |\n  Always'),
  invisible: block('description: "a\\u200B\\nb \\e[31mred\\e[0m \\u00AD \\u00A0 a\\u200Db"'),
  list: block('description: [a, b]\nwhen_to_use: [c, d]'),
  'long-title': `# ${'word '.repeat(40)}`,
  manual: block('description: Hidden\ndisable-model-invocation: ON'),
  'manual-miswritten': block('description: Shown\nDisable-Model-Invocation: true'),
  'name-of-command': block('name: compact\ndescription: No alias'),
  'name-with-space': block('name: Two Words\ndescription: No alias'),
  number: block('name: 12\ndescription: 1.50'),
  'paths-all': block('description: Listed\npaths: "**"'),
  'paths-some': block('description: Dormant\npaths: src/**'),
  repeated: block('description: First\ndescription: Last'),
  'split-pair': block(`description: ${'x'.repeat(1534)}🚀🚀`),
  tabs: block('description: Tabbed\nmetadata:\n\tkey: value'),
  tag: block('description: !note Tagged'),
  'title-above': `# Title\n${block('description: Lost')}`,
  'two-quotes': block('description: "a" and "b"'),
  unclosed: '---\ndescription: Lost\n',
  utf16: Buffer.from(`\uFEFF${block('description: Lost')}`, 'utf16le'),
};
