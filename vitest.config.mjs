import { defineConfig } from 'vitest/config';

// The timeout is for a busy CI machine. No test waits for it.
export default defineConfig({
  // Deferring an import bears only on speed, and Vite does not know the syntax.
  plugins: [
    { name: 'eager-imports', enforce: 'pre', transform: (code) => code.replace(/^import defer /gm, 'import ') },
  ],
  test: { include: ['test/**/*.test.{ts,tsx}'], testTimeout: 30_000, pool: 'forks', maxWorkers: '100%' },
});
