import { builtInSkill, type FoundSkill } from '../../model/skill.ts';
import type { SkillOwn, TextSize } from './own.ts';

const BUNDLED_SCOPE = 'bundled';

/** In the listing's order, with the width of each whole entry and the offsets of line feeds in its text. */
const BUNDLED: readonly (readonly [id: string, width: number, breaks?: number[]])[] = [
  ['dataviz', 1447],
  ['update-config', 707],
  ['keybindings-help', 248],
  ['code-review', 1075],
  ['simplify', 188],
  ['fewer-permission-prompts', 191],
  ['loop', 344],
  ['claude-api', 1184, [104, 817]],
  ['workflow-authoring', 252],
  ['run', 368],
  ['plugin-authoring', 275],
  ['init', 67],
  ['security-review', 90],
];

export const BUNDLED_IDS = BUNDLED.map(([id]) => id);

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

export const isProtected = (skill: FoundSkill) => isBundled(skill) && !UNPROTECTED.has(skill.id);

export const bundledRef = (id: string) => `${BUNDLED_SCOPE}:claude:${id}`;

export const bundledSkills = (renewed: ReadonlyMap<string, TextSize>): FoundSkill[] =>
  BUNDLED.map(([id, entryWidth, breaks = []], index) => {
    const width = entryWidth - `- ${id}: `.length;
    const size = renewed.get(id) ?? { width, length: width + breaks.length, breaks };
    const own: SkillOwn = { width: size.width, size, partOf: BUILT_IN_PLUGINS.get(id) };
    return builtInSkill('claude', id, index, own);
  });
