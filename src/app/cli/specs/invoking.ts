import { InvalidArgumentError, Option } from 'commander';
import type { CommandSpec } from '../command.ts';

function countArgument(text: string): number {
  if (!/^0*[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

export const INVOKING: readonly CommandSpec[] = [
  {
    usage: 'prepare [text...]',
    description: 'The message for the model, with its skills; - reads stdin',
    options: () => [
      new Option('--skill <ref>', 'also request this skill; may be repeated').argParser(
        (ref, earlier: string[] = []) => [...earlier, ref],
      ),
    ],
    load: () => import('../commands/prepare.ts'),
  },
  {
    usage: 'search <query...>',
    description: 'Find skills that the model may load',
    options: () => [new Option('--limit <n>', 'at most this many, up to 8').argParser(countArgument)],
    load: () => import('../commands/search.ts'),
  },
  { usage: 'serve', description: 'The MCP server, on stdio', load: () => import('../commands/serve.ts') },
];
