import { prepareMessage } from '../../../runtime/invocation/prepare.ts';
import { INVOCATION_LIMITS } from '../../../runtime/invocation/types.ts';
import { ok, refuse } from '../../../runtime/result.ts';
import { loadView, type Run } from '../command.ts';

/** Stops past the limit, which is all that the refusal needs. */
async function readStdin(): Promise<string> {
  let text = '';
  for await (const chunk of process.stdin.setEncoding('utf8')) {
    text += chunk;
    if (text.length > INVOCATION_LIMITS.messageChars + 1) break;
  }
  return text.replace(/^\uFEFF/, '');
}

export const run: Run<{ skill: string[] }> = async ({ setting, args, options }) => {
  const skillIds = options.skill ?? [];
  if (args.length + skillIds.length === 0) return refuse('usage', 'Give the text of the message, or - to read stdin.');
  const text = args.length === 1 && args[0] === '-' ? await readStdin() : args.join(' ');
  const prepared = await prepareMessage(await loadView(setting, 'head'), { text, skillIds });
  const failed = prepared.disposition === 'blocked';
  const causes = prepared.skillInvocation.failed.map(({ reason, message }) => `${reason}: ${message}`);
  return ok({
    json: () => prepared,
    text: prepared.sendText ?? '',
    problems: failed ? [...causes, 'The message is blocked.'] : causes,
    failed,
  });
};
