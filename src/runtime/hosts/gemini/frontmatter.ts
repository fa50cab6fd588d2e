// Gemini CLI reads frontmatter as YAML, and where that gives no name and description as text, line by line.
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { isRecord } from '../../collections.ts';
import type { Labels } from '../../skills/diagnose.ts';
import { loadAsJsYaml } from '../js-yaml-dialect.ts';

function decodeUtf32(bytes: Buffer, isLittleEndian: boolean): string {
  return Array.from({ length: Math.floor(bytes.length / 4) }, (_, at) => {
    const point = isLittleEndian ? bytes.readUInt32LE(4 * at) : bytes.readUInt32BE(4 * at);
    return point <= 0x10ffff ? String.fromCodePoint(point) : '\uFFFD';
  }).join('');
}

/** Only a BOM makes it anything but UTF-8, and then `encoding` says what. */
export function decode(bytes: Buffer): { text: string; encoding?: string } {
  const mark = bytes.toString('hex', 0, 4);
  if (mark === 'fffe0000' || mark === '0000feff')
    return { text: decodeUtf32(bytes, mark === 'fffe0000'), encoding: 'UTF-32' };
  return {
    text: legacyHookDecode(bytes, 'utf-8'),
    encoding: getBOMEncoding(bytes)?.startsWith('utf-16') ? 'UTF-16' : undefined,
  };
}

/** Empty for anything but a valid mapping. */
export function yamlFields(yaml: string): Record<string, unknown> {
  const { value } = loadAsJsYaml(4, yaml);
  return isRecord(value) ? value : {};
}

const LABEL_LINE = /^([ \t]*)(name|description)[ \t]*:(.*)/is;
const KEY_LINE = /^([ \t]*)[\w-]+[ \t]*:/;
const BLANK_OR_COMMENT = /^[ \t]*(#|$)/;
const BLOCK_MARK = /^[>|][-+]?$/;

const unquoted = (value: string) => /^(["'])(.*)\1$/s.exec(value)?.[2] ?? value;

/** A description runs on to a blank line, a comment, or a key that is indented no further. The last of each counts. */
export function labelsByLine(yaml: string): Partial<Labels> {
  let name: string | undefined;
  let description: string[] | undefined;
  let openAt: number | undefined;
  for (const line of yaml.split('\n')) {
    const [, indent = '', key, rest = ''] = LABEL_LINE.exec(line) ?? [];
    const value = rest.trim();
    if (key?.toLowerCase() === 'name') [name, openAt] = [value, undefined];
    else if (key) [description, openAt] = [BLOCK_MARK.test(value) ? [] : [value], indent.length];
    else if (openAt === undefined) continue;
    else if (BLANK_OR_COMMENT.test(line) || (KEY_LINE.exec(line)?.[1]?.length ?? Infinity) <= openAt)
      openAt = undefined;
    else description?.push(line.trim());
  }
  return { name: name && unquoted(name), description: description && unquoted(description.filter(Boolean).join(' ')) };
}
