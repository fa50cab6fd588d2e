import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { explain } from '../../src/runtime/catalog/explain.ts';
import { parseFilter } from '../../src/runtime/catalog/filter.ts';
import { rememberedContext, saveWindow } from '../../src/runtime/catalog/picks.ts';
import { rowsOf } from '../../src/runtime/catalog/rows.ts';
import { resolveTarget } from '../../src/runtime/catalog/targets.ts';
import { isSpare } from '../../src/runtime/features/lifecycle/copies.ts';
import { formatWindow, parseWindow } from '../../src/runtime/model/report.ts';
import { entry, library, v2 } from './helpers.ts';

function mixedView() {
  const box = library('project:maka:lint', 'user:agents:lint', 'user:maka:deploy', 'user:maka:team/deep');
  box.skill('user:maka:menu', { description: 'Cafe\u0301 prices (c++).' });
  box.skill('user:maka:huge', { description: 'x'.repeat(20_000) });
  box.skill('user:agents:deploy', 'Invalid.');
  box.writeState(v2({ 'user:maka:deploy': entry(false), 'user:maka:menu': entry(true, true) }));
  return box.view();
}
const label = ({ scope, source, id }) => `${scope}:${source}:${id}`;

describe('filters', () => {
  it.each([
    ['LINT', ['project:maka:lint', 'user:agents:lint']],
    ['lint !scope:project', ['user:agents:lint']],
    ['lint ! status:', ['project:maka:lint', 'user:agents:lint']],
    ['caf\u00e9 (c++', ['user:maka:menu']],
    ['user:maka:dep', ['user:maka:deploy']],
    ['source:agents !lint', ['user:agents:deploy']],
    ['status:budget', ['user:maka:huge']],
    ['status:over', ['user:maka:huge']],
    ['status:adv', ['user:maka:menu', 'project:maka:lint']],
    ['status:unseen', ['user:maka:deep']],
    ['is:pinned', ['user:maka:menu']],
    ['is:disabled', ['user:maka:deploy']],
    ['is:flagged', ['user:agents:deploy', 'user:maka:huge', 'user:agents:lint']],
    ['is:review', []],
    ['dropped', ['user:maka:huge']],
    ['is:broken', ['user:agents:deploy', 'user:maka:deep']],
    ['status:whole', ['user:maka:menu', 'project:maka:lint']],
    ['menu or huge', ['user:maka:huge', 'user:maka:menu']],
    ['menu|huge', ['user:maka:huge', 'user:maka:menu']],
    ['menu OR lint scope:user', ['user:maka:menu', 'user:agents:lint']],
    ['is:pinned | !source:maka', ['user:agents:deploy', 'user:maka:menu', 'user:agents:lint']],
    ['menu or', ['user:maka:menu']],
    ['de*', ['user:agents:deploy', 'user:maka:deep', 'user:maka:deploy']],
    ['l?nt !user:*', ['project:maka:lint']],
    ['*p', ['user:maka:deep']],
    ['source:a*s lint', ['user:agents:lint']],
    ['(*[', []],
  ])('%j', async (filter, refs) => {
    expect(
      rowsOf(await mixedView())
        .filter(parseFilter(filter, isSpare).value)
        .map(label),
    ).toEqual(refs);
  });

  it.each([
    ['status:nope', 'dropped'],
    ['!is:nope', 'pinned'],
  ])('refuses %j and lists the choices', (filter, choice) => {
    expect(parseFilter(filter, isSpare)).toMatchObject({
      reason: 'bad_filter',
      message: expect.stringContaining(choice),
    });
  });
});

describe('targets', () => {
  it.each([
    ['MENU', 'user:maka:menu'],
    ['user:agents:lint', 'user:agents:lint'],
    ['User:Agents:Lint', 'user:agents:lint'],
    ['deploy', 'user:maka:deploy'],
    ['user:agents:deploy', 'user:agents:deploy'],
    ['deep', 'user:maka:deep'],
  ])('takes %s for %s', async (target, ref) => {
    expect(label(resolveTarget(await mixedView(), target).value)).toBe(ref);
  });

  it.each([
    ['lint', 'ambiguous', /project:maka:lint, user:agents:lint/],
    ['mneu', 'not_found', /Did you mean user:maka:menu\?/],
    ['zzzzzzzz', 'not_found', /"zzzzzzzz"\.$/],
  ])('refuses %s as %s', async (target, reason, message) => {
    expect(resolveTarget(await mixedView(), target)).toMatchObject({ reason, message: expect.stringMatching(message) });
  });
});

describe('copies', () => {
  const explained = async (box, ref) => {
    const view = await box.view();
    return explain(view, resolveTarget(view, ref).value);
  };

  it('tells one file under two names from equal and differing files', async () => {
    const box = library('project:agents:a', 'user:maka:a');
    fs.symlinkSync('.agents', path.join(box.project, '.maka'));
    box.skill('user:agents:a', {}, 'Do the other.');
    const { otherCopies } = await explained(box, 'project:maka:a');
    expect(otherCopies.map(({ likeness }) => likeness)).toEqual(['same file', 'identical', 'differs']);
    expect((await explained(box, 'project:agents:a')).remedy).toBeUndefined();
  });

  it('says that a disabled winner still shadows', async () => {
    const box = library('project:maka:a', 'user:maka:a');
    await box.change('disable', 'project:maka:a');
    expect((await explained(box, 'user:maka:a')).cause).toContain('disabled but still shadows');
  });
});

describe('windows', () => {
  it.each([
    ['200000', 200_000],
    ['1,048,576', 1_048_576],
    ['200_000', 200_000],
    [' 128 K ', 128_000],
    ['1.5m', 1_500_000],
    ['32.768k', 32_768],
  ])('reads %j', (text, tokens) => {
    expect(parseWindow(text)).toBe(tokens);
  });

  it.each(['', '0', '-5', '1.5', '20,00', '1e6', 'k', '2g', '9'.repeat(20)])('refuses %j', (text) => {
    expect(parseWindow(text)).toBeUndefined();
  });

  it.each([
    [undefined, 'unknown'],
    [900, '900'],
    [32_768, '32.8k'],
    [1_048_576, '1.05m'],
  ])('shows %s as %s', (tokens, text) => {
    expect(formatWindow(tokens)).toBe(text);
  });

  it("remembers each host's pick, starting afresh from a damaged file", async () => {
    const { env, write } = library();
    write('home/.local/state/skilltop/picks.json', '{');
    expect(rememberedContext(env, 'maka')).toEqual({ remembered: true });
    await saveWindow(env, 'maka', { contextWindow: 5000, model: 'Small' });
    await saveWindow(env, 'other', { contextWindow: 9000 });
    expect(rememberedContext(env, 'maka')).toEqual({ remembered: true, contextWindow: 5000, model: 'Small' });
  });
});
