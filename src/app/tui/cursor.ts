import { clamp } from '../../runtime/collections.ts';

export interface Item {
  key: string;
  /** A heading, which the cursor steps over. */
  inert?: boolean;
}

export interface Cursor {
  /** The cursor stays with this item wherever it moves to, and falls back on `index` when it is gone. */
  key: string | undefined;
  index: number;
  /** The first item on screen. */
  top: number;
}

export const FIRST_ROW: Cursor = { key: undefined, index: 0, top: 0 };

const SCROLL_MARGIN = 2;

function nearestLive(items: readonly Item[], wanted: number, direction: 1 | -1): number {
  const start = clamp(wanted, 0, items.length - 1);
  for (const step of [direction, -direction]) {
    for (let index = start; items[index]; index += step) if (!items[index]?.inert) return index;
  }
  return start;
}

export function moved(cursor: Cursor, items: readonly Item[], by: number): Cursor {
  const index = nearestLive(items, cursor.index + by, by < 0 ? -1 : 1);
  return { key: items[index]?.key, index, top: cursor.top };
}

/** The cursor on its item in a list that may have changed, scrolled into a view of `height` rows. */
export function settled(cursor: Cursor, items: readonly Item[], height: number): Cursor {
  if (items.length === 0) return { ...FIRST_ROW, key: cursor.key };
  const found =
    items[cursor.index]?.key === cursor.key ? cursor.index : items.findIndex(({ key }) => key === cursor.key);
  const index = nearestLive(items, found < 0 ? cursor.index : found, 1);
  // An item that moved stays on the same line of the screen, unless the list is at its start.
  const carried = cursor.top === 0 ? 0 : cursor.top + index - cursor.index;
  const margin = clamp(Math.floor((height - 1) / 2), 0, SCROLL_MARGIN);
  const top = clamp(clamp(carried, index + margin - height + 1, index - margin), 0, items.length - height);
  return { key: items[index]?.key, index, top };
}
