import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { findCommands } from '../../src/runtime/features/doctor/scripts.ts';
import { HOSTS } from '../support/hosts.ts';
import { clinic, treeOf } from './helpers.ts';

const SCRIPT = '#!/bin/sh\necho 1\n';
const MANUAL = 'description: Ships a release.\ndisable-model-invocation: true';
const LOST_TAIL = 'description: Posts to #ops daily';
const codesOf = (findings) => findings.map(({ code }) => code);
/** Commands then name no agent. */
const withoutHost = (box) => box.launch.args.splice(0, 2) && box;

describe('a script', () => {
  it.each([
    'Run `scripts/go.sh`.',
    'First execute ./scripts/go.sh and wait.',
    'Use `scripts/go.sh --fast`.',
    'Status: !`$CLAUDE_SKILL_DIR/scripts/go.sh`',
    '```bash\ncd x && "{baseDir}/scripts/go.sh" a\n```',
    '```\r\n$ DEBUG=1 ./scripts/go.sh\r\n```',
    'Do not run `bash scripts/go.sh`.\n```sh\nscripts/go.sh\n```',
  ])('is run by its name in %j', (body) => expect(findCommands(body, 1)).toMatchObject([{ script: 'scripts/go.sh' }]));

  it.each([
    'Run `python3 -u scripts/go.py`.',
    'Run `scripts/go.py` on the draft.',
    'Then run scripts/go.js and wait.',
    'Run `scripts/go.sh`:\n```bash\nbash scripts/go.sh\n```',
    'See `scripts/go.sh` for the details.',
    '- `./scripts/go.sh` - the helper',
    '```\nscripts/go.sh   Builds it\n```',
    '```bash\npython \\\n  scripts/go.py\nsource scripts/env.sh\n```',
    '```python\nscripts/go.py\n```',
    'Run `scripts/go.py`:\n```bash\npython scripts/go.py in.csv\n```',
    '```bash\nchmod +x scripts/go.sh\n./scripts/go.sh\n```',
  ])('is not in %j', (body) => expect(findCommands(body, 1)).toEqual([]));

  it.each(['Run `scripts/go.py --all`.', 'Run `./scripts/go.py`.', 'Then run ./scripts/go.py and wait.'])(
    'in another language than the shell is run by its name in the command %j',
    (body) => expect(findCommands(body, 1)).toMatchObject([{ script: 'scripts/go.py' }]),
  );

  it('gets its execute bit from --fix, and loses it with undo', () => {
    const box = clinic('claude');
    const body = 'Run `~/.claude/skills/a/scripts/go.sh`, then run `../b/out.sh` and `python scripts/py.py`.';
    box.add('a', undefined, body);
    const [go] = ['a/scripts/go.sh', 'a/scripts/py.py', 'b/out.sh'].map((name) =>
      box.write(path.join(box.user, name), SCRIPT),
    );
    fs.chmodSync(go, 0o640);
    const before = treeOf(box.user);
    expect(box.json('doctor', '--fix').repairs).toMatchObject([{ path: go, steps: ['set its execute bit'] }]);
    expect(treeOf(box.user)).toEqual(before.map(([file, mode, hex]) => [file, file === go ? 0o100750 : mode, hex]));
    expect(box.cli('undo').code).toBe(0);
    expect(treeOf(box.user)).toEqual(before);
  });
});

describe('YAML that the agent repairs as it reads', () => {
  const findingsOf = async (host, fields) => {
    const box = clinic(host);
    box.add('a', fields);
    return (await box.findings()).map(({ code, severity, harm, repair }) => [code, severity, harm, repair].join());
  };

  it.each(['claude', 'codex', 'gemini', 'opencode'])('is only a note where %s loses nothing', async (host) =>
    expect(await findingsOf(host, 'description: Ships a release. Usage: /ship now')).toEqual([
      'repaired_yaml,note,untidy,quote description',
    ]),
  );

  it('is a warning where the description is lost in part', async () =>
    expect(await findingsOf('gemini', 'description: >-\n  Ships a release.\n\n  Use it last.\nnote: a: b')).toEqual([
      'repaired_yaml,warning,weak,quote note',
    ]));
});

describe('a field that an agent ignores', () => {
  it('is no finding where it only labels the skill', async () => {
    const box = clinic('maka');
    box.add('a', 'description: Ships a release.\nversion: 1\nargument-hint: x\nuser-invocable: true');
    expect(await box.findings()).toEqual([]);
  });

  it('is one where a manual skill is shared with the agent, until its own switch is set', async () => {
    const box = clinic('codex');
    const file = box.add('a', `${MANUAL}\nuser-invocable: false`, undefined, box.rootOf('user:agents'));
    expect(await box.findings()).toMatchObject([{ line: 4, message: expect.stringContaining('meant to be manual') }]);
    box.write(path.join(file, '../agents/openai.yaml'), 'policy:\n  allow_implicit_invocation: false\n');
    expect(await box.findings()).toEqual([]);
    expect(box.json('doctor', path.dirname(file)).findings).toEqual([]);
  });

  it("is none in another agent's folder", async () => {
    const box = clinic('opencode');
    box.add('a', MANUAL, undefined, path.join(box.home, '.claude/skills'));
    expect((await box.checkup()).files).toHaveLength(1);
    expect(await box.findings()).toEqual([]);
  });
});

it('says nothing of a bundled skill or a disabled plugin, unless the skill is named', async () => {
  const box = clinic('codex');
  const plugin = path.join(box.home, '.codex/plugins/cache/shop/kit/1.0.0');
  box.write(path.join(plugin, '.codex-plugin/plugin.json'), '{"name":"kit"}');
  box.add('b', LOST_TAIL, undefined, path.join(plugin, 'skills'));
  box.add('maker', LOST_TAIL, undefined, path.join(box.home, '.codex/skills/.system'));
  const switchPlugin = (on) =>
    box.write(path.join(box.home, '.codex/config.toml'), `[plugins."kit@shop"]\nenabled = ${on}\n`);
  switchPlugin(false);
  expect(await box.findings()).toEqual([]);
  expect(codesOf(box.json('doctor', 'maker').findings)).toEqual(['comment_in_value']);
  switchPlugin(true);
  expect(await box.findings()).toMatchObject([{ skill: 'kit:b' }]);
});

it('says that broken YAML lets the model invoke a manual skill', async () => {
  const box = clinic('claude');
  box.add('a', `${MANUAL}\nmetadata:\n  a: 1\n b: 2`);
  box.add('b', 'description: Plans a garden.\nmetadata:\n  a: 1\n b: 2', 'Dig.');
  expect((await box.findings()).map(({ message }) => /lets the model invoke/.test(message))).toEqual([true, false]);
});

it('names the real file of a skill that is linked', async () => {
  const box = clinic('claude');
  const real = box.add('real', LOST_TAIL, undefined, box.top);
  box.link(path.dirname(real), path.join(box.user, 'linked'));
  expect(await box.findings()).toContainEqual(expect.objectContaining({ path: real, skill: 'linked', line: 3 }));
});

it('prints an unseen skill first and a repeated finding once, unless all are asked for', () => {
  const box = clinic('claude');
  for (let at = 0; at < 40; at++) box.add(`s${at}`, undefined, 'Read [a](a.md) and [b](b.md).');
  box.add('zone/deep');
  const times = (...args) => box.cli('doctor', ...args).stdout.match(/\[missing_file\]/g).length;
  expect(box.cli('doctor').stdout).toMatch(
    /^The agent does not see the skill\n.*deep.*\[too_deep\]\n[\s\S]*80 times in 40 skills/,
  );
  expect([times(), times('--all'), times('s7'), times(path.join(box.user, 's7'))]).toEqual([1, 80, 2, 2]);
  expect(box.json('doctor', '--quiet').findings).toHaveLength(81);
});

describe('skilltop.yaml', () => {
  const project = (config) => {
    const box = clinic('claude');
    for (const name of ['kept', 'fixture']) box.add(name, LOST_TAIL, 'Read [a](a.md).', box.local);
    box.write(path.join(box.project, 'skilltop.yaml'), config);
    return box;
  };

  it.each([[[]], [['.']]])('ignores a code and excludes a path, for doctor %j and its repairs', (args) => {
    const box = project('doctor: { ignore: [missing_file, mising], exclude: ["**/fixture"] }\n');
    expect(box.json('doctor', ...args)).toMatchObject({
      findings: [{ skill: 'kept', code: 'comment_in_value' }],
      notes: [expect.stringContaining('mising'), 'skilltop.yaml leaves out 1 finding.'],
    });
    expect(box.json('doctor', '--fix', ...args).repairs).toHaveLength(1);
    expect(box.json('doctor', '.claude/skills/fixture').findings).toHaveLength(1);
  });

  it('keeps --fix from a code that it ignores', () => {
    expect(project('doctor: { ignore: [comment_in_value] }\n').json('doctor', '--fix').repairs).toEqual([]);
  });

  it('is a finding where it cannot be used', async () => {
    expect(codesOf(await project('doctr: {}\n').findings())).toContain('invalid_config');
  });
});

describe('a path', () => {
  it('has the findings that the same project has as a library', () => {
    const box = clinic('claude');
    box.add('team/deep', undefined, undefined, box.local);
    box.add('a', LOST_TAIL, 'Run `./go.sh`, and read [a](a.md). !$gone', box.local);
    box.write(path.join(box.local, 'a/go.sh'), SCRIPT);
    box.link('../../nowhere', path.join(box.local, 'dead'));
    const found = (...args) => box.json('doctor', ...args).findings.map(({ code, path }) => [code, path]);
    expect(found()).toHaveLength(6);
    expect(found('.')).toEqual(found());
  });

  it('is checked for the agents that it is made for, and two plugins may share a name', () => {
    const box = withoutHost(clinic('claude'));
    for (const plugin of ['one', 'two']) {
      box.write(path.join(box.project, plugin, '.claude-plugin/plugin.json'), `{"name":"${plugin}"}`);
      box.add('setup', MANUAL, `Sets up ${plugin}.`, path.join(box.project, plugin, 'skills'));
    }
    const { hosts, findings } = box.json('doctor', '.');
    expect([hosts, findings.filter(({ code }) => code !== 'similar_skill')]).toEqual([['claude'], []]);
    expect(box.json('doctor', '.', '--host', 'all').hosts).toHaveLength(HOSTS.length);
  });
});
