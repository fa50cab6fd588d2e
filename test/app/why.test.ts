import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { alone, claudeSandbox } from '../hosts/claude-sandbox.ts';
import { crowded, library, sandbox } from './libraries.ts';

const refsOf = ({ matches }) => matches.map(({ ref }) => ref);
const OTHER_AGENTS = /Maka|Codex|Gemini|OpenCode|niwa|other agent/i;
const MISREAD = '---\ndescription: Writes the #release notes.\n---\nBody.\n';

function claude(budget = undefined) {
  const box = claudeSandbox();
  box.settle('user', { ...alone(budget), enabledPlugins: { ...alone().enabledPlugins, 'kit@m': true } });
  return box;
}

/** Runs the command that ends a line of advice, as a shell would split it. */
function follow(box, advice) {
  const words = /skilltop (.*)$/m.exec(advice)[1].match(/(?:'[^']*'|\S)+/g);
  return box.cli(...words.map((word) => word.replace(/^~/, box.home).replaceAll("'", '')));
}

describe('why', () => {
  test('gives the verdict, its cause and what would change it', () => {
    const box = crowded();
    const { stdout } = box.cli('why', 'elm');
    expect(stdout).toContain('Dropped\nIt needs ~1,160 tokens');
    expect(stdout).toContain('If you pin it, it enters whole; cedar is dropped.');
    const { reason, switches } = box.json('why', 'user:agents:elm');
    expect(reason).toBe('budget');
    expect(switches).toContainEqual({ action: 'pin', entered: ['user:agents:elm'], left: ['user:agents:cedar'] });
  });

  test('explains every copy, and its JSON starts with the one in effect', () => {
    const box = library('twin');
    box.skill('project:maka:twin');
    box.skill('user:maka:twin', 'No frontmatter.');
    const { code, stdout } = box.cli('why', 'twin');
    expect(code).toBe(0);
    expect(stdout).toMatch(/project:maka:twin\nWhole.*user:agents:twin\nShadowed.*user:maka:twin\nInvalid/s);
    const answer = box.json('why', 'twin');
    expect(answer).toMatchObject({ ref: 'project:maka:twin', status: 'advertised', counts: { whole: 1, broken: 1 } });
    expect(answer.otherCopies).toContainEqual(expect.objectContaining({ ref: 'user:agents:twin', status: 'shadowed' }));
    expect(refsOf(box.json('why', 'user:agents:twin'))).toEqual(['user:agents:twin']);
  });

  test('takes a path in any form, and a name as it is invoked or written in the file', () => {
    const box = claude();
    const file = box.add('user:claude:pdf', 'Fills forms.', { name: 'PDF Tools' });
    box.add('project:claude:near', 'Is near.');
    box.write('home/.claude/skills/pdf/scripts/fill.py', '');
    box.link('home/.claude/skills/pdf', 'project/shortcut');
    const paths = [file, '~/.claude/skills/pdf/', '../home/.claude/skills/pdf/scripts/fill.py', 'shortcut'];
    for (const target of [...paths, 'PDF', '/pdf', 'pdf tools'])
      expect([target, refsOf(box.json('why', target))]).toEqual([target, ['user:claude:pdf']]);
  });

  test("takes the short name of a plugin's skill, and a plugin's name", () => {
    const box = claude();
    const described = { description: 'Helps.' };
    box.install({ kit: { 'skills/lint/SKILL.md': described, 'skills/kit/SKILL.md': described } });
    box.add('user:claude:lint', 'Is mine.');
    expect(refsOf(box.json('why', 'lint'))).toEqual(['user:claude:lint', 'plugin:kit@m:kit:lint']);
    expect(box.cli('why', 'kit').stdout).toMatch(
      /^The plugin kit@m has 2 skills, for ~\d+ tokens: 2 whole\n→ If you disable its plugin, 2 skills leave the catalog/,
    );
  });

  test('says what the model reads of a misread skill, and gives a command that repairs it', () => {
    const box = claude();
    box.skill('user:claude:notes', MISREAD);
    const { stdout } = box.cli('why', 'notes');
    expect(stdout).toMatch(/Misread.*\nThe model reads only "Writes the"\.\nLine 2: YAML reads "#release notes\."/);
    expect(follow(box, stdout).code).toBe(0);
    expect(box.json('why', 'notes')).toMatchObject({ verdict: 'whole', sentDescription: 'Writes the #release notes.' });
  });

  test('offers the editor where a repair would leave the skill broken', () => {
    const box = library();
    box.skill('user:agents:bare', '\n---\nname: bare\n---\n');
    expect(box.cli('why', 'bare').stdout).toContain('To mend it: skilltop edit user:agents:bare');
  });
});

describe('why, of a skill that the agent does not see', () => {
  test('names the other agent that reads it, and sharing then works', () => {
    const box = claude();
    box.write('home/.codex/config.toml', '');
    box.described('home/.agents/skills/notes/SKILL.md', 'Writes notes.', { name: 'notes' });
    const { stdout } = box.cli('why', 'notes');
    expect(stdout).toContain('It lies in ~/.agents/skills, where Claude Code does not look. Codex reads it.');
    expect(box.json('why', 'notes')).toMatchObject({ status: 'unseen', elsewhere: { readBy: ['codex'] } });
    expect(follow(box, stdout).code).toBe(0);
    expect(box.json('why', 'notes').ref).toBe('user:claude:notes');
  });

  test('names no agent that the user lacks, and installing then works', () => {
    const box = claude();
    box.described('home/.agents/skills/notes/SKILL.md', 'Writes notes.');
    const { stdout } = box.cli('why', 'notes');
    expect(stdout).not.toMatch(OTHER_AGENTS);
    expect(follow(box, stdout).code).toBe(0);
    expect(box.json('why', 'notes').verdict).toBe('whole');
  });

  test('finds the skills and commands of packages further down, but none of a dependency', () => {
    const box = claude();
    box.described('project/packages/web/.claude/skills/publish/SKILL.md', 'Publishes.', { name: 'ship-it' });
    box.described('project/apps/api/.claude/commands/publish.md', 'Publishes too.');
    box.described('project/node_modules/dep/.claude/skills/publish/SKILL.md', 'Is not ours.');
    const starts = (target) => box.json('why', target).matches.map(({ elsewhere }) => elsewhere.startIn);
    expect(starts('publish')).toEqual([box.at('project/apps/api'), box.at('project/packages/web')]);
    for (const target of ['ship-it', 'packages/web']) expect(starts(target)).toEqual([box.at('project/packages/web')]);
    expect(box.cli('why', 'ship-it').stdout).toContain('announces it once the model reads a file in that folder');
  });

  test('does not promise that of an agent that never looks further down', () => {
    const box = sandbox('codex');
    box.write('project/web/.agents/skills/publish/SKILL.md', '---\nname: publish\ndescription: Publishes.\n---\n');
    expect(box.cli('why', 'publish').stdout).toMatch(
      /does not look there from here\.\n→ To have it, start Codex in web\./,
    );
  });

  test('a loop of links does not hold up the search', () => {
    const box = claude();
    fs.mkdirSync(box.at('project/a/.claude'), { recursive: true });
    for (const name of ['a/up', 'a/.claude/skills', 'a/.agents'])
      fs.symlinkSync(box.project, path.join(box.project, name));
    expect(box.cli('why', 'nothing').stderr).toContain('has no skill "nothing"');
  });

  test('a miss gets the nearest names and the places that were searched', () => {
    const { code, stdout, stderr } = library('changelog', 'unlike').cli('why', 'chnagelog');
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toMatch(
      /Did you mean user:agents:changelog\? skilltop looked in ~\/\.agents\/skills, .*this project\./,
    );
    expect(stderr).not.toContain('unlike');
  });
});

describe('a cut description', () => {
  function withLosses() {
    const box = claude(1700);
    box.add('user:claude:capped', `${'word '.repeat(400)}The end.`);
    box.add('user:claude:crowded-out', 'other '.repeat(100).trim());
    box.skill('user:claude:notes', MISREAD);
    box.skill('user:claude:colon', '---\ndescription: Use when: asked\n---\n');
    return box;
  }

  test('list opens with the counts and the commands that help, and has the worst first', () => {
    const { stdout } = withLosses().cli('list');
    expect(stdout).toMatch(/^Claude Code: 1 whole · 2 cut · 1 broken.*\n.*skilltop doctor --fix.*\n.*skilltop fit/);
    expect(stdout).toMatch(
      /misread +~\d+ .*notes +Line 2: .*\n +name only .*\n +shortened .*capped +ends at ".*word …"\n +whole/,
    );
  });

  test('JSON has the verdict, the cost in both units and the text as it is sent', () => {
    const { skills, counts, unit } = withLosses().json('list');
    expect({ counts, unit }).toMatchObject({ unit: 'columns', counts: { whole: 1, cut: 2, dropped: 0, broken: 1 } });
    const byId = Object.fromEntries(skills.map((skill) => [skill.id, skill]));
    expect(byId.capped).toMatchObject({ status: 'advertised', verdict: 'shortened', fit: 'shortened', cost: 1546 });
    expect(byId.capped.sentDescription).toBe(`${'word '.repeat(307)}…`);
    expect(byId['crowded-out']).toMatchObject({ verdict: 'name_only', sentDescription: '', cost: 13, tokens: 5 });
  });

  test('why shows where it is cut, and speaks of no other agent', () => {
    const box = withLosses();
    expect(box.cli('why', 'capped').stdout).toMatch(
      /up to a cut\n(word ){307}…\n\nIt does not get\n(word ){93}The end\./,
    );
    expect(box.cli('why', 'colon').stdout).not.toMatch(OTHER_AGENTS);
  });

  test.each([
    ['codex', 'x'.repeat(1100), `${'x'.repeat(1021)}...`],
    ['mevedel', 'Lints (all) files: fast. Then more.', 'Lints (all) files: fast.'],
  ])('is taken from the entry of %s', (host, description, sentDescription) => {
    const box = sandbox(host);
    box.write('home/.codex/config.toml', '[features]\nomit_skill_descriptions = false\n');
    box.skill('user:agents:a', { description });
    expect(box.json('why', 'a')).toMatchObject({ sentDescription });
  });
});
