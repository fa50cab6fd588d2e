// A session for a model. It follows the disk, answers the model's tools, and knows nothing of the protocol.

import { addressOf, parseAddress, purposeOf } from '../catalog/compact.ts';
import type { LibraryView } from '../catalog/view.ts';
import type { PreparedMessage } from '../features/invocation/types.ts';
import type { SkillEvent } from '../features/receipts/events.ts';
import { appendToTrace } from '../features/receipts/events.ts';
import { defaultCatalog, instructionsFor, modelCandidates } from '../features/serving/catalog.ts';
import { type Conversation, conversationStore } from '../features/serving/conversation.ts';
import type { FolderChild, SkillEntry, SkillPage } from '../features/serving/extension.ts';
import {
  catalogUpdate,
  listSkills,
  loadSkill,
  pathNotice,
  type Reply,
  searchSkills,
} from '../features/serving/replies.ts';
import { readAddress, type ServedFile } from '../features/serving/resources.ts';
import { haveSameItems } from '../model/collections.ts';
import { errorMessage, type Result } from '../model/result.ts';
import type { Start } from './data.ts';
import { Following } from './following.ts';
import { knownHost } from './hosts.ts';
import { Library } from './library.ts';

export type ToolCall = { conversation?: string } & (
  | { tool: 'load'; name: string; arguments?: string }
  | { tool: 'search'; query: string; limit?: number }
  | { tool: 'list'; query?: string; paths?: readonly string[] }
);

interface ToolAnswer {
  texts: readonly string[];
  /** For a load. */
  prepared?: PreparedMessage;
  /** For an answer that never reaches the model: the conversation then counts as not having been told. */
  retract(): void;
}

export interface ServingSession {
  /** What the model reads when it connects, with the first catalog. */
  instructions: string;
  call(call: ToolCall, signal: AbortSignal): Promise<ToolAnswer>;
  listResources(start: number, count: number): Promise<{ resources: Resource[]; total: number }>;
  readResource(uri: string): Promise<Result<ServedFile>>;
  listSkills(cursor: string | undefined): Promise<Result<SkillPage>>;
  getSkill(uri: string): Promise<Result<SkillEntry>>;
  readFolder(uri: string): Promise<Result<FolderChild[]>>;
  /** Sets the one listener that hears when a skill that the model may load comes, goes or has its SKILL.md edited. */
  onSkillsChanged(listener: () => void): void;
}

type Resource = { uri: string; name: string; description: string };

export interface ServingOptions {
  keepsTrace: boolean;
  onProblem(message: string): void;
}

async function repliesTo(call: ToolCall, view: LibraryView, conversation: Conversation): Promise<Reply[]> {
  if (call.tool === 'load') return [await loadSkill(view, conversation, call.name, call.arguments)];
  if (call.tool === 'search') return [searchSkills(view, conversation, call.query, call.limit)];
  // First, so that the listing holds the skills that these paths wake.
  const notice = pathNotice(view, conversation, call.paths ?? []);
  return [call.query?.trim() ? searchSkills(view, conversation, call.query) : listSkills(view, conversation), notice];
}

/** It brings the YAML parser, which a server with a warm cache does not otherwise need. */
const loadExtension = () => import('../features/serving/extension.ts');

/** A copy keeps its fingerprint object for as long as it is unchanged. */
const servedFingerprints = (view: LibraryView) => modelCandidates(view).map(({ skill }) => skill.fingerprint);

export async function openServingSession(
  start: Start,
  { keepsTrace, onProblem }: ServingOptions,
): Promise<ServingSession> {
  const env = knownHost(start.host.id).serverEnvironment?.(start.env) ?? start.env;
  let watcher: { listener(): void; seen: LibraryView } | undefined;
  const library: Library = new Library(
    { ...start, env },
    {
      onEvent(event) {
        if (event.type === 'scan failed') onProblem(event.message);
        if (event.type !== 'changed' || !watcher) return;
        if (!haveSameItems(servedFingerprints(watcher.seen), servedFingerprints(library.view))) watcher.listener();
        watcher.seen = library.view;
      },
    },
  );
  const following = new Following(library, { depth: 'head', readsUsage: false });

  /** Looks first for what has changed since the watchers last spoke. */
  async function currentView(checksEverything = false): Promise<LibraryView> {
    await following.catchUp(checksEverything);
    if (!library.isScanned()) throw new Error('The skills could not be scanned.');
    return library.view;
  }

  async function viewFor(uri: string): Promise<LibraryView> {
    const view = await currentView();
    return (await loadExtension()).isScanOutdated(view, uri) ? currentView(true) : view;
  }

  const toldUnfit = new Set<string>();
  let traceFailed = false;
  function record(event: SkillEvent): void {
    try {
      if (keepsTrace) appendToTrace(env, start.host.id, event);
    } catch (error) {
      if (!traceFailed) onProblem(`The trace cannot be written, so calls leave no receipts: ${errorMessage(error)}`);
      traceFailed = true;
    }
  }

  const instructions = instructionsFor(await currentView());
  record(instructions.event);
  const conversationNamed = conversationStore(defaultCatalog(library.view).text);

  return {
    instructions: instructions.text,

    async call(call, signal) {
      const [view, conversation] = [await currentView(), conversationNamed(call.conversation)];
      signal.throwIfAborted();
      const replies = [...(await repliesTo(call, view, conversation)), catalogUpdate(view, conversation)];
      const retract = () => {
        for (const takeBack of replies.flatMap(({ retractions }) => retractions)) takeBack();
      };
      if (signal.aborted) retract();
      signal.throwIfAborted();
      for (const event of replies.flatMap(({ events }) => events)) record(event);
      return { texts: replies.flatMap(({ texts }) => texts), prepared: replies[0]?.prepared, retract };
    },

    async listResources(first, count) {
      const all = modelCandidates(await currentView());
      const resources = all
        .slice(first, first + count)
        .map(({ name, skill }) => ({ uri: addressOf(skill), name, description: purposeOf(skill.description) }));
      return { resources, total: all.length };
    },

    async readResource(uri) {
      if (parseAddress(uri)) return readAddress(await currentView(), uri);
      const { readEntryFile } = await loadExtension();
      const { read, event } = readEntryFile(await viewFor(uri), uri, conversationNamed(undefined).ranking);
      if (event) record(event);
      return read;
    },

    async listSkills(cursor) {
      const { listEntries } = await loadExtension();
      return listEntries(await currentView(cursor === undefined), cursor, ({ ref }, message) => {
        if (!toldUnfit.has(ref)) onProblem(`${ref}: ${message}`);
        toldUnfit.add(ref);
      });
    },

    getSkill: async (uri) => (await loadExtension()).getEntry(await viewFor(uri), uri),
    readFolder: async (uri) => (await loadExtension()).readFolder(await viewFor(uri), uri),

    onSkillsChanged(listener) {
      watcher = { listener, seen: library.view };
    },
  };
}
