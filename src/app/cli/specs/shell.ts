import type { CommandSpec } from '../command.ts';

export const SHELL: readonly CommandSpec[] = [];
