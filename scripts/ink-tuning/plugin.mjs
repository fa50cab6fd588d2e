// Every build-time change to Ink and its dependencies. docs/speed.md gives what each one gains.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const here = (file) => fileURLToPath(new URL(file, import.meta.url));

const LAZY_SEGMENTER = '{ segment(text) { this.real ??= new Intl.Segmenter(); return this.real.segment(text); } }';

/** Each swaps one piece of text in one file under node_modules. */
const SUBSTITUTIONS = [
  {
    name: 'compositor',
    file: 'ink/build/renderer.js',
    find: "import Output from './output.js';",
    replace: `import StockOutput from './output.js';
      import { withRowCompositor } from ${JSON.stringify(here('compositor.mjs'))};
      const Output = withRowCompositor(StockOutput);`,
  },
  {
    // This cache never evicts, and nearly every frame has new text.
    name: 'bounded-cache',
    file: 'ink/build/measure-text.js',
    find: 'cache.set(text, dimensions);',
    replace: 'if (cache.size > 200) cache.clear(); cache.set(text, dimensions);',
  },
  {
    name: 'lazy-unicode',
    file: '@alcalzone/ansi-tokenize/build/tokenize.js',
    find: /new Intl\.Segmenter\(.*\)/,
    replace: LAZY_SEGMENTER,
  },
  {
    name: 'lazy-unicode',
    file: 'slice-ansi/tokenize-ansi.js',
    find: /new Intl\.Segmenter\(.*\)/,
    replace: LAZY_SEGMENTER,
  },
];

/** `without` names substitutions to leave out, to measure what they gain. */
export const inkTuning = (without = [], hasInk = true) => ({
  name: 'ink-tuning',
  setup(bundler) {
    const wanted = SUBSTITUTIONS.filter(({ name }) => hasInk && !without.includes(name));
    const unmatched = new Set(wanted);
    for (const substitution of wanted) {
      const { file, find, replace } = substitution;
      const filter = new RegExp(`node_modules/${file}$`.replaceAll('/', '[\\\\/]'));
      bundler.onLoad({ filter }, ({ path: found }) => {
        const source = fs.readFileSync(found, 'utf8');
        const contents = source.replace(find, () => replace);
        if (contents !== source) unmatched.delete(substitution);
        return { contents, resolveDir: path.dirname(found) };
      });
    }
    bundler.onEnd(() => ({
      errors: [...unmatched].map(({ name, file }) => ({ text: `The substitution ${name} no longer matches ${file}` })),
    }));

    if (without.includes('lazy-unicode')) return;
    const standIn = here('string-width.mjs');
    bundler.onResolve({ filter: /^string-width$/ }, ({ importer }) =>
      importer === standIn ? undefined : { path: standIn },
    );
    // V8 compiles a regular expression literal even in code that never runs, and the one for emoji takes 30 ms.
    bundler.initialOptions.supported = { 'regexp-set-notation': false };
  },
});
