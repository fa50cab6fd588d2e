import fs from 'node:fs';
import path from 'node:path';
import { sandbox } from '../support/sandbox.ts';

export { sandbox };

/** A sandbox with these ids in the user's root. */
export function library(...ids) {
  const box = sandbox();
  fs.mkdirSync(box.workspace);
  for (const id of ids) box.skill(`user:agents:${id}`);
  return box;
}

export const numbered = (count) => Array.from({ length: count }, (_, at) => `skill-${String(at + 1).padStart(2, '0')}`);

/** The smallest budget, 16,000 characters. */
export const SMALL = { context: { contextWindow: 128_000 } };

/** Five entries, of which a small window holds the first three. */
export function crowded() {
  const box = library();
  for (const id of ['alder', 'birch', 'cedar', 'doum', 'elm'])
    box.skill(`user:agents:${id}`, { description: `About ${id}. ${'word '.repeat(900)}`.trim() });
  return box;
}

/** Two ids that an old state file names: `lint` has two copies that differ, and `notes` two that are alike. */
export function underReview() {
  const box = sandbox();
  box.skill('project:maka:lint', { description: 'The rules of this project.' });
  box.skill('user:agents:lint');
  box.skill('project:maka:notes');
  box.skill('user:agents:notes');
  box.writeState({ schemaVersion: 1, skills: { lint: { enabled: false }, notes: { enabled: true } } });
  return box;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
export const RAW_CONTROL = /[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]/;

/** Adds four names that are hard to measure, and `noisy`, which is full of control characters. */
export function withAwkwardText(box) {
  box.skill('user:agents:cjk', { name: '中文校对', description: '日本語の説明です。'.repeat(12) });
  box.skill('user:agents:cut', { name: `x${'한글'.repeat(20)}` });
  box.skill('user:agents:emoji', { name: '🚀 ship 👩‍💻 🇯🇵', description: 'Ships 🚀 with care ❤️. '.repeat(8) });
  box.skill('user:agents:accent', { name: 'cafe\u0301' });
  box.skill(
    'user:agents:noisy\x9b',
    { name: 'noisy\x9b\x1b[2J', description: 'Rings\x07 and turns\u202e round.' },
    'body\x1b]0;title\x07',
  );
  return box;
}

/** Every file below a folder with its content, but for paths that hold `except`. */
export const filesIn = (folder, except = undefined) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true })
      .filter((file) => !file.split(path.sep).includes(except) && fs.statSync(path.join(folder, file)).isFile())
      .map((file) => [file, fs.readFileSync(path.join(folder, file), 'utf8')]),
  );
