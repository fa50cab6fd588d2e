import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { Scanner } from '../../src/runtime/scan/scanner.ts';
import { HOSTS } from '../support/hosts.ts';
import { skillText } from '../support/sandbox.ts';
import { failOn, libraryOf } from './helpers.ts';

const TEXT = skillText({ name: 'lost', description: 'Never read.' });
const FOUND = 'found';
/** The file is found, and takes the whole root for itself. */
const ALONE = 'alone';

/** A root with one good skill, and ways to add to it. */
function rootOf(host) {
  const prefix = `user:${host.ownSource}`;
  const box = libraryOf(host.id, `${prefix}:good`);
  const at = (below) => path.join(box.rootOf(prefix), below);
  return {
    box,
    at,
    put: (below, text = TEXT) => box.write(at(below), text),
    link: (target, below) => box.link(target, at(below)),
    elsewhere: (below) => box.write(`elsewhere/${below}`, TEXT),
    /** What the host makes of all that is not the good skill: `found`, or the code of why it is unseen. */
    async outcomes(depth = 'head') {
      const { skills, unseen, diagnostics } = (await box.view({}, depth)).inventory;
      const own = skills.filter(({ bodiless }) => !bodiless);
      expect(diagnostics).toEqual([]);
      expect(own.map(({ path }) => path)).toContain(at('good/SKILL.md'));
      const found = own.filter(({ path }) => path !== at('good/SKILL.md')).map((skill) => ({ ...skill, code: FOUND }));
      return [...found, ...unseen];
    },
  };
}

const inAll = (code) => ({ others: code });
const beyondOneLevel = { maka: 'too_deep', claude: 'too_deep', gemini: 'too_deep', qwen: 'too_deep', others: FOUND };

/** A file below the root, and what each host makes of it. */
const FILES = [
  ['lost/SKILL.md.txt', inAll('wrong_file_name')],
  ['lost/SKILLS.md', inAll('wrong_file_name')],
  ...(process.platform === 'linux' ? [['lost/skill.md', { mevedel: FOUND, others: 'wrong_file_name' }]] : []),
  ['lost.md', { pi: FOUND, others: 'no_folder' }],
  [
    'SKILL.md',
    {
      maka: 'no_folder',
      claude: 'no_folder',
      qwen: 'no_folder',
      copilot: ALONE,
      pi: ALONE,
      openclaw: ALONE,
      others: FOUND,
    },
  ],
  ['team/lost/SKILL.md', beyondOneLevel],
  ['clone/skills/lost/SKILL.md', beyondOneLevel],
  ['clone/plugins/x/skills/lost/SKILL.md', beyondOneLevel],
  ['team/lost/SKILL.md.txt', { ...beyondOneLevel, others: 'wrong_file_name' }],
  ['1/2/3/4/5/6/lost/SKILL.md', { ...beyondOneLevel, codex: 'too_deep', openclaw: 'too_deep' }],
  ['.lost/SKILL.md', { maka: FOUND, claude: FOUND, mevedel: FOUND, qwen: FOUND, others: 'hidden_folder' }],
  [
    '.drafts/lost/SKILL.md',
    { maka: 'too_deep', claude: 'too_deep', qwen: 'too_deep', mevedel: FOUND, others: 'hidden_folder' },
  ],
  ['node_modules/SKILL.md', { gemini: 'hidden_folder', pi: 'hidden_folder', openclaw: 'hidden_folder', others: FOUND }],
];

/** A title, how to make it, the path that is reported, whether its description can be read, and the outcomes. */
const ODD_ENTRIES = [
  [
    'a linked folder',
    (root) => root.link(path.dirname(root.elsewhere('x/SKILL.md')), 'lost'),
    'lost/SKILL.md',
    true,
    { maka: 'symlinked_folder', mevedel: 'symlinked_folder', others: FOUND },
  ],
  [
    'a linked collection',
    (root) => root.link(path.join(root.elsewhere('skills/lost/SKILL.md'), '../../..'), 'clone'),
    'clone/skills/lost/SKILL.md',
    true,
    { ...beyondOneLevel, maka: 'symlinked_folder', mevedel: 'symlinked_folder' },
  ],
  [
    'a linked file',
    (root) => root.link(root.elsewhere('x.md'), 'lost/SKILL.md'),
    'lost/SKILL.md',
    true,
    { maka: 'symlinked_file', codex: 'symlinked_file', openclaw: 'symlinked_file', others: FOUND },
  ],
  [
    'a linked loose file',
    (root) => root.link(root.elsewhere('x.md'), 'lost.md'),
    'lost.md',
    true,
    { pi: FOUND, others: 'no_folder' },
  ],
  ['a link to nowhere', (root) => root.link('gone', 'lost'), 'lost', false, inAll('broken_link')],
  ['a link to itself', (root) => root.link('lost', 'lost'), 'lost', false, inAll('broken_link')],
  [
    'a SKILL.md that links to nowhere',
    (root) => root.link('gone', 'lost/SKILL.md'),
    'lost/SKILL.md',
    false,
    inAll('broken_link'),
  ],
  ['a folder called SKILL.md', (root) => root.put('lost/SKILL.md/a'), 'lost/SKILL.md', false, inAll('not_a_file')],
  [
    'a FIFO',
    (root) => root.put('lost/a') && execFileSync('mkfifo', [root.at('lost/SKILL.md')]),
    'lost/SKILL.md',
    false,
    inAll('not_a_file'),
  ],
  [
    'an unreadable file',
    (root) => failOn('openSync', root.put('lost/SKILL.md')),
    'lost/SKILL.md',
    false,
    inAll('unreadable'),
  ],
  [
    'an unreadable folder',
    (root) => failOn('readdirSync', path.dirname(root.put('lost/a'))),
    'lost',
    false,
    inAll('unreadable'),
  ],
];

describe.each(HOSTS.map((host) => [host.label, host]))('%s', (_label, host) => {
  const expected = (outcomes) => outcomes[host.id] ?? outcomes.others;

  it.each(FILES)('finds or explains %s', async (file, outcomes) => {
    const root = rootOf(host);
    const item = { path: root.put(file), code: expected(outcomes), description: 'Never read.', scope: 'user' };
    if (item.code === ALONE) {
      const { skills, unseen } = (await root.box.view({}, 'head')).inventory;
      expect(skills.filter(({ bodiless }) => !bodiless)).toMatchObject([{ path: item.path }]);
      return void expect(unseen).toMatchObject([{ id: 'good', code: 'inside_skill' }]);
    }
    expect(await root.outcomes()).toMatchObject([item]);
    expect(await root.outcomes('full')).toMatchObject([item]);
  });

  it.each(ODD_ENTRIES)('finds or explains %s', async (_title, arrange, file, isReadable, outcomes) => {
    const root = rootOf(host);
    arrange(root);
    expect(await root.outcomes()).toMatchObject([
      { path: root.at(file), code: expected(outcomes), description: isReadable ? 'Never read.' : '' },
    ]);
  });

  it('calls an unseen skill by its folder, and says how to mend it', async () => {
    const root = rootOf(host);
    root.put('folder/SKILLS.md');
    expect(await root.outcomes()).toMatchObject([
      { id: 'folder', name: 'lost', source: host.ownSource, remedy: 'Rename it to SKILL.md.' },
    ]);
  });

  it('reports nothing among pages, assets, packages and history', async () => {
    const root = rootOf(host);
    root.put('README.md', '# My skills');
    for (const file of ['.DS_Store', 'notes/todo.txt', '.git/refs/heads/skill.md']) root.put(file, '');
    for (const folder of ['good/examples', 'good/.old', 'tool/node_modules/dep', 'node_modules/dep'])
      root.put(`${folder}/SKILL.md`);
    root.link('gone', 'good/dangling');
    root.link('..', 'notes/up');
    expect((await root.outcomes('full')).filter(({ code }) => code !== FOUND)).toEqual([]);
  });

  it('finds the skills of a collection beside a page called skills.md', async () => {
    const root = rootOf(host);
    root.put('clone/pack/skills.md', '# An index');
    const file = root.put('clone/pack/lost/SKILL.md');
    expect(await root.outcomes()).toContainEqual(
      expect.objectContaining({ path: file, code: expected(beyondOneLevel) }),
    );
  });
});

describe('the search below a folder that is no skill', () => {
  const [host] = HOSTS;

  it('ends 6 levels down', async () => {
    const root = rootOf(host);
    for (const folder of ['top/1/2/3/4/5/near', 'top/1/2/3/4/5/6/far']) root.put(`${folder}/SKILL.md`);
    expect(await root.outcomes()).toMatchObject([{ id: 'near' }]);
  });

  it('ends after 2,000 folders, and starts afresh in the next', async () => {
    const root = rootOf(host);
    for (let n = 0; n < 1999; n++) fs.mkdirSync(root.at(`big/all/a${n}`), { recursive: true });
    for (const folder of ['big/all/last', 'big/all/past', 'next/all/again']) root.put(`${folder}/SKILL.md`);
    expect(await root.outcomes()).toMatchObject([{ id: 'last' }, { id: 'again' }]);
  });

  it("never looks at a skill's assets", async () => {
    const { box, at, put } = rootOf(host);
    put('good/assets/icon.svg');
    const looked = [];
    const note = (file) => looked.push(file);
    await host.discover(box.env, new Scanner(box.env, { watch: note, poll: note, parsed() {} }), 'full');
    expect(looked.filter((file) => file.startsWith(at('good')))).toEqual([at('good/SKILL.md')]);
  });
});
