import { describe, expect, test } from 'vitest';
import { catalogText } from '../../src/runtime/model/report.ts';
import { skillText } from '../support/sandbox.ts';
import { codex } from './codex-helpers.ts';

const KIT = 'home/.codex/plugins/cache/m/kit/1';
const COMMANDS = '.codex-plugin/migrated-command-skills';
const $schema = 'https://agent-plugins.org/schemas/1.0.0/plugin.schema.json';
const PLAIN = skillText({ description: 'Helps.' });

function kit(manifestFile, fields, ...folders) {
  const box = codex();
  box.write(`${KIT}/${manifestFile}`, JSON.stringify({ name: 'kit', ...fields }));
  for (const folder of folders) box.write(`${KIT}/${folder}/SKILL.md`, PLAIN);
  box.writeState('plugins."kit@m".enabled = true\n');
  return {
    ...box,
    ids: async () => (await box.view()).inventory.skills.map(({ id }) => id),
    unseen: async () => Object.fromEntries((await box.view()).inventory.unseen.map(({ id, code }) => [id, code])),
  };
}
const classic = (fields, ...folders) => kit('.claude-plugin/plugin.json', fields, ...folders);
const portable = (fields, ...folders) => kit('plugin.json', { $schema, ...fields }, ...folders);

describe('commands that Codex made skills of', () => {
  test('are listed under an alias of their own, and can be switched off', async () => {
    const box = classic({}, 'skills/a', `${COMMANDS}/source-command-review`);
    expect(catalogText((await box.view()).report).split('\n')).toEqual([
      `- \`r0\` = \`${box.top}/${KIT}/${COMMANDS}\``,
      `- \`r1\` = \`${box.top}/${KIT}/skills\``,
      '- kit:a: (file: r1/a/SKILL.md)',
      '- kit:source-command-review: (file: r0/source-command-review/SKILL.md)',
    ]);
    const ref = 'plugin:kit@m:commands/source-command-review';
    await box.disable(ref);
    expect(await box.reasons()).toEqual({ 'plugin:kit@m:a': 'advertised', [ref]: 'disabled' });
  });

  test('yield to a valid skill of the same name in their plugin', async () => {
    const box = classic({}, 'skills/a', `${COMMANDS}/a`, `${COMMANDS}/b`);
    box.write(`${KIT}/skills/b/SKILL.md`, 'No frontmatter.');
    expect(await box.reasons()).toEqual({
      'plugin:kit@m:a': 'advertised',
      'plugin:kit@m:b': 'invalid',
      'plugin:kit@m:commands/b': 'advertised',
    });
    expect(await box.unseen()).toEqual({ a: 'same_name' });
  });
});

describe('a plugin with plugin.json at its top', () => {
  test('has only the folders directly in skills, and no link that leaves it', async () => {
    const box = portable({ skills: './x' }, 'skills/a', 'skills/group/deep', 'x/b', `${COMMANDS}/c`);
    box.write('outside/d/SKILL.md', PLAIN);
    box.link(`${KIT}/skills/out`, 'outside/d');
    box.link(`${KIT}/skills/in`, `${KIT}/x/b`);
    expect(await box.ids()).toEqual(['kit:a', 'kit:b']);
    expect(await box.unseen()).toEqual({ deep: 'too_deep', out: 'symlinked_folder' });
  });

  test('beats a manifest in a folder only if it names the schema', async () => {
    for (const [fields, id] of [
      [{}, 'kit:a'],
      [{ $schema: undefined }, 'second:b'],
    ]) {
      const box = portable(fields, 'skills/a', 'x/b');
      box.write(`${KIT}/.codex-plugin/plugin.json`, '{"name":"second","skills":"./x"}');
      expect(await box.ids()).toEqual([id]);
    }
  });

  test.each([
    [portable, 8000, []],
    [portable, 8001, ['body_cut']],
    [classic, 8001, []],
  ])('is the only kind whose long skills are cut: %#', async (plugin, bytes, codes) => {
    const box = plugin({});
    box.write(`${KIT}/skills/a/SKILL.md`, PLAIN.padEnd(bytes, '.'));
    expect((await box.view()).inventory.skills[0].hints.map(({ code }) => code)).toEqual(codes);
  });
});

test.each([
  [portable, { $schema: undefined }, '$schema must be'],
  [portable, { name: 'Kit' }, 'name must be'],
  [portable, { author: 'Someone' }, 'author must be'],
  [classic, { version: 1 }, 'version must be a string'],
  [classic, { interface: { capabilities: 'x' } }, 'interface.capabilities must be'],
])('a manifest that Codex rejects leaves its skills unseen, with the cause: %#', async (plugin, fields, cause) => {
  const { skills, unseen } = (await plugin(fields, 'skills/a').view()).inventory;
  expect(skills).toEqual([]);
  expect(unseen).toMatchObject([{ id: 'a', code: 'invalid_manifest', message: expect.stringContaining(cause) }]);
});

test.each([
  [{ author: 4, hooks: 4, version: null }, ['kit:a']],
  [{ skills: ['./x', 4] }, ['kit:a']],
  [{ skills: './x/../x' }, ['kit:a']],
  [{ skills: './' }, ['kit:a']],
  [{ skills: './.' }, ['kit:a', 'kit:b']],
])('a manifest with %j gives %j', async (fields, ids) =>
  expect(await classic(fields, 'skills/a', 'x/b').ids()).toEqual(ids),
);

test("an installed plugin's name beats a manifest further down", async () => {
  const box = classic({}, 'skills/inner/a');
  box.write(`${KIT}/skills/inner/.codex-plugin/plugin.json`, '{"name":"inner"}');
  expect(await box.ids()).toEqual(['kit:a']);
});
