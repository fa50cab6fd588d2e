// Files that stand where a skill should be and hold something else, because git, an editor or the operating system
// put it there. An agent sees only a file without frontmatter, which is true and no help.
import { readStart } from '../disk/files.ts';
import type { Metadata, UnseenProblem } from '../model/skill.ts';
import { excerpt } from '../model/wording.ts';

/** Enough for any signature, and for the target of any link. */
const HEAD_BYTES = 2048;

const damage = (code: string, message: string, remedy: string): UnseenProblem => ({
  code,
  severity: 'warning',
  message,
  remedy,
});

const savedAs = (format: string, remedy = 'Save it again as plain text.') =>
  damage('wrong_format', `It is ${format}, not Markdown.`, remedy);

export const shortcut = (kind: string) =>
  damage(
    'shortcut',
    `It is ${kind}, which only the desktop follows.`,
    'Replace it with a symbolic link, or with what it points to.',
  );

const DOWNLOAD_AGAIN = 'Download the raw file.';

/** Each is matched against the first bytes, read as Latin-1. */
const SIGNATURES: readonly (readonly [start: string | RegExp, problem: UnseenProblem])[] = [
  [
    '\0\x05\x16\x07',
    damage(
      'macos_metadata',
      'It is no skill, but the metadata (AppleDouble) that macOS writes beside a file that it copies or packs.',
      'Remove it.',
    ),
  ],
  [
    /^version https:\/\/git-lfs\.github\.com\/spec\//,
    damage('not_downloaded', 'It is a Git LFS pointer, and its content was never fetched.', 'Run git lfs pull.'),
  ],
  ['book\0\0\0\0mark', shortcut('a Finder alias')],
  ['L\0\0\0\x01\x14\x02\0', shortcut('a Windows shortcut')],
  ['{\\rtf', savedAs('rich text (RTF)', 'Save it again as plain text. In TextEdit, that is Format > Make Plain Text.')],
  ['PK\x03\x04', savedAs('a zip archive or a word processor file', 'Unpack it, or save it again as plain text.')],
  ['\xD0\xCF\x11\xE0', savedAs('a Word document')],
  ['%PDF-', savedAs('a PDF')],
  [/^\s*<(!doctype html|html[\s>])/i, savedAs('a web page (HTML)', DOWNLOAD_AGAIN)],
  [/^404: Not Found\s*$/, savedAs("a server's answer to a download that failed", DOWNLOAD_AGAIN)],
  [
    /^\0+$/,
    damage('not_downloaded', 'It holds only zero bytes, as after a sync or a copy that was cut off.', 'Copy it again.'),
  ],
];

const CODES = new Set(['link_as_text', ...SIGNATURES.map(([, { code }]) => code)]);

export const findDamage = ({ issues }: Pick<Metadata, 'issues'>) => issues.find(({ code }) => CODES.has(code));

/** How Cygwin and SMB shares store a link. Git stores the bare target. */
const STORED_LINK = /^!<symlink>(.+?)\0?$|^XSym\n\d{4}\n[\da-f]{32}\n(.+)\n *$/;
const BARE_TARGET = /^(?:\.\.?\/[^\p{Cc}]*|[\p{L}\p{N}._/-][\p{L}\p{N}._/@+-]*)$/u;

/** Where a file would lead if it were a link. Any single word passes, so the caller decides what is likely. */
export function readLinkText(file: string, read = readStart): string | undefined {
  const { bytes, whole } = read(file, HEAD_BYTES);
  const text = whole ? bytes.toString() : '';
  const stored = STORED_LINK.exec(text);
  return stored ? (stored[1] ?? stored[2]) : BARE_TARGET.exec(text.replace(/\r?\n$/, ''))?.[0];
}

const linkAsText = (target: string) =>
  damage(
    'link_as_text',
    `It was a link to ${excerpt(target, 200)}, and a checkout or a copy without symbolic links turned it into a text file.`,
    'Make it a link again. For git, set core.symlinks to true and check it out anew.',
  );

/** What is wrong with a file, if it holds no Markdown at all. `isTarget` says which paths a link here may have had. */
export function diagnoseDamage(
  file: string,
  isTarget: (target: string) => boolean,
  read = readStart,
): UnseenProblem | undefined {
  const head = read(file, HEAD_BYTES).bytes.toString('latin1');
  const known = SIGNATURES.find(([start]) => (typeof start === 'string' ? head.startsWith(start) : start.test(head)));
  if (known) return known[1];
  const target = readLinkText(file, read);
  return target !== undefined && isTarget(target) ? linkAsText(target) : undefined;
}

export const leadsToFolder = (target: string) =>
  /^\.{0,2}\/|^[^/]+\/(.+\/)?(skills?|commands)(\/|$)|^skills$/.test(target);

/** Puts the true cause in place of all that a host makes of a damaged file. The host's verdict stays. */
export function withTrueCause<Reading extends Metadata>(reading: Reading, file: string, read = readStart): Reading {
  if (reading.issues.length + reading.hints.length === 0) return reading;
  const found = diagnoseDamage(file, (target) => /.\.md$/i.test(target), read);
  if (!found) return reading;
  const severity = reading.valid ? 'warning' : 'error';
  return { ...reading, issues: [{ ...found, severity, field: 'frontmatter', line: 1 }], hints: [] };
}
