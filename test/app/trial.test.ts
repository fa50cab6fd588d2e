import { expect, it } from 'vitest';
import { skills } from '../invocation/helpers.ts';
import { tree } from '../runtime/helpers.ts';
import { ctrl, KEY, openApp } from '../support/screen.tsx';

const library = () =>
  skills({
    deploy: [{ model: 'large' }, 'Ship $0. !$rules'],
    'deploy-docs': [{ description: 'Publishes the manual.' }, 'DOCS'],
    rules: [{ 'user-invocable': false }, 'RULES'],
    off: 'OFF',
  });

it('shows what would load, in order and with sizes, and what fails', async () => {
  const app = await openApp(library());
  await app.press('i$deploy api /skill:off now');
  expect(app.rows()).toEqual([
    expect.stringMatching(/^Ready 2 skills would load \d+$/),
    '1 dependency rules 5',
    '2 command deploy 51',
    'disabled off',
  ]);
  expect(app.detail()).toContain('model: "large"');
  await app.press(KEY.down + KEY.down);
  expect(app.detail()).toContain('Ship api. [skill:rules -- attached]');
});

it("takes a command with a slash too, and says that the forms are skilltop's", async () => {
  const app = await openApp(library());
  await app.press('i');
  expect(app.body()).toContain("These forms are skilltop's own.");
  await app.press('/deploy api');
  expect(app.rows()).toContainEqual(expect.stringMatching(/^2 command deploy/));
  await app.press(`${ctrl('u')}/deploy/manual`);
  expect(app.rows()[0]).toMatch(/^Search/);
});

it('says when nothing would be sent', async () => {
  const app = await openApp(library());
  await app.press('i$off now');
  expect([app.cursor(), app.detail()]).toEqual([
    'Blocked nothing would be sent',
    expect.stringContaining('off is disabled'),
  ]);
});

it('completes the names that the user may invoke, and a pick submits its ref', async () => {
  const app = await openApp(library());
  await app.press('i$');
  expect(app.rows()).toEqual(['Complete', 'deploy user', 'deploy-docs user']);
  await app.press(`dep${KEY.down}${KEY.tab}x`);
  expect([app.status(), app.rows()[1]]).toEqual(['Try: $user:agents:deploy-docs x', '1 command deploy-docs 18']);
  await app.press(`${ctrl('u')}go /skill:docs${KEY.enter}`);
  expect([app.status(), app.rows()[1]]).toEqual(['Try, with 1 picked: go', '1 instruction deploy-docs 4']);
});

it('searches with any other text, and a match can be picked in the same chunk', async () => {
  const app = await openApp(library());
  await app.press('ipublishing manuals');
  expect(app.rows()).toEqual(['Search', 'deploy-docs user']);
  await app.press(`${ctrl('u')}manual${KEY.tab}`);
  expect(app.rows()[1]).toBe('1 instruction deploy-docs 4');
});

it('an entered message leaves receipts for this run only, which lead to their skills', async () => {
  const box = library();
  const app = await openApp(box);
  const before = tree(box.top);
  await app.press(`i/skill:off /skill:deploy go${KEY.enter}`);
  expect(app.status()).toContain('2 receipts');
  await app.press('4');
  expect(
    app
      .rows()
      .slice(0, 2)
      .map((row) => row.slice(6)),
  ).toEqual(['you loaded user:agents:deploy', 'you failed off: disabled']);
  await app.press(`j${KEY.enter}`);
  expect(app.cursor()).toBe('disabled off');
  expect(tree(box.top)).toEqual(before);
});

it('follows the library while it is open', async () => {
  const box = library();
  const app = await openApp(box);
  await app.press('i$deploy x');
  box.cli('disable', 'rules');
  await app.rescan();
  expect(app.rows()).toEqual(['Blocked nothing would be sent', 'bad dependency deploy']);
});
