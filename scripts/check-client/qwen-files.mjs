// Files that try the edges of how Qwen Code reads a skill or a command, beyond those that Gemini CLI's check has.
import { ODD_FILES } from './gemini-files.mjs';

const file = (name, yaml) => `---\nname: ${name}\n${yaml}\n---\nSteps.\n`;
const BROKEN = 'other: a: b';

export const ODD_SKILLS = [
  ...ODD_FILES,
  ...[
    'description: 4.50',
    `description: 0x10\n${BROKEN}`,
    'description: [a, null, [b, c]]',
    'description: [a: b]',
    'description: {a: b}',
    'description: " "',
    'description: !note Tagged',
    'description: First\ndescription: Last',
    `description: "Say \\"hi\\" to C:\\\\x"\n${BROKEN}`,
    `description:\n  - one\n  - 2\n${BROKEN}`,
    `description:\n  nested text\n${BROKEN}`,
    `description: Kept\ndescription:\n${BROKEN}`,
    `description: null\n${BROKEN}`,
    'description: "\\nOn the second line"\nwhen_to_use: When <asked>',
    'description: Plain\nwhen_to_use: [a]',
    'description: Hidden\ndisable-model-invocation: "true"',
    'description: Shown\ndisable-model-invocation: yes',
    'description: Dormant\npaths: ["*.ts"]',
    `description: Dormant\npaths:\n  - "*.ts"\n${BROKEN}`,
    `description: Listed\npaths:\n- "*.ts"\n${BROKEN}`,
    'description: Listed\npaths: [" ", null]',
    'description: Listed\npaths:\nmodel:\nallowedTools:',
    'description: Refused\npaths: "*.ts"',
    'description: Refused\nallowedTools: Read',
    'description: Refused\nmodel: 4',
    'description: Listed\nallowed-tools: Read\npriority: high\nuser-invocable: false',
    'base: &base {description: Merged}\n<<: *base',
  ].map((yaml, index) => file(`edge-${index}`, yaml)),
  ...['_a', '-a', 'A', 'é:1.0', '数据', '12', 'a b', 'a+b'].map((name) => file(name, 'description: By its name')),
  file('bare-cr', 'description: Old line ends').replaceAll('\n', '\r'),
  file('opening-space', 'description: Lost').replace('---', '--- '),
  file('closing-space', 'description: Lost').replace('\n---', '\n--- '),
];

const command = (yaml) => `---\n${yaml}\n---\nDo it.\n`;

export const COMMANDS = {
  'plain.md': 'Do it.\n',
  'empty-block.md': '---\n---\nDo it.\n',
  'lines.md': command('description: |\n  One & "two"\n  three\nwhen_to_use: Never sent'),
  'git/a:b.md': command('description: Use when: asked'),
  '.hidden/deep/er.md': command('description: Deep'),
  'folder/SKILL.md': command('description: In a file named as a skill'),
  'manual.md': command('description: Hidden\ndisable-model-invocation: true'),
  'quoted.md': command('description: Refused\ndisable-model-invocation: "false"'),
  'hint.md': command('description: Refused\nargument-hint: [file]'),
  'help.md': command('description: Replaces one that is built in'),
  'both.md': command('description: Markdown wins'),
  'both.toml': 'prompt = "Do it."\ndescription = "TOML loses"\n',
  'old.toml': 'prompt = "Do it."\n',
  'no-prompt.toml': 'description = "Refused"\n',
  'broken.toml': 'prompt = \n',
};
