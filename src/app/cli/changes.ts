// How a command makes a change: whether it asks first, and what it prints.

import type { Line } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { wrapped } from '../../components/prose.ts';
import { changesOf, describeEffect, subjectOf } from '../../runtime/model/effect.ts';
import type { Environment } from '../../runtime/model/environment.ts';
import type { JobOptions } from '../../runtime/model/job.ts';
import { toTokens } from '../../runtime/model/report.ts';
import type { Result } from '../../runtime/model/result.ts';
import { ok, refuse } from '../../runtime/model/result.ts';
import { sentence } from '../../runtime/model/wording.ts';
import type { ChangeOptions, ChangeReport } from '../../runtime/session/changes.ts';
import type { ChangeRequest } from '../../runtime/session/requests.ts';
import {
  describeEffects,
  describeFiles,
  describeNotes,
  describeSkills,
  describeSurprises,
  describeTotals,
  describeUnmet,
} from '../present/change.ts';
import { changeDiff, diffText } from '../present/diffs.ts';
import { canAsk, confirmed, effectJson } from './answers.ts';
import type { Report, Request } from './command.ts';
import { cancellably, showingProgress } from './command.ts';
import { outputWidth } from './output.ts';

interface Asking extends ChangeOptions {
  /** For a change that needs no question unless its plan has a warning, or removes something. */
  onlyIfRisky?: boolean;
  /** For a change that adds skills: planning it may fetch, and its plan shows what it does to each catalog. */
  addsSkills?: boolean;
  /** The answer tells each catalog's size before and after. */
  withTotals?: boolean;
}

/** Makes a change, or with `--dry-run` only plans it. A person at a terminal is shown it first, and asked. */
export async function makeChange(
  { session, start: { env }, options }: Request,
  change: ChangeRequest,
  { onlyIfRisky, addsSkills, ...how }: Asking = {},
): Promise<Result<ChangeReport>> {
  const isDirect = !options.dryRun && (options.yes || !canAsk(options));
  const start = (job: JobOptions) => session[isDirect ? 'apply' : 'preview'](change, { ...how, ...job });
  const previewed = await (addsSkills ? cancellably(start) : start({}));
  if (!previewed.ok || isDirect || options.dryRun) return previewed;
  const preview = previewed.value;
  const isRisky = preview.warnings.length > 0 || preview.moves?.some(({ kind }) => kind === 'trash');
  if (onlyIfRisky && !preview.isFetched ? isRisky : !preview.isEmpty) {
    const shown = [
      ...(onlyIfRisky ? [] : changeDiff(preview)),
      ...describeFiles(env, preview),
      ...(addsSkills ? [...describeTotals(preview), ...describeSkills(preview)] : []),
      ...describeUnmet(preview, 'command'),
      ...describeNotes(env, preview),
    ];
    if (!(await confirmed(wrapped(shown, outputWidth()), sentence(preview.title).replace(/\.$/, '?'))))
      return refuse('declined', ['Nothing was changed.', preview.draftNote].filter(Boolean).join(' '));
  }
  return session.apply(preview.handle, how);
}

/** Makes a change as `makeChange` does, and answers with it. */
export async function changeCommand(
  request: Request,
  change: ChangeRequest,
  how: Asking = {},
): Promise<Result<Report>> {
  const made = await makeChange(request, change, how);
  return made.ok ? ok(changeAnswer(request.start.env, made.value, how)) : made;
}

function reachJson({ reaches }: ChangeReport) {
  if (reaches.length === 0) return {};
  return {
    reach: reaches.every(({ onlyIn }) => onlyIn) ? 'project' : 'all',
    byName: reaches.some(({ byName }) => byName),
  };
}

const MOST_NAMES_IN_SENTENCE = 12;

/**
 * What every writing command prints: the change, its effect on the catalog or on each agent's, and its files. A plan
 * names every skill, but for the refs in `told`.
 */
export function changeAnswer(
  env: Environment,
  made: ChangeReport,
  { acrossAgents, addsSkills, withTotals = addsSkills, told }: Asking & { told?: ReadonlySet<string> } = {},
): Report {
  const unmet = describeUnmet(made, 'command').map(({ text }) => text);
  const report = { ...made, notes: [...describeSurprises(made, 'command'), ...unmet, ...made.notes] };
  const { done, id, type, of, host, summary, refs, effects } = report;
  const ownEffect = acrossAgents ? undefined : effects[0]?.effect;
  return {
    json: () => ({
      ...{ ok: true, dryRun: !done, id, type, of, host, summary, refs },
      notes: [...report.warnings, ...report.notes],
      ...reachJson(report),
      files: report.files.map(({ path, host, keys }) => ({ path, host, keys })),
      moves: report.moves,
      skipped: report.skipped,
      ...(report.profile && { profile: report.profile.name, missing: report.profile.missing }),
      ...(report.powers.gained.length > 0 && { powers: report.powers.gained }),
      ...(report.powers.lingering.length > 0 && { stillRunning: report.powers.lingering }),
      ...(ownEffect && effectJson(ownEffect)),
      ...(addsSkills && {
        tokens: Object.fromEntries(
          effects.map(({ host, before, after }) => [
            host.id,
            { before: toTokens(before.used, before), after: toTokens(after.used, after) },
          ]),
        ),
      }),
      ...(acrossAgents && {
        effects: Object.fromEntries(effects.map(({ host, effect }) => [host.id, effectJson(effect)])),
      }),
    }),
    lines(width) {
      const most = acrossAgents ? 3 : MOST_NAMES_IN_SENTENCE;
      const isBrief = done || effects.every(({ effect }) => changesOf(effect).length <= most);
      const clause =
        ownEffect && isBrief && !report.isEmpty ? `: ${describeEffect(ownEffect, most, subjectOf(report))}` : '';
      const paragraphs: Paragraph[] = [
        { text: sentence(`${done ? '' : 'would '}${summary}${clause}`) },
        ...(acrossAgents && isBrief ? describeEffects(report) : []),
        ...((isBrief && !withTotals) || told || report.isEmpty ? [] : describeTotals(report)),
        ...(isBrief ? [] : describeSkills(report, told)),
        ...describeNotes(env, report),
        ...describeFiles(env, report, !done && !addsSkills && report.action !== 'update'),
      ];
      if (!done) paragraphs.push({ text: 'Nothing was written.', tone: 'dim' });
      else if (env.isThrowaway) paragraphs.push({ text: 'The demo keeps no change.', tone: 'dim' });
      else if (type === 'change' && id) paragraphs.push({ text: `To take it back: skilltop undo ${id}`, tone: 'dim' });
      return wrapped(paragraphs, width);
    },
  };
}

/** With the diff before it. */
export const withDiff = ({ json, lines }: Report, diff: readonly Line[]): Report => ({
  json: () => ({ ...json(), diff: diffText(diff) }),
  lines: async (width) => [...diff, ...(await lines(width))],
});

/** The grid has just the agents of a list. A single one that is named joins those that are present. */
export function loadAgents({ session, start, hosts, options }: Request, filter?: string) {
  const including = options.host === start.host.id || start.env.isThrowaway ? [start.host.id] : [];
  return showingProgress((job) => session.run({ kind: 'agents', including, only: hosts, filter }, job));
}
