import { clip, gap, span } from '../../../components/line.ts';
import type { SearchResult } from '../../../runtime/invocation/types.ts';
import { ok } from '../../../runtime/result.ts';
import { search } from '../../../runtime/search/search.ts';
import { counted, formatNumber } from '../../../runtime/wording.ts';
import { settingsWarning } from '../answers.ts';
import { loadView, type Run } from '../command.ts';

/** Each description has a line of its own, so that one long ref cannot crowd them all out. */
const matchLines = ({ ref, description }: SearchResult['matches'][number], width: number) => [
  [span(ref, 'strong')],
  clip([gap(2), span(description.replace(/\s+/g, ' '), 'dim')], width),
];

export const run: Run<{ limit: number }> = async ({ setting, args, options }) => {
  const view = await loadView(setting, 'head');
  const { result } = search(view, args.join(' '), { limit: options.limit, once: true });
  const { matches, matchedCount, totalEligible, truncated, queryTruncated } = result;
  const found = `${counted(matchedCount, 'match', 'matches')} among the ${counted(totalEligible, 'skill')} that the model may load`;
  const notes = [truncated && `the best ${formatNumber(matches.length)} shown`, queryTruncated && 'the query was cut'];
  return ok({
    json: () => result,
    lines: (width) => [
      ...(matches.length > 0 ? [...matches.flatMap((match) => matchLines(match, width)), []] : []),
      [span(`${[found, ...notes].filter(Boolean).join('; ')}.`)],
      ...settingsWarning(view, width),
    ],
  });
};
