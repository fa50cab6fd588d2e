import { type Line, span } from '../../components/line.ts';
import type { FileRepair } from '../../runtime/doctor/plan.ts';
import { textOf } from '../../runtime/skills/encoding.ts';
import { listed } from '../../runtime/wording.ts';
import { diffLines } from './diff.ts';
import type { PathShown } from './findings.ts';

/** What is done to a file, and its diff. A new name or encoding alone has none. */
export function repairLines({ path: file, steps, before, after }: FileRepair, shown: PathShown): Line[] {
  const [old, repaired] = [textOf(before), textOf(after)];
  return [
    [span(`${shown(file)}: `, 'strong'), span(listed(steps, 8))],
    ...(old === repaired ? [] : diffLines(old, repaired)),
  ];
}
