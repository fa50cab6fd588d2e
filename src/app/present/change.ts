import { span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { STATUS_WORDS } from '../../runtime/catalog/rows.ts';
import type { LibraryView } from '../../runtime/catalog/view.ts';
import type { Step } from '../../runtime/changes/commit.ts';
import { describeDone, describePlanned, type KeyChange } from '../../runtime/changes/plan.ts';
import { isRecord } from '../../runtime/collections.ts';
import { counted } from '../../runtime/wording.ts';

/** 'disabled old-deploy', or 'undid "disable old-deploy"'. */
export function describeStep(step: Step, done: boolean): string {
  if (step.type === 'change') return done ? describeDone(step) : describePlanned(step);
  const verb = done ? { undo: 'undid', redo: 'redid' }[step.type] : step.type;
  return `${verb} "${describePlanned(step)}"`;
}

/** Where a switch that should have brought one skill in did not, what keeps it out. */
export function stillOut(view: LibraryView, { type, action, refs }: Step): string[] {
  const isMeantToList = type === 'change' && refs.length === 1 && ['enable', 'pin', 'name-only'].includes(action);
  const decision = isMeantToList ? view.report.decisions.find(({ ref }) => ref === refs[0]) : undefined;
  if (!decision || decision.reason === 'advertised') return [];
  return [`It is still ${STATUS_WORDS[decision.reason]}${decision.shadowedBy ? ` by ${decision.shadowedBy}` : ''}.`];
}

const isTimestamp = (key: string | undefined) => key === 'updatedAt';

function describeValue(value: unknown): string {
  if (value === undefined) return 'unset';
  if (!isRecord(value)) return JSON.stringify(value);
  const fields = Object.entries(value).filter(([key]) => !isTimestamp(key));
  return `{${fields.map(([key, field]) => `${key}: ${JSON.stringify(field)}`).join(', ')}}`;
}

const MOST_KEYS_SHOWN = 40;

/** The keys whose values change, apart from timestamps. */
export function describeKeys(keys: readonly KeyChange[]): Paragraph[] {
  const changed = keys.filter(({ path, before, after }) => before !== after && !isTimestamp(path.at(-1)));
  const shown = changed
    .slice(0, MOST_KEYS_SHOWN)
    .map(({ path, before, after }) => `${path.join('.')}: ${describeValue(before)} → ${describeValue(after)}`);
  if (changed.length > shown.length) shown.push(`and ${counted(changed.length - shown.length, 'more key')}`);
  return shown.map((text) => ({ lead: span('· ', 'dim'), text }));
}
