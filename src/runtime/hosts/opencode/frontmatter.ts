import type { YamlFault } from '../../skills/yaml.ts';
import { loadAsJsYaml } from '../js-yaml-dialect.ts';

export type Frontmatter =
  | { kind: 'missing' }
  | { kind: 'unclosed' | 'block'; yaml: string; fields: unknown; fault?: YamlFault; wasMended?: true };

/** Only a language may follow the opening dashes. skilltop reads none but YAML, which includes JSON. */
const OPENING = /^\uFEFF?---[ \t]*(?:ya?ml|json)?[ \t]*\r?(?=\n|$)/i;

/** The block ends at the first line that starts with three dashes, or else with the file. */
function parse(text: string): Frontmatter {
  const opening = OPENING.exec(text)?.[0];
  if (opening === undefined) return { kind: 'missing' };
  const end = text.indexOf('\n---', opening.length);
  const kind = end < 0 ? 'unclosed' : 'block';
  const source = text.slice(opening.length + 1, end < 0 ? undefined : end);
  const yaml = source.replace(/\r(?=\n|$)/g, '');
  const { value: fields, fault } = loadAsJsYaml(3, source);
  return { kind, yaml, fields, fault };
}

/** Makes a literal block of each top-level value that holds a colon and starts with no quote. */
function mended(text: string): string {
  const block = /^---\r?\n([\s\S]*?)\r?\n---/.exec(text)?.[1];
  if (block === undefined) return text;
  const lines = block.split(/\r?\n/).map((line) => {
    const [, key, rest = ''] = /^([a-z_]\w*)\s*:(.*)$/i.exec(line) ?? [];
    const value = rest.trim();
    return value.includes(':') && !/^["']/.test(value) ? `${key}: |-\n  ${value}` : line;
  });
  return `---\n${lines.join('\n')}\n---`;
}

/** As OpenCode reads it: as it stands, and if that fails, once more with colons taken as text. */
export function readFrontmatter(text: string): Frontmatter {
  const first = parse(text);
  if (first.kind === 'missing' || !first.fault) return first;
  const second = parse(mended(text));
  if (second.kind === 'missing' || second.fault) return first;
  return { kind: first.kind, yaml: first.yaml, fields: second.fields, wasMended: true };
}
