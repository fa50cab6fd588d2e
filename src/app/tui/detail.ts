import type { Line } from '../../components/line.ts';
import { PAGE_MARGINS } from '../../components/Page.tsx';
import { type Paragraph, wrapped } from '../../components/prose.ts';
import type { Item } from './cursor.ts';
import type { Area } from './layout.ts';
import { currentItem, openPane } from './panes/index.ts';
import type { AppState } from './state.ts';

/** Wrapped lines, made only as far as anyone has scrolled. */
class LazyLines {
  readonly #made: Line[] = [];
  readonly #rest: Iterator<Line>;

  constructor(lines: Iterator<Line>) {
    this.#rest = lines;
  }

  upTo(count: number): readonly Line[] {
    while (this.#made.length < count) {
      const next = this.#rest.next();
      if (next.done) break;
      this.#made.push(next.value);
    }
    return this.#made;
  }
}

/** Of the state, a detail depends on its item and on these. */
const INPUTS = ['view', 'hurried', 'racing', 'column'] as const;

let last: { state: AppState; item: Item; width: number; lines: LazyLines } | undefined;

function titleOnly(state: AppState, item: Item): Paragraph[] {
  const name = openPane(state).rowOf?.(item)?.name;
  return name === undefined ? [] : [{ text: name, tone: 'title' }];
}

function linesOf(state: AppState, item: Item, width: number): LazyLines {
  if (last?.item !== item || last.width !== width || INPUTS.some((key) => last?.state[key] !== state[key])) {
    const paragraphs = state.racing
      ? titleOnly(state, item)
      : (openPane(state).detail?.(state, item, width - PAGE_MARGINS) ?? []);
    last = { state, item, width, lines: new LazyLines(wrapped(paragraphs, width - PAGE_MARGINS)) };
  }
  return last.lines;
}

/** The part of the cursor item's detail that starts at line `top`, or as near to it as there is text. */
export function detailFrom(state: AppState, { width, height }: Area, top: number) {
  const item = currentItem(state);
  const lines = item ? linesOf(state, item, width).upTo(top + height + 1) : [];
  const start = Math.max(Math.min(top, lines.length - height), 0);
  return { top: start, lines: lines.slice(start, start + height), more: lines.length > start + height };
}
