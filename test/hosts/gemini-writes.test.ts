import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { FILES, gemini, off } from './gemini-helpers.ts';

const [A, B] = ['user:gemini:a', 'user:gemini:b'];
const refusal = (words) => ({ ok: false, message: expect.stringContaining(words) });
const intent = (action, layer = undefined, refs = [A]) => ({ action, refs, layer });

describe('settings', () => {
  it.each([
    ['{"key": "a://SECRET",\n/* a\nb */ "skills": {},\n}', 'line 3 has a comma'],
    ['\uFEFF{}', 'BOM'],
    ['', 'empty'],
    ['{"skills": {"disabled": [1]}}', 'list of names'],
  ])('that stop the agent stop all writes: %j', async (text, cause) => {
    const box = gemini(A);
    box.settle('project', text);
    const { state } = (await box.view()).inventory;
    expect(state).toMatchObject(refusal(cause));
    expect(state.message).not.toContain('SECRET');
    expect(await box.apply(intent('disable'))).toMatchObject(refusal(cause));
  });

  it('add up, in any letter case and with variables filled in', async () => {
    const box = gemini(A, B, 'user:gemini:c');
    box.env.variables.NAME = 'b';
    box.settle('user', off('A', '*'));
    box.settle('project', off('$NAME'));
    expect(await box.listed()).toEqual(['user:gemini:c']);
    await box.change('enable', A, B);
    expect([box.read('user'), box.read('project')]).toEqual([JSON.stringify(off('*')), '{}']);
  });

  it('turn all skills off with skills.enabled', async () => {
    const box = gemini(A);
    box.settle('user', { skills: { enabled: false } });
    expect((await box.view()).report.used).toBe(0);
    expect(await box.apply(intent('enable'))).toMatchObject(refusal('skills.enabled is false in ~/.gemini'));
    box.settle('project', { skills: { enabled: true } });
    expect(await box.listed()).toEqual([A]);
  });

  it('of the system count only where no one but root can change them', async () => {
    const box = gemini(A);
    fs.chmodSync(box.settle('system', off('a')), 0o666);
    expect(await box.listed()).toEqual([A]);
    expect((await box.view()).inventory.notes).toEqual([expect.stringContaining('others than root')]);
    const { statSync } = fs;
    const asRoots = (stats) => stats && Object.assign(stats, { uid: 0, mode: stats.mode & ~0o022 });
    const spy = vi.spyOn(fs, 'statSync').mockImplementation((...args) => asRoots(statSync(...args)));
    onTestFinished(() => spy.mockRestore());
    expect(await box.apply(intent('enable'))).toMatchObject(refusal('administrator'));
  });
});

describe('a switch', () => {
  it('keeps every other byte, and journals only the name', async () => {
    const box = gemini(A);
    const text = (names) => `// SECRET\r\n{\r\n\t"skills": { "disabled": [${names}] } /* mine */\r\n}`;
    box.settle('user', text('"SECRET"'));
    const { edits } = await box.change('disable', A);
    expect(edits[0].keys).toEqual([{ path: ['skills', 'disabled', 'a'], after: true }]);
    expect(box.read('user')).toBe(text('"SECRET", "a"'));
    expect((await box.change('disable', A)).edits).toEqual([]);
    await box.change('enable', A);
    expect(box.read('user')).toBe(text('"SECRET"'));
    expect(fs.readFileSync(box.journal, 'utf8')).not.toContain('SECRET');
  });

  it('says that it covers every copy of a name', async () => {
    const box = gemini(A, 'project:agents:A');
    expect((await box.change('disable', A)).notes).toEqual([expect.stringContaining('also covers project:agents:A')]);
    expect(await box.listed()).toEqual([]);
  });

  it.each([
    [['user'], 'enable', 'project', 'Use --scope user'],
    [['project'], 'enable', 'user', 'Use --scope project'],
    [['user', 'project'], 'enable', 'project', 'Use --scope user'],
    [['user', 'project'], 'enable', 'user', ['user', 'project']],
    [['project'], 'enable', undefined, ['project']],
    [['project'], 'disable', undefined, []],
    [['project'], 'disable', 'user', ['user']],
    [[], 'disable', 'project', ['project']],
  ])('with the name in %j, %s in scope %s gives %j', async (listers, action, layer, expected) => {
    const box = gemini(A);
    for (const file of listers) box.settle(file, off('a'));
    const { inventory } = await box.view();
    const outcome = await box.apply(intent(action, layer));
    if (typeof expected === 'string') expect(outcome).toMatchObject(refusal(expected));
    else
      expect(outcome.value.edits.map((edit) => edit.path)).toEqual(
        expected.map((file) => path.join(box.top, FILES[file])),
      );
    const supposed = box.host.select(box.host.simulate(inventory, intent(action, layer)), {});
    if (outcome.ok) expect(supposed).toEqual((await box.view()).report);
  });

  it('is refused where the agent would ignore it, or a value would be lost', async () => {
    const box = gemini(A, 'user:gemini:$NAME');
    box.env.variables.NAME = 'a';
    expect(await box.apply(intent('disable', 'user', ['user:gemini:$NAME']))).toMatchObject(refusal('Rename'));
    box.settle('user', { skills: { disabled: 'b' } });
    expect(await box.apply(intent('disable'))).toMatchObject(refusal('a list'));
    box.link(box.write('outside.json', '{}'), path.join(box.top, FILES.project));
    expect(await box.apply(intent('disable', 'project'))).toMatchObject(refusal('leads out of the project'));
    box.settle('trust', {});
    expect(await box.apply(intent('disable', 'project'))).toMatchObject(refusal('trust the folder'));
    box.env.project = undefined;
    expect(await box.apply(intent('disable', 'project'))).toMatchObject(refusal('no project'));
  });

  it('is undone by name after edits by others, and redone by them too', async () => {
    const box = gemini(A);
    await box.change('disable', A);
    box.settle('user', off('x', 'a'));
    await box.undo();
    expect(JSON.parse(box.read('user'))).toEqual(off('x'));
    box.settle('user', off('a'));
    expect(await box.redo()).toMatchObject({ ok: true });
    expect(JSON.parse(box.read('user'))).toEqual(off('a'));
  });
});
