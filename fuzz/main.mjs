// npm run fuzz -- [TARGET] [--seconds N] [--seed N]
import { randomInt } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Argument, InvalidArgumentError, program } from 'commander';
import { startVitest } from 'vitest/node';

const here = import.meta.dirname;
const targets = fs.readdirSync(path.join(here, 'targets')).map((file) => path.parse(file).name);

function wholeNumber(text) {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number of up to 9 digits.');
  return Number(text);
}

program
  .name('npm run fuzz --')
  .description("Feed generated input to skilltop's own parsers. Keep each finding in test/fuzz-findings.test.ts.")
  .addArgument(new Argument('[target]', 'Only this one').choices(targets))
  .option('--seconds <n>', 'Time for each target', wholeNumber, 10)
  .option('--seed <n>', 'Generate the cases of an earlier run', wholeNumber)
  .parse();

const { seconds, seed = randomInt(1e9) } = program.opts();
console.log(`Seed ${seed}`);

// Vitest loads the TypeScript, and sets the exit code.
await startVitest('test', [], {
  config: false,
  root: path.dirname(here),
  include: [`fuzz/targets/${program.args[0] ?? '*'}.ts`],
  provide: { seconds, seed },
  watch: false,
  fileParallelism: false,
  testTimeout: 0,
  disableConsoleIntercept: true,
});
