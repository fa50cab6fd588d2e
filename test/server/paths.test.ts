import { expect, it } from 'vitest';
import { globMatcher, projectPaths } from '../../src/runtime/features/serving/conversation.ts';
import { traitsOf } from '../../src/runtime/scan/frontmatter.ts';

it.each([
  ['*.sql', 'a.sql', true],
  ['*.sql', 'db/a.sql', false],
  ['**/*.sql', 'a.sql', true],
  ['**/*.yml', '.github/ci.yml', true],
  ['./docs/', 'docs/a/b.md', true],
  ['src/*.{ts,tsx}, *.md', 'src/a.tsx', true],
  ['src/*.{ts,tsx}, *.md', 'a.md', true],
  ['app/(shop)/**', 'app/(shop)/page.tsx', true],
  ['app/(shop)/**', 'app/shop/page.tsx', false],
  ['src/**, !**/*.test.ts', 'src/a.test.ts', false],
  ['src/**, !**/*.test.ts', 'src/a.ts', true],
  ['!*.md', 'a.ts', false],
  [`${'*a'.repeat(20)}b`, 'a'.repeat(200), false],
  [`{x,${'*a'.repeat(20)}b}`, 'a'.repeat(200), false],
  [`${'{a,a}'.repeat(40)}b`, 'a'.repeat(200), false],
  ['(a+)+b', 'a'.repeat(200), false],
  ['[', '[', true],
])('paths: %j on %j is %j', (paths, file, matches) => {
  expect(globMatcher(traitsOf({ paths }).paths)(file)).toBe(matches);
});

it('passes over paths outside the project, and those too long to be real', () => {
  const reported = ['./a.ts', '/top/b/c.ts', '../d.ts', 'a'.repeat(256), 'a/'.repeat(65)];
  expect(projectPaths({ project: '/top' }, reported)).toEqual(['a.ts', 'b/c.ts']);
});
