// A name is only ever a value: in a settings file of any syntax, a pattern, a shell's completion and an editor's command.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { libraryOf, reasons } from '../runtime/helpers.ts';
import { HOSTS } from '../support/hosts.ts';
import { runEach } from './commands.ts';
import { filesIn } from './furnished.ts';

const NAMES = [
  ...[
    'constructor',
    'a.b',
    'al*',
    '[a]lpha',
    '{alpha,b}',
    '!alpha',
    'ALPHA!',
    'x", "alpha',
    "x'''y",
    'x\\',
    'x\ny = 1',
  ],
  ...['x") (y', 'x#y;z', '$HOME', '{env:HOME}', '$&', '$(touch ran)', '`touch ran`', '-x', 'x\u2028y'],
];

describe.each(HOSTS)('$label', (host) => {
  const ref = (id) => `user:${host.ownSource}:${id}`;

  test('a switch reaches only the skill that it names, and comes off again, or is refused', async () => {
    const box = libraryOf(host.id, ref('alpha'), ...NAMES.map(ref));
    const before = reasons(await box.view());
    let switched = 0;
    for (const each of NAMES.map(ref)) {
      const { ok } = await box.apply({ action: 'disable', refs: [each] });
      const after = await box.view({}, 'head');
      expect(after.inventory.state, each).toMatchObject({ ok: true });
      expect(reasons(after), each).toEqual(ok ? { ...before, [each]: 'disabled' } : before);
      if (ok) await box.change('enable', each);
      switched += Number(ok);
    }
    expect(reasons(await box.view())).toEqual(before);
    expect(switched).toBeGreaterThan(0);
  });

  test('the editor gets a file, whatever the name', () => {
    const refs = ['$(touch ran)', '"; touch ran; "', "'; touch ran; '", '-x'].map(ref);
    const box = libraryOf(host.id, ...refs);
    runEach(
      box,
      refs.map((each) => ['edit', box.fileOf(each)]),
    );
    for (const each of refs) expect(fs.readFileSync(box.fileOf(each), 'utf8')).toMatch(/More\.\n$/);
    expect(filesIn(box.top).filter((file) => file.endsWith('/ran'))).toEqual([]);
  });
});
