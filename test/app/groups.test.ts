import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { alone, claudeSandbox } from '../hosts/claude-sandbox.ts';
import { clickOn, KEY, openApp, wheel } from '../support/screen.tsx';
import { library, numbered, sandbox } from './libraries.ts';

const skillsOf = (count, description) =>
  Object.fromEntries(numbered(count).map((id) => [`skills/${id}/SKILL.md`, { description }]));

/** Twenty skills of the user's, and three plugins, of which `science` costs the most. */
function withPlugins(budget = 10_000) {
  const box = claudeSandbox();
  for (const id of numbered(20)) box.add(`user:claude:${id}`, 'One of mine.');
  box.install({
    art: skillsOf(20, 'Draws.'),
    science: skillsOf(20, 'Measures something with great care. '.repeat(4).trim()),
    zoo: skillsOf(20, 'Feeds.'),
  });
  const settings = alone(budget);
  Object.assign(settings.enabledPlugins, { 'art@m': true, 'science@m': true, 'zoo@m': true });
  box.settle('user', settings);
  return box;
}

/** Three skills in the project, and three of the user's. */
function twoPlaces() {
  const box = library('pdf-read', 'pdf-write', 'zip');
  for (const id of ['deploy', 'lint', 'pdf-sign']) box.skill(`project:maka:${id}`);
  return box;
}

/** Without their share and cost. */
const groups = (app) =>
  app
    .allRows()
    .filter((line) => /[▸▾]/.test(line))
    .map((line) => line.replace(/( <?\d+%)? (~[\d.]+k?|-)$/, ''));

const idsOf = (box, filter) => box.json('list', filter).skills.map(({ id }) => id);

describe('the first screen', () => {
  test('has the faults of the last group, and every plugin with the costliest first', async () => {
    const box = withPlugins();
    box.write('cache/zoo/skills/yak/SKILL.md', '---\ndescription: Feeds the #1 yak.\n---\n');
    box.write('home/.claude/skills/lost/skill.markdown', '---\ndescription: Lost.\n---\n');
    const app = await openApp(box);
    expect(app.rows().slice(0, 2)).toEqual(['misread zoo:yak', 'unseen lost']);
    expect(app.cursor()).toBe('misread zoo:yak');
    expect(groups(app)).toEqual([
      '▾ Broken 2',
      '▾ Yours 21, 1 broken',
      '▸ 13 more',
      '▸ science (plugin) 20',
      '▸ zoo (plugin) 21, 1 broken',
      '▸ art (plugin) 20',
      '▸ Built in 13 disabled',
    ]);
    expect(app.screen()).toContain('1 of 95');
  });

  test('keeps the plugins in view when there are more faults than lines', async () => {
    const box = withPlugins();
    for (const id of numbered(30)) box.write(`home/.claude/skills/lost-${id}/skill.markdown`, 'Lost.');
    const app = await openApp(box);
    expect(app.cursor()).toBe('unseen lost-skill-01');
    expect(groups(app).slice(0, 4)).toEqual([
      '▾ Broken 30',
      '▸ 21 more',
      '▸ Yours 50, 30 broken',
      '▸ science (plugin) 20',
    ]);
  });

  test("gives a group's cost and its share of the budget", async () => {
    const box = withPlugins();
    const { decisions } = (await box.view()).report;
    const cost = decisions.filter(({ id }) => id.startsWith('science:')).reduce((sum, { cost }) => sum + cost, 0);
    const app = await openApp(box);
    expect(app.allRows().find((line) => line.includes('science'))).toMatch(
      new RegExp(`20 ${Math.round(cost / 100)}% ~[\\d.]+k?$`),
    );
  });

  test('starts on the worst skill, though another group comes first', async () => {
    const box = library();
    box.skill('project:maka:small');
    box.skill('user:agents:vast', { description: 'word '.repeat(4000).trim() });
    const app = await openApp(box, { context: { contextWindow: 128_000 } });
    expect(app.rows()).toEqual(['whole small', 'dropped vast']);
    expect(app.cursor()).toBe('dropped vast');
  });

  test('folds a long run of disabled skills, which space then enables', async () => {
    const box = library('kept', ...numbered(9));
    box.cli('disable', ...numbered(9));
    const app = await openApp(box);
    expect(app.rows()).toEqual(['whole kept']);
    await app.press('jl');
    expect(app.cursor()).toBe('▾ 9 disabled');
    expect(app.rows()).toHaveLength(10);
    await app.press(` ${KEY.enter}`);
    expect(idsOf(box, 'is:disabled')).toEqual([]);
  });
});

describe('folding', () => {
  test('h goes to the group and folds it, and l unfolds it and goes in', async () => {
    const app = await openApp(twoPlaces());
    await app.press('jh');
    expect(app.cursor()).toContain('▾ This project 3');
    expect(app.footer().match(/enter \w+/g)).toEqual(['enter fold']);
    await app.press(KEY.left);
    expect(app.rows()).toEqual(['whole pdf-read', 'whole pdf-write', 'whole zip']);
    await app.press(`l${KEY.right}`);
    expect(app.cursor()).toBe('whole deploy');
  });

  test('enter folds one group, Z all, and the folds outlast a visit to another pane', async () => {
    const app = await openApp(twoPlaces());
    await app.press(`g${KEY.enter}21`);
    expect(groups(app)).toEqual(['▸ This project 3', '▾ Yours 3']);
    await app.press('GZ');
    expect(app.rows()).toEqual([]);
    expect(app.cursor()).toContain('▸ Yours');
    await app.press('Z');
    expect(app.rows()).toHaveLength(6);
  });

  test('a click folds a group', async () => {
    const app = await openApp(twoPlaces());
    await app.burst(clickOn(app.screen(), 'Yours'));
    expect(groups(app)).toEqual(['▾ This project 3', '▸ Yours 3']);
  });

  test('the rest of a group that is shown in part opens under the cursor', async () => {
    const app = await openApp(withPlugins());
    await app.press('Gkkkk');
    expect(app.cursor()).toBe('▸ 10 more');
    await app.press(KEY.enter);
    expect(app.cursor()).toBe('whole skill-11');
  });

  test('a filter unfolds its matches, and afterwards only the row that it found stays in view', async () => {
    const app = await openApp(twoPlaces());
    await app.press(`Z/pdf${KEY.enter}`);
    expect(groups(app)).toEqual(['▾ This project 1', '▾ Yours 2']);
    expect(app.status()).toContain('3 matches');
    await app.press(`G${KEY.esc}`);
    expect(groups(app)).toEqual(['▸ This project 3', '▾ Yours 3']);
    expect(app.cursor()).toBe('whole pdf-write');
  });
});

describe("on a group's row", () => {
  test('a switch is shown first, is one change, and takes only what the filter matches', async () => {
    const box = twoPlaces();
    const app = await openApp(box);
    await app.press(`/pdf${KEY.enter}Ghh `);
    expect(app.body()).toContain('Disable 2 skills of "Yours"?');
    expect(idsOf(box, 'is:disabled')).toEqual([]);
    await app.press(KEY.enter);
    expect(idsOf(box, 'is:disabled')).toEqual(['pdf-read', 'pdf-write']);
    await app.press('u');
    expect(idsOf(box, 'is:disabled')).toEqual([]);
  });

  test('space switches the plugin, whose rows have no prefix and whose detail says who would gain', async () => {
    const box = withPlugins(3000);
    const app = await openApp(box);
    await app.press('Zgjl');
    expect(app.cursor()).toContain('▾ science (plugin)');
    expect(app.rows()[0]).toMatch(/ skill-\d\d$/);
    expect(app.detail()).toMatch(/20 skills of science@m .* Without it, \d+ skills become whole/);
    await app.press(` ${KEY.enter}`);
    expect(JSON.parse(box.read('local'))).toEqual({ enabledPlugins: { 'science@m': false } });
    expect(groups(app)[1]).toContain('science (plugin) 20');
  });

  test("space switches a plugin of Codex's itself, but under a filter only the matches", async () => {
    const box = sandbox('codex');
    const plugin = 'home/.codex/plugins/cache/m/docs/1.0.0';
    box.write(`${plugin}/.codex-plugin/plugin.json`, '{ "name": "docs" }');
    for (const name of ['pdf', 'word'])
      box.write(`${plugin}/skills/${name}/SKILL.md`, `---\nname: ${name}\ndescription: Reads.\n---\n`);
    const config = box.write('home/.codex/config.toml', '[plugins."docs@m"]\nenabled = true\n');
    const app = await openApp(box);
    await app.press(`/docs:pdf${KEY.enter}h ${KEY.enter}`);
    expect(idsOf(box, 'is:disabled')).toHaveLength(1);
    expect(fs.readFileSync(config, 'utf8')).toContain('"docs@m"]\nenabled = true');
    await app.press(`${KEY.esc} ${KEY.enter}`);
    expect(fs.readFileSync(config, 'utf8')).toContain('"docs@m"]\nenabled = false');
  });

  test('x marks its skills, and a range or a takes in those that are folded away', async () => {
    const box = twoPlaces();
    const app = await openApp(box);
    await app.press('Zxj');
    expect(app.status()).toBe('3 marked');
    expect(groups(app)).toEqual(['●▸ This project 3', '▸ Yours 3']);
    await app.press(`p${KEY.enter}`);
    expect(idsOf(box, 'is:pinned')).toEqual(['deploy', 'lint', 'pdf-sign']);
    await app.press('vk');
    expect(app.status()).toContain('6 marked');
    await app.press(`${KEY.esc}a`);
    expect(app.status()).toBe('6 marked');
  });

  test('X removes its invalid skills too', async () => {
    const box = twoPlaces();
    const broken = box.skill('project:maka:broken', 'No frontmatter.');
    const app = await openApp(box);
    await app.press(`jX${KEY.enter}`);
    expect(fs.existsSync(broken)).toBe(false);
    expect(app.rows()).toEqual(['whole pdf-read', 'whole pdf-write', 'whole zip']);
  });
});

test('B steps through the groupings, and a switched row stays in its group until the list starts afresh', async () => {
  const app = await openApp(twoPlaces());
  await app.press('B ');
  expect(groups(app)).toEqual(['▾ Whole 6, 1 disabled']);
  await app.press('21');
  expect(groups(app)).toEqual(['▾ Whole 5', '▾ Disabled 1']);
  await app.press('B');
  expect(groups(app)).toEqual([]);
  expect(app.rows()).toHaveLength(6);
});

test('a sort orders the groups too', async () => {
  const box = twoPlaces();
  box.skill('user:agents:zip', { description: 'Packs files. '.repeat(20) });
  const app = await openApp(box);
  await app.press('ssss');
  expect(app.status()).toBe('Sorted by cost.');
  expect(groups(app)).toEqual(['▾ Yours 3', '▾ This project 3']);
  expect(app.cursor()).toBe('whole zip');
  await app.press('S');
  expect(groups(app)).toEqual(['▾ This project 3', '▾ Yours 3']);
  expect(app.rows().at(-1)).toBe('whole zip');
});

test("a group's name is a filter, but only as whole terms", () => {
  const box = twoPlaces();
  expect(idsOf(box, 'This project')).toEqual(['deploy', 'lint', 'pdf-sign']);
  expect(idsOf(box, 'yours pdf')).toEqual(['pdf-read', 'pdf-write']);
  expect(idsOf(box, '!this project')).toEqual(['pdf-read', 'pdf-write', 'zip']);
  expect(idsOf(box, 'ours')).toEqual([]);
  expect(idsOf(withPlugins(), 'zoo (plugin)')).toHaveLength(20);
});

test('a screenful of one fault hides no other kind', async () => {
  const box = library('fine');
  for (const id of numbered(30)) box.write(box.fileOf(`user:agents:${id}`), 'No frontmatter.');
  box.write(box.fileOf('user:agents:zz'), '---\nname: zz\ndescription: Feeds the #1 yak.\n---\n');
  const app = await openApp(box);
  expect(app.rows()).toContain('misread zz');
});

test('a larger window unfolds more, and the wheel unfolds the rest of a group', async () => {
  const app = await openApp(withPlugins());
  expect(app.screen()).toMatch(/▸ \d+ more/);
  await app.press(wheel(6, 5, 8));
  expect(app.screen()).not.toMatch(/▸ \d+ more/);
  const other = await openApp(withPlugins());
  await other.resize(200, 60);
  expect(other.rows().length).toBeGreaterThan(40);
});
