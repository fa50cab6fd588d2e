import { readIfPresent } from '../files.ts';

/** A comment in each settings file that skilltop creates, so that the file is not taken for a sign of the agent. */
export const SIGNATURE = 'Created by skilltop.';

/** Whether there is a file that skilltop did not create. */
export function isHostsOwn(file: string): boolean {
  try {
    return readIfPresent(file)?.includes(SIGNATURE) === false;
  } catch {
    return false;
  }
}
