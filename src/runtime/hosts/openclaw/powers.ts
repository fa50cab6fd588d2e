// What OpenClaw runs because of a skill. The model reads the body as plain text, and `allowed-tools` grants nothing.
import type { FoundPower } from '../../model/power.ts';
import type { PowerRules } from '../../model/power-rules.ts';
import { asRecord, asText } from '../../settings/json.ts';
import { commandLine } from '../launchers.ts';
import { parseFrontmatter } from './metadata.ts';

/** For each kind of installer, the fields that may name what it fetches. */
const INSTALLERS = new Map([
  ['brew', ['formula', 'cask']],
  ['node', ['package']],
  ['uv', ['package']],
  ['go', ['module']],
  ['download', ['url']],
]);

export const powers: PowerRules = {
  unknown: "A plugin's code runs inside OpenClaw, and is not covered.",
  find({ main: file, read }) {
    const parsed = parseFrontmatter((file && read(file)?.toString()) || '');
    if (!file || parsed.kind !== 'block' || !parsed.block.ok) return [];
    const { block, text, own } = parsed;
    const at = (key: string) => ({ when: 'on_request', file, line: block.lineOf.get(key) }) as const;
    const found = (Array.isArray(own.install) ? own.install : []).map(asRecord).flatMap((spec): FoundPower | [] => {
      const kind =
        asText(spec.kind ?? spec.type)
          ?.trim()
          .toLowerCase() ?? '';
      const target = INSTALLERS.get(kind)
        ?.map((key) => commandLine(spec, key))
        .find(Boolean);
      const detail = 'when you have OpenClaw install what the skill needs';
      return target ? { kind: 'remote_code', ...at('metadata'), text: `${kind} ${target}`, detail } : [];
    });
    const field = (key: string) => text(key) || text(key.replace('-', '_'));
    const tool = field('command-dispatch').toLowerCase() === 'tool' && field('command-tool');
    const detail = "the skill's slash command calls it directly, without the model";
    return tool ? [...found, { kind: 'grant', ...at('command-dispatch'), text: tool, detail }] : found;
  },
};
