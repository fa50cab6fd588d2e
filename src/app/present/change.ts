// A change in words: its notes, its reach, its effect on each catalog, and its files.

import { isAbsolute } from 'node:path';
import { span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { isRecord } from '../../runtime/model/collections.ts';
import { describeEffect, isEmptyEffect } from '../../runtime/model/effect.ts';
import type { Environment } from '../../runtime/model/environment.ts';
import { isInside, shortPath } from '../../runtime/model/environment.ts';
import { counted, listed } from '../../runtime/model/wording.ts';
import type { ChangeReport, KeyChange, MoveSummary } from '../../runtime/session/changes.ts';
import type { FrontEnd } from './remedy.ts';
import { describeRemedy } from './remedy.ts';

/** "It holds in this project only." */
function describeReach(env: Environment, { reaches, project: origin }: ChangeReport): string[] {
  const project = reaches.find(({ onlyIn }) => onlyIn)?.onlyIn;
  const isHere = origin === env.project || isInside(project ?? '', env.project ?? env.home);
  const confined = project && `in ${isHere ? 'this project' : shortPath(env, project)} only`;
  const wide = reaches.filter(({ onlyIn }) => !onlyIn);
  if (wide.length === 0) return confined ? [`It holds ${confined}.`] : [];
  const everywhere = `in all your projects${wide.some(({ byName }) => byName) ? ', also for namesakes' : ''}`;
  if (!confined) return [`It holds ${everywhere}.`];
  const labels = [...new Set(wide.flatMap(({ hostLabel }) => hostLabel ?? []))];
  const part = labels.length > 0 ? `For ${listed(labels, 6)}` : 'In part';
  return [`${part} it holds ${everywhere}, and otherwise ${confined}.`];
}

/** All that a plan has to tell beyond its effect on the catalog, the gravest first. */
export const describeNotes = (env: Environment, report: ChangeReport): Paragraph[] => [
  ...report.warnings.map((text): Paragraph => ({ text, tone: 'warn' })),
  ...[...report.notes, ...describeReach(env, report)].map((text) => ({ text })),
];

/** Where the model does not get the copy that the user would expect. */
export const describeSurprises = ({ effects }: ChangeReport, frontEnd: FrontEnd) =>
  effects.flatMap(({ surprises }) => surprises.map((surprise) => describeRemedy(surprise, frontEnd)));

/** A line for each agent whose catalog changes. */
export function describeEffects({ effects }: ChangeReport): Paragraph[] {
  const affected = effects.filter(({ effect }) => !isEmptyEffect(effect));
  const width = Math.max(...affected.map(({ host }) => host.label.length));
  return affected.map(({ host, effect }) => ({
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
  { host, files: edits, moves = [] }: ChangeReport,
  withKeys = false,
): Paragraph[] {
  const line = (text: string, owner = host): Paragraph => ({ lead: span(`${owner}: `, 'dim'), text, tone: 'dim' });
  const files = [
    ...edits.map((edit) => [
      line(`${shortPath(env, edit.path)}${edit.isRemoved ? ' (removed)' : ''}`, edit.host),
      ...(withKeys ? describeKeys(edit.keys) : []),
    ]),
    ...moves.map((move) => [line(describeMove(env, move))]),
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
