import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { COMMANDS } from '../../src/app/cli/specs.ts';

const RUNNER = fileURLToPath(new URL('run-each.mjs', import.meta.url));
const CRASHED = 70;
const CAPS = { heap: '--max-old-space-size=200', timeout: 25_000 };

/**
 * A line for each command, filled in by the names of its arguments, and one more for each of its own flags.
 * Each is aimed at the skill `ref`. With `undoing`, what takes the skill away is undone, so that later lines still find it.
 */
export function everyCommand(box, ref, { flags = true, undoing = true } = {}) {
  const id = ref.split(':').slice(2).join(':');
  const values = {
    ...{ target: ref, targets: ref, 'path|target': ref, query: `about ${id}`, shell: 'bash', name: 'fresh' },
    ...{ text: `$${id} /skill:${id} go`, source: box.source, plugin: 'kit', action: 'save', words: ['--', 'why', ''] },
    host: box.host.id === 'claude' ? 'gemini' : 'claude',
  };
  const filled = (usage) =>
    [...usage.matchAll(/[<[]([^>\].]+)/g)].flatMap(([whole, name]) => {
      if (whole.startsWith('<')) expect(values).toHaveProperty([name]);
      return values[name] ?? [];
    });
  const linesOf = ({ usage, options }) => {
    const [name] = usage.split(' ');
    const own = options?.() ?? [];
    const needed = own.filter(({ mandatory }) => mandatory).flatMap((each) => [each.long, ...filled(each.flags)]);
    const line = [name, ...needed, ...filled(usage), ...(name === 'prepare' ? ['--skill', ref] : [])];
    const switches = own.filter(({ required, long }) => flags && !required && long !== '--follow');
    return [line, ...switches.map(({ long }) => [name, long, ...line.slice(1)])];
  };
  // The server has tests of its own, since it does not end.
  return Object.values(COMMANDS)
    .flat()
    .filter(({ usage }) => usage !== 'serve')
    .flatMap(linesOf)
    .flatMap((line) => (undoing && /^(disable|user-only|remove|redo)$/.test(line[0]) ? [line, ['undo']] : [line]))
    .filter(([name]) => undoing || name !== 'undo');
}

/** Runs the lines in turn under a cap on memory and time, and answers yes to each question. None may hang or crash. */
export function runEach({ launch, top }, lines, variables = {}) {
  const log = path.join(top, 'runs.jsonl');
  const descriptor = fs.openSync(log, 'w');
  const { stderr } = spawnSync(
    process.execPath,
    [CAPS.heap, RUNNER, JSON.stringify(lines.map((line) => [...launch.args, ...line]))],
    {
      cwd: launch.cwd,
      env: { ...launch.env, TERM: 'xterm', EDITOR: 'echo More. >>', ...variables },
      stdio: ['ignore', 'ignore', 'pipe', descriptor],
      ...{ timeout: CAPS.timeout, killSignal: 'SIGKILL' },
    },
  );
  fs.closeSync(descriptor);
  const runs = fs
    .readFileSync(log, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((text, at) => ({ ...JSON.parse(text), args: lines[at] }));
  fs.rmSync(log);
  expect(lines[runs.length], `This never ended. ${String(stderr).slice(0, 600)}`).toBeUndefined();
  expect(runs.filter(({ code }) => code === CRASHED).map(({ args, stderr }) => `${args[0]}: ${stderr}`)).toEqual([]);
  return runs;
}
