import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Environment } from '../../environment.ts';
import { valueAt } from '../../key-path.ts';
import { fieldAt, listAt, matchAt, timeOf } from '../../usage/fields.ts';
import { logsBelow } from '../../usage/log-file.ts';
import type { Sighting, Subject } from '../../usage/types.ts';
import { codexHomeOf } from './places.ts';

const MENTION = /^<skill>\n<name>(.{1,256})<\/name>\n<path>(.{1,1024})<\/path>/;
/** Codex does not class a command as a read if the shell has to expand its path. */
const READ_IN_HOME = /^(?:cat|head|nl|sed -n) (?:[^<>|;&]* )?"?(?:~|\$HOME)\/([^\s"]*SKILL\.md)/;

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

function readsIn(command: unknown, home: string): Subject[] {
  return listAt(command, 'parsed_cmd').flatMap((step) => {
    const inHome = READ_IN_HOME.exec(fieldAt(step, 'cmd') ?? '')?.[1];
    const read = fieldAt(step, 'type') === 'read' ? fieldAt(step, 'path') : undefined;
    const file = inHome ? path.join(home, inHome) : read;
    return file?.endsWith('SKILL.md') ? [{ path: path.resolve(folderOf(command), file) }] : [];
  });
}

function sightingsIn(record: unknown, home: string): Sighting[] {
  const [type, payload] = [fieldAt(record, 'type'), valueAt(record, ['payload'])];
  const isMessage = type === 'response_item' && fieldAt(payload, 'role') === 'user';
  const isDone = type === 'event_msg' && fieldAt(payload, 'type') === 'item_completed';
  const subjects = isMessage ? mentionsIn(payload) : isDone ? readsIn(valueAt(payload, ['item']), home) : [];
  const ts = timeOf(record);
  // A model reads a long file in parts, and may open one that the user has just named.
  const turn = fieldAt(payload, 'turn_id') ?? fieldAt(payload, 'internal_chat_message_metadata_passthrough', 'turn_id');
  return subjects.map((subject) => ({ key: `${turn ?? ts} ${subject.path}`, ts, subject }));
}

export function* recordFiles(env: Environment) {
  const format = { marks: ['SKILL.md'], sightingsIn: (record: unknown) => sightingsIn(record, env.home) };
  for (const folder of ['sessions', 'archived_sessions']) yield* logsBelow(path.join(codexHomeOf(env), folder), format);
}
