// Why Codex misses a file that looks like a skill.
import type { UnseenProblem } from '../../model/skill.ts';
import type { SkippedFile } from '../../skills/unseen.ts';
import { formatNumber } from '../../wording.ts';

/** For each root. The root itself counts as a folder. */
export const SEARCH_LIMITS = { depth: 6, folders: 2000, entries: 20_000 } as const;

const ROOM = 'Move skills to another root, or large folders out of this one. Disabling a skill makes no room here.';

export const BYPASSES = {
  hidden: {
    code: 'hidden_folder',
    severity: 'warning',
    message: 'It lies in a folder whose name starts with a dot, and Codex does not search those.',
    remedy: 'Rename that folder, or link to the skill from the root.',
  },
  depth: {
    code: 'too_deep',
    severity: 'warning',
    message: `It lies below the ${SEARCH_LIMITS.depth} levels of folders that Codex searches.`,
    remedy: 'Move it nearer to the root.',
  },
  folders: {
    code: 'folder_limit',
    severity: 'warning',
    message: `Codex searches only the first ${formatNumber(SEARCH_LIMITS.folders)} folders of a root, and this one comes later.`,
    remedy: ROOM,
  },
  entries: {
    code: 'entry_limit',
    severity: 'warning',
    message: `Codex stops after ${formatNumber(SEARCH_LIMITS.entries)} files and folders in a root, and this one comes later.`,
    remedy: ROOM,
  },
  bundledLink: {
    code: 'symlink',
    severity: 'warning',
    message: 'Codex follows no links among its bundled skills.',
    remedy: 'Put the link in another root.',
  },
  notDirect: {
    code: 'too_deep',
    severity: 'warning',
    message: 'In a plugin with plugin.json at its top, Codex takes only the folders that lie directly in skills.',
    remedy: 'Move it to such a folder.',
  },
  outsidePlugin: {
    code: 'symlink',
    severity: 'warning',
    message: 'In a plugin with plugin.json at its top, Codex follows no link that leads out of the plugin.',
    remedy: 'Put the link in another root.',
  },
} as const satisfies Record<string, UnseenProblem>;

export const sameFolderAs = (key: string): UnseenProblem => ({
  code: 'same_folder',
  severity: 'note',
  message: `It is the same folder as ${key} in this root, and Codex goes there only once.`,
  remedy: 'Nothing is lost: it is one file under two names.',
});

export const rejectedPlugin = (manifest: string, fault: string): UnseenProblem => ({
  code: 'invalid_manifest',
  severity: 'warning',
  message: `Codex loads nothing of this plugin, because of ${manifest}: ${fault}.`,
  remedy: 'Install a version with a valid manifest.',
});

export const REPLACED_COMMAND: UnseenProblem = {
  code: 'same_name',
  severity: 'warning',
  message: 'Codex made it of a command, and takes the skill of the same name in that plugin instead.',
  remedy: 'To have both, rename one of them in the plugin.',
};

export const linkedFile = (id: string, link: string): SkippedFile => ({
  id,
  path: link,
  code: 'symlink',
  severity: 'warning',
  message: 'This SKILL.md is a link, and Codex follows only links to folders.',
  remedy: "Link the skill's whole folder instead.",
});

export const forOtherProducts = (id: string, file: string, line: number): SkippedFile => ({
  id,
  path: file,
  code: 'other_product',
  severity: 'note',
  message: `policy.products on line ${line} of its agents/openai.yaml leaves out codex, so Codex does not load it.`,
  remedy: 'Add codex to that list, or remove the list.',
});

export const limitNote = (root: string, limit: 'folders' | 'entries') =>
  `${root} has more than the ${formatNumber(SEARCH_LIMITS[limit])} ${limit} that Codex searches in a root. Any skills past them are unseen.`;
