import { parseYaml } from './yaml-dialect.ts';

const indentOf = (line: string) => line.search(/[^ ]|$/);

/** Codex's second try at frontmatter: it quotes the values that look like the usual slips. Lines keep their places. */
export function quoteSlips(yaml: string): string {
  let blockIndent: number | undefined;
  const lines = yaml.split('\n').map((line) => {
    if (blockIndent !== undefined && (line.trim() === '' || indentOf(line) > blockIndent)) return line;
    blockIndent = undefined;
    const [, key, rest] = /^(\s*[^:\s][^:]*:\s+)(.*)$/s.exec(line) ?? [];
    if (rest === undefined) return line;
    const end = rest.search(/(?:^|\s)#|$/);
    const value = rest.slice(0, end).trimEnd();
    if (/^[|>]/.test(value)) blockIndent = indentOf(line);
    const isSlip = /^[^|>'"]/.test(value) && (/:\s/.test(value) || (/^[[{@`]/.test(value) && !parseYaml(value).ok));
    return isSlip ? `${key}'${value.replaceAll("'", "''")}'${rest.slice(value.length)}` : line;
  });
  return lines.join('\n');
}
