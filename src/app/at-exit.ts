import { onExit } from 'signal-exit';

const pending: (() => void)[] = [];

function runPending(): void {
  while (pending.length > 0) pending.pop()?.();
}

/** Runs `cleanUp` however the process ends. The last to be given runs first. */
export function atExit(cleanUp: () => void): void {
  if (pending.push(cleanUp) > 1) return;
  onExit(runPending);
  // Ink brings an older signal-exit, which overwrites this one's hook for a plain exit.
  process.on('exit', runPending);
}
