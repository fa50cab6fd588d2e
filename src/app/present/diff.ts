import { structuredPatch } from 'diff';
import { type Line, span, type Tone } from '../../components/line.ts';

const CONTEXT_LINES = 2;
/** The search takes time in the square of this. */
const MOST_CHANGED_LINES = 2000;
/** Long texts of like lines are slow even within that. */
const MOST_MILLISECONDS = 2000;
const TONES: Record<string, Tone> = { '+': 'good', '-': 'bad', '\\': 'dim' };

/** A unified diff. Where both texts have CRLF it is not shown, and otherwise it is, as is a BOM. */
export function diffLines(before: string, after: string): Line[] {
  const patch = structuredPatch('', '', before, after, '', '', {
    context: CONTEXT_LINES,
    maxEditLength: MOST_CHANGED_LINES,
    timeout: MOST_MILLISECONDS,
  });
  if (!patch) return [[span('They differ in too many lines to show.', 'dim')]];
  const areCrlf = [before, after].every((text) => !/(?<!\r)\n/.test(text));
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    [span(`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`, 'accent')],
    ...lines.map((line) => [
      span((areCrlf ? line.replace(/\r$/, '') : line).replaceAll('\t', '  '), TONES[line.charAt(0)]),
    ]),
  ]);
}
