import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { codex } from '../hosts/codex-helpers.ts';
import { countsIn, daysAgo, iso, lines } from './records.ts';

/** Logs each script as a turn of its own, which Codex could not class. */
function logScripts(box, scripts, fields = {}) {
  const cwd = pathToFileURL(`${box.project}/.agents/skills`);
  const records = scripts.map((cmd, turn) => ({
    ...{ timestamp: iso(daysAgo(1)), type: 'event_msg' },
    payload: {
      ...{ type: 'item_completed', turn_id: `turn-${turn}` },
      item: { command: ['/bin/bash', '-lc', cmd], cwd, parsed_cmd: [{ type: 'unknown', cmd }], ...fields },
    },
  }));
  box.write('home/.codex/sessions/2030/06/14/rollout-1.jsonl', lines(records));
}

function library() {
  const box = codex();
  for (const ref of ['project:agents:a', 'project:agents:b', 'user:agents:c', 'user:codex:d']) box.skill(ref);
  return box;
}

const usedIn = async (box) =>
  Object.entries(await countsIn(box))
    .flatMap(([ref, count]) => Array(count).fill(ref.at(-1)))
    .sort()
    .join(' ');

test.each([
  ['cat a/SKILL.md b/SKILL.md', 'a b'],
  ['pwd && cat a/SKILL.md', 'a'],
  ['sed -n 1,99p a/SKILL.md; sed -n 100,199p ./a/SKILL.md', 'a'],
  ['cd b && pwd && nl -ba SKILL.md | head', 'b'],
  ['(cd b; ls)\ncat a/SKILL.md 2>/dev/null', 'a'],
  ['cat {a,b}/SKILL.md ~/.agents/skills/c/SKILL.md', 'a b c'],
  ['for name in a b; do echo "$name"; cat "$name/SKILL.md"; done', 'a b'],
  ['root="$HOME/.agents/skills"; if [ -d "$root" ]; then /bin/cat < "$root"/c/SKILL.md; fi', 'c'],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is shell syntax.
  ['cat "${CODEX_HOME:-$HOME/.codex}/skills/d/SKILL.md"', 'd'],
  ['wc -l a/SKILL.md; git add b/SKILL.md; echo cat a/SKILL.md', ''],
  ['sed -i s/x/y/ a/SKILL.md; cat b/SKILL.md | sort > copy; cat copy >> b/SKILL.md', ''],
  ["cat <<'END'\ncat a/SKILL.md\nEND", ''],
  ['cd "$(mktemp -d)" && cat a/SKILL.md', ''],
  ['cat */SKILL.md', ''],
  ['cat "a/SKILL.md b/SKILL.md"', ''],
])('the script %j uses %j', async (script, used) => {
  const box = library();
  logScripts(box, [script]);
  expect(await usedIn(box)).toBe(used);
});

test('a read of several files counts those that Codex did not name too', async () => {
  const box = library();
  logScripts(box, ['head a/SKILL.md b/SKILL.md'], { parsed_cmd: [{ type: 'read', path: 'a/SKILL.md' }] });
  expect(await usedIn(box)).toBe('a b');
});

test('a command that the user declined is no use', async () => {
  const box = library();
  logScripts(box, ['cat a/SKILL.md'], { status: 'declined' });
  expect(await usedIn(box)).toBe('');
});

test('a script that is too deep or too long costs only its own uses', async () => {
  const box = library();
  const loops = `${'for x in 1 2 3 4 5 6 7 8 9; do '.repeat(20)}ls SKILL.md${'; done'.repeat(20)}`;
  logScripts(box, [`${'( '.repeat(20_000)}ls SKILL.md`, loops, `cat ${'{1,2}'.repeat(40)}SKILL.md`, 'cat a/SKILL.md']);
  expect(await usedIn(box)).toBe('a');
});

test("a plugin's skill keeps its uses through an update, and takes none of another plugin's", async () => {
  const box = codex();
  const [a, b] = box.plugin('m/kit/1.0.0', ['a', 'b']);
  const [other] = box.plugin('n/kit/1.0.0', ['a']);
  logScripts(box, [`cat ${a}`, `cat ${a} ${b}`, `cat ${other}`]);
  for (const market of ['m', 'n']) fs.rmSync(`${box.home}/.codex/plugins/cache/${market}`, { recursive: true });
  box.plugin('m/kit/2.0.0', ['a', 'group/a', 'moved/b']);
  expect(await countsIn(box)).toEqual({ 'plugin:kit@m:a': 2, 'plugin:kit@m:moved/b': 1 });
});
