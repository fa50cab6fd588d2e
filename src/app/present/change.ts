import { isAbsolute } from 'node:path';
import { span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { rowsOf, STATUS_WORDS } from '../../runtime/catalog/rows.ts';
import type { LibraryView } from '../../runtime/catalog/view.ts';
import { describeEffect, type Effect, isEmptyEffect } from '../../runtime/catalog/what-if.ts';
import type { Step } from '../../runtime/changes/commit.ts';
import {
  describeDone,
  describePlanned,
  isEmptyPlan,
  type KeyChange,
  type MoveSummary,
  type Plan,
  summaryOf,
} from '../../runtime/changes/plan.ts';
import { isRecord } from '../../runtime/collections.ts';
import { type Environment, isInside, shortPath } from '../../runtime/environment.ts';
import type { Host } from '../../runtime/hosts/host.ts';
import { counted, listed } from '../../runtime/wording.ts';

/** 'disabled old-deploy', or 'undid "disable old-deploy"'. */
export function describeStep(step: Step, done: boolean): string {
  if (isEmptyPlan(step)) return `${done ? 'changed' : 'change'} nothing`;
  if (step.type === 'change') return done ? describeDone(step) : describePlanned(step);
  const verb = done ? { undo: 'undid', redo: 'redid' }[step.type] : step.type;
  return `${verb} "${describePlanned(step)}"`;
}

/** Where a change that should have brought one skill in did not, what keeps it out. */
export function stillOut(view: LibraryView, { type, action, refs, moves = [] }: Step): string[] {
  if (type !== 'change') return [];
  const added = moves.length === 1 && moves[0]?.kind === 'create' ? moves[0].path : undefined;
  const isMeantToList = refs.length === 1 && ['enable', 'pin', 'name-only'].includes(action);
  if (!added && !isMeantToList) return [];
  const row = rowsOf(view).find(({ key, path }) => (added ? isInside(added, path) : key === refs[0]));
  if (!row?.skill) return row ? [row.message] : [];
  const { shadowedBy } = row.decision;
  const standing = `It is ${added ? '' : 'still '}${STATUS_WORDS[row.status]}${shadowedBy ? ` by ${shadowedBy}` : ''}.`;
  const hidden = added ? view.inventory.skills.filter((skill) => skill.shadowedBy === row.key) : [];
  return [
    ...(row.status === 'advertised' ? [] : [standing]),
    ...(hidden.length > 0 ? [`It shadows ${listed(hidden.map(({ ref }) => ref))}.`] : []),
  ];
}

/** A line for each agent whose catalog changes. */
export function describeEffects(effects: readonly { host: Host; effect: Effect }[]): Paragraph[] {
  const felt = effects.filter(({ effect }) => !isEmptyEffect(effect));
  const width = Math.max(...felt.map(({ host }) => host.label.length));
  return felt.map(({ host, effect }) => ({
    lead: span(`${host.label.padEnd(width)}  `, 'accent'),
    text: describeEffect(effect),
  }));
}

export function describeMove(env: Environment, { kind, path, from, linkTo, copyOf, keptAt }: MoveSummary): string {
  const short = (file: string) => shortPath(env, file);
  if (kind === 'trash') return `${short(path)} (to ${keptAt ? short(keptAt) : "skilltop's trash"})`;
  if (from) return `${short(path)} (was ${short(from)})`;
  if (linkTo) return `${short(path)} (a link to ${isAbsolute(linkTo) ? short(linkTo) : linkTo})`;
  return `${short(path)} (${copyOf ? `a copy of ${short(copyOf)}` : 'added'})`;
}

const MOST_FILES_SHOWN = 40;

/** Each file that a plan writes, after its host. */
export function describeFiles(
  env: Environment,
  host: string,
  { edits, moves = [] }: Plan,
  withKeys = false,
): Paragraph[] {
  const line = (text: string, owner = host): Paragraph => ({ lead: span(`${owner}: `, 'dim'), text, tone: 'dim' });
  const files = [
    ...edits.map((edit) => [
      line(`${shortPath(env, edit.path)}${edit.after ? '' : ' (removed)'}`, edit.host),
      ...(withKeys ? describeKeys(edit.keys) : []),
    ]),
    ...moves.map((move) => [line(describeMove(env, summaryOf(move)))]),
  ];
  const more = files.length - MOST_FILES_SHOWN;
  return [...files.slice(0, MOST_FILES_SHOWN).flat(), ...(more > 0 ? [line(`and ${counted(more, 'more file')}`)] : [])];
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
