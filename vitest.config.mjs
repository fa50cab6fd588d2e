import { defineConfig } from 'vitest/config';

// The timeout is for a busy CI machine. No test waits for it.
export default defineConfig({
  test: { include: ['test/**/*.test.{ts,tsx}'], testTimeout: 30_000, pool: 'forks', maxWorkers: '100%' },
});
