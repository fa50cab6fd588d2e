import { type Line, span } from '../../components/line.ts';
import type { FileRepair } from '../../runtime/doctor/repair-plan.ts';
import { textOf } from '../../runtime/skills/content.ts';
import { listed } from '../../runtime/wording.ts';
import { diffLines } from './diff.ts';
import type { PathShown } from './findings.ts';

/** Settings may hold secrets, so only their first character is shown. */
const startOnly = (text: string) => `${/^\uFEFF?./s.exec(text)?.[0]}…\n`;

/** A new name or encoding alone has none. */
export function repairDiff({ file, before, after }: FileRepair): Line[] {
  const shownOf = (bytes: Buffer) => (file.settings ? startOnly(textOf(bytes)) : textOf(bytes));
  return diffLines(shownOf(before), shownOf(after));
}

/** What is done to a file, and its diff. */
export const repairLines = (repair: FileRepair, shown: PathShown): Line[] => [
  [span(`${shown(repair.path)}: `, 'strong'), span(listed(repair.steps, 8))],
  ...repairDiff(repair),
];
