// What every host's writer checks and says.
import { isUtf8 } from 'node:buffer';
import { describeBytes, LIMITS } from '../limits.ts';
import type { FoundSkill } from '../model/skill.ts';
import { ok, type Result, refuse } from '../result.ts';
import { listed } from '../wording.ts';
import type { PlannedEdit } from './plan.ts';

export const ALREADY_SO = 'It was so already, and the settings stay as they are.';

export const refusalOf = ({ reason, message, remedy }: { reason: string; message: string; remedy: string }) =>
  refuse(reason, `${message} ${remedy}`);

/** The edit of a settings file, unless that would be too large to read again. */
export const editWithinLimit = (shown: string, edit: PlannedEdit): Result<PlannedEdit> =>
  edit.after && edit.after.length > LIMITS.fileBytes
    ? refuse('too_large', `${shown} would pass the limit of ${describeBytes(LIMITS.fileBytes)}.`)
    : ok(edit);

/** Also refuses an edit that would damage the file's other text. */
export const checkedEdit = (shown: string, edit: PlannedEdit): Result<PlannedEdit> =>
  edit.before && !isUtf8(edit.before)
    ? refuse('not_utf8', `${shown} is not UTF-8, so an edit would damage it. Save it as UTF-8.`)
    : editWithinLimit(shown, edit);

/** A note on the skills that a switch reaches beyond those that were named. `reach` says what one switch covers. */
export function alsoCovers(
  reach: string,
  covered: readonly Pick<FoundSkill, 'ref'>[],
  named: readonly string[],
): string[] {
  const wanted = new Set(named);
  const others = covered.map(({ ref }) => ref).filter((ref) => !wanted.has(ref));
  return others.length > 0 ? [`A switch covers ${reach}, so it also covers ${listed(others)}.`] : [];
}
