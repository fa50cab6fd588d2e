// The commands that stand in for an agent's side of skills: prepare and search.

import { clip, gap, span } from '../../../components/line.ts';
import { ok, refuse } from '../../../runtime/model/result.ts';
import { counted, formatNumber } from '../../../runtime/model/wording.ts';
import { LONGEST_MESSAGE } from '../../../runtime/session/messages.ts';
import { settingsWarning } from '../answers.ts';
import type { Run } from '../command.ts';
import { scan } from '../command.ts';

/** Stops past the limit, which is all that the refusal needs. */
async function readStdin(): Promise<string> {
  let text = '';
  for await (const chunk of process.stdin.setEncoding('utf8')) {
    text += chunk;
    if (text.length > LONGEST_MESSAGE + 1) break;
  }
  return text.replace(/^\uFEFF/, '');
}

export const prepare: Run<{ skill: string[] }> = async (request) => {
  const { session, args, options } = request;
  const skillIds = options.skill ?? [];
  if (args.length + skillIds.length === 0) return refuse('usage', 'Give the text of the message, or - to read stdin.');
  const text = args.length === 1 && args[0] === '-' ? await readStdin() : args.join(' ');
  await scan(request);
  const prepared = await session.run({ kind: 'prepare', text, skillIds });
  const failed = prepared.disposition === 'blocked';
  const causes = prepared.skillInvocation.failed.map(({ reason, message }) => `${reason}: ${message}`);
  return ok({
    json: () => prepared,
    text: prepared.sendText ?? '',
    problems: failed ? [...causes, 'The message is blocked.'] : causes,
    failed,
  });
};

/** Each description has a line of its own, so that one long ref cannot crowd them all out. */
const matchLines = ({ ref, description }: { ref: string; description: string }, width: number) => [
  [span(ref, 'strong')],
  clip([gap(2), span(description.replace(/\s+/g, ' '), 'dim')], width),
];

export const search: Run<{ limit: number }> = async (request) => {
  const { session, args, options } = request;
  const { settings } = await scan(request);
  const result = await session.run({ kind: 'search', query: args.join(' '), limit: options.limit });
  const { matches, matchedCount, totalEligible, truncated, queryTruncated } = result;
  const found = `${counted(matchedCount, 'match', 'matches')} among the ${counted(totalEligible, 'skill')} that the model may load`;
  const notes = [truncated && `the best ${formatNumber(matches.length)} shown`, queryTruncated && 'the query was cut'];
  return ok({
    json: () => result,
    lines: (width) => [
      ...(matches.length > 0 ? [...matches.flatMap((match) => matchLines(match, width)), []] : []),
      [span(`${[found, ...notes].filter(Boolean).join('; ')}.`)],
      ...settingsWarning(settings, width),
    ],
  });
};
