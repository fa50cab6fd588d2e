// A model on loopback that speaks OpenAI's chat completions. It records each request, and answers from a script.
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';

const DONE = { content: 'Done.' };

/** A reply in which the model calls one tool. */
export const toolCall = (name, input) => ({
  tool_calls: [{ index: 0, id: 'call-1', type: 'function', function: { name, arguments: JSON.stringify(input) } }],
});

/** The text of a message, whether its content is a string or a list of parts. */
export const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : (content ?? '');

function answer(response, { stream }, reply) {
  const message = { role: 'assistant', ...reply };
  const finish_reason = reply.tool_calls ? 'tool_calls' : 'stop';
  const choice = { index: 0, [stream ? 'delta' : 'message']: message, finish_reason };
  const body = JSON.stringify({ id: 'reply', model: 'm', created: 0, choices: [choice] });
  response.setHeader('content-type', stream ? 'text/event-stream' : 'application/json');
  response.end(stream ? `data: ${body}\n\ndata: [DONE]\n\n` : body);
}

export async function startModel() {
  let [requests, replies] = [[], []];
  const server = http.createServer(async (request, response) => {
    const body = await text(request);
    if (!request.url.endsWith('/chat/completions')) return response.writeHead(404).end();
    requests.push(JSON.parse(body));
    answer(response, requests.at(-1), replies.shift() ?? DONE);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Gives the requests that arrive during `run`. The first are answered with `scripted`, and the rest with a word. */
    async record(run, scripted = []) {
      [requests, replies] = [[], [...scripted]];
      await run();
      return requests;
    },
  };
}
