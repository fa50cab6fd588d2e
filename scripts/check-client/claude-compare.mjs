// What the scenarios for Claude Code share: ways to write a set-up, and the comparison of two listings.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import stringWidth from 'string-width';
import { MANAGED } from './claude-client.mjs';
import { skill, USER } from './library.mjs';

export const SMALL_MODEL = 'claude-sonnet-4-5';

export const writeJson = (place, file, value) => place.write(file, JSON.stringify(value, null, 2));
export const settle = (place, values) => writeJson(place, `${USER}/settings.json`, values);

/** `files` gives each file's fields, or only its description. */
export function writeAll(place, folder, files) {
  for (const [file, fields] of Object.entries(files))
    place.write(`${folder}/${file}`, skill(typeof fields === 'string' ? { description: fields } : fields));
}

/** `files` gives each file's text, or its value as JSON. */
export function writeFiles(place, folder, files) {
  for (const [file, value] of Object.entries(files))
    place.write(`${folder}/${file}`, typeof value === 'string' ? value : JSON.stringify(value));
}

export const workflow = (name, more = '') =>
  `export const meta = { name: '${name}', description: 'Runs ${name}', ${more} }\n`;

export function git(place, folder, ...args) {
  const author = ['-c', 'user.name=Us', '-c', 'user.email=us@example.com'];
  execFileSync('git', [...author, ...args], { cwd: path.resolve(place.top, folder), env: place.env });
}

/**
 * Gives a function that compares the whole listing: text for the user's skills, widths for the bundled ones.
 * It throws where they differ, with `label` in the message, and otherwise gives the client's listing.
 */
export const comparing = (client, expectSame) =>
  async function agree(place, label, { keepsLogs = false } = {}) {
    // Without a transcript, the prediction cannot be read off the client's own record.
    if (!keepsLogs) client.forget(place);
    const predicted = place
      .skilltop('budget', '--managed', path.join(place.top, MANAGED))
      .decisions.filter(({ rank }) => rank)
      .sort((a, b) => a.rank - b.rank);
    const real = await client.listing(place);
    const sized = (entry) => `${/^- ([^:]*)/.exec(entry)[1]}, ${stringWidth(entry)} wide`;
    try {
      expectSame(
        real.map((entry, at) => (predicted[at] && predicted[at].entry === undefined ? sized(entry) : entry)),
        predicted.map(({ id, cost, entry }) => entry ?? `${id}, ${cost} wide`),
      );
    } catch (error) {
      throw label === undefined ? error : new Error(`with ${JSON.stringify(label)}, ${error.message}`);
    }
    return real;
  };
