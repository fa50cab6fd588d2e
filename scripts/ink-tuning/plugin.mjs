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
export function inkTuning(without = []) {
  const wanted = SUBSTITUTIONS.filter(({ name }) => !without.includes(name));
  const unmatched = new Set(wanted);
  const standIn = here('string-width.mjs');
  return {
    name: 'ink-tuning',
    resolveId: {
      filter: { id: /^string-width$/ },
      handler: (_, importer) => (importer === standIn || without.includes('lazy-unicode') ? undefined : standIn),
    },
    load(id) {
      const substitution = wanted.find(({ file }) => id.endsWith(path.join('node_modules', file)));
      if (!substitution) return undefined;
      const source = fs.readFileSync(id, 'utf8');
      const changed = source.replace(substitution.find, () => substitution.replace);
      if (changed !== source) unmatched.delete(substitution);
      return changed;
    },
    buildEnd(error) {
      if (error) return;
      for (const { name, file } of unmatched) this.error(`The substitution ${name} no longer matches ${file}`);
    },
  };
}
