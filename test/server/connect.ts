import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { CLI } from '../support/built.mjs';

/** The SDK's own client, on the built server in a sandbox. */
export async function connect({ launch }, args = [], options = {}) {
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(
    new StdioClientTransport({
      ...launch,
      command: process.execPath,
      args: [CLI, ...launch.args, ...args, 'serve'],
      stderr: 'ignore',
    }),
  );
  onTestFinished(() => client.close());
  const call = (name, input = {}, options = undefined) => client.callTool({ name, arguments: input }, options);
  return {
    client,
    call,
    /** The text blocks of a tool's result. */
    texts: async (name, input) => (await call(name, input)).content.map(({ text }) => text),
    read: async (uri) => (await client.readResource({ uri })).contents[0],
    addressOf: async (name) => (await client.listResources()).resources.find((resource) => resource.name === name).uri,
  };
}
