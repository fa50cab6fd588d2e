// Finds uses of skills in OpenCode's database, where each is a call of the tool `skill`.
import path from 'node:path';
import type { Environment } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import type { FoundSkill } from '../../model/skill.ts';
import { databaseFile, fieldAt, type TableFormat } from '../usage-records.ts';
import { dataPath } from './paths.ts';

const CALLS: TableFormat = {
  table: 'part',
  id: 'id',
  // A row that is not JSON would end the query.
  where: `CASE WHEN instr(data, '"skill"') AND json_valid(data)
    THEN data ->> 'tool' = 'skill' AND data ->> '$.state.status' = 'completed' END`,
  record: `json_object('id', id, 'ts', time_created, 'name', data ->> '$.state.input.name',
    'folder', data ->> '$.state.metadata.dir', 'cwd', (SELECT directory FROM session WHERE session.id = session_id))`,
  eventsIn(call) {
    const [key, folder] = [fieldAt(call, 'id'), fieldAt(call, 'folder')];
    // The built-in skill has no folder.
    const file = folder && path.isAbsolute(folder) ? path.join(folder, 'SKILL.md') : undefined;
    const subject = { path: file, name: fieldAt(call, 'name'), cwd: fieldAt(call, 'cwd') };
    return key ? [{ key, ts: Number(valueAt(call, ['ts'])), subject }] : [];
  },
};

export const recordFiles = (env: Environment) => [databaseFile(path.join(dataPath(env), 'opencode.db'), CALLS)];

export const nameOf = ({ name }: FoundSkill) => name;
