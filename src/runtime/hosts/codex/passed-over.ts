// Why Codex misses a file that looks like a skill.
import type { Stray } from '../../skills/strays.ts';
import { formatNumber } from '../../wording.ts';

/** For each root. The root itself counts as a folder. */
export const SEARCH_LIMITS = { depth: 6, folders: 2000, entries: 20_000 } as const;

export interface Bypass extends Pick<Stray, 'reason' | 'message' | 'remedy'> {
  isSeenElsewhere?: true;
}

const ROOM = 'Move skills to another root, or large folders out of this one. Disabling a skill makes no room here.';

export const BYPASSES = {
  hidden: {
    reason: 'hidden_folder',
    message: 'It lies in a folder whose name starts with a dot, and Codex does not search those.',
    remedy: 'Rename that folder, or link to the skill from the root.',
  },
  depth: {
    reason: 'too_deep',
    message: `It lies below the ${SEARCH_LIMITS.depth} levels of folders that Codex searches.`,
    remedy: 'Move it nearer to the root.',
  },
  folders: {
    reason: 'folder_limit',
    message: `Codex searches only the first ${formatNumber(SEARCH_LIMITS.folders)} folders of a root, and this one comes later.`,
    remedy: ROOM,
  },
  entries: {
    reason: 'entry_limit',
    message: `Codex stops after ${formatNumber(SEARCH_LIMITS.entries)} files and folders in a root, and this one comes later.`,
    remedy: ROOM,
  },
  bundledLink: {
    reason: 'symlink',
    message: 'Codex follows no links among its bundled skills.',
    remedy: 'Put the link in another root.',
  },
  notDirect: {
    reason: 'too_deep',
    message: 'In a plugin with plugin.json at its top, Codex takes only the folders that lie directly in skills.',
    remedy: 'Move it to such a folder.',
  },
  outsidePlugin: {
    reason: 'symlink',
    message: 'In a plugin with plugin.json at its top, Codex follows no link that leads out of the plugin.',
    remedy: 'Put the link in another root.',
  },
} as const satisfies Record<string, Bypass>;

export const sameFolderAs = (key: string): Bypass => ({
  reason: 'same_folder',
  message: `It is the same folder as ${key} in this root, and Codex goes there only once.`,
  remedy: 'Nothing is lost: it is one file under two names.',
  isSeenElsewhere: true,
});

export const rejectedPlugin = (manifest: string, fault: string): Bypass => ({
  reason: 'invalid_manifest',
  message: `Codex loads nothing of this plugin, because of ${manifest}: ${fault}.`,
  remedy: 'Install a version with a valid manifest.',
});

export const REPLACED_COMMAND: Bypass = {
  reason: 'same_name',
  message: 'Codex made it of a command, and takes the skill of the same name in that plugin instead.',
  remedy: 'To have both, rename one of them in the plugin.',
};

export const linkedFile = (id: string, link: string): Stray => ({
  id,
  path: link,
  reason: 'symlink',
  message: 'This SKILL.md is a link, and Codex follows only links to folders.',
  remedy: "Link the skill's whole folder instead.",
});

export const forOtherProducts = (id: string, file: string, line: number): Stray => ({
  id,
  path: file,
  reason: 'other_product',
  message: `policy.products on line ${line} of its agents/openai.yaml leaves out codex, so Codex does not load it.`,
  remedy: 'Add codex to that list, or remove the list.',
});

export const limitNote = (root: string, limit: 'folders' | 'entries') =>
  `${root} has more than the ${formatNumber(SEARCH_LIMITS[limit])} ${limit} that Codex searches in a root. Any skills past them are unseen.`;
