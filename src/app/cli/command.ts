import type { Command, Option } from 'commander';
import type { Line } from '../../components/line.ts';
import { type LibraryView, type Setting, viewOf } from '../../runtime/catalog/view.ts';
import type { Result } from '../../runtime/result.ts';
import { type ScanDepth, Scanner } from '../../runtime/skills/scanner.ts';

export interface CommandSpec {
  usage: string;
  description: string;
  options?: () => Option[];
  hidden?: boolean;
  /** It takes `--host all`. */
  forAllHosts?: boolean;
  /** Whether it is asked to plan a change from what it sees, so that a dead writer's change must be settled first. */
  writes?(options: Record<string, unknown>, args: readonly string[]): unknown;
  /** On demand, so that each command loads only its own code. */
  load(): Promise<{ run: Run }>;
}

export interface Request<Own = object> {
  /** The command's name. */
  name: string;
  program: Command;
  setting: Setting;
  args: readonly string[];
  options: { host?: string; json?: boolean; dryRun?: boolean; scope?: string } & Partial<Own>;
}

/** A command's result in both its forms. Only the one that is asked for is made. */
export interface Report {
  json(): object;
  lines(width: number): Iterable<Line> | Promise<Iterable<Line>>;
  /** For stderr. */
  problems?: readonly string[];
  failed?: boolean;
}

/** `text` is for a model, so a pipe gets it exactly. */
export type Answer = Report | (Omit<Report, 'lines'> & { text: string });

/** `Own` names the command's own options. */
export type Run<Own = object> = (request: Request<Own>) => Promise<Result<Answer>>;

/** The reasons that mean that the command line itself is wrong. */
export const USAGE_REASONS = ['usage', 'bad_filter'];

export async function loadView(setting: Setting, depth: ScanDepth): Promise<LibraryView> {
  return viewOf(setting, await setting.host.discover(setting.env, new Scanner(setting.env), depth));
}
