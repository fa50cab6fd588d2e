// npm run check-client -- mevedel EMACS MEVEDEL GPTEL GPTEL_AGENT YAML_EL, the last four being folders of source.
// Each scenario holds the predicted skills and catalog against those of batch Emacs. mevedel-report.el says what runs.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fill, MANY_SCRIPTS, ODD_FILES, randomLibraries, skill } from './library.mjs';

const OWN = 'home/.niwa/skills';
const ROOTS = ['project/.niwa/skills', 'project/.agents/skills', OWN, 'home/.agents/skills'];
const PACKAGE = 'home/.emacs.d/straight/repos/niwa.el';

const add = (place, folder, name = path.basename(folder)) =>
  place.write(`${folder}/SKILL.md`, skill({ name, description: `In ${folder}. More.` }));

function link(place, file, target) {
  fs.mkdirSync(path.dirname(path.join(place.top, file)), { recursive: true });
  fs.symlinkSync(path.join(place.top, target), path.join(place.top, file));
}

const FIELDS = [
  ...[
    'Read',
    'Read, Grep',
    'Read Grep',
    '[Read, Bash(git add:*)]',
    'Bash(a) Bash(b)',
    'Write',
    'read',
    'Ask(x)',
    '',
    '[]',
  ]
    .concat('[1]', '|\n  Read')
    .map((value) => `allowed-tools: ${value}`),
  ...['t', 'maybe', 'No', 'nil', '0', '', '"false"', '[]'].map((value) => `disable-model-invocation: ${value}`),
  ...['', '""', '[]', '*.el', '[a]'].map((value) => `paths: ${value}`),
  ...['"12"', '[a]', '""', '"a "', 'Upper', 'true', '', 'x'.repeat(65)].map((value) => `name: ${value}`),
];
const DESCRIPTIONS = [
  ...[
    '"a \\u2014 b"',
    '"one \\\n  \\ two"',
    '"true"',
    '""',
    '*bold*',
    '|\n  One\n  12',
    '"  Padded  "',
    '"\\n\\nLate"',
  ],
  ...['Reads v1.2 files. More.', 'Stuck? Ask.', 'x'.repeat(160), 'x'.repeat(161), '🚀'.repeat(161)],
];
const PLAIN = skill({ description: 'Plain.' });
const FILES = {
  ...ODD_FILES,
  'bare-cr': PLAIN.replaceAll('\n', '\r'),
  'all-crlf': PLAIN.replaceAll('\n', '\r\n'),
  'crlf-above': `${PLAIN.replaceAll('\n', '\r\n')}More.\n`,
  'crlf-below': `${PLAIN}More.\r\n`,
  ...Object.fromEntries(
    [
      ...FIELDS.map((field) => `description: D.\n${field}`),
      ...DESCRIPTIONS.map((value) => `description: ${value}`),
    ].map((yaml, index) => [`field-${index}`, `---\n${yaml}\n---\n\n## From the\nbody.\n`]),
  ),
};

export async function scenarios({ binary, marketplaces: sources, skills, seed, expectSame }) {
  const source = sources.find((folder) => fs.existsSync(path.join(folder, 'mevedel-skills-core.el')));
  if (!source) throw new Error('Name the source folders of mevedel, gptel, gptel-agent and yaml.el after Emacs.');

  function report(place, variables) {
    const env = { ...place.env, ...variables, CHECK_REPORT: path.join(place.top, 'report.json') };
    const script = path.join(import.meta.dirname, 'mevedel-report.el');
    const args = ['-Q', '--batch', ...sources.flatMap((folder) => ['-L', folder]), '-l', script];
    execFileSync(binary, args, { cwd: place.cwd, env, stdio: 'pipe', maxBuffer: 2 ** 28 });
    return JSON.parse(fs.readFileSync(env.CHECK_REPORT, 'utf8'));
  }

  /** Gives the names of the skills that are on. The agent itself first disables those in `disable`. */
  function compare(place, { window, disable = [] } = {}) {
    const real = report(place, { CHECK_WINDOW: window, CHECK_DISABLE: disable.join(' ') });
    const loaded = place.skilltop('list').skills.filter(({ status }) => !['invalid', 'shadowed'].includes(status));
    const line = ({ name, path, enabled }) => `${name} ${path} ${enabled}`;
    expectSame(real.skills.map(line), loaded.map(line));
    const budget = place.skilltop('budget', ...(window ? ['--context-window', window] : []));
    expectSame(real.catalog.split('\n'), budget.catalog.split('\n'));
    assert.equal(budget.used, [...real.catalog].length);
    return real.skills.flatMap(({ name, enabled }) => (enabled ? name : []));
  }

  const library = (options) => (place) => {
    fill(place, ROOTS, options);
    const names = compare(place);
    const off = names.filter((_, index) => index % 3 === 1);
    const copies = place
      .skilltop('list')
      .skills.filter(({ name, status }) => off.includes(name) && !['invalid', 'shadowed'].includes(status));
    place.skilltop('disable', ...copies.map(({ ref }) => ref));
    assert.deepEqual(
      compare(place),
      names.filter((name) => !off.includes(name)),
    );
  };

  const all = {
    ...randomLibraries({ seed, skills }, library),
    'CJK and emoji': library({ count: 120, seed, vocabulary: MANY_SCRIPTS }),

    frontmatter(place) {
      for (const [name, content] of Object.entries(FILES)) place.write(`${OWN}/${name}/SKILL.md`, content);
      compare(place, { window: '1000000' });
    },

    'every stage of the budget'(place) {
      for (const name of ['a', 'b'.repeat(60), 'c', 'd']) add(place, `${OWN}/${name}`);
      const whole = place.skilltop('budget');
      const names = whole.catalog.replace(/\]: .*/g, ']: ').length;
      const sizes = [
        whole.used,
        whole.used - 1,
        ...[70, 57, 55, 54, 2, 0, -1, -100].map((more) => names + more),
        250,
        60,
        30,
      ];
      for (const size of sizes) compare(place, { window: String(Math.ceil(size * 12.5)) });
    },

    'roots, order and names'(place) {
      for (const [index, root] of [...ROOTS, 'home/.mevedel/skills', 'home/.claude/skills'].entries()) {
        for (const name of [`own${index}`, `pair${index >> 1}`, `odd${index % 2}`, 'everywhere'])
          add(place, `${root}/${name}`);
        if (index > 0) add(place, `${root}/three`);
        add(place, root, `root${index}`);
      }
      for (const folder of [
        'a/x',
        'a-b/x',
        'B/x',
        'a/y',
        'a/y/in/y',
        'a/z',
        'a/z/inner',
        '.dot',
        'node_modules/m',
        'review',
      ])
        add(place, `${OWN}/${folder}`, path.basename(folder).replace('.', ''));
      for (const file of ['lower/skill.md', 'upper/SKILL.MD', 'a/z/notes/skill.md', 'other/skills.md'])
        place.write(`${OWN}/${file}`, PLAIN);
      assert.ok(compare(place).includes('niwa:review'));
    },

    links(place) {
      for (const folder of ['away/folder', 'away/file', 'away/mine', 'away/root/rooted']) add(place, folder);
      link(place, `${OWN}/folder`, 'away/folder');
      link(place, `${OWN}/file/SKILL.md`, 'away/file/SKILL.md');
      link(place, `${ROOTS[0]}/mine/SKILL.md`, 'away/mine/SKILL.md');
      link(place, `${OWN}/broken/SKILL.md`, 'nowhere');
      link(place, 'home/.agents/skills', 'away/root');
      const names = compare(place);
      place.skilltop('disable', 'file', 'mine', 'rooted');
      assert.equal(compare(place).length, names.length - 3);
    },

    'switches, from a folder inside the project'(place) {
      for (const folder of [`${ROOTS[0]}/a`, `${OWN}/b`, `${OWN}/c`, 'project/sub/.niwa/skills/lost'])
        add(place, folder);
      add(place, `${OWN}/q") \\ é`, 'odd');
      place.cwd = path.join(place.project, 'sub');
      const before = compare(place);
      compare(place, { disable: ['a', 'b', 'learn'] });
      place.skilltop('disable', 'odd', 'c');
      place.skilltop('enable', 'a', 'learn');
      assert.deepEqual(
        compare(place),
        before.filter((name) => !['b', 'c', 'odd'].includes(name)),
      );
    },
  };

  const prepared = (scenario) => (place) => {
    place.write(`${PACKAGE}/niwa.el`, '');
    fs.cpSync(path.join(source, 'skills'), path.join(place.top, PACKAGE, 'skills'), { recursive: true });
    return scenario(place);
  };
  return Object.fromEntries(Object.entries(all).map(([name, scenario]) => [name, prepared(scenario)]));
}
