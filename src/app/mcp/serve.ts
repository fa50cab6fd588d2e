// The MCP server: the protocol's side of a serving session.

import { isUtf8 } from 'node:buffer';
import {
  type CallToolResult,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import type { Start } from '../../runtime/session/data.ts';
import type { PreparedMessage } from '../../runtime/session/messages.ts';
import type { ServingOptions, ServingSession, ToolCall } from '../../runtime/session/serving.ts';
import { openServingSession } from '../../runtime/session/serving.ts';
import { Wire } from './wire.ts';

declare const VERSION: string;

/** Serves one connection on stdio, and resolves when the client has gone. */
export async function serve(start: Start, options: ServingOptions): Promise<void> {
  const session = await openServingSession(start, options);
  const wire = new Wire();
  // The SDK may ask for a second server, if the client first probes for a newer protocol.
  serveStdio(
    () => {
      const capabilities = { tools: { listChanged: false }, resources: { listChanged: false } };
      const server = new McpServer(
        { name: 'skilltop', version: VERSION },
        { instructions: session.instructions, capabilities },
      );
      addTools(server, session, wire);
      addResources(server, session);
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

const PAGE = 500;
const MARKDOWN = 'text/markdown';

const TEMPLATE = {
  name: 'skill-file',
  uriTemplate: 'skill://{name}@{key}/{+file}',
  description: "A file in a skill's folder. Reading it does not invoke the skill.",
};

/** On the protocol's own handlers, since the SDK's templates would parse the address as a URL and cannot page. */
function addResources({ server }: McpServer, session: ServingSession): void {
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [TEMPLATE] }));

  server.setRequestHandler('resources/list', async ({ params }) => {
    if (!/^\d+$/.test(params?.cursor ?? '0'))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'Unknown cursor.');
    const start = Number(params?.cursor ?? 0);
    const { resources, total } = await session.listResources(start, PAGE);
    return {
      resources: resources.map((resource) => ({ ...resource, mimeType: MARKDOWN })),
      ...(start + PAGE < total && { nextCursor: String(start + PAGE) }),
    };
  });

  server.setRequestHandler('resources/read', async ({ params: { uri } }) => {
    const read = await session.readResource(uri);
    if (!read.ok) throw new ResourceNotFoundError(uri, read.message);
    const bytes = read.value;
    if (!isUtf8(bytes) || bytes.includes(0))
      return { contents: [{ uri, mimeType: 'application/octet-stream', blob: bytes.toString('base64') }] };
    const mimeType = /@\w+\/?$|\.md$/i.test(uri) ? MARKDOWN : 'text/plain';
    return { contents: [{ uri, mimeType, text: bytes.toString() }] };
  });
}
