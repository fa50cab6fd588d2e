import { isUtf8 } from 'node:buffer';
import { type McpServer, ProtocolError, ProtocolErrorCode, ResourceNotFoundError } from '@modelcontextprotocol/server';
import { addressOf } from '../../runtime/catalog/address.ts';
import { purposeOf } from '../../runtime/catalog/compact.ts';
import type { LibraryView } from '../../runtime/catalog/view.ts';
import { modelCandidates } from '../../runtime/serving/catalog.ts';
import { readAddress } from '../../runtime/serving/resources.ts';

const PAGE = 500;
const MARKDOWN = 'text/markdown';

const TEMPLATE = {
  name: 'skill-file',
  uriTemplate: 'skill://{name}@{key}/{+file}',
  description: "A file in a skill's folder. Reading it does not invoke the skill.",
};

/** On the protocol's own handlers, since the SDK's templates would parse the address as a URL and cannot page. */
export function addResources({ server }: McpServer, currentView: () => Promise<LibraryView>): void {
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [TEMPLATE] }));

  server.setRequestHandler('resources/list', async ({ params }) => {
    if (!/^\d+$/.test(params?.cursor ?? '0'))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'Unknown cursor.');
    const start = Number(params?.cursor ?? 0);
    const all = modelCandidates(await currentView());
    const resources = all.slice(start, start + PAGE).map(({ name, skill }) => ({
      uri: addressOf(skill),
      name,
      description: purposeOf(skill.description),
      mimeType: MARKDOWN,
    }));
    return { resources, ...(start + PAGE < all.length && { nextCursor: String(start + PAGE) }) };
  });

  server.setRequestHandler('resources/read', async ({ params: { uri } }) => {
    const read = await readAddress(await currentView(), uri);
    if (!read.ok) throw new ResourceNotFoundError(uri, read.message);
    const bytes = read.value;
    if (!isUtf8(bytes) || bytes.includes(0))
      return { contents: [{ uri, mimeType: 'application/octet-stream', blob: bytes.toString('base64') }] };
    const mimeType = /@\w+\/?$|\.md$/i.test(uri) ? MARKDOWN : 'text/plain';
    return { contents: [{ uri, mimeType, text: bytes.toString() }] };
  });
}
