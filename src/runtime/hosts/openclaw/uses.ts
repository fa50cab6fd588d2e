// Finds uses of skills in the transcripts of OpenClaw's agents, where each is a call of the tool `read` on a SKILL.md.
// A skill that the user names in a message is read in that way too.
import path from 'node:path';
import { decompress } from 'fzstd';
import type { Environment } from '../../model/environment.ts';
import { jsonOrNothing, valueAt } from '../../model/json.ts';
import type { UsageEvent } from '../../model/usage.ts';
import { databaseFile, fieldAt, folderNameOf, listAt, type TableFormat } from '../usage-records.ts';
import { findAgents, readConfig } from './config.ts';
import { databaseOf } from './logs.ts';
import { userPath } from './outline.ts';

/** An event of a kilobyte or more is stored compressed. */
function eventIn(row: unknown): unknown {
  const [text, packed] = [valueAt(row, ['text']), valueAt(row, ['packed'])];
  try {
    return jsonOrNothing(String(text ?? Buffer.from(decompress(Buffer.from(String(packed), 'hex')))));
  } catch {
    return undefined;
  }
}

const transcript = (env: Environment, workspace: string): TableFormat => ({
  table: 'transcript_events',
  id: `session_id || ' ' || seq`,
  where: `instr(coalesce(event_json, navigation_json), '"assistant"') AND coalesce(instr(event_json, 'SKILL.md'), 1)`,
  record: `json_object('ts', created_at, 'text', event_json, 'packed', hex(event_zstd))`,
  eventsIn(row) {
    const event = eventIn(row);
    if (fieldAt(event, 'message', 'role') !== 'assistant') return [];
    return listAt(event, 'message', 'content').flatMap((call): UsageEvent | [] => {
      const file = userPath({ ...env, project: workspace }, fieldAt(call, 'arguments', 'path'), env.home);
      if (fieldAt(call, 'name') !== 'read' || !file || path.basename(file) !== 'SKILL.md') return [];
      // A later page of a long file is the same use.
      if (Number(valueAt(call, ['arguments', 'offset'])) > 1) return [];
      // A forked session repeats its parent's events with their ids.
      const key = `${fieldAt(event, 'id')} ${fieldAt(call, 'id')}`;
      return { key, ts: Number(valueAt(row, ['ts'])), subject: { path: file, name: folderNameOf(file) } };
    });
  },
});

/** A switch holds for all agents, so the uses of all count. */
export const recordFiles = (env: Environment) =>
  findAgents(env, readConfig(env)).map((agent) =>
    databaseFile(databaseOf(agent.folder), transcript(env, agent.workspace)),
  );
