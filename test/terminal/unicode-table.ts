// The emulator's Unicode add-on reads its table from the start of Node's shared buffer pool, wherever the table
// lies in it, and then throws or gets widths wrong. Import this before anything that loads the add-on.
import { createRequire } from 'node:module';

const { poolSize } = Buffer;
Buffer.poolSize = 0;
createRequire(import.meta.url)('@xterm/addon-unicode-graphemes');
Buffer.poolSize = poolSize;
