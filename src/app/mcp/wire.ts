import { PassThrough } from 'node:stream';
import { type JSONRPCMessage, ProtocolErrorCode, parseJSONRPCMessage } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import split from 'split2';
import { isRecord, setLatest } from '../../runtime/model/collections.ts';
import { jsonOrNothing } from '../../runtime/model/json.ts';

const LINE_LIMIT = { maxLength: 16_000_000, skipOverflow: true };
/** A cancellation follows its call closely, so only the latest calls can still be taken back. */
const MOST_RETRACTABLE = 200;
const LAST_ANSWERS_MS = 10_000;

/**
 * The SDK's transport, with a look at each line before it. Left alone it gives no answer to a malformed call, drops
 * the calls in flight when its input ends, and tells no one of a cancellation that comes after the answer.
 */
export class Wire extends StdioServerTransport {
  readonly #input: PassThrough;
  readonly #unanswered = new Set<unknown>();
  readonly #retractions = new Map<unknown, () => void>();
  #ended = false;

  constructor(input = new PassThrough()) {
    super(input, process.stdout, { maxBufferSize: Number.POSITIVE_INFINITY });
    this.#input = input;
    process.stdin
      .pipe(split('\n', LINE_LIMIT))
      .on('data', (line: string) => line.trim() && this.#receive(line))
      .on('end', () => {
        this.#ended = true;
        this.#endIfAnswered();
        setTimeout(() => input.end(), LAST_ANSWERS_MS);
      });
  }

  /** The client drops an answer that crosses its cancellation, so that answer delivered nothing. */
  ifCancelled(requestId: unknown, retract: () => void): void {
    setLatest(this.#retractions, requestId, retract, MOST_RETRACTABLE);
  }

  /** Resolves when the client has gone and every answer is out. Call it after the SDK has set its own handler. */
  closed(): Promise<void> {
    const { onclose } = this;
    return new Promise((resolve) => {
      this.onclose = () => {
        onclose?.();
        process.stdout.write('', () => resolve());
      };
    });
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    await super.send(message);
    if (!('method' in message)) this.#unanswered.delete(message.id);
    this.#endIfAnswered();
  }

  #receive(line: string): void {
    const json = jsonOrNothing(line);
    let message: JSONRPCMessage;
    try {
      message = parseJSONRPCMessage(json);
    } catch {
      this.#refuse(json);
      return;
    }
    // A subscription is answered only when the connection ends, so the end must not wait for it.
    if ('method' in message && 'id' in message && message.method !== 'subscriptions/listen')
      this.#unanswered.add(message.id);
    else if ('method' in message && message.method === 'notifications/cancelled')
      this.#cancel(message.params?.requestId);
    this.#input.write(`${line.trim()}\n`);
  }

  #refuse(json: unknown): void {
    const id = isRecord(json) && (typeof json.id === 'string' || typeof json.id === 'number') ? json.id : undefined;
    const code = json === undefined ? ProtocolErrorCode.ParseError : ProtocolErrorCode.InvalidRequest;
    this.send({ jsonrpc: '2.0', id, error: { code, message: 'That line is no JSON-RPC message.' } }).catch(() => {});
  }

  #cancel(requestId: unknown): void {
    this.#retractions.get(requestId)?.();
    this.#retractions.delete(requestId);
    this.#unanswered.delete(requestId);
  }

  #endIfAnswered(): void {
    if (this.#ended && this.#unanswered.size === 0) this.#input.end();
  }
}
