// Finds uses of skills in Gemini CLI's chat logs, where each is a call of the tool activate_skill.
import path from 'node:path';
import type { Environment } from '../../model/environment.ts';
import type { UsageEvent } from '../../model/usage.ts';
import { findLogFiles, listFolder } from '../usage-logs.ts';
import { fieldAt, listAt, matchAt, timestampOf } from '../usage-records.ts';
import { geminiPath, readProjects } from './paths.ts';

const TOOL = 'activate_skill';
const LOADED_FROM = /Resources loaded from `(.{1,1024})`:/;

/** A reply is logged again whenever one of its calls changes status, so the key names the reply and the call. */
function eventsIn(record: unknown, cwd: string): UsageEvent[] {
  return listAt(record, 'toolCalls')
    .filter((call) => fieldAt(call, 'name') === TOOL && fieldAt(call, 'status') === 'success')
    .map((call) => {
      const [folder] = matchAt(LOADED_FROM, call, 'resultDisplay');
      return {
        key: `${fieldAt(record, 'id')} ${fieldAt(call, 'id')}`,
        ts: timestampOf(call) || timestampOf(record),
        subject: { path: folder && path.join(folder, 'SKILL.md'), name: fieldAt(call, 'args', 'name'), cwd },
      };
    });
}

function readProjectsBySlug(env: Environment): Map<unknown, string> {
  try {
    return new Map(Object.entries(readProjects(env) ?? {}).map(([folder, slug]) => [slug, folder]));
  } catch {
    // Most records name the skill's folder, and those need no project.
    return new Map();
  }
}

export function* recordFiles(env: Environment) {
  const top = path.join(geminiPath(env), 'tmp');
  const projects = readProjectsBySlug(env);
  for (const { name: slug } of listFolder(top)) {
    const cwd = projects.get(slug) ?? top;
    const format = { keywords: [`${TOOL}"`], eventsIn: (record: unknown) => eventsIn(record, cwd) };
    yield* findLogFiles(path.join(top, slug, 'chats'), format);
  }
}
