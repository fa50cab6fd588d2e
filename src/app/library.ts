// The package's entry point. All that it adds to the runtime is this process as the default environment.

import os from 'node:os';
import path from 'node:path';
import type { Result } from '../runtime/model/result.ts';
import { resolveStart } from '../runtime/session/hosts.ts';
import type { Audit, CheckReport, DoctorReport, HostId, SkillInventory } from '../runtime/session/public.ts';
import { Session } from '../runtime/session/session.ts';
import { environmentAt, placeFrom } from './process.ts';

export * from '../runtime/session/public.ts';

export interface ScanOptions {
  /** The agent. By default, as on the command line. */
  host?: HostId;
  /** By default, the working directory. */
  project?: string;
  /** By default, the user's. */
  home?: string;
  /** Maka's workspace. */
  workspace?: string;
  /** By default `process.env`, or none if `home` is given: the XDG variables would lead out of that home. */
  variables?: Readonly<Record<string, string | undefined>>;
}

function orThrow<Value>(result: Result<Value>): Value {
  if (!result.ok) throw new Error(result.message);
  return result.value;
}

async function openSession(options: ScanOptions) {
  const { host, home, project, variables = home === undefined ? undefined : {} } = options;
  const env = environmentAt(orThrow(placeFrom({ home, project, variables, hostOptions: { ...options } })));
  const { start } = orThrow(await resolveStart(env, { host }));
  return { session: new Session(start), host: start.host.id as HostId, from: env.project ?? env.home };
}

/** Finds every skill that an agent would, with its settings as they are now. It writes only skilltop's cache. */
export async function scanSkills(options: ScanOptions = {}): Promise<SkillInventory> {
  const { session, host } = await openSession(options);
  const inventory = await session.run({ kind: 'inventory' });
  return {
    ...inventory,
    host,
    unseen: inventory.unseen.map((unseen) => ({ ...unseen, reason: unseen.code })),
    diagnostics: inventory.diagnostics.map((root) => ({ ...root, reason: root.code })),
  };
}

export interface CheckOptions extends Pick<ScanOptions, 'project'> {
  /** A branch, tag or commit to compare with. */
  base?: string;
  /** In place of the agents that skilltop.yaml lists. */
  hosts?: readonly HostId[];
}

/** Holds a project against its skilltop.yaml, as a teammate with an empty home would get it. */
export async function check({ project, base, hosts }: CheckOptions = {}): Promise<CheckReport> {
  const { session } = await openSession({ project });
  return orThrow(await session.run({ kind: 'check', base, hosts, temporaryFolder: os.tmpdir() }));
}

/** The faults in an agent's library, or in the skills at `paths`, for the agents that those are meant for unless `host` is given. */
export async function doctor(options: ScanOptions & { paths?: readonly string[] } = {}): Promise<DoctorReport> {
  const { session, from } = await openSession(options);
  const paths = options.paths?.map((given) => path.resolve(from, given));
  const { hosts, skillCount, counts } = orThrow(
    await session.run({ kind: 'doctor', paths, hosts: options.host && [options.host] }),
  );
  return {
    hosts: hosts.map(({ id }) => id as HostId),
    skillCount,
    errorCount: counts.error,
    warningCount: counts.warning,
    noteCount: counts.note,
    findings: session.rows({ list: 'doctor' }).items.map((finding) => {
      const { path, line, column, severity, code, message, remedy, repair, ref } = finding;
      const effects = finding.effects.map(({ host, hostLabel: _, ...effect }) => ({ host: host as HostId, ...effect }));
      const byHand = typeof remedy === 'string' ? remedy : undefined;
      return { path, line, column, severity, code, message, remedy: byHand, repair, ref, effects };
    }),
  };
}

/** What skills and plugins can make an agent run, allow or send. A target is an id, a ref, a plugin or a path. */
export async function audit(
  options: ScanOptions & { targets?: readonly string[] } = {},
): Promise<{ hosts: HostId[]; unknown: { host: HostId; message: string }[]; skills: Audit[] }> {
  const { session, from } = await openSession(options);
  const { targets = [], host } = options;
  const { hosts, audits } = orThrow(await session.run({ kind: 'audit', targets, from, hosts: host && [host] }));
  return {
    hosts: hosts.map(({ id }) => id as HostId),
    unknown: hosts.flatMap(({ id, unknown }) => (unknown ? { host: id as HostId, message: unknown } : [])),
    skills: audits,
  };
}
