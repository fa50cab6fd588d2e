// The app's worker is built with the real agents, so these tests draw the grid's columns from a session of their own.
import { expect, test } from 'vitest';
import { gridColumns, legendOf } from '../../src/app/present/agents.ts';
import { plainText } from '../../src/components/line.ts';
import { tableOf } from '../../src/components/table.ts';
import { hostInfo } from '../../src/runtime/session/hosts.ts';
import { Session } from '../../src/runtime/session/session.ts';
import { acme } from '../hosts/acme.ts';
import { addHost, HOSTS } from '../support/hosts.ts';
import { agentsLibrary, SIGNS_OF_USE } from './agents-library.ts';

const invented = (id) => ({ ...acme, id, label: id, isSetUp: () => true });
for (const id of ['acme', 'opencrate', 'crate', 'workbench'].slice(0, Math.max(10 - HOSTS.length, 0)))
  addHost(invented(id));

async function draw(width, column = 0) {
  const box = agentsLibrary(...Object.keys(SIGNS_OF_USE));
  box.add('project/.agents/skills/colon', '---\nname: colon\ndescription: Use when: asked\n---\nBody\n');
  // This gives some catalogs a cost such as ~11.4k, which is too wide.
  box.add('project/.agents/skills/wordy', `---\nname: wordy\ndescription: ${'word '.repeat(9000)}\n---\nBody\n`);
  box.write('home/.claude/skills/kit/.claude-plugin/plugin.json', '{"name":"scientific-skills"}');
  box.add('home/.claude/skills/kit/skills/scanpy');
  const session = new Session({ host: hostInfo(box.host), env: box.env, context: {} });
  await session.run({ kind: 'agents', including: HOSTS.map(({ id }) => id) });
  const { items, summary } = session.rows({ list: 'agents' });
  const table = tableOf(gridColumns(summary, width, { hasTotals: false, cursor: { column } }), width);
  const lines = [...table.heading, ...items.filter(({ isHeading }) => !isHeading).map(table.row)].map(plainText);
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(width);
  return {
    lines: lines.map((line) => line.replace(/ +/g, ' ').trim()),
    legend: legendOf(summary, width).map(plainText),
  };
}

test('ten agents fit in 80 columns, each with a title of its own and words that the legend explains', async () => {
  const { lines, legend } = await draw(78);
  expect(lines[0]).toBe('SKILL maka claud codex gemin ocode niwa copil pi oclaw qwen');
  expect(lines[1]).toMatch(/^catalog tokens( ~?[\d.]+k?){10}$/);
  expect(lines[2]).toMatch(/^colon inval · whole( (whole|inval|unsee|·)){7}$/);
  expect(lines.join('\n')).toMatch(/\n…:scanpy · whole/);
  expect(legend).toEqual(expect.arrayContaining(['inval=invalid', '·=not in its folders']));
});

test('in 200 columns, ten agents have whole words and costs', async () => {
  const { lines, legend } = await draw(198);
  expect(lines[0]).toBe(`SKILL ${HOSTS.map((host) => hostInfo(host).shortName).join(' ')}`);
  expect(lines.join('\n')).toMatch(/\nscientific-skills:scanpy not seen whole ~\d+/);
  expect(legend).toEqual(['unseen=in its folders but passed over', 'not seen=not in its folders']);
});
