import type { CommandSpec } from '../command.ts';

export const REPAIRING: readonly CommandSpec[] = [];
