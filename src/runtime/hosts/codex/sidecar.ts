import fs from 'node:fs';
import { readStart } from '../../files.ts';
import { LIMITS } from '../../limits.ts';
import { errorMessage } from '../../result.ts';
import { describeUtf16 } from '../../settings/store.ts';
import { itemsOf, lineOf, misfitIn, pairAt, parseYaml, type Shape, textOf } from './yaml-dialect.ts';

/** What `agents/openai.yaml` does to its skill. */
export interface Sidecar {
  /** It keeps the skill from the model, and was written at this time. */
  hiddenSince?: number;
  /** The line of a list of products that leaves Codex out. */
  excludedAt?: number;
  /** Why Codex ignores all of it. */
  fault?: string;
}

const texts = (...keys: string[]): Shape => ({ fields: Object.fromEntries(keys.map((key) => [key, 'text'])) });

const SIDECAR: Shape = {
  fields: {
    interface: texts('display_name', 'short_description', 'icon_small', 'icon_large', 'brand_color', 'default_prompt'),
    dependencies: { fields: { tools: [texts('type', 'value', 'description', 'transport', 'command', 'url')] } },
    policy: {
      fields: { allow_implicit_invocation: 'switch', products: [/^(codex|chatgpt|atlas|CODEX|CHATGPT|ATLAS)$/] },
    },
  },
};

export function readSidecar(file: string): Sidecar {
  let bytes: Buffer;
  let written: number;
  try {
    written = fs.statSync(file).mtimeMs;
    bytes = readStart(file, LIMITS.frontmatterBytes).bytes;
  } catch (error) {
    return { fault: errorMessage(error) };
  }
  const parsed = parseYaml(bytes.toString());
  if (!parsed.ok) return { fault: describeUtf16(bytes) ?? `line ${parsed.line} is not valid YAML (${parsed.message})` };
  const misfit = misfitIn(parsed, parsed.document.contents, SIDECAR);
  if (misfit) return { fault: `on line ${misfit.line}, ${misfit.message}` };

  const products = pairAt(parsed, 'policy', 'products');
  const names = itemsOf(parsed, products?.value).map((item) => textOf(parsed, item)?.toLowerCase());
  if (products && names.length > 0 && !names.includes('codex')) return { excludedAt: lineOf(parsed, products) };
  const implicit = textOf(parsed, pairAt(parsed, 'policy', 'allow_implicit_invocation')?.value);
  return implicit?.toLowerCase() === 'false' ? { hiddenSince: written } : {};
}
