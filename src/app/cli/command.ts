// What a command is given, and what it answers.

import type { Command, Option } from 'commander';
import type { Line } from '../../components/line.ts';
import type { JobOptions, Progress } from '../../runtime/model/job.ts';
import type { Result } from '../../runtime/model/result.ts';
import type { Overview, Start } from '../../runtime/session/data.ts';
import type { Needs, Session } from '../../runtime/session/session.ts';
import { write } from './output.ts';

export interface CommandSpec {
  usage: string;
  description: string;
  options?: () => Option[];
  hidden?: boolean;
  /** It takes `--host all`. */
  forAllHosts?: boolean;
  /** Whether it is asked to plan a change from what it sees, so that a change that a crash cut off must be taken back first. */
  writes?(options: Record<string, unknown>, args: readonly string[]): unknown;
  /** On demand, so that each command loads only its own code. */
  load(): Promise<Run>;
}

export interface Request<Own = object> {
  /** The command's name. */
  name: string;
  program: Command;
  start: Start;
  session: Session;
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

const QUIET_MS = 300;
const CLEAR_LINE = '\r\x1b[K';

/** For work that may read an agent's records of use. If that takes long, a terminal shows how far it has come. */
export async function showingProgress<Value>(work: (job: JobOptions) => Promise<Value>): Promise<Value> {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return work({});
  const startedAt = Date.now();
  let shown: string | undefined;
  function onProgress({ step, done, total }: Progress) {
    const text = `${step}: ${Math.floor((done / total) * 100)}%`;
    if (text === shown || Date.now() - startedAt < QUIET_MS) return;
    shown = text;
    write(process.stderr, CLEAR_LINE + text);
  }
  try {
    return await work({ onProgress });
  } finally {
    if (shown !== undefined) write(process.stderr, CLEAR_LINE);
  }
}

/** For a command that needs usage, or has a filter. */
export const scanFor = ({ session }: Request, needs: Needs) => showingProgress((job) => session.scan(needs, job));

/** With no filter and no required usage, a scan cannot be refused. */
export async function scan({ session }: Request, needs: Pick<Needs, 'bodies'> = {}): Promise<Overview> {
  const scanned = await session.scan(needs);
  if (!scanned.ok) throw new Error(scanned.message);
  return scanned.value;
}
