// The server's resources: the addresses of its catalog, and the MCP Skills extension (SEP-2640).

import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError, type Server } from '@modelcontextprotocol/server';
import { lookup } from 'mrmime';
import * as z from 'zod';
import { type Result, refuse } from '../../runtime/model/result.ts';
import type { ServingSession } from '../../runtime/session/serving.ts';

export const RESOURCE_CAPABILITIES = {
  resources: { listChanged: true },
  extensions: { 'io.modelcontextprotocol/skills': { directoryRead: true } },
};

const PAGE = 500;
const UNKNOWN_CURSOR = refuse('usage', 'Unknown cursor.');

/** The extension requires these in every protocol revision. A skill may be edited or disabled at any moment. */
const RESULT_FIELDS = { resultType: 'complete', ttlMs: 0, cacheScope: 'private' };

const TEMPLATES = [
  {
    name: 'skill-file',
    uriTemplate: 'skill://{name}@{key}/{+file}',
    description: "A file in a skill's folder. Reading it does not invoke the skill.",
  },
  {
    name: 'skills-extension-file',
    uriTemplate: 'skill://{key}/{name}/{+file}',
    description: 'A file that skills/list names.',
  },
];

function mimeTypeOf({ name, isText }: { name: string; isText: boolean }): string {
  // The table would take a file that is only called `json` for JSON, and TypeScript for a video.
  const type = /[^/]\.[^./]+$/.test(name) ? lookup(name) : undefined;
  if (!isText) return type ?? 'application/octet-stream';
  return type && !/^(audio|video)\//.test(type) ? type : 'text/plain';
}

function orInvalidParams<Value>(result: Result<Value>): Value {
  if (!result.ok) throw new ProtocolError(ProtocolErrorCode.InvalidParams, result.message);
  return result.value;
}

/** On the protocol's own handlers, since the SDK's templates would parse the address as a URL and cannot page. */
export function addResources(server: Server, session: ServingSession): void {
  // A client that has listed nothing holds nothing that could go stale.
  const notifyOfChanges = () => session.onSkillsChanged(() => server.sendResourceListChanged().catch(() => {}));

  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: TEMPLATES }));

  server.setRequestHandler('resources/list', async ({ params }) => {
    if (!/^\d+$/.test(params?.cursor ?? '0')) orInvalidParams(UNKNOWN_CURSOR);
    const start = Number(params?.cursor ?? 0);
    const { resources, total } = await session.listResources(start, PAGE);
    notifyOfChanges();
    return {
      resources: resources.map((resource) => ({ ...resource, mimeType: 'text/markdown' })),
      ...(start + PAGE < total && { nextCursor: String(start + PAGE) }),
    };
  });

  server.setRequestHandler('resources/read', async ({ params: { uri } }) => {
    const read = await session.readResource(uri);
    if (!read.ok) throw new ResourceNotFoundError(uri, read.message);
    const { bytes, isText } = read.value;
    const content = isText ? { text: bytes.toString() } : { blob: bytes.toString('base64') };
    return { contents: [{ uri, mimeType: mimeTypeOf(read.value), ...content }] };
  });

  // The SDK's ready-made extension would take over every `skill://` address, and add to the time to start.
  const [uri, cursor] = [z.string(), z.string().optional()];

  server.setRequestHandler('skills/list', { params: z.object({ cursor }) }, async (params) => {
    const page = orInvalidParams(await session.listSkills(params.cursor));
    notifyOfChanges();
    return { ...page, ...RESULT_FIELDS };
  });

  server.setRequestHandler('skills/get', { params: z.object({ uri }) }, async (params) => ({
    skill: orInvalidParams(await session.getSkill(params.uri)),
    ...RESULT_FIELDS,
  }));

  server.setRequestHandler('resources/directory/read', { params: z.object({ uri, cursor }) }, async (params) => {
    // A skill has few enough files for one page.
    if (params.cursor !== undefined) orInvalidParams(UNKNOWN_CURSOR);
    const resources = orInvalidParams(await session.readFolder(params.uri)).map(({ file, ...child }) =>
      file ? { ...child, mimeType: mimeTypeOf(file), size: file.size } : { ...child, mimeType: 'inode/directory' },
    );
    return { resources, ...RESULT_FIELDS };
  });
}
