import { clip, span } from '../../../components/line.ts';
import { type Column, wholeTable } from '../../../components/table.ts';
import { search } from '../../../runtime/invocation/search.ts';
import type { SearchResult } from '../../../runtime/invocation/types.ts';
import { ok } from '../../../runtime/result.ts';
import { counted, excerpt, formatNumber } from '../../../runtime/wording.ts';
import { settingsWarning } from '../answers.ts';
import { loadView, type Run } from '../command.ts';

const COLUMNS: Column<SearchResult['matches'][number]>[] = [
  { title: 'SKILL', cell: ({ ref }) => [span(ref)] },
  { title: 'DESCRIPTION', cell: ({ description }) => [span(excerpt(description, 200).replace(/\s+/g, ' '), 'dim')] },
];

export const run: Run = async ({ setting, args, options }) => {
  const view = await loadView(setting, 'head');
  const { result } = search(view, args.join(' '), { limit: options.limit, once: true });
  const { matches, matchedCount, totalEligible, truncated, queryTruncated } = result;
  const found = `${counted(matchedCount, 'match', 'matches')} among the ${counted(totalEligible, 'skill')} that the model may load`;
  const notes = [truncated && `the best ${formatNumber(matches.length)} shown`, queryTruncated && 'the query was cut'];
  return ok({
    json: () => result,
    lines: (width) => [
      ...(matches.length > 0 ? [...wholeTable(COLUMNS, matches).map((line) => clip(line, width)), []] : []),
      [span(`${[found, ...notes].filter(Boolean).join('; ')}.`)],
      ...settingsWarning(view, width),
    ],
  });
};
