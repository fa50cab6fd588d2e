// How OpenClaw reads frontmatter: as YAML, with a second try in which a line of free text is quoted.
import type { ReadStart } from '../../disk/files.ts';
import { isRecord } from '../../model/collections.ts';
import { valueAt } from '../../model/json.ts';
import type { Metadata } from '../../model/skill.ts';
import { diagnoseMissing, diagnoseUnclosed, diagnoseYaml } from '../../scan/diagnose.ts';
import { isYes, readHead, splitFrontmatter, traitsOf } from '../../scan/frontmatter.ts';
import {
  buildMetadata,
  findMiswrittenFields,
  ignoredFieldHints,
  invalidMetadata,
  missingField,
} from '../../scan/reader.ts';
import { FIRST_BLOCK_LINE, parseYamlBlock, type YamlBlock } from '../../scan/yaml.ts';
import { asText } from '../../settings/json.ts';
import { parseJson5 } from '../../settings/json5.ts';
import { namesIn } from './config.ts';
import type { Gates } from './gates.ts';
import { LABEL } from './outline.ts';

export interface OpenClawMetadata extends Metadata {
  /** What the settings call it, where that is not its name. */
  skillKey?: string;
  isHidden?: true;
  gates?: Gates;
}

const HIDES = 'disable-model-invocation';
const FREE_TEXT = /^(["']?)(description|read_when|summary)\1:\s*(\S.*?)\s*$/;
const BLOCK_MARK = /^[|>]([1-9][+-]?|[+-][1-9]?)?$/;

const unquoted = (text: string) => /^(["'])(.*)\1$/.exec(text)?.[2] ?? text;

/** The block with the line at fault quoted, if OpenClaw takes that line for free text. */
function quoteFreeText(yaml: string, line: number): string | undefined {
  const lines = yaml.split('\n');
  const [, , key, value = ''] = FREE_TEXT.exec(lines[line - FIRST_BLOCK_LINE] ?? '') ?? [];
  if (!key || BLOCK_MARK.test(value) || (key !== 'description' && !/^[^"'[{].*: /.test(value))) return undefined;
  return lines.with(line - FIRST_BLOCK_LINE, `${key}: ${JSON.stringify(unquoted(value))}`).join('\n');
}

function parseWithRepair(yaml: string, triesLeft = 3): YamlBlock {
  const block = parseYamlBlock(yaml, { allowAliases: true, allowWarnings: true });
  const repaired = block.ok || triesLeft === 0 ? undefined : quoteFreeText(yaml, block.fault.line);
  if (block.ok || repaired === undefined) return block;
  const again = parseWithRepair(repaired, triesLeft - 1);
  if (!again.ok) return again.fault.line === block.fault.line + 1 ? block : again;
  const { message, line } = diagnoseYaml(yaml, block.fault);
  const hint = `${LABEL} takes this line as plain text, and other agents may skip the skill. ${message}`;
  return { ...again, hints: [{ code: 'repaired_yaml', severity: 'warning', message: hint, line }, ...again.hints] };
}

/** The frontmatter of a file, with each field as the text that OpenClaw makes of it. */
export function parseFrontmatter(file: string) {
  const split = splitFrontmatter(file.replace(/\r\n?/g, '\n'));
  if (split.kind !== 'block') return split;
  const { yaml } = split;
  const block = parseWithRepair(yaml);
  function text(key: string): string {
    const value = block.ok ? valueAt(block.fields, [key]) : undefined;
    if (value !== undefined && typeof value !== 'object') return String(value).trim();
    // Of a null, and of a list or mapping with a colon on the key's line, it takes that line as it is written.
    const line = new RegExp(`^${key}:[ \\t]*(\\S.*?)\\s*$`, 'm').exec(yaml)?.[1] ?? '';
    return !value || line.includes(':') ? unquoted(line).trim() : JSON.stringify(value);
  }
  const metadata = parseJson5(text('metadata'));
  const own = ['openclaw', 'clawdbot'].map((key) => valueAt(metadata.ok && metadata.value, [key])).find(isRecord);
  return { ...split, block, text, own: own ?? {} };
}

export const listIn = (value: unknown) => namesIn(typeof value === 'string' ? value.split(',') : value) ?? [];

function gatesIn({ os, always, requires, primaryEnv }: Record<string, unknown>): Gates | undefined {
  const required = ['bins', 'anyBins', 'env', 'config'].map((key) => [
    key,
    always !== true && valueAt(requires, [key]),
  ]);
  const lists = [['os', os], ...required].flatMap(([key, value]) => (listIn(value)[0] ? [[key, listIn(value)]] : []));
  return lists.length > 0 ? { ...Object.fromEntries(lists), primaryEnv: asText(primaryEnv) } : undefined;
}

export function readMetadata(file: string, read: ReadStart): OpenClawMetadata {
  const { bytes, whole } = readHead(file, read);
  const parsed = parseFrontmatter(bytes.toString());
  if (parsed.kind === 'missing') return invalidMetadata('missing_frontmatter', diagnoseMissing(bytes));
  if (parsed.kind === 'unclosed') return invalidMetadata('malformed_frontmatter', diagnoseUnclosed(parsed.yaml, whole));
  const { yaml, block, text, own } = parsed;
  if (!block.ok) return invalidMetadata('malformed_frontmatter', diagnoseYaml(yaml, block.fault));

  const { fields, lineOf } = block;
  const labels = { name: text('name'), description: text('description') };
  const missing = missingField(LABEL, 'description', lineOf.get('description'));
  const traits = traitsOf(fields);
  const hints = [
    ...block.hints,
    ...findMiswrittenFields(LABEL, { description: '', [HIDES]: 'the model is offered the skill' }, fields, lineOf),
    ...ignoredFieldHints(LABEL, yaml, { paths: traits?.paths }),
  ];
  return {
    ...buildMetadata(labels, fields, labels.description ? [] : [missing], hints, traits),
    skillKey: asText(own.skillKey),
    isHidden: isYes(text(HIDES)) || undefined,
    gates: gatesIn(own),
  };
}
