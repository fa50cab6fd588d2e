// Finds uses of skills in pi's sessions. pi has no skill tool: the user types /skill:NAME, or the model reads the file.
import { memoize } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import type { UsageEvent } from '../../model/usage.ts';
import { findLogFiles, logFile } from '../usage-logs.ts';
import { fieldAt, listAt, matchAt, timestampOf } from '../usage-records.ts';
import { findChosenFolder, readWorkingFolder, sessionsPath } from './logs.ts';
import { resolvePath } from './outline.ts';
import { readLayers } from './settings.ts';

const INVOKED = /^<skill name="([^"]{1,1024})" location="([^"]{1,1024})">/;
/** The paths of other documents that the model has read are not kept. */
const MAY_BE_SKILL = /(^|[\\/])SKILL\.md$|[\\/]skills[\\/].*\.md$/;
const KEYWORDS = ['<skill name=\\"', '"name":"read"'];

/** A fork of a session copies its records with their ids and times, so each use still counts once. */
function eventsIn(record: unknown, findCwd: () => string, home: string): UsageEvent[] {
  const [role, ts] = [fieldAt(record, 'message', 'role'), timestampOf(record)];
  return listAt(record, 'message', 'content').flatMap((part, at) => {
    const [name, invoked] = role === 'user' ? matchAt(INVOKED, part, 'text') : [];
    const isRead = role === 'assistant' && fieldAt(part, 'type') === 'toolCall' && fieldAt(part, 'name') === 'read';
    const written = invoked ?? (isRead ? fieldAt(part, 'arguments', 'path') : undefined);
    const path = written && resolvePath(written, findCwd(), home);
    if (!path || !(invoked || MAY_BE_SKILL.test(path))) return [];
    return { key: `${fieldAt(record, 'id')} ${ts} ${at}`, ts, subject: { path, name, cwd: findCwd() } };
  });
}

export function* recordFiles(env: Environment) {
  const cwdOf = memoize((file) => String(readWorkingFolder(file) ?? env.home));
  for (const folder of new Set([sessionsPath(env), findChosenFolder(env, readLayers(env)) ?? []].flat())) {
    for (const { path } of findLogFiles(folder, { keywords: [], eventsIn: () => [] }))
      yield logFile(path, { keywords: KEYWORDS, eventsIn: (record) => eventsIn(record, () => cwdOf(path), env.home) });
  }
}
