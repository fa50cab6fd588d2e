import { graphemesOf, visible } from '../../../components/text.ts';
import type { Key } from './keys.ts';

const LEFT = '\x1b[D';
const RIGHT = '\x1b[C';
const BACKSPACE = '\x7f';
const LONGEST_TEXT = 200;

export interface Edit {
  /** What to send to ink-text-input, one at a time. */
  strokes: string[];
  /** How many UTF-16 units then lie to the right of its cursor. */
  behind: number;
}

/**
 * ink-text-input knows only left, right, backspace and insert. It counts in UTF-16 units, lets its cursor leave the
 * text, and inserts the letter of any control key. This turns a key into strokes that it gets right.
 */
export function editFor(key: Key, value: string, behind: number, longest = LONGEST_TEXT): Edit {
  const before = value.slice(0, value.length - behind);
  const previous = [...graphemesOf(before)].at(-1)?.length ?? 0;
  const next = [...graphemesOf(value.slice(before.length))][0]?.length ?? 0;
  const times = (stroke: string, count: number): string[] => Array(count).fill(stroke);
  const left = (count: number) => ({ strokes: times(LEFT, count), behind: behind + count });
  const right = (count: number) => ({ strokes: times(RIGHT, count), behind: behind - count });

  if (key.text !== undefined) {
    const text = [...visible(key.text.replace(/\s+/g, ' '))].slice(0, Math.max(longest - value.length, 0)).join('');
    return { strokes: text ? [text] : [], behind };
  }
  switch (key.name) {
    case 'left':
      return left(previous);
    case 'right':
      return right(next);
    case 'home':
    case 'ctrl+a':
      return left(before.length);
    case 'end':
    case 'ctrl+e':
      return right(behind);
    case 'backspace':
      return { strokes: times(BACKSPACE, previous), behind };
    case 'ctrl+w':
      return { strokes: times(BACKSPACE, /\S*\s*$/.exec(before)?.[0].length ?? 0), behind };
    case 'delete':
      return { strokes: [...times(RIGHT, next), ...times(BACKSPACE, next)], behind: behind - next };
    default:
      return { strokes: [], behind };
  }
}
