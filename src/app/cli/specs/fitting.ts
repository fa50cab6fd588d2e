import type { CommandSpec } from '../command.ts';

export const FITTING: readonly CommandSpec[] = [];
