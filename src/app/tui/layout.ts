// How the terminal's rows and columns are shared out.

import type { Line, Tone } from '../../components/line.ts';
import { span } from '../../components/line.ts';
import { take, wrapped } from '../../components/prose.ts';
import type { App } from './app.ts';
import type { Screen } from './screen.ts';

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
const DETAIL_SHARE = 0.39;
export const LEAST_BODY_ROWS = 6;
const LEAST_ROWS_TO_STACK = 9;
const MOST_MESSAGE_ROWS = 4;
const SHORTEST_STACKED_LIST = 4;
const TALLEST_STACKED_DETAIL = 16;
const WIDEST_DETAIL = 84;

function message(text: string, tone: Tone, width: number): Line[] {
  return take(wrapped([{ lead: span(' '), text, tone }], width - 1), MOST_MESSAGE_ROWS);
}

const describeStop = ({ library: { whyStopped } }: App) =>
  whyStopped &&
  `The thread that reads and writes your skills has stopped: ${whyStopped}. What is shown may be out of date.`;

export function layoutOf(app: App): Layout {
  const { columns, rows } = app.size;
  const { screen } = app;
  const settings = app.overview?.settings;
  const spare = Math.max(rows - CHROME_ROWS - LEAST_BODY_ROWS, 0);
  const notice =
    app.notice && !screen.typing ? message(app.notice.text, app.notice.tone, columns).slice(0, spare + 1) : [];
  const extraNoticeRows = Math.max(notice.length - 1, 0);
  const fault = describeStop(app) ?? (settings?.ok === false ? settings.message : undefined);
  const warning = fault ? message(fault, 'bad', columns) : [];
  const own = settings?.ok === false && !settings.ignored ? [] : (screen.banner?.(columns) ?? []);
  const banner = [[...warning, ...(app.dialog ? [] : own)], warning].find(({ length }) => length <= spare) ?? [];
  const body = { width: columns, height: Math.max(rows - CHROME_ROWS - banner.length - extraNoticeRows, 1) };
  const areas = divide(screen, body);
  return {
    banner,
    notice,
    body,
    ...areas,
    listRows: Math.max((areas.list ?? body).height - screen.headingRows, 1),
  };
}

export const tabsOf = (app: App) =>
  app.tabs.map((pane) => ({
    pane,
    key: String(Object.values<Screen>(app.panes).indexOf(pane) + 1),
    title: pane.title,
    badge: pane.badge?.(),
    active: pane === app.screen,
  }));

function divide(screen: Screen, body: Area): Pick<Layout, 'list' | 'detail' | 'sideBySide'> {
  const { width, height } = body;
  const count = screen.list.total;
  if (!screen.loadDetail || count === 0) return { list: body, sideBySide: false };
  if (screen.isZoomed) return { detail: body, sideBySide: false };
  if (width >= screen.sideBySideFrom) {
    const detailWidth = Math.min(Math.round(width * DETAIL_SHARE), WIDEST_DETAIL);
    return {
      list: { width: width - detailWidth - 1, height },
      detail: { width: detailWidth, height },
      sideBySide: true,
    };
  }
  if (height < LEAST_ROWS_TO_STACK) return { list: body, sideBySide: false };
  const usual = Math.max(Math.ceil(height / 2), height - TALLEST_STACKED_DETAIL);
  const most = Math.max(height - 1 - screen.leastDetailRows, SHORTEST_STACKED_LIST);
  const listHeight = Math.min(usual, most, count + 1) + screen.headingRows - 1;
  return { list: { width, height: listHeight }, detail: { width, height: height - listHeight - 1 }, sideBySide: false };
}
