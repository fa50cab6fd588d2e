import { digestOf } from '../disk/digest.ts';
import type { FoundSkill } from '../model/skill.ts';

const KEY_LENGTH = 8;
const SCHEME = 'skill://';

/** A digest of where the copy lies, so that an address never falls to another copy of the same name. */
export const sourceKey = ({ path }: FoundSkill) => digestOf(Buffer.from(path)).slice(-KEY_LENGTH);

// A lone surrogate would make the encoder throw.
const encoded = (id: string) => (/^[\w.-]*$/.test(id) ? id : encodeURIComponent(Buffer.from(id).toString()));

export const addressOf = (skill: FoundSkill) => `${SCHEME}${encoded(skill.id)}@${sourceKey(skill)}`;

/** Without the digest, which is slow to make for thousands of skills. */
export const addressLength = ({ id }: FoundSkill) => SCHEME.length + encoded(id).length + 1 + KEY_LENGTH;

/** `file` is empty for the SKILL.md itself. */
export function parseAddress(address: string): { id: string; key: string; file: string } | undefined {
  const [, id, key, file = ''] = /^skill:\/\/([^@/]+)@([0-9a-f]+)(?:\/(.*))?$/s.exec(address) ?? [];
  try {
    return id && key ? { id: decodeURIComponent(id), key, file: decodeURIComponent(file) } : undefined;
  } catch {
    return undefined;
  }
}
