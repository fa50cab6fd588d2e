import { PassThrough } from 'node:stream';
import { type JSONRPCMessage, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

/** A cancellation follows its call closely, so only the latest calls can still be taken back. */
const MOST_RETRACTABLE = 200;
const LAST_ANSWERS_MS = 10_000;

/** The SDK's transport, with what it does not tell a handler: that a call was cancelled after its answer left. */
export class Wire extends StdioServerTransport {
  readonly #input: PassThrough;
  readonly #unanswered = new Set<unknown>();
  readonly #retractions = new Map<unknown, () => void>();

  constructor(input = new PassThrough()) {
    super(input, process.stdout);
    this.#input = input;
  }

  /** The client drops an answer that crosses its cancellation, so that answer delivered nothing. */
  ifCancelled(requestId: unknown, retract: () => void): void {
    this.#retractions.set(requestId, retract);
    if (this.#retractions.size > MOST_RETRACTABLE) this.#retractions.delete(this.#retractions.keys().next().value);
  }

  /** Call it once the SDK has set its handlers. Resolves when the connection has closed. */
  observe(): Promise<void> {
    const { onmessage, onclose } = this;
    this.onmessage = (message) => {
      if ('method' in message && 'id' in message) this.#unanswered.add(message.id);
      else if ('method' in message && message.method === 'notifications/cancelled')
        this.#cancel(message.params?.requestId);
      onmessage?.(message);
    };
    this.onerror = () => {
      const error = {
        code: ProtocolErrorCode.InvalidRequest,
        message: 'That is no JSON-RPC message of at most 10 MB.',
      };
      this.send({ jsonrpc: '2.0', error }).catch(() => {});
    };
    // The SDK drops the calls in flight when its input ends, so that is put off until they are answered.
    process.stdin.pipe(this.#input, { end: false });
    process.stdin.on('end', () => {
      setImmediate(() => this.#endIfAnswered());
      setTimeout(() => this.#input.end(), LAST_ANSWERS_MS);
    });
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

  #cancel(requestId: unknown): void {
    this.#retractions.get(requestId)?.();
    this.#retractions.delete(requestId);
    this.#unanswered.delete(requestId);
  }

  #endIfAnswered(): void {
    if (process.stdin.readableEnded && this.#unanswered.size === 0) this.#input.end();
  }
}
