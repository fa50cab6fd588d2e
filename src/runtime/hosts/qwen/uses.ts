// Finds uses of skills in Qwen Code's chats: each result of the tool `skill`, and each skill that the user typed.
import path from 'node:path';
import type { Environment } from '../../model/environment.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import type { UsageEvent, UsedSkill } from '../../model/usage.ts';
import { layerWith } from '../trusted-layers.ts';
import { findLogFiles } from '../usage-logs.ts';
import { fieldAt, listAt, matchAt, timestampOf } from '../usage-records.ts';
import { qwenPath, resolveGivenPath } from './outline.ts';
import { readLayers } from './settings.ts';

const KEYWORDS = ['"Base directory for this skill: ', '"name":"skill"', '"outputHistoryItems":[]'];
const LOADED_FROM = /^Base directory for this skill: (.{1,1024})\n/;
const TYPED = /^\/(\S{1,1024})/;
/** What the tool shows where it sends no skill's body. */
const NAMED = /^(?:Skill "(.{1,1024})" is already loaded|(?:Executed|Delegated to) command: (.{1,1024}))/;

function subjectIn(record: unknown, part: unknown): UsedSkill | undefined {
  const type = fieldAt(record, 'type');
  const isResult = type === 'tool_result' && fieldAt(part, 'functionResponse', 'name') === 'skill';
  if (isResult ? fieldAt(record, 'toolCallResult', 'status') !== 'success' : type !== 'user') return undefined;
  const [folder] = matchAt(LOADED_FROM, part, ...(isResult ? ['functionResponse', 'response', 'output'] : ['text']));
  if (folder) return { path: path.join(folder, SKILL_FILE) };
  const name = matchAt(NAMED, record, 'toolCallResult', 'resultDisplay').find(Boolean);
  return name ? { name } : undefined;
}

/** What the user typed in an interactive session. It is the only trace of a custom command, which shows no output. */
function typedIn(record: unknown): UsedSkill[] {
  const [name] = matchAt(TYPED, record, 'systemPayload', 'rawCommand');
  return name && listAt(record, 'systemPayload', 'outputHistoryItems').length === 0 ? [{ name }] : [];
}

/**
 * The body of a typed skill follows the record of the command, and takes that one's key so that the two count once. A
 * forked chat repeats its parent's records under the same ids.
 */
function eventsIn(record: unknown): UsageEvent[] {
  const id = (fieldAt(record, 'type') === 'user' && fieldAt(record, 'parentUuid')) || fieldAt(record, 'uuid');
  const subjects = listAt(record, 'message', 'parts').flatMap((part) => subjectIn(record, part) ?? []);
  return (id ? [...subjects, ...typedIn(record)] : []).map((subject, index) => ({
    key: `${id} ${index}`,
    ts: timestampOf(record),
    subject: { ...subject, cwd: fieldAt(record, 'cwd') },
  }));
}

export function recordFiles(env: Environment) {
  const moved =
    env.variables.QWEN_RUNTIME_DIR || layerWith(readLayers(env).layers, 'runtimeFolder')?.values.runtimeFolder;
  const top = moved ? resolveGivenPath(env, moved) : qwenPath(env);
  return findLogFiles(path.join(top, 'projects'), { keywords: KEYWORDS, eventsIn });
}
