// After a lone escape byte has passed for esc, what follows is either typed or the rest of a sequence that was cut.
import { EventEmitter } from 'node:events';
import { expect, it, onTestFinished, vi } from 'vitest';
import { readKeys } from '../../src/app/tui/terminal/keys.ts';

/** Each step is a read, or a pause in milliseconds. */
function keysAfterEscape(steps) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const [input, names] = [new EventEmitter(), []];
  readKeys(input, (keys) => names.push(...keys.map(({ name }) => name)));
  for (const step of ['\x1b', 200, ...steps, 100])
    if (typeof step === 'number') vi.advanceTimersByTime(step);
    else input.emit('data', step);
  return names.join(' ');
}

it.each([
  [['['], 'esc ['],
  [[']', 200, 'j'], 'esc ] j'],
  [['P'], 'esc P'],
  [[']]'], 'esc ] ]'],
  [['[', 10, 'j'], 'esc [ j'],
  [['[', 10, '['], 'esc [ ['],
  [['[B', 10, 'j'], 'esc down j'],
  [['[', 10, 'M p!j'], 'esc j'],
  [[']11;rgb:1e1e/1e1e/1e1e\x07j'], 'esc j'],
  [['P', 10, '>|tmux 3.3a\x1b\\j'], 'esc j'],
])('%j is read as %s', (steps, names) => expect(keysAfterEscape(steps)).toBe(names));
