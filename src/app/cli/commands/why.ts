// The command that explains a skill, all its copies, or the skills of a plugin or a folder.

import type { Line } from '../../../components/line.ts';
import { span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import { wholeTable } from '../../../components/table.ts';
import { shortPath } from '../../../runtime/model/environment.ts';
import { ok } from '../../../runtime/model/result.ts';
import { tallyOf } from '../../../runtime/model/row.ts';
import { counted } from '../../../runtime/model/wording.ts';
import type { Overview, Start } from '../../../runtime/session/data.ts';
import type { Explained, WhyAnswer } from '../../../runtime/session/why.ts';
import { describeRemedy } from '../../present/remedy.ts';
import { describeRow } from '../../present/skill.ts';
import { countTokens } from '../../present/status.ts';
import { describeWhatIfs, withRepair } from '../../present/verdict.ts';
import { effectJson } from '../answers.ts';
import type { Run } from '../command.ts';
import { scanFor } from '../command.ts';
import { countsJson, listColumns, skillJson, tallyLines } from './list.ts';

function matchJson({ row, scale, cause, remedy, repair, switches, otherCopies, elsewhere }: Explained) {
  const { id, name, path, status, verdict } = row;
  return {
    ...(row.skill ? { ...skillJson(row, scale), ...row.decision } : { id, name, path, status, verdict }),
    cause,
    remedy: remedy && describeRemedy(remedy, 'command'),
    repair: repair?.length ? repair : undefined,
    switches: switches.map(({ action, effect }) => ({ action, ...effectJson(effect) })),
    otherCopies,
    elsewhere,
  };
}

/** A table, since there may be hundreds. */
function groupLines(
  { env }: Start,
  overview: Overview,
  { matches, group }: Required<WhyAnswer>,
  width: number,
): Line[] {
  const rows = matches.map(({ row }) => row);
  const cost = rows.reduce((sum, { decision }) => sum + (decision?.cost ?? 0), 0);
  const isPlugin = group.kind === 'plugin';
  const name = isPlugin ? `The ${overview.host.pluginNoun ?? 'plugin'} ${group.name}` : shortPath(env, group.name);
  const label = `${name} has ${counted(rows.length, 'skill')}, for ${countTokens(cost, overview.catalog)}`;
  // Where a switch is one skill's own, it says nothing of the group.
  const tried = matches.find(({ row, switches }) => isPlugin && row.skill?.plugin && switches.length > 0);
  const causes = new Set(matches.map(({ cause }) => cause));
  const shared = causes.size === 1 && !rows[0]?.decision?.rank ? [...causes].map((text) => ({ text })) : [];
  return [
    ...tallyLines(label, tallyOf(rows), width),
    ...wrapped(
      [...shared, ...(tried ? describeWhatIfs({ ...tried, row: { ...tried.row, key: '' } }, 'command') : [])],
      width,
    ),
    [],
    ...wholeTable(listColumns(env, overview), rows),
  ];
}

export const why: Run = async (request) => {
  const {
    session,
    start,
    args: [target = ''],
    options: { host },
  } = request;
  const scanned = await scanFor(request, { bodies: true, usage: 'optional' });
  if (!scanned.ok) return scanned;
  const answer = await session.run({ kind: 'why', target, from: process.cwd() });
  if (!answer.ok) return answer;
  const { group } = answer.value;
  const matches: Explained[] = [];
  for (const match of answer.value.matches) {
    const powers = group ? undefined : await session.run({ kind: 'powers', ref: match.row.key });
    matches.push(
      group ? match : await withRepair({ ...match, powers }, (key) => session.run({ kind: 'repair steps', key })),
    );
  }
  return ok({
    json() {
      const all = matches.map(matchJson);
      const counts = countsJson(tallyOf(matches.map(({ row }) => row)));
      return { host: start.host.id, unit: scanned.value.catalog.unit, ...all[0], group, counts, matches: all };
    },
    lines(width) {
      if (group) return groupLines(start, scanned.value, { matches, group }, width);
      const isSeveral = matches.length > 1;
      const shown = new Set(matches.map(({ row }) => row.key));
      return matches.flatMap((match, index): Line[] => {
        // Each of the copies is explained in its turn, so only how they compare with the first is worth telling.
        const otherCopies = match.otherCopies.filter(({ ref }) => index === 0 || !shown.has(ref));
        return [
          ...(index > 0 ? [[]] : []),
          ...(isSeveral ? [[span(`── ${index + 1} of ${matches.length} ──`, 'dim')]] : []),
          ...wrapped(describeRow(start, { ...match, otherCopies }, 'command', { host }), width),
        ];
      });
    },
  });
};
