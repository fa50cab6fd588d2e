import { describe, expect, test } from 'vitest';
import { VERDICT_TERMS } from '../../src/runtime/model/row.ts';
import { claudeSandbox } from '../hosts/claude-sandbox.ts';
import { KEY, openApp } from '../support/screen.tsx';
import { library } from './libraries.ts';

const FILES = {
  hash: '---\nname: hash\ndescription: Writes the #1 release notes\n---\n',
  titled: '# Title\n---\nname: titled\ndescription: Has a title on top\n---\n',
  dashes: '---\nname: dashes\ndescription: Before --- and after\n---\n',
  fine: '---\nname: fine\ndescription: "Writes the #1 release notes"\nversion: 2 # bumped\n---\n',
};

function claudeWith(files) {
  const box = claudeSandbox();
  for (const [id, text] of Object.entries(files)) box.write(`home/.claude/skills/${id}/SKILL.md`, text);
  return box;
}

const manyLong = Object.fromEntries(
  Array.from({ length: 40 }, (_, at) => [`long-${at}`, `---\ndescription: ${'word '.repeat(280)}\n---\n`]),
);

const idsOf = (box, ...filter) => box.json('list', ...filter, 'scope:user').skills.map(({ id }) => id);

describe('misread', () => {
  test('is the verdict of a file that the agent takes, but reads otherwise than it was written', () => {
    expect(idsOf(claudeWith(FILES), 'is:misread').sort()).toEqual(['dashes', 'hash', 'titled']);
  });

  test('stays so when the budget leaves no room for its description', () => {
    const box = claudeWith({ ...manyLong, zzz: FILES.hash.replace('Writes', 'word '.repeat(280)) });
    expect(idsOf(box, 'is:misread', 'is:cut')).toEqual(['zzz']);
  });

  test('is not said of a skill that is switched off', () => {
    const box = claudeWith(FILES);
    box.cli('disable', 'hash');
    expect(idsOf(box, 'disabled')).toEqual(['hash']);
    expect(idsOf(box, 'is:misread')).not.toContain('hash');
  });
});

describe('the headline', () => {
  test('counts what the model sees, names the keys that help, and agrees with the filters', async () => {
    const box = claudeWith({ ...manyLong, hash: FILES.hash });
    const app = await openApp(box);
    const [whole, cut] = ['is:whole', 'name only'].map((filter) => box.json('list', filter).skills.length);
    expect(cut).toBeGreaterThan(10);
    expect(app.lines()[2]).toMatch(new RegExp(`^ ${whole} whole · ${cut} cut · 1 broken .* F makes room`));
    expect(app.status()).toContain(`The model cannot see ${cut + 1} skills properly`);
  });

  test('offers no room for a skill that the user lists by name', async () => {
    const box = claudeWith({ fine: FILES.fine });
    box.cli('name-only', 'fine');
    expect((await openApp(box)).lines()[2].trim()).toMatch(/^\d+ whole · 1 cut$/);
  });

  test('offers no key where all is well', async () => {
    const app = await openApp(library('a', 'b'));
    expect(app.lines()[2].trim()).toBe('2 whole');
  });
});

test('every verdict word is a filter', () => {
  const box = library('a');
  for (const word of VERDICT_TERMS.keys())
    expect(box.json('list', `status:${word}`).skills, word).toHaveLength(word === 'whole' ? 1 : 0);
});

describe('a user of one agent', () => {
  async function helpOf(app) {
    await app.resize(120, 200);
    const help = await app.press('?');
    await app.press(KEY.esc);
    return help;
  }

  test('has no tab, key or filter of another', async () => {
    const app = await openApp(claudeWith(FILES));
    expect(app.tabs()).not.toContain('Agents');
    expect(await helpOf(app)).not.toMatch(/\b[Pp]in|Agents|codex|Maka|dismiss|managed/);
  });

  test('gets the Agents pane once a second agent is present', async () => {
    const box = claudeWith(FILES);
    box.write('home/.codex/config.toml', '');
    const app = await openApp(box);
    expect(app.tabs()).toContain('5 Agents');
    expect(await helpOf(app)).toContain('is:disputed');
  });
});
