import type { CommandSpec } from '../command.ts';

export const LIFECYCLE: readonly CommandSpec[] = [];
