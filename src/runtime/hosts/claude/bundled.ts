import { builtInSkill, type FoundSkill } from '../../model/skill.ts';
import type { SkillOwn, TextSize } from './own.ts';
import type { ListingVariable } from './settings-file.ts';

const BUNDLED_SCOPE = 'bundled';

/** In the listing's order, with the width of each whole entry and the offsets of line feeds in its text. */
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

/** Only a claude.ai login has it. */
export const SUBSCRIPTION_SKILL = 'schedule';
/** It comes and goes with the workflows. */
export const WORKFLOW_SKILL = 'workflow-authoring';

/** The variables that each take one skill away. */
export const VARIABLES_AGAINST = new Map<string, ListingVariable>([
  ['loop', 'CLAUDE_CODE_DISABLE_CRON'],
  ['claude-api', 'CLAUDE_CODE_DISABLE_CLAUDE_API_SKILL'],
]);

/** Built-in commands, which compete for room as the user's skills do. */
const UNPROTECTED = new Set(['init', 'security-review']);

/** A project's copy of these is never listed. */
export const RESERVED_IDS = new Set(['claude-api', 'workflow-authoring']);

const BUILT_IN_PLUGINS = new Map([['plugin-authoring', 'cc-plugin-plugin-authoring@builtin']]);

/** Names of the client's own commands, which no skill gets as an alias. */
export const COMMAND_NAMES = `add-dir agents autocompact batch branch btw bug cd clear color compact config context copy
  debug deep-research diff doctor effort exit export fast feedback focus fork goal heapdump help hooks ide insights
  keybindings login logout mcp memory mobile model permissions plan plugin recap release-notes reload-plugins
  reload-skills rename resume rewind sandbox skills status statusline stickers tasks team-onboarding terminal-setup
  theme tui usage verify workflows`.split(/\s+/);

export const isBundled = ({ scope }: FoundSkill) => scope === BUNDLED_SCOPE;

export const bundledRef = (id: string) => `${BUNDLED_SCOPE}:claude:${id}`;

export interface BundledEntry {
  id: string;
  /** Empty where only its name is known. */
  size: TextSize;
  /** The budget never takes its text. */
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
    const own: SkillOwn = { width: size.width, size, isProtected, partOf: BUILT_IN_PLUGINS.get(id) };
    return builtInSkill('claude', id, index, own);
  });
