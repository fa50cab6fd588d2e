import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Setting } from '../../runtime/catalog/view.ts';
import { appendToTrace, type SkillEvent } from '../../runtime/receipts/events.ts';
import { errorMessage } from '../../runtime/result.ts';
import { defaultCatalog, instructionsFor, liveView } from '../../runtime/serving/catalog.ts';
import { conversationStore } from '../../runtime/serving/conversation.ts';
import { addResources } from './resources.ts';
import { addTools } from './tools.ts';
import { Wire } from './wire.ts';

declare const VERSION: string;

interface ServeOptions {
  keepsTrace: boolean;
  onProblem(message: string): void;
}

/** Serves one connection on stdio, and resolves when the client has gone. */
export async function serve(setting: Setting, { keepsTrace, onProblem }: ServeOptions): Promise<void> {
  let traceFailed = false;
  function record(event: SkillEvent): void {
    try {
      if (keepsTrace) appendToTrace(setting.env, setting.host.id, event);
    } catch (error) {
      if (!traceFailed) onProblem(`The trace cannot be written, so calls leave no receipts: ${errorMessage(error)}`);
      traceFailed = true;
    }
  }

  const library = liveView(setting, onProblem);
  const first = await library.current();
  const instructions = instructionsFor(first);
  record(instructions.event);
  const conversation = conversationStore(defaultCatalog(first).text);

  const wire = new Wire();
  // The SDK may ask for a second server, if the client first probes for a newer protocol.
  serveStdio(
    () => {
      const capabilities = { tools: { listChanged: false }, resources: { listChanged: false } };
      const server = new McpServer(
        { name: 'skilltop', version: VERSION },
        { instructions: instructions.text, capabilities },
      );
      addTools(server, { currentView: library.current, conversation, record, wire });
      addResources(server, library.current);
      return server;
    },
    { transport: wire },
  );
  await wire.closed();
}
