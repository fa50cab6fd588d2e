import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Environment } from '../../environment.ts';
import { valueAt } from '../../key-path.ts';
import { SKILL_FILE } from '../../skills/strays.ts';
import { folderNameOf } from '../../usage/credit.ts';
import { fieldAt, listAt, matchAt, timeOf } from '../../usage/fields.ts';
import { logsBelow } from '../../usage/log-file.ts';
import { filesPrintedBy } from '../../usage/shell.ts';
import type { Sighting, Subject } from '../../usage/types.ts';
import { codexHomeOf } from './places.ts';

const MENTION = /^<skill>\n<name>(.{1,256})<\/name>\n<path>(.{1,1024})<\/path>/;
const SCRIPT_FLAG = /^-l?c$/;
const IN_PLUGIN = /^.*?\/plugins\/cache\/([^/]+\/[^/]+)\/[^/]+\/(.+)$/;

function mentionsIn(message: unknown): Subject[] {
  return listAt(message, 'content').flatMap((part) => {
    const [name, file] = matchAt(MENTION, part, 'text');
    return file ? [{ name, path: file }] : [];
  });
}

function folderOf(command: unknown): string {
  const cwd = fieldAt(command, 'cwd') ?? path.sep;
  try {
    return fileURLToPath(cwd);
  } catch {
    return cwd;
  }
}

/** Codex classes only the simplest commands as reads, and names one file of each, so the script itself is read too. */
function readsIn(command: unknown, env: Environment): Subject[] {
  if (fieldAt(command, 'status') === 'declined') return [];
  const cwd = folderOf(command);
  const steps = listAt(command, 'parsed_cmd');
  const [, flag, script] = listAt(command, 'command');
  const scripts = SCRIPT_FLAG.test(String(flag))
    ? [script]
    : steps.filter((step) => fieldAt(step, 'type') !== 'read').map((step) => valueAt(step, ['cmd']));
  const variables = { HOME: env.home, CODEX_HOME: codexHomeOf(env) };
  const files = [
    ...steps.flatMap((step) => (fieldAt(step, 'type') === 'read' && fieldAt(step, 'path')) || []),
    ...scripts.flatMap((text) =>
      typeof text === 'string' && text.includes(SKILL_FILE) ? filesPrintedBy(text, cwd, variables) : [],
    ),
  ];
  return files.filter((file) => path.basename(file) === SKILL_FILE).map((file) => ({ path: path.resolve(cwd, file) }));
}

function sightingsIn(record: unknown, env: Environment): Sighting[] {
  const [type, payload] = [fieldAt(record, 'type'), valueAt(record, ['payload'])];
  const isMessage = type === 'response_item' && fieldAt(payload, 'role') === 'user';
  const isDone = type === 'event_msg' && fieldAt(payload, 'type') === 'item_completed';
  const subjects = isMessage ? mentionsIn(payload) : isDone ? readsIn(valueAt(payload, ['item']), env) : [];
  const ts = timeOf(record);
  // A model reads a long file in parts, and may open one that the user has just named.
  const turn = fieldAt(payload, 'turn_id') ?? fieldAt(payload, 'internal_chat_message_metadata_passthrough', 'turn_id');
  return subjects.map((subject) => ({ key: `${turn ?? ts} ${subject.path}`, ts, subject }));
}

export function* recordFiles(env: Environment) {
  const format = { marks: [SKILL_FILE], sightingsIn: (record: unknown) => sightingsIn(record, env) };
  for (const folder of ['sessions', 'archived_sessions']) yield* logsBelow(path.join(codexHomeOf(env), folder), format);
}

/** A plugin's folder is named after its version, and an update may also move a skill within it. */
export function lastingKeysOf(file: string): string[] {
  const [, plugin, below] = IN_PLUGIN.exec(file.replaceAll(path.sep, '/')) ?? [];
  return below ? [`${plugin}/${below}`, `${plugin} ${folderNameOf(file)}`] : [];
}
