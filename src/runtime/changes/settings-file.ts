import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../environment.ts';
import { errorMessage, ok, type Result, refuse } from '../result.ts';
import { statOrNothing } from '../skills/scanner.ts';

/** Where a write to `file` would land, through any link on the way. Throws for a link that leads nowhere. */
function landingOf(file: string): string {
  return statOrNothing(file)
    ? fs.realpathSync.native(file)
    : path.join(landingOf(path.dirname(file)), path.basename(file));
}

/**
 * Whether a settings file may be written. The user's own is written through a link, as into dotfiles. A project's must
 * really lie in its `container`, since a cloned project could link it to any file.
 */
export function checkSettingsFile(file: string, container?: string): Result<true, 'blocked_path'> {
  try {
    const landing = landingOf(file);
    if (container === undefined || isInside(landingOf(container), landing)) return ok(true);
    return refuse('blocked_path', `${file} leads out of the project, to ${landing}, so it is not written.`);
  } catch (error) {
    return refuse('blocked_path', `${file} is behind a link that cannot be followed: ${errorMessage(error)}.`);
  }
}
