import '../terminal/unicode-table.ts';
import { sandbox } from '../support/sandbox.ts';

export { sandbox };

/** A sandbox with these ids in the user's root. */
export function library(...ids) {
  const box = sandbox();
  for (const id of ids) box.skill(`user:agents:${id}`);
  return box;
}

export const numbered = (count) => Array.from({ length: count }, (_, at) => `skill-${String(at + 1).padStart(2, '0')}`);

/** The smallest budget, 16,000 characters. */
export const SMALL = { context: { contextWindow: 128_000 } };

/** Five entries, of which a small window holds the first three. */
export function crowded() {
  const box = sandbox();
  for (const id of ['alder', 'birch', 'cedar', 'doum', 'elm'])
    box.skill(`user:agents:${id}`, { description: `About ${id}. ${'word '.repeat(900)}`.trim() });
  return box;
}

/** Two ids that an old state file names: `lint` has two copies that differ, and `notes` two that are alike. */
export function underReview() {
  const box = sandbox();
  box.skill('project:maka:lint', { description: 'The rules of this project.' });
  box.skill('user:agents:lint');
  box.skill('project:maka:notes');
  box.skill('user:agents:notes');
  box.writeState({ schemaVersion: 1, skills: { lint: { enabled: false }, notes: { enabled: true } } });
  return box;
}
