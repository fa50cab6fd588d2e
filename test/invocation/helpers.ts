import { prepareMessage, prepareToolCall } from '../../src/runtime/features/invocation/prepare.ts';
import { sandbox } from '../support/sandbox.ts';

const OFF = { enabled: false, pinned: false, updatedAt: '2025-03-01T12:00:00.000Z' };

/** Skills by id, each a body or `[fields, body]`. One called `off` is disabled. */
export function skills(bodies, hostId = 'maka') {
  const box = sandbox(hostId);
  for (const [id, given] of Object.entries(bodies)) {
    const [fields, body] = typeof given === 'string' ? [{}, given] : given;
    box.skill(`user:agents:${id}`, fields, body);
  }
  if ('off' in bodies) box.writeState({ schemaVersion: 2, skills: { 'user:agents:off': OFF } });
  return {
    ...box,
    prepare: async (text, skillIds = [], context = {}) =>
      prepareMessage(await box.view(context, 'head'), { text, skillIds }),
    call: async (name, given) => prepareToolCall(await box.view({}, 'head'), name, given),
  };
}

export const order = ({ bodies }) => bodies.map(({ id }) => id);
export const failures = ({ skillInvocation }) =>
  skillInvocation.failed.map(({ request, reason }) => `${request} ${reason}`);
export const userText = ({ sendText }) => sendText.split('</invoked-skill>\n\n').at(-1);
