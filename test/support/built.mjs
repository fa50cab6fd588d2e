import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
export const WORKER = fileURLToPath(new URL('../../dist/worker.js', import.meta.url));
