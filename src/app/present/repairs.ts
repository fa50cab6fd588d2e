import { type Line, span } from '../../components/line.ts';
import type { FileRepair } from '../../runtime/doctor/plan.ts';
import { textOf } from '../../runtime/skills/encoding.ts';
import { listed } from '../../runtime/wording.ts';
import { diffLines } from './diff.ts';
import type { PathShown } from './findings.ts';

/** What is done to a file, and its diff. A new name or encoding alone has none, nor have settings, which may hold secrets. */
export function repairLines({ file, path, steps, before, after }: FileRepair, shown: PathShown): Line[] {
  const [old, repaired] = [textOf(before), textOf(after)];
  return [
    [span(`${shown(path)}: `, 'strong'), span(listed(steps, 8))],
    ...(old === repaired || file.settings ? [] : diffLines(old, repaired)),
  ];
}
