// How Claude Code finds and parses frontmatter. It never refuses a file: where it cannot read the fields, it has none.
import { describeBytes, LIMITS } from '../../limits.ts';
import type { Problem } from '../../model/problem.ts';
import { diagnoseMissing, diagnoseUnclosed, diagnoseYaml, salvageLabels } from '../../skills/diagnose.ts';
import { lineAt, splitFrontmatter } from '../../skills/frontmatter.ts';
import { parseYamlBlock } from '../../skills/yaml.ts';
import { LABEL } from './places.ts';

export interface Frontmatter {
  fields: Record<string, unknown>;
  lineOf?: ReadonlyMap<string, number>;
  /** Where what the client takes for the body begins. */
  bodyStart: number;
  /** The description that the author meant, where the client loses it. */
  meant?: string;
  issues: Problem[];
  hints: Problem[];
}

const OPENING = /^---[^\S\n]*\n/;
const FENCE = '---';

const warning = (code: string, line: number, message: string): Problem => ({
  code,
  severity: 'warning',
  field: 'frontmatter',
  message,
  line,
});

/** The client still loads such a skill, and says nothing. */
const withoutFields = (
  code: string,
  fault: { message: string; line: number; description?: string },
  bodyStart = 0,
) => ({
  fields: {},
  bodyStart,
  meant: fault.description,
  issues: [warning(code, fault.line, `${fault.message} As it is, ${LABEL} reads none of its fields.`)],
  hints: [],
});

/** The client's one retry: it quotes each top-level value that looks troublesome, and turns tabs into spaces. */
function repaired(yaml: string): string {
  const quoted = yaml.replace(/^([A-Za-z_-]+):[ \t]+(.+)$/gm, (line, key: string, value: string) => {
    const isWhole = /^(["']).*\1$/.test(value) || (/^\[.*\]$/.test(value) && parseYamlBlock(line).ok);
    return !isWhole && /: |^,|[!#%&*>@[\]`{|}]/.test(value) ? `${key}: ${JSON.stringify(value)}` : line;
  });
  return quoted.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
}

function readBlock(yaml: string, bodyStart: number): Frontmatter {
  if (!/^[ \t]*[^#\s]/m.test(yaml)) return { fields: {}, bodyStart, issues: [], hints: [] };
  const block = parseYamlBlock(yaml, { lenient: true });
  if (block.ok) return { ...block, bodyStart, issues: [] };
  const diagnosis = diagnoseYaml(yaml, block.fault);
  const retry = parseYamlBlock(repaired(yaml), { lenient: true });
  if (!retry.ok) return withoutFields('malformed_frontmatter', diagnosis, bodyStart);
  const message = `${diagnosis.message} ${LABEL} repairs this as it reads, and other agents may not.`;
  return {
    ...retry,
    bodyStart,
    issues: [],
    hints: [{ code: 'repaired_yaml', severity: 'warning', message, line: diagnosis.line }],
  };
}

function withoutOpening(bytes: Buffer): Frontmatter {
  const diagnosis = diagnoseMissing(bytes);
  const isPlain = diagnosis.cause === 'absent' && !diagnosis.name && !diagnosis.description;
  if (isPlain) return { fields: {}, bodyStart: 0, issues: [], hints: [] };
  return withoutFields(diagnosis.cause === 'encoding' ? 'unreadable_encoding' : 'misplaced_frontmatter', diagnosis);
}

/** `text` is `bytes` decoded, without a BOM and with line feeds. The block ends at the first `---`, wherever that is. */
export function readFrontmatter(bytes: Buffer, text: string): Frontmatter {
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return withoutOpening(bytes);
  const end = text.indexOf(FENCE, start);
  if (end < 0) return withoutFields('malformed_frontmatter', diagnoseUnclosed(text.slice(start), true));
  const bodyStart = end + FENCE.length;
  if (end > LIMITS.frontmatterBytes) {
    const message = `The frontmatter is over the ${describeBytes(LIMITS.frontmatterBytes)} that skilltop reads, so its entry may differ.`;
    return { fields: {}, bodyStart, issues: [warning('frontmatter_too_long', 1, message)], hints: [] };
  }
  const read = readBlock(text.slice(start, end), bodyStart);
  if (text[end - 1] === '\n') return read;

  const message = `${LABEL} ends the frontmatter at the --- inside this line, and loses the rest. Use another dash there.`;
  const meant = splitFrontmatter(text);
  return {
    ...read,
    meant: meant.kind === 'block' ? salvageLabels(meant.yaml).description : undefined,
    issues: [warning('frontmatter_cut_short', lineAt(text, end), message), ...read.issues],
  };
}
