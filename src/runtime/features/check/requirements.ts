// Holds each agent's view of a snapshot against skilltop.yaml, and finds the file and line to blame.
import path from 'node:path';
import { explain } from '../../catalog/explain.ts';
import { type Row, rowsOf } from '../../catalog/rows.ts';
import { resolveItem } from '../../catalog/targets.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { loadOf } from '../../catalog/windows.ts';
import { readIfPresent, resolveLinks, tryLstat, tryStat } from '../../disk/files.ts';
import type { CheckFailure } from '../../model/check.ts';
import { groupBy, memoizeWeak } from '../../model/collections.ts';
import type { Test } from '../../model/filter.ts';
import { didYouMean, nearest } from '../../model/nearest.ts';
import type { Result } from '../../model/result.ts';
import { findMisreading, VERDICT_WORDS } from '../../model/row.ts';
import { firstError, isBundled, realFileOf } from '../../model/skill.ts';
import { foldText, formatNumber } from '../../model/wording.ts';
import { decodeText } from '../../scan/content.ts';
import type { ConfigFile, Written } from '../config/types.ts';

/** A skill of the project, whether the agent sees it or not. A bundled skill of the same name does not stand in for it. */
export const isProjectSkill = (row: Row) =>
  row.skill ? !isBundled(row.skill) : row.status === 'unseen' && (row as { severity?: string }).severity !== 'note';

const fileOf = memoizeWeak((row: Row) => (row.skill ? realFileOf(row.skill) : resolveLinks(row.path)));

const indexOf = memoizeWeak((view: LibraryView) => {
  const rows = rowsOf(view).filter(isProjectSkill);
  return { rows, byFile: groupBy(rows, fileOf), byId: groupBy(rows, ({ id }) => foldText(id)) };
});

const isSentFully = ({ host, inventory }: LibraryView, { verdict, decision }: Row) =>
  verdict === 'whole' ||
  (verdict === 'shortened' && host.sendsSummaries === true && decision?.fit === 'full') ||
  (verdict === 'name_only' && host.sendsNamesOnly?.(inventory) === true);

type Place = Pick<CheckFailure, 'path' | 'line'>;

function findLine(file: string, matches: Test<string>): Place | undefined {
  try {
    const line =
      decodeText(readIfPresent(file) ?? Buffer.of())
        .split('\n')
        .findIndex(matches) + 1;
    return line > 0 ? { path: file, line } : undefined;
  } catch {
    return undefined;
  }
}

/** The line that keeps a skill from the model: in its own files, or a switch in the settings. */
function blame({ host, env }: LibraryView, row: Row): Place | undefined {
  const { skill, decision, verdict, path: file } = row;
  if (!skill) return { path: file };
  const inSettings = () =>
    host
      .settingsFiles(env)
      .flatMap((each) => findLine(each, (line) => foldText(line).includes(`"${foldText(row.id)}"`)) ?? [])[0];
  const field = (name: RegExp) => findLine(file, (line) => name.test(line));
  if (verdict === 'disabled' || decision.isCutByChoice) return inSettings();
  if (verdict === 'manual') {
    const sidecar = path.join(path.dirname(file), 'agents', 'openai.yaml');
    const bySidecar = skill.mode && findLine(sidecar, (line) => line.includes('allow_implicit_invocation'));
    return (skill.mode ? (inSettings() ?? bySidecar) : field(/^disable-model-invocation\b/)) ?? { path: file };
  }
  const fault = verdict === 'invalid' ? firstError(skill) : verdict === 'misread' ? findMisreading(skill) : undefined;
  if (fault) return { path: file, line: fault.line };
  return field(verdict === 'dormant' ? /^paths\b/ : /^description\b/) ?? { path: file };
}

interface Requiring {
  views: readonly LibraryView[];
  /** The same agents' views of the base, if there is one. */
  earlier?: readonly LibraryView[];
  config: ConfigFile;
  parseFilter(filter: string): Result<Test<Row>>;
  /** A folder of this name in one of the agent's roots, which the work tree has and a teammate would not get. */
  findIgnored(view: LibraryView, id: string): string | undefined;
}

/** The skills that an item matched at the base and that an agent has lost. Today's files alone cannot show them. */
function findLost({ views, earlier = [], parseFilter }: Requiring, item: string, matched: readonly Row[]) {
  const [ids, files] = [new Set(matched.map(({ id }) => foldText(id))), new Set(matched.map(fileOf))];
  return earlier.flatMap((before, index) => {
    const view = views[index] as LibraryView;
    const found = resolveItem(before, item, parseFilter);
    const fileNow = (row: Row) => path.join(view.env.home, path.relative(before.env.home, fileOf(row)));
    // One that still matches, if only under a new id or for another agent, is judged as it is now.
    const isLost = (row: Row) =>
      !indexOf(view).byId.has(foldText(row.id)) && !ids.has(foldText(row.id)) && !files.has(fileNow(row));
    return (found.ok ? found.value.rows : []).flatMap((row) =>
      isProjectSkill(row) && isLost(row) ? { view, row } : [],
    );
  });
}

/** What an item matches for any agent is required of them all. Agents name one file differently, so it is also known by its path. */
function checkItem(requiring: Requiring, { text, line }: Written): CheckFailure[] {
  const { views, config, parseFilter, findIgnored } = requiring;
  const inConfig = { path: config.path, line };
  const matched: Row[] = [];
  for (const view of views) {
    const found = resolveItem(view, text, parseFilter);
    if (!found.ok) return [{ code: 'invalid_config', host: 'all', message: found.message, ...inConfig }];
    matched.push(...found.value.rows.filter(isProjectSkill));
  }

  function missing(view: LibraryView, id: string, hint: string): CheckFailure {
    const ignored = findIgnored(view, id);
    const message = `${id} is required, and ${ignored ? `a teammate does not get ${ignored}, since git does not track it.` : hint}`;
    return { code: 'required_missing', host: view.host.id, id, verdict: 'not_seen', message, ...inConfig };
  }
  if (matched.length === 0) {
    const ids = new Set(views.flatMap((view) => indexOf(view).rows.map(({ id }) => id)));
    const hint = `no skill in the project matches it.${didYouMean(nearest(text, [...ids], (id) => [id]))}`;
    return views.map((view) => missing(view, text, hint));
  }

  // A second term makes the item a filter, and a filter has no braces.
  const leaveOut = (id: string) =>
    text.includes('{') ? `take it out of "${text}"` : `change "${text}" to "${text} !${id}"`;
  const lost = findLost(requiring, text, matched).map(({ view, row: { id } }) =>
    missing(view, id, `it is gone since the base. If that is meant, ${leaveOut(id)}.`),
  );
  const present = views.flatMap((view) =>
    matched.flatMap((wanted): CheckFailure | [] => {
      const { rows, byFile, byId } = indexOf(view);
      // A ref asks for one copy, so in its own agent a namesake will not do.
      const isOwnRef = foldText(wanted.key) === foldText(text) && rows.includes(wanted);
      const copies = [...(byFile.get(fileOf(wanted)) ?? []), ...((!isOwnRef && byId.get(foldText(wanted.id))) || [])];
      if (copies.some((row) => isSentFully(view, row))) return [];
      const row = copies.find(({ skill }) => skill && !skill.shadowedBy) ?? copies[0];
      if (!row) return missing(view, wanted.id, `it is in no folder that ${view.host.label} reads.`);
      const { cause, remedy } = explain(view, row, true);
      const message = `${row.id} is required, and is ${VERDICT_WORDS[row.verdict]}. ${cause}${remedy ? ` ${remedy}` : ''}`;
      const { id, verdict } = row;
      return { code: 'required_not_sent', host: view.host.id, id, verdict, message, ...(blame(view, row) ?? inConfig) };
    }),
  );
  return [...present, ...lost];
}

/** A skill fails once for an agent, however many items and agents name it. */
export function checkRequired(requiring: Requiring): CheckFailure[] {
  const failures = requiring.config.require.flatMap((item) => checkItem(requiring, item));
  const alike = groupBy(failures, ({ host, message }) => `${host} ${message}`);
  return Array.from(alike.values(), ([first]) => first as CheckFailure);
}

export function checkTokens(view: LibraryView, { maxTokens, path: file }: ConfigFile): CheckFailure[] {
  const { tokens } = loadOf(view);
  if (!maxTokens || tokens <= maxTokens.value) return [];
  const message = `The catalog adds ${formatNumber(tokens)} tokens to each request, and max-tokens is ${formatNumber(maxTokens.value)}.`;
  return [{ code: 'max_tokens', host: view.host.id, message, path: file, line: maxTokens.line }];
}

/** A file that the agent passes over fails too, though the agent starts: none of the team's settings in it hold. */
export function checkSettings({ host, env, inventory: { state } }: LibraryView): CheckFailure[] {
  const failure = (file: string, message: string, line?: number) => ({
    code: 'void_settings',
    host: host.id,
    message,
    path: file,
    line,
  });
  const dead = host.settingsFiles(env).filter((file) => tryLstat(file) && !tryStat(file));
  return [
    ...dead.map((file) => failure(file, `${file} is a link that leads out of the project, or nowhere.`)),
    ...(state.ok || dead.includes(state.path) ? [] : [failure(state.path, state.message, state.line)]),
  ];
}
