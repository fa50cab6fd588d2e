// The MCP server: the protocol's side of a serving session.

import { type CallToolResult, McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import type { Start } from '../../runtime/session/data.ts';
import type { PreparedMessage } from '../../runtime/session/messages.ts';
import type { ServingOptions, ServingSession, ToolCall } from '../../runtime/session/serving.ts';
import { openServingSession } from '../../runtime/session/serving.ts';
import { addResources, RESOURCE_CAPABILITIES } from './resources.ts';
import { Wire } from './wire.ts';

declare const VERSION: string;

/** Serves one connection on stdio, and resolves when the client has gone. */
export async function serve(start: Start, options: ServingOptions): Promise<void> {
  const session = await openServingSession(start, options);
  const wire = new Wire();
  // The SDK may ask for a second server, if the client first probes for a newer protocol.
  serveStdio(
    () => {
      const capabilities = { tools: { listChanged: false }, ...RESOURCE_CAPABILITIES };
      const server = new McpServer(
        { name: 'skilltop', version: VERSION },
        { instructions: session.instructions, capabilities },
      );
      addTools(server, session, wire);
      addResources(server.server, session);
      return server;
    },
    { transport: wire },
  );
  await wire.closed();
}

const annotations = { readOnlyHint: true, openWorldHint: false };
// Otherwise Claude Code shows the model only a tool's name until it searches for the tool.
const _meta = { 'anthropic/alwaysLoad': true };

const conversation = z
  .string()
  .max(256)
  .optional()
  .describe('Names your conversation, if several share this connection');
const query = z.string().describe('What you want to do, or the name of a skill');

/** For the host's eyes. Not `structuredContent`, which some clients would give the model in place of the text. */
const hostData = ({ policy, bodies, skillInvocation }: PreparedMessage) => ({
  'skilltop/invocation': { policy, bodies: bodies.map(({ text: _, ...body }) => body), ...skillInvocation },
});

function addTools(server: McpServer, session: ServingSession, wire: Wire): void {
  async function answer({ mcpReq }: ServerContext, call: ToolCall): Promise<CallToolResult> {
    const { texts, prepared, retract } = await session.call(call, mcpReq.signal);
    if (mcpReq.signal.aborted) retract();
    else wire.ifCancelled(mcpReq.id, retract);
    return {
      content: texts.map((text) => ({ type: 'text', text })),
      ...(prepared && { isError: prepared.disposition === 'blocked', _meta: hostData(prepared) }),
    };
  }

  server.registerTool(
    'Skill',
    {
      description:
        'Invoke a skill: load its instructions, and those of the skills that it requires. It works for any enabled skill, listed or not.',
      inputSchema: z.object({
        name: z.string().describe('A name from the catalog, or a ref from a search'),
        arguments: z.string().optional().describe('Arguments for the skill'),
        conversation,
      }),
      annotations,
      _meta,
    },
    (input, context) => answer(context, { tool: 'load', ...input }),
  );

  server.registerTool(
    'SkillSearch',
    {
      description:
        'Search the names and descriptions of all skills, also those that the catalog leaves out. It loads nothing.',
      inputSchema: z.object({
        query,
        limit: z.int().min(1).optional().describe('At most this many, up to 8'),
        conversation,
      }),
      annotations,
      _meta,
    },
    (input, context) => answer(context, { tool: 'search', ...input }),
  );

  server.registerTool(
    'ListSkills',
    {
      description:
        'List the skills, one line each, or search them with a query. Give the paths that you work on to hear of skills meant for those files. It loads nothing.',
      inputSchema: z.object({
        query: query.optional(),
        paths: z.array(z.string().max(4096)).max(1000).optional().describe('Files that you are working on'),
        conversation,
      }),
      annotations,
      _meta,
    },
    (input, context) => answer(context, { tool: 'list', ...input }),
  );
}
