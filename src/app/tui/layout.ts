import { type Line, span, type Tone } from '../../components/line.ts';
import { take, wrapped } from '../../components/prose.ts';
import { openPane } from './panes/index.ts';
import type { AppState } from './state.ts';

export interface Area {
  width: number;
  height: number;
}

export interface Layout {
  /** Between the tabs and the upper rule. */
  banner: readonly Line[];
  notice: readonly Line[];
  body: Area;
  list?: Area;
  detail?: Area;
  sideBySide: boolean;
  /** How many items the list shows. */
  listRows: number;
}

/** Header, tabs, two rules, the status line and the footer. */
export const CHROME_ROWS = 6;
const SIDE_BY_SIDE_FROM = 80;
const DETAIL_SHARE = 0.39;
const LEAST_BODY_ROWS = 6;
const LEAST_ROWS_TO_STACK = 9;
const MOST_MESSAGE_ROWS = 4;
const TALLEST_STACKED_DETAIL = 16;
const WIDEST_DETAIL = 84;

function message(text: string, tone: Tone, width: number): Line[] {
  return take(wrapped([{ lead: span(' '), text, tone }], width - 1), MOST_MESSAGE_ROWS);
}

export function layoutOf(state: AppState): Layout {
  const { columns, rows } = state.size;
  const pane = openPane(state);
  const settings = state.view?.inventory.state;
  const spare = Math.max(rows - CHROME_ROWS - LEAST_BODY_ROWS, 0);
  const notice =
    state.notice && !state.typing ? message(state.notice.text, state.notice.tone, columns).slice(0, spare + 1) : [];
  const extraNoticeRows = Math.max(notice.length - 1, 0);
  const warning = settings?.ok === false ? message(settings.message, 'bad', columns) : [];
  const own = settings?.ok === false && !settings.ignored ? [] : (pane.banner?.(state, columns) ?? []);
  const banner =
    [[...warning, ...(state.confirmation ? [] : own)], warning].find(({ length }) => length <= spare) ?? [];
  const body = { width: columns, height: Math.max(rows - CHROME_ROWS - banner.length - extraNoticeRows, 1) };
  const areas = divide(state, body);
  return {
    banner,
    notice,
    body,
    ...areas,
    listRows: Math.max((areas.list ?? body).height - (pane.headingRows ?? 1), 1),
  };
}

function divide(state: AppState, body: Area): Pick<Layout, 'list' | 'detail' | 'sideBySide'> {
  const { width, height } = body;
  const pane = openPane(state);
  const count = pane.items(state).length;
  if (!pane.detail || count === 0) return { list: body, sideBySide: false };
  if (state.zoomed && !state.overlay) return { detail: body, sideBySide: false };
  if (width >= (pane.sideBySideFrom ?? SIDE_BY_SIDE_FROM)) {
    const detailWidth = Math.min(Math.round(width * DETAIL_SHARE), WIDEST_DETAIL);
    return {
      list: { width: width - detailWidth - 1, height },
      detail: { width: detailWidth, height },
      sideBySide: true,
    };
  }
  if (height < LEAST_ROWS_TO_STACK) return { list: body, sideBySide: false };
  const listHeight =
    Math.min(Math.max(Math.ceil(height / 2), height - TALLEST_STACKED_DETAIL), count + 1) + (pane.headingRows ?? 1) - 1;
  return { list: { width, height: listHeight }, detail: { width, height: height - listHeight - 1 }, sideBySide: false };
}
