import { errorCode, errorMessage } from '../../runtime/model/result.ts';
import { hangUp } from '../process.ts';
import { printProblem } from './output.ts';
import { runProgram } from './program.ts';

process.stdout.on('error', (error) => {
  if (errorCode(error) === 'EIO' && process.stdout.isTTY) return hangUp();
  // A reader that has seen enough, as `head` has, is no failure.
  if (errorCode(error) === 'EPIPE') process.exit(0);
  printProblem(`The output could not be written: ${errorMessage(error)}.`);
  process.exit(1);
});

runProgram(process.argv.slice(2)).then(
  (exitCode) => {
    process.exitCode = exitCode;
    // Once all output is written. Left alone, Node would first take its heap apart and wait for its compiler threads.
    process.once('beforeExit', () => process.exit());
  },
  (error) => {
    printProblem(errorMessage(error));
    process.exit(1);
  },
);
