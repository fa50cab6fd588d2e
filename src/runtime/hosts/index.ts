import type { Host } from '../model/host.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { gemini } from './gemini/index.ts';
import { maka } from './maka/index.ts';
import { mevedel } from './mevedel/index.ts';
import { opencode } from './opencode/index.ts';

/** In the order in which they are detected. */
export const HOSTS: readonly Host[] = [maka, claude, codex, gemini, opencode, mevedel];

export const hostById = (id: string) => HOSTS.find((host) => host.id === id);
