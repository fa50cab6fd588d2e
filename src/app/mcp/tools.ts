import type { CallToolResult, McpServer, ServerContext } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { LibraryView } from '../../runtime/catalog/view.ts';
import type { PreparedMessage } from '../../runtime/invocation/types.ts';
import type { SkillEvent } from '../../runtime/receipts/events.ts';
import type { Conversation } from '../../runtime/serving/conversation.ts';
import {
  catalogUpdate,
  listSkills,
  loadSkill,
  pathNotice,
  type Reply,
  searchSkills,
} from '../../runtime/serving/replies.ts';
import type { Wire } from './wire.ts';

interface Connection {
  currentView(): Promise<LibraryView>;
  conversation(id: string | undefined): Conversation;
  record(event: SkillEvent): void;
  wire: Wire;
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

export function addTools(server: McpServer, connection: Connection): void {
  async function answer(
    { mcpReq }: ServerContext,
    id: string | undefined,
    work: (view: LibraryView, conversation: Conversation) => Promise<Reply[]>,
  ): Promise<CallToolResult> {
    const [view, conversation] = [await connection.currentView(), connection.conversation(id)];
    mcpReq.signal.throwIfAborted();
    const replies = [...(await work(view, conversation)), catalogUpdate(view, conversation)];
    const retract = () => {
      for (const takeBack of replies.flatMap(({ retractions }) => retractions)) takeBack();
    };
    if (mcpReq.signal.aborted) retract();
    mcpReq.signal.throwIfAborted();
    connection.wire.ifCancelled(mcpReq.id, retract);
    for (const event of replies.flatMap(({ events }) => events)) connection.record(event);
    const prepared = replies[0]?.prepared;
    return {
      content: replies.flatMap(({ texts }) => texts).map((text) => ({ type: 'text', text })),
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
    (input, context) =>
      answer(context, input.conversation, async (...now) => [await loadSkill(...now, input.name, input.arguments)]),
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
    (input, context) =>
      answer(context, input.conversation, async (...now) => [searchSkills(...now, input.query, input.limit)]),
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
    (input, context) =>
      answer(context, input.conversation, async (...now) => {
        // First, so that the listing holds the skills that these paths wake.
        const notice = pathNotice(...now, input.paths ?? []);
        return [input.query?.trim() ? searchSkills(...now, input.query) : listSkills(...now), notice];
      }),
  );
}
