import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { applyRepairs, planRepairs } from '../../src/runtime/features/doctor/repair-plan.ts';
import { HOSTS } from '../support/hosts.ts';
import { start } from '../terminal/start.ts';
import { clinic, skillWith, treeOf } from './helpers.ts';

const COLON = 'description: Use when: asked';
const QUOTED = 'description: "Use when: asked"';
const textOf = (file) => fs.readFileSync(file, 'utf8');

describe('doctor', () => {
  it('tells of a linked root only if the path holds that root', () => {
    const box = clinic();
    const own = path.join(box.project, '.maka/skills');
    const file = box.add('a', undefined, undefined, own);
    box.link(own, path.join(box.project, '.agents/skills'));
    const codes = (place) => box.json('doctor', place).findings.map(({ code }) => code);
    expect(codes(box.project)).toContain('same_root');
    expect(codes(path.dirname(file))).not.toContain('same_root');
  });

  it('prints as a compiler does, with the effect on each agent that is asked for', () => {
    const box = clinic('mevedel');
    box.write(path.join(box.home, '.claude.json'), '{}');
    box.link(box.local, path.join(box.project, '.claude/skills'));
    box.add('a', 'description: \x1b[1mUse when: asked', undefined, box.local);
    const { code, stdout } = box.cli('doctor', '--host', 'all');
    expect(box.cli('doctor').stdout).not.toContain('Claude');
    expect(code).toBe(1);
    expect(stdout).toContain(
      ['    3 | description: \\x1b[1mUse when: asked', '      |                             ^'].join('\n'),
    );
    for (const effect of ['niwa skips', 'Claude Code accepts'])
      expect(stdout).toContain(`      = ${effect} the skill.`);
    expect(stdout).toMatch(/^\.niwa\/skills\/a\/SKILL\.md:3:26: error: .* \[malformed_frontmatter\]$/m);
    expect(stdout).not.toContain('\x1b');
    expect(box.cli('doctor', '--host', 'claude').code).toBe(0);
    expect(box.cli('doctor', '--host', 'claude', '--strict').code).toBe(1);
  });

  it('checks a repository by the rules of the default hosts, of all, or of the one that is named', () => {
    const box = clinic();
    box.launch.args.splice(0, 2);
    const repository = path.join(box.project, 'repo');
    const file = box.add('skills/a', COLON, undefined, repository);
    box.add('skills/a/inner', undefined, undefined, repository);
    for (const name of ['node_modules/b', '.git/c']) box.add(name, COLON, undefined, repository);
    box.write(path.join(repository, 'docs/skills.md'), '# Our skills\n');
    const report = box.json('doctor', 'repo');
    expect(report).toMatchObject({ skillCount: 2, errorCount: 1, findings: [{ path: file, line: 3, text: COLON }] });
    const hostsIn = ({ findings }) => findings[0].effects.map(({ host }) => host);
    expect(hostsIn(report)).toEqual(['maka', 'claude', 'codex', 'gemini', 'opencode']);
    expect(hostsIn(box.json('doctor', 'repo', '--host', 'all'))).toEqual(HOSTS.map(({ id }) => id));
    expect([file, path.dirname(file)].map((place) => box.cli('doctor', place).code)).toEqual([1, 1]);
    expect(box.cli('doctor', 'repo', '--host', 'claude').code).toBe(0);
    expect(box.cli('doctor', 'repo/docs')).toMatchObject({ code: 1, stderr: expect.stringContaining('no SKILL.md') });
    expect(box.cli('doctor', './typo').stderr).toContain('no file or folder ./typo');
    expect(box.cli('doctor', 'repo', '--fix').code).toBe(0);
    expect(textOf(file)).toBe(skillWith('a', QUOTED));
  });
});

describe('doctor --fix', () => {
  it.each(HOSTS.map(({ id }) => id))('repairs all for %s as one change, which undo takes back', (hostId) => {
    const box = clinic(hostId);
    const misnamed = hostId === 'mevedel' ? 'skills.md' : 'skill.md';
    const crlf = (text) => text.replaceAll('\n', '\r\n');
    const several = `\uFEFF# A\n${skillWith('a', `${COLON}\nargument-hint: [x] [y]`)}`;
    const file = box.write(path.join(box.user, 'a/SKILL.md'), crlf(several));
    const both = box.write(
      path.join(box.user, 'b', misnamed),
      Buffer.from(`\uFEFF${skillWith('b', COLON)}`, 'utf16le'),
    );
    box.write(path.join(box.user, 'c', misnamed), skillWith('c', QUOTED));
    for (const changed of [file, both]) fs.chmodSync(changed, 0o660);
    const before = treeOf(box.user);

    expect(box.cli('doctor', '--fix', '--dry-run').stdout).toContain(`+${QUOTED}`);
    expect(treeOf(box.user)).toEqual(before);
    expect(box.json('doctor', '--fix')).toMatchObject({ id: '1', errorCount: 0, warningCount: 0, skipped: [] });
    expect(textOf(file)).toBe(crlf(skillWith('a', `${QUOTED}\nargument-hint: "[x] [y]"`, '# A\nDo it.')));
    expect(textOf(path.join(box.user, 'b/SKILL.md'))).toBe(skillWith('b', QUOTED));
    expect(treeOf(box.user).map(([, mode]) => mode)).toEqual(before.map(([, mode]) => mode));
    expect(box.cli('undo').code).toBe(0);
    expect(treeOf(box.user)).toEqual(before);
  });

  it.each([
    ['y', QUOTED, 0],
    ['n', COLON, 1],
  ])('shows the diff on a terminal, and heeds a "%s"', async (answer, text, exitCode) => {
    const box = clinic();
    const file = box.add('a', COLON);
    const app = start(box, { args: [...box.launch.args, 'doctor', '--fix'] });
    expect(await app.until('Repair 1 file? [y/N]')).toContain(`-${COLON}\n+${QUOTED}`);
    app.press(`${answer}\r`);
    expect(await app.exited).toMatchObject({ exitCode });
    expect(textOf(file)).toBe(skillWith('a', text));
  });

  it("takes the BOM out of Maka's state file, and shows none of that file", () => {
    const box = clinic();
    const state = '{"schemaVersion":2,"skills":{},"secret":"hunter2"}';
    box.writeState(`\uFEFF${state}`);
    const found = box.cli('doctor');
    expect(found).toMatchObject({ code: 1, stdout: expect.stringMatching(/disables every skill.*byte order mark/) });
    const fixed = box.cli('doctor', '--fix');
    expect([fixed.code, textOf(box.stateFile)]).toEqual([0, state]);
    expect(found.stdout + fixed.stdout).not.toContain('hunter2');
    box.cli('undo');
    expect(textOf(box.stateFile)).toBe(`\uFEFF${state}`);
  });

  it("repairs a plugin's skill, or a locked one, only when it is named", () => {
    const claude = clinic('claude');
    claude.write(path.join(claude.user, 'kit/.claude-plugin/plugin.json'), '{"name":"kit"}');
    const maka = clinic();
    const locked = maka.skill('workspace:legacy:a', skillWith('a', COLON));
    maka.write(path.join(locked, '../skill.lock.json'), '{}');
    for (const [box, file, target] of [
      [claude, claude.add('kit/skills/a', COLON), 'kit:a'],
      [maka, locked, 'a'],
    ]) {
      for (const where of [[], [box.home]])
        expect(box.json('doctor', '--fix', ...where).skipped).toMatchObject([{ reason: 'not_named' }]);
      expect(textOf(file)).toContain(COLON);
      expect(box.cli('doctor', '--fix', target).code).toBe(0);
      expect(textOf(file)).toContain(QUOTED);
    }
  });

  it('repairs a file once under several paths, and says why it leaves others', async () => {
    const box = clinic('opencode');
    const [twice, edited] = [box.add('twice', COLON), box.add('edited', COLON)];
    box.link(twice, path.join(box.user, 'again/SKILL.md'));
    box.add('unsure', 'description: "Never closed');
    box.link(path.dirname(box.add('far', COLON, undefined, box.top)), path.join(box.local, 'far'));
    for (const name of ['skill.md', 'Skill.md']) box.write(path.join(box.user, 'two', name), skillWith('two', QUOTED));

    const shown = await planRepairs(box.env, await box.checkup());
    fs.appendFileSync(edited, 'More.');
    const { outcome, skipped } = await applyRepairs({ host: 'opencode' }, box.env, shown);
    expect(outcome.value.edits).toHaveLength(1);
    expect(textOf(twice)).toContain(QUOTED);
    expect(fs.lstatSync(path.join(box.user, 'again/SKILL.md')).isSymbolicLink()).toBe(true);
    expect(Object.fromEntries(skipped.map((skip) => [path.basename(path.dirname(skip.path)), skip.reason]))).toEqual({
      edited: 'changed',
      far: 'blocked_path',
      two: 'uncertain',
      unsure: 'uncertain',
    });
  });
});
