// Files at the edges of Copilot CLI's rules for frontmatter, by the name of their folder or their own.
import { ODD_FILES } from './library.mjs';

const block = (yaml, body = 'The body.\n') => `---\n${yaml}\n---\n${body}`;
const withField = (line) => block(`description: Plain\n${line}`);
const ofSize = (bytes) => withField('').padEnd(bytes, 'x');

const DESCRIPTIONS = [
  ...[
    '""',
    '"  padded  "',
    '',
    '~',
    'yes',
    '2024-01-01',
    '0x1F',
    '012',
    '1_000',
    '!!str 12',
    '@me',
    '"a\nb"',
    'a\x01b',
  ],
  ...[
    '|\n  a\n  b',
    '|\n  a\n  b\n',
    '|+\n  a\n\n',
    '>\n  a\n  b',
    '>-\n  a',
    '|\n  a\nx: 1',
    `'<a href="b">&amp;'`,
    'a\u2028b',
  ],
  ...[1024, 1025].map((length) => 'x'.repeat(length)),
  ...[512, 513].map((count) => '🚀'.repeat(count)),
];

const FIELDS = [
  ...['', '""', '" x  y "', 'a/b', 'a:b.c_d', '-dash', 'café', '|\n  block', 'n'.repeat(64), 'n'.repeat(65)].map(
    (name) => `name: ${name}`,
  ),
  ...['true', 'True', 'false', '"true"', 'yes', ''].map((flag) => `disable-model-invocation: ${flag}`),
  ...['user-invocable: false', 'user-invocable: "no"', 'argument-hint:', 'argument-hint: [file]', 'argument-hint: 1'],
  ...['', '[1]', '[a, b]', '{a: b}', 'a b'].map((tools) => `allowed-tools: ${tools}`),
  ...['m:\n  a: 1\n  a: 2', '1: a', 'x: !note y', 'x: [a,\nb]', '...', 'license: 5\nmetadata: x'],
];

export const SKILL_FILES = {
  ...ODD_FILES,
  ...Object.fromEntries(DESCRIPTIONS.map((text, index) => [`text-${index}`, block(`description: ${text}`)])),
  ...Object.fromEntries(FIELDS.map((line, index) => [`field-${index}`, withField(line)])),
  'A folder': withField(''),
  _folder: withField(''),
  'crlf-block': block('description: |\n  a\n  b').replaceAll('\n', '\r\n'),
  'from-body': '---\n---\nOne\n\n  # Title\n  Two  \r\nThree\nFour',
  'from-late-body': block('x: 1', `${'# Title\n'.repeat(1000)}Late`),
  'from-long-body': block('x: 1', `${'y'.repeat(1023)}🚀`),
  'no-body': '---\nx: 1\n---',
  'no-mapping': block('- a'),
  merge: block('x: &a {description: Merged}\n<<: *a'),
  'four-dashes': '---\ndescription: Lost\n----\n',
  latin1: Buffer.from(block('description: caf\xE9'), 'latin1'),
  largest: ofSize(2 ** 20),
  'too-large': ofSize(2 ** 20 + 1),
};

export const COMMAND_FILES = {
  'bare.md': '# Title\n\nOne\nTwo\nThree\nFour',
  'renamed.md': withField('name: other'),
  'broken.md': block('description: a: b'),
  'hidden.md': withField('disable-model-invocation: true'),
  'hint.md': withField('argument-hint: [file]'),
  'flag.md': withField('user-invocable: "no"'),
  'blank.md': '',
  '_private.md': 'Lost',
  'with space.md': 'Kept',
  'marked.md': '\uFEFFKept',
  'open.md': '---\ndescription: Lost\n',
  'capitals.MD': 'Kept',
};
