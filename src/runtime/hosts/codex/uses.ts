import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Environment } from '../../environment.ts';
import { valueAt } from '../../key-path.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import type { UsageEvent, UsedSkill } from '../../model/usage.ts';
import { findLogFiles } from '../usage-logs.ts';
import { fieldAt, folderNameOf, listAt, matchAt, timeOf } from '../usage-records.ts';
import { codexHomeOf } from './places.ts';
import { filesPrintedBy } from './shell.ts';

const MENTION = /^<skill>\n<name>(.{1,256})<\/name>\n<path>(.{1,1024})<\/path>/;
const IN_PLUGIN = /^.*?\/plugins\/cache\/([^/]+\/[^/]+)\/[^/]+\/(.+)$/;

function mentionsIn(message: unknown): UsedSkill[] {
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

const isSkillFile = (file: string) => path.basename(file) === SKILL_FILE;

/** Codex classes only the simplest commands as reads, and names one file of each, so the script itself is read too. */
function readsIn(command: unknown, env: Environment): UsedSkill[] {
  if (fieldAt(command, 'status') === 'declined') return [];
  const cwd = folderOf(command);
  const steps = listAt(command, 'parsed_cmd');
  const isRead = (step: unknown) => fieldAt(step, 'type') === 'read';
  const classed = steps.flatMap((step) => (isRead(step) && fieldAt(step, 'path')) || []).filter(isSkillFile);
  const [, flag, script] = listAt(command, 'command');
  const isScript = flag === '-c' || flag === '-lc';
  const scripts = isScript ? [script] : steps.filter((step) => !isRead(step)).map((step) => valueAt(step, ['cmd']));
  const printed = scripts.flatMap((text) => {
    // Parsing is slow, and most scripts name no more skill files than Codex found in them.
    if (typeof text !== 'string' || text.split(SKILL_FILE).length - 1 <= (isScript ? classed.length : 0)) return [];
    return filesPrintedBy(text, cwd, { HOME: env.home, CODEX_HOME: codexHomeOf(env) }).filter(isSkillFile);
  });
  const where = cwd === path.sep ? undefined : cwd;
  return [...classed, ...printed].map((file) => ({ path: path.resolve(cwd, file), cwd: where }));
}

function eventsIn(record: unknown, env: Environment): UsageEvent[] {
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
  const format = { keywords: [SKILL_FILE], eventsIn: (record: unknown) => eventsIn(record, env) };
  for (const folder of ['sessions', 'archived_sessions'])
    yield* findLogFiles(path.join(codexHomeOf(env), folder), format);
}

/** A plugin's folder is named after its version, and an update may also move a skill within it. */
export function lastingKeysOf(file: string): string[] {
  const [, plugin, below] = IN_PLUGIN.exec(file.replaceAll(path.sep, '/')) ?? [];
  return below ? [`${plugin}/${below}`, `${plugin} ${folderNameOf(file)}`] : [];
}
