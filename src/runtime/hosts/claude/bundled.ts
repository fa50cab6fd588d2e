// The skills and commands that ship inside Claude Code. skilltop knows the size of their descriptions, but not the
// words.
import { builtInSkill, type FoundSkill } from '../../model/skill.ts';
import type { ListingVariable } from './settings-file.ts';
import type { ClaudeSkillData, TextSize } from './types.ts';

const BUNDLED_SCOPE = 'bundled';

/**
 * In the listing's order: each skill's id, the width of its whole entry, and the offsets of the line feeds in its
 * description.
 */
const WIDTHS: readonly (readonly [id: string, width: number, breaks?: number[]])[] = [
  ['dataviz', 1447],
  ['update-config', 707],
  ['keybindings-help', 248],
  ['code-review', 1075],
  ['simplify', 188],
  ['fewer-permission-prompts', 191],
  ['loop', 344],
  ['schedule', 463],
  ['claude-api', 1184, [104, 817]],
  ['workflow-authoring', 252],
  ['run', 368],
  ['plugin-authoring', 275],
  ['init', 67],
  ['security-review', 90],
];

/** This skill exists only with a claude.ai login. */
export const SUBSCRIPTION_SKILL = 'schedule';
/** This skill exists only while workflows are on. */
export const WORKFLOW_SKILL = 'workflow-authoring';

/** By id, the variable that removes a bundled skill. */
export const DISABLING_VARIABLES = new Map<string, ListingVariable>([
  ['loop', 'CLAUDE_CODE_DISABLE_CRON'],
  ['claude-api', 'CLAUDE_CODE_DISABLE_CLAUDE_API_SKILL'],
]);

/** These are built-in commands, so they can lose their description to the budget, as the user's skills can. */
const UNPROTECTED = new Set(['init', 'security-review']);

/** A project's copy of these is never listed. */
export const RESERVED_IDS = new Set(['claude-api', 'workflow-authoring']);

/** By id, the built-in plugin that a bundled skill belongs to. */
const BUILT_IN_PLUGINS = new Map([['plugin-authoring', 'cc-plugin-plugin-authoring@builtin']]);

/** Names of the client's own commands, which no skill gets as an alias. It has only those that were tried. */
export const COMMAND_NAMES = `add-dir agents autocompact batch branch btw bug cd clear color compact config context copy
  debug deep-research diff doctor effort exit export fast feedback focus fork goal heapdump help hooks ide insights
  keybindings login logout mcp memory mobile model permissions plan plugin recap release-notes reload-plugins
  reload-skills rename resume rewind sandbox skills status statusline stickers tasks team-onboarding terminal-setup
  theme tui usage verify workflows`.split(/\s+/);

export const isBundled = ({ scope }: FoundSkill) => scope === BUNDLED_SCOPE;

export const bundledRef = (id: string) => `${BUNDLED_SCOPE}:claude:${id}`;

export interface BundledEntry {
  id: string;
  /** Zero where only its name is known. */
  size: TextSize;
  /** The budget never takes its description. */
  isProtected: boolean;
  plugin?: string;
}

export const BUNDLED = WIDTHS.map(([id, entryWidth, breaks = []]): BundledEntry => {
  const width = entryWidth - `- ${id}: `.length;
  const size = { width, length: width + breaks.length, breaks };
  return { id, size, isProtected: !UNPROTECTED.has(id), plugin: BUILT_IN_PLUGINS.get(id) };
});

export const bundledSkills = (entries: readonly BundledEntry[]): FoundSkill[] =>
  entries.map(({ id, size, isProtected }, index) => {
    const hostData: ClaudeSkillData = { width: size.width, size, isProtected, partOf: BUILT_IN_PLUGINS.get(id) };
    return builtInSkill('claude', id, index, hostData);
  });

/** Whether a project's skill has an id that the client keeps for a bundled one. */
export const isReserved = ({ scope, id }: FoundSkill) => scope === 'project' && RESERVED_IDS.has(id);
