// What the client records about the user: its state file, and the kind of login.
import fs from 'node:fs';
import { isRecord } from '../../collections.ts';
import type { Environment } from '../../environment.ts';
import { readStart, statOrNothing } from '../../files.ts';
import { jsonOrNothing } from '../../json-lines.ts';
import { fingerprintOf } from '../../skills/fingerprint.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { isSet, type Merged } from './merge.ts';
import { cloudOf } from './model.ts';
import type { Usage } from './own.ts';
import { loginFileOf, stateFileOf } from './places.ts';
import { type ListingVariables, listingVariables } from './settings-file.ts';

/** Above the usual limit, since the state file grows with each project that the client has seen. */
const LARGEST_STATE = 128 * 1024 * 1024;

export interface ClientState {
  usage: Usage[];
  variables: ListingVariables;
  /** The newest version of the client that the user has started in a terminal. */
  version?: string;
}

export const fieldsOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
export const textOf = (value: unknown) => (typeof value === 'string' && value ? value : undefined);

function fieldsIn(file: string): Record<string, unknown> {
  try {
    return fieldsOf(jsonOrNothing(readStart(file, LARGEST_STATE).bytes.toString()));
  } catch {
    // A client that cannot read it has none of its values either.
    return {};
  }
}

function stateOf(fields: Record<string, unknown>): ClientState {
  const usage = Object.entries(fieldsOf(fields.skillUsage)).flatMap(([id, counter]): Usage[] => {
    const { usageCount, lastUsedAt } = fieldsOf(counter);
    return typeof usageCount === 'number' && typeof lastUsedAt === 'number' ? [[id, usageCount, lastUsedAt]] : [];
  });
  return { usage, variables: listingVariables(fieldsOf(fields.env)), version: textOf(fields.lastReleaseNotesSeen) };
}

/** The client rewrites this file all the time, so nothing follows it: each scan takes what is there. */
export function readClientState(env: Environment, scanner: Scanner): ClientState {
  const file = stateFileOf(env);
  const stats = statOrNothing(file, fs.statSync);
  if (!stats) return stateOf({});
  const table = scanner.table<ClientState>(`claude state ${file}`);
  const state = table.through(file, fingerprintOf(stats), () => stateOf(fieldsIn(file)));
  table.save();
  return state;
}

export interface Login {
  /** Whether a new session runs on a claude.ai subscription. Absent where nothing on the disk tells. */
  isSubscriber?: boolean;
  /** Such as `pro` or `max`. */
  plan?: string;
}

/** A key or a cloud provider beats a login. Of the login's file, only the name of the plan is kept. */
export function readLogin(env: Environment, scanner: Scanner, settings: Merged): Login {
  const { variables, hasKeyHelper } = settings;
  if (cloudOf(settings) || hasKeyHelper || isSet(variables.ANTHROPIC_API_KEY) || isSet(variables.ANTHROPIC_AUTH_TOKEN))
    return { isSubscriber: false };
  if (isSet(variables.CLAUDE_CODE_OAUTH_TOKEN)) return { isSubscriber: true };
  const file = loginFileOf(env);
  const login = scanner.tryStat(file) && fieldsIn(file).claudeAiOauth;
  return isRecord(login) ? { isSubscriber: true, plan: textOf(login.subscriptionType) } : {};
}
