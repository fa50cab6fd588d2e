// The manual's examples, run as a reader would: each page in a `skilltop demo-shell` of its own, from top to bottom.
// That shell starts in the demo's project, a git repository, and fetches `acme/skills` from ~/src/team-skills.
//
//   ```sh              Every line is a command. A line that ends in a backslash goes on in the next.
//   ```console         `$ ` starts a command. Each line below it must be a whole line of its stdout or stderr, in that
//                      order. Other lines may come between, spacing is free, and `...` stands for any text.
//   # exits 1          At the end of a command's comment. Any other command must exit 0.
//   ```yaml            Must be a valid skilltop.yaml, unless it names another file.
//   ```LANG file=PATH  Is saved at PATH, from the working folder, where the page tells the reader to save it.
//
// A command gets no terminal and an empty stdin. library.test.ts runs the JavaScript of docs/library.md.

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { configSchema } from '../src/runtime/features/config/schema.ts';
import { CLI } from './support/built.mjs';
import { codeBlocks, PAGES } from './support/manual.ts';
import { sandbox } from './support/sandbox.ts';

/** The only commands that are not run. */
const NOT_RUN = [
  // Another program's set-up line.
  /^(claude|codex|gemini|opencode|copilot|qwen|openclaw) mcp (add|set) /,
  // These need the registry or a clone of skilltop, and some take minutes.
  /^npm (ci|test|install|run (demo|bench|check-client|docs))\b/,
];

function commandsOf({ language, code }) {
  if (/^(sh|bash|shell)$/.test(language))
    return code
      .split(/(?<!\\)\n/)
      .filter((line) => !/^\s*(#|$)/.test(line))
      .map((command) => ({ command, shown: [] }));
  if (language !== 'console') return [];
  const [before, ...parts] = code.split(/^\$ /m);
  if (before) throw new Error(`A console block must start with "$ ": ${before}`);
  return parts.map((part) => {
    const [command, ...shown] = part.split(/(?<!\\)\n/);
    return { command, shown };
  });
}

const saving = ({ file, code }) => ({
  command: `mkdir -p "$(dirname ${file})" && cat > ${file} <<'END_OF_FILE'\n${code}END_OF_FILE`,
  shown: [],
});

const stepsOf = (blocks) =>
  blocks
    .flatMap((block) => (block.file ? saving(block) : commandsOf(block)))
    .filter(({ command }) => !NOT_RUN.some((pattern) => pattern.test(command)));

const squeezed = (line) => line.trim().replace(/\s+/g, ' ');

/** The first line that the page shows and the output lacks. */
function firstMissing(shown, output) {
  let rest = output.split('\n').map(squeezed);
  return shown.map(squeezed).find((line) => {
    if (line === '' || line === '...') return false;
    const pieces = line.split('...').map((piece) => piece.replace(/[^\w\s]/g, (sign) => `[\\${sign}]`));
    const at = rest.findIndex((printed) => new RegExp(`^${pieces.join('.*')}$`).test(printed));
    rest = rest.slice(at + 1);
    return at < 0;
  });
}

/** Runs the steps in one shell, and describes each that goes otherwise than the page says. */
function faultsOf(steps, variables = {}) {
  const lines = steps.map(({ command }) => `{ ${command}\n} </dev/null 2>&1; printf '\\000%s\\000' $?\n`);
  // A repository that the demo does not stand in for is not found, and is never fetched.
  const input = `git config --global url.file:///nowhere/.insteadOf https://\n${lines.join('')}`;
  const env = { PATH: process.env.PATH, HOME: sandbox().home, LANG: 'C.UTF-8', ...variables };
  const shell = spawnSync(process.execPath, [CLI, 'demo-shell'], { input, env, encoding: 'utf8', timeout: 100_000 });
  const results = shell.stdout.split('\0');
  return steps.flatMap(({ command, shown }, at) => {
    const [output = '', code] = results.slice(2 * at);
    const expected = /#.*exits (\d)$/.exec(command)?.[1] ?? '0';
    const missing = firstMissing(shown, output);
    const fault = code === expected ? missing && `does not print "${missing}"` : `exits ${code ?? 'never'}`;
    return fault ? `$ ${command}\n${fault}:\n${output.slice(0, 3000)}${shell.stderr}` : [];
  });
}

for (const { name, text } of PAGES) {
  const blocks = codeBlocks(text);
  const steps = stepsOf(blocks);
  const configs = blocks.filter(({ language, file = 'skilltop.yaml' }) => language === 'yaml' && /skilltop/.test(file));

  if (steps.length > 0)
    it(`${name} has commands that do as it says`, { timeout: 120_000 }, () => {
      expect(faultsOf(steps).join('\n')).toBe('');
    });

  if (configs.length > 0)
    it(`${name} has only valid examples of skilltop.yaml`, () => {
      for (const { code } of configs) expect(configSchema.safeParse(parse(code)).error, code).toBeUndefined();
    });
}

it('notices a wrong exit code, a line that is not printed, and lines out of order', () => {
  const code = '$ false\n$ true # exits 1\n$ echo a b\na\n$ seq 2\n2\n1\n$ seq 11 13\n11\n...3\n$ false # exits 1\n';
  const faults = faultsOf(stepsOf([{ language: 'console', code }])).map((fault) => fault.split('\n')[1]);
  expect(faults).toEqual(['exits 1:', 'exits 0:', 'does not print "a":', 'does not print "1":']);
});

it("keeps the demo's shell away from the user's own folders, and removes its home afterwards", () => {
  const box = sandbox();
  const own = { CLAUDE_CONFIG_DIR: box.home, XDG_STATE_HOME: box.home };
  const note = path.join(box.top, 'note');
  const code = `skilltop disable env-audit --scope user\necho ~ > ${note}\n`;
  expect(faultsOf(stepsOf([{ language: 'sh', code }]), own)).toEqual([]);
  expect(fs.readdirSync(box.home)).toEqual([]);
  expect(fs.existsSync(fs.readFileSync(note, 'utf8').trim())).toBe(false);
});
