// The agents that skilltop knows. A description runs only when its agent is first asked for, so one that the user does
// not have costs no more than its outline.
import type { Host, HostOutline } from '../model/host.ts';
import defer * as claude from './claude/index.ts';
import { outline as claudeOutline } from './claude/outline.ts';
import defer * as codex from './codex/index.ts';
import { outline as codexOutline } from './codex/outline.ts';
import defer * as copilot from './copilot/index.ts';
import { outline as copilotOutline } from './copilot/outline.ts';
import defer * as gemini from './gemini/index.ts';
import { outline as geminiOutline } from './gemini/outline.ts';
import defer * as maka from './maka/index.ts';
import { outline as makaOutline } from './maka/outline.ts';
import defer * as mevedel from './mevedel/index.ts';
import { outline as mevedelOutline } from './mevedel/outline.ts';
import defer * as openclaw from './openclaw/index.ts';
import { outline as openclawOutline } from './openclaw/outline.ts';
import defer * as opencode from './opencode/index.ts';
import { outline as opencodeOutline } from './opencode/outline.ts';
import defer * as pi from './pi/index.ts';
import { outline as piOutline } from './pi/outline.ts';
import defer * as qwen from './qwen/index.ts';
import { outline as qwenOutline } from './qwen/outline.ts';

export interface KnownHost extends HostOutline {
  load(): Host;
}

/** In the order in which they are detected. */
export const HOSTS: readonly KnownHost[] = [
  { ...makaOutline, load: () => maka.maka },
  { ...claudeOutline, load: () => claude.claude },
  { ...codexOutline, load: () => codex.codex },
  { ...geminiOutline, load: () => gemini.gemini },
  { ...opencodeOutline, load: () => opencode.opencode },
  { ...mevedelOutline, load: () => mevedel.mevedel },
  { ...copilotOutline, load: () => copilot.copilot },
  { ...piOutline, load: () => pi.pi },
  { ...openclawOutline, load: () => openclaw.openclaw },
  { ...qwenOutline, load: () => qwen.qwen },
];

/** As the user reads and types them. */
export const HOST_NAMES = HOSTS.map(({ id, shortName = id }) => shortName);

/** By its id or its short name. */
export const findHost = (name: string) => HOSTS.find(({ id, shortName }) => id === name || shortName === name);

export const hostById = (id: string) => findHost(id)?.load();

export const loadAllHosts = () => HOSTS.map((host) => host.load());

/**
 * The agents for which files are checked when nothing shows whom they are meant for. The others reject skills that the
 * standard allows, or are new to skilltop, and a team's check must not start to fail for an agent that nobody there uses.
 */
export const loadDefaultHosts = () =>
  HOSTS.filter(({ id }) => ['maka', 'claude', 'codex', 'gemini', 'opencode'].includes(id)).map((host) => host.load());
