// Codex's own skills are read from the folder that it unpacks them to. This is where its catalog differs from that folder.

import path from 'node:path';
import { type FoundSkill, foundSkill, plainMetadata, type Root } from '../../model/skill.ts';
import { ENTRY_LINE, ROOT_LINE } from './entry.ts';
import { type LoggedCatalog, type OwnSkill, ownOfSkill } from './own.ts';
import type { Settings } from './settings.ts';

const BUNDLED_FILE = /\/skills\/\.system\/([\w-]+\/SKILL\.md)$/;

/** The feature `config_tools` lists this one, whatever its sidecar says. */
const SETTINGS_SKILL = 'match-settings-to-the-task';

export function bundledEntriesIn(catalog: string): LoggedCatalog['bundled'] {
  const lines = catalog.split('\n');
  const roots = new Map(lines.map((line) => ROOT_LINE.exec(line) ?? []).map(([, alias, root]) => [alias, root]));
  return lines.flatMap((line) => {
    const [, name, description = '', written = ''] = ENTRY_LINE.exec(line) ?? [];
    const file = BUNDLED_FILE.exec(written.replace(/^r\d+/, (alias) => roots.get(alias) ?? alias))?.[1];
    return name && file ? [{ name, description, file }] : [];
  });
}

/** Codex may list one of its own skills in spite of the sidecar. A log tells so only if it is newer than that sidecar. */
export function isHidden(skill: FoundSkill, settings: Settings, logged: LoggedCatalog | undefined): boolean {
  const { hiddenSince, file } = ownOfSkill(skill);
  if (hiddenSince === undefined) return false;
  if (skill.scope !== 'system') return true;
  if (skill.id === SETTINGS_SKILL) return !settings.hasConfigTools;
  return !(logged && logged.ts > hiddenSince && logged.bundled.some((entry) => entry.file === file));
}

/** While their folder is missing, the skills that Codex last listed stand in for those that it will unpack again. */
export const skillsFromLog = ({ bundled }: LoggedCatalog, root: Root, index: number): FoundSkill[] =>
  bundled.map(({ name, description, file }, at) => ({
    ...foundSkill(
      root,
      { key: path.dirname(file), path: path.join(root.path, file), fingerprint: [-1 - at, 0, 0, 0] },
      name,
      plainMetadata(name, description),
    ),
    bodiless: true,
    own: { root: index, file, hiddenSince: name === SETTINGS_SKILL ? 0 : undefined } satisfies OwnSkill,
  }));
