import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { valueAt } from '../../key-path.ts';
import type { Discovery, FoundSkill } from '../../model/skill.ts';
import { fieldAt, listAt, matchAt, timeOf } from '../../usage/fields.ts';
import { logsBelow } from '../../usage/log-file.ts';
import type { Sighting, Subject } from '../../usage/types.ts';
import { ownOfDiscovery, ownOfSkill } from './own.ts';
import { transcriptsFolderOf } from './places.ts';

const MARKS = ['Skill"', 'is_error":true', 'commandName', '<command-name>', 'Base directory for'];
const TYPED = /^(?:<command-message>[^<]*<\/command-message>\s*)?<command-name>\/?([^<\n]{1,256})</;
const LOADED = /^Base directory for this skill: (.{1,1024})/;

/**
 * A use leaves several records: the call or the typed command has the name, and the loaded body has the folder.
 * Its key is the id of the call, of the typed message, or of the subagent in which the skill runs.
 */
function sightingsIn(record: unknown): Sighting[] {
  const sighting = (key: string | undefined, subject: Subject): Sighting[] =>
    key ? [{ key, ts: timeOf(record), subject: { ...subject, cwd: fieldAt(record, 'cwd') } }] : [];
  const type = fieldAt(record, 'type');
  const blocks = listAt(record, 'message', 'content');
  if (type === 'assistant')
    return blocks
      .filter((block) => fieldAt(block, 'type') === 'tool_use' && fieldAt(block, 'name') === 'Skill')
      .flatMap((call) => sighting(fieldAt(call, 'id'), { name: fieldAt(call, 'input', 'skill')?.replace(/^\//, '') }));
  if (type !== 'user') return [];

  const results = blocks.filter((block) => fieldAt(block, 'type') === 'tool_result');
  if (results.length > 0) {
    const name = fieldAt(record, 'toolUseResult', 'commandName');
    const subagent = name && fieldAt(record, 'toolUseResult', 'agentId');
    return results.flatMap((result) => {
      const key = fieldAt(result, 'tool_use_id') ?? '';
      if (valueAt(result, ['is_error'])) return [{ key }];
      return subagent ? [{ key }, ...sighting(subagent, { name })] : [];
    });
  }

  const text = valueAt(blocks[0], ['text']) ?? valueAt(record, ['message', 'content']);
  const [folder] = matchAt(LOADED, text);
  if (folder && valueAt(record, ['isMeta'])) {
    const cause = ['sourceToolUseID', 'parentUuid', 'agentId'].map((field) => fieldAt(record, field)).find(Boolean);
    return sighting(cause, { path: path.join(folder, 'SKILL.md') });
  }
  const [name] = matchAt(TYPED, text);
  return name ? sighting(fieldAt(record, 'uuid'), { name }) : [];
}

export const recordFiles = (env: Environment) => logsBelow(transcriptsFolderOf(env), { marks: MARKS, sightingsIn });

export const tallies = (discovery: Discovery) => ownOfDiscovery(discovery).usage;

export const aliasOf = (skill: FoundSkill) => ownOfSkill(skill).alias;
