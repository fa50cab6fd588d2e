import { Lines } from '../../../components/Lines.tsx';
import { gap, type Line, lineWidth, span } from '../../../components/line.ts';
import { Prompt } from '../../../components/Prompt.tsx';
import { counted, formatNumber } from '../../../runtime/wording.ts';
import { dotted, statusCounts } from '../../present/status.ts';
import { setFilter } from '../actions/navigate.ts';
import { markedRefs } from '../marks.ts';
import { openPane } from '../panes/index.ts';
import { type AppState, openList } from '../state.ts';
import type { Store } from '../store.ts';

/** The text field while typing, else the last notice, else the filter and marks or a count of each status. */
export function StatusLine({ store, notice }: { store: Store; notice: readonly Line[] }) {
  const { state } = store;
  const width = state.size.columns;
  if (!state.typing)
    return <Lines lines={notice.length > 0 ? notice : [[gap(1), ...summary(state, width - 2)]]} width={width} />;
  return (
    <Prompt
      key={state.typing.edition}
      label={labelOf(state)}
      value={openList(state).filter}
      onChange={(filter) => store.update(setFilter(filter))}
      note={state.notice ?? { text: typingNote(state), tone: 'dim' }}
      width={width}
    />
  );
}

const labelOf = (state: AppState) => openPane(state).field?.label(state) ?? '/';

const matchCount = (state: AppState) =>
  counted(
    openPane(state)
      .items(state)
      .filter(({ inert }) => !inert).length,
    'match',
    'matches',
  );

function typingNote(state: AppState): string {
  if (openList(state).filter === '') return openPane(state).typingHint ?? 'words  !word';
  return openPane(state).field && state.overlay !== 'models' ? '' : matchCount(state);
}

function summary(state: AppState, width: number): Line {
  const { filter } = openList(state);
  const marked = state.overlay ? 0 : markedRefs(state).size;
  const range = state.rangeStart === undefined ? '' : ', and moving extends the range until v';
  const parts: Line[] = [
    ...(filter ? [[span(labelOf(state) + filter, 'title'), span(`  ${typingNote(state)}`, 'dim')]] : []),
    ...(marked > 0 || range ? [[span(`${formatNumber(marked)} marked${range}`, 'special')]] : []),
  ];
  if (parts.length > 0 || !state.view) return dotted(parts);
  if (state.usageRead > 0 && state.usageRead < 1)
    return [span(`Reading the records of ${state.host.label}: ${Math.floor(state.usageRead * 100)}%`, 'dim')];
  const own = openPane(state).summary?.(state);
  if (own) return own;
  // The header and tabs already count the first statuses, so those give way.
  const counts = statusCounts(state.view);
  const shown = (from: number) => dotted([...(from > 0 ? [[span('…', 'dim')]] : []), ...counts.slice(from)]);
  const first = counts.findIndex((_, from) => lineWidth(shown(from)) <= width);
  return shown(first < 0 ? counts.length - 1 : first);
}
