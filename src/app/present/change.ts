import { isAbsolute } from 'node:path';
import { span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import type { Step } from '../../runtime/changes/commit.ts';
import {
  describeDone,
  describePlanned,
  isEmptyPlan,
  type KeyChange,
  type MoveSummary,
  type Plan,
  summaryOf,
  writesBytes,
} from '../../runtime/changes/plan.ts';
import { reachesOf } from '../../runtime/changes/reach.ts';
import { isRecord } from '../../runtime/collections.ts';
import { type Environment, isInside, shortPath } from '../../runtime/environment.ts';
import type { Host } from '../../runtime/hosts/host.ts';
import { hostById } from '../../runtime/hosts/index.ts';
import { describeEffect, type Effect, isEmptyEffect } from '../../runtime/model/effect.ts';
import { counted, listed } from '../../runtime/wording.ts';

/** 'disabled old-deploy', or 'undid "disable old-deploy"'. */
export function describeStep(step: Step, done: boolean): string {
  if (step.type === 'change' && isEmptyPlan(step)) return `${done ? 'changed' : 'change'} nothing`;
  if (step.type === 'change') return done ? describeDone(step) : describePlanned(step);
  const verb = done ? { undo: 'undid', redo: 'redid' }[step.type] : step.type;
  return `${verb} "${describePlanned(step)}"`;
}

const projectsOf = (env: Environment, step: Step) => reachesOf({ ...env, project: step.project }, step);

export function reachJson(env: Environment, step: Step) {
  const reaches = projectsOf(env, step);
  if (reaches.length === 0) return {};
  return {
    reach: reaches.every(({ onlyIn }) => onlyIn) ? 'project' : 'all',
    byName: reaches.some(({ byName }) => byName),
  };
}

/** "It holds in this project only." */
function describeReach(env: Environment, step: Step): string[] {
  const reaches = projectsOf(env, step);
  const project = reaches.find(({ onlyIn }) => onlyIn)?.onlyIn;
  const isHere = step.project === env.project || isInside(project ?? '', env.project ?? env.home);
  const confined = project && `in ${isHere ? 'this project' : shortPath(env, project)} only`;
  const wide = reaches.filter(({ onlyIn }) => !onlyIn);
  if (wide.length === 0) return confined ? [`It holds ${confined}.`] : [];
  const everywhere = `in all your projects${wide.some(({ byName }) => byName) ? ', also for namesakes' : ''}`;
  if (!confined) return [`It holds ${everywhere}.`];
  const labels = [...new Set(wide.flatMap(({ host }) => hostById(host ?? '')?.label ?? []))];
  const part = labels.length > 0 ? `For ${listed(labels, 6)}` : 'In part';
  return [`${part} it holds ${everywhere}, and otherwise ${confined}.`];
}

/** All that a plan has to tell beyond its effect on the catalog, the gravest first. */
export const describeNotes = (env: Environment, step: Step): Paragraph[] => [
  ...(step.warnings ?? []).map((text): Paragraph => ({ text, tone: 'warn' })),
  ...[...step.notes, ...describeReach(env, step)].map((text) => ({ text })),
];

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
    ...edits
      .filter(writesBytes)
      .map((edit) => [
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
