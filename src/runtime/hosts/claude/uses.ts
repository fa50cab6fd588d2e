// Finds the uses of skills in Claude Code's transcripts.
import path from 'node:path';
import type { Environment } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import type { Discovery, FoundSkill } from '../../model/skill.ts';
import type { UsageEvent, UsedSkill } from '../../model/usage.ts';
import { findLogFiles } from '../usage-logs.ts';
import { fieldAt, listAt, matchAt, timestampOf } from '../usage-records.ts';
import { transcriptsPath } from './paths.ts';
import { discoveryData, skillData } from './types.ts';

/** A line of a transcript is parsed only if it holds one of these. */
const KEYWORDS = ['Skill"', 'is_error":true', 'commandName', '<command-name>', 'Base directory for'];
const TYPED = /^(?:<command-message>[^<]*<\/command-message>\s*)?<command-name>\/?([^<\n]{1,256})</;
const LOADED = /^Base directory for this skill: (.{1,1024})/;

/**
 * A use leaves several records: the call or the typed command has the name, and the loaded body has the folder.
 * Its key is the id of the call, of the typed message, or of the subagent in which the skill runs.
 */
function eventsIn(record: unknown): UsageEvent[] {
  const event = (key: string | undefined, subject: UsedSkill): UsageEvent[] =>
    key ? [{ key, ts: timestampOf(record), subject: { ...subject, cwd: fieldAt(record, 'cwd') } }] : [];
  const type = fieldAt(record, 'type');
  const blocks = listAt(record, 'message', 'content');
  if (type === 'assistant')
    return blocks
      .filter((block) => fieldAt(block, 'type') === 'tool_use' && fieldAt(block, 'name') === 'Skill')
      .flatMap((call) => event(fieldAt(call, 'id'), { name: fieldAt(call, 'input', 'skill')?.replace(/^\//, '') }));
  if (type !== 'user') return [];

  const results = blocks.filter((block) => fieldAt(block, 'type') === 'tool_result');
  if (results.length > 0) {
    const name = fieldAt(record, 'toolUseResult', 'commandName');
    const subagent = name && fieldAt(record, 'toolUseResult', 'agentId');
    return results.flatMap((result) => {
      const key = fieldAt(result, 'tool_use_id') ?? '';
      if (valueAt(result, ['is_error'])) return [{ key }];
      return subagent ? [{ key }, ...event(subagent, { name })] : [];
    });
  }

  const text = valueAt(blocks[0], ['text']) ?? valueAt(record, ['message', 'content']);
  const [folder] = matchAt(LOADED, text);
  if (folder && valueAt(record, ['isMeta'])) {
    const cause = ['sourceToolUseID', 'parentUuid', 'agentId'].map((field) => fieldAt(record, field)).find(Boolean);
    return event(cause, { path: path.join(folder, 'SKILL.md') });
  }
  const [name] = matchAt(TYPED, text);
  return name ? event(fieldAt(record, 'uuid'), { name }) : [];
}

export const recordFiles = (env: Environment) => findLogFiles(transcriptsPath(env), { keywords: KEYWORDS, eventsIn });

export const tallies = (discovery: Discovery) => discoveryData(discovery).usage;

export const aliasOf = (skill: FoundSkill) => skillData(skill).alias;
