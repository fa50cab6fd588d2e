// What a command is given, and what it answers.

import type { Command, Option } from 'commander';
import type { Line } from '../../components/line.ts';
import { visible } from '../../components/text.ts';
import type { JobOptions, Progress } from '../../runtime/model/job.ts';
import { type Result, refuse } from '../../runtime/model/result.ts';
import { ALL_HOSTS } from '../../runtime/model/row.ts';
import type { Overview, Start } from '../../runtime/session/data.ts';
import type { Needs, Session } from '../../runtime/session/session.ts';
import { write } from './output.ts';

export interface CommandSpec {
  usage: string;
  description: string;
  options?: () => Option[];
  hidden?: boolean;
  /** It takes `--host all`, and several hosts with commas between them. */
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
  /** The ids in a `--host` that names several. The session's own is the first. */
  hosts?: readonly string[];
  options: { host?: string; json?: boolean; dryRun?: boolean; yes?: boolean; scope?: string } & Partial<Own>;
}

/** The agents that `--host` names. Nothing where it is left out or says `all`. */
export const namedHosts = ({ start, hosts, options }: Request): readonly string[] | undefined =>
  hosts ?? (options.host === undefined || options.host === ALL_HOSTS ? undefined : [start.host.id]);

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
    const text = visible(total > 0 ? `${step}: ${Math.floor((done / total) * 100)}%` : step);
    // A step of unknown length may not be heard from again.
    if (text === shown || (total > 0 && shown === undefined && Date.now() - startedAt < QUIET_MS)) return;
    shown = text;
    write(process.stderr, CLEAR_LINE + text.slice(0, (process.stderr.columns || 80) - 1));
  }
  try {
    return await work({ onProgress });
  } finally {
    if (shown !== undefined) write(process.stderr, CLEAR_LINE);
  }
}

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** For work that may fetch. git runs apart from the terminal, so ctrl+c must be passed on to it. */
export async function cancellably<Value>(work: (job: JobOptions) => Promise<Result<Value>>): Promise<Result<Value>> {
  const controller = new AbortController();
  const cancel = () => controller.abort();
  for (const signal of ENDING_SIGNALS) process.once(signal, cancel);
  try {
    return await showingProgress((job) => work({ ...job, signal: controller.signal }));
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    return refuse('cancelled', 'Cancelled. Nothing was changed.');
  } finally {
    for (const signal of ENDING_SIGNALS) process.off(signal, cancel);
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
