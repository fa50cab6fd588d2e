import { errorCode, errorMessage } from '../../runtime/result.ts';
import { printProblem } from './output.ts';
import { runProgram } from './program.ts';

// A reader that has seen enough, as `head` has, is no failure.
process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? 0 : 1));

runProgram(process.argv.slice(2)).then(
  (exitCode) => {
    process.exitCode = exitCode;
  },
  (error) => {
    printProblem(errorMessage(error));
    process.exit(1);
  },
);
