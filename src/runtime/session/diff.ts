import { structuredPatch } from 'diff';

const CONTEXT_LINES = 2;
/** The search takes time in the square of this. */
const MOST_CHANGED_LINES = 2000;
/** Long texts of like lines are slow even within that. */
const MOST_MILLISECONDS = 2000;

/** The lines of a unified diff. Carriage returns are left out only where both texts end every line with one. */
export function unifiedDiff(before: string, after: string): string[] {
  const patch = structuredPatch('', '', before, after, '', '', {
    context: CONTEXT_LINES,
    maxEditLength: MOST_CHANGED_LINES,
    timeout: MOST_MILLISECONDS,
  });
  if (!patch) return ['They differ in too many lines to show.'];
  const areCrlf = [before, after].every((text) => !/(?<!\r)\n/.test(text));
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines.map((line) => (areCrlf ? line.replace(/\r$/, '') : line)),
  ]);
}
