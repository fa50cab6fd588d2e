// Files that try the edges of how Gemini CLI reads a skill, beyond those that OpenCode's check has.
import { ODD_SKILLS } from './opencode-files.mjs';

const file = (name, yaml) => `---\nname: ${name}\n${yaml}\n---\nSteps.\n`;
const wide = (name) => `\uFEFF${file(name, 'description: Wide é 🚀')}`;
const utf32 = (text) => Buffer.from(Uint32Array.from(text, (character) => character.codePointAt(0)).buffer);

export const ODD_FILES = [
  ...ODD_SKILLS,
  ...[
    'description: "Use when: asked"\nother: a: b',
    "description: 'One\n  two'\nother: a: b",
    'description: >-\n  One\n  two\n\n  lost\nother: a: b',
    'description: Use when: asked\nnot indented\n# ends it\nlost',
    'description: Use when: asked\n  indented: key\nother: ends it',
    'description: Use when: asked\n  name: inner',
    'metadata:\n  description: Nested\n  other: ends it',
    'DESCRIPTION\t: Loud',
    'description:no space',
    'description: |\n  One\n\n\n\n  far below',
    `description: "$& $1 $$ \${HOME}"`,
    'description: Plain\nhooks: &a [*a]',
    'description: |2\n    Indented\nother: [',
    'description: "',
  ].map((yaml, index) => file(`line-${index}`, yaml)),
  file(String.raw`a\b<c>d*e?f"g|h`, 'description: Each sign goes'),
  file('"it\'s\\ta tab"', 'description: Quoted in the tool'),
  file('case', 'description: Lower'),
  file('CASE', 'description: Upper'),
  Buffer.from(wide('utf-16be'), 'utf16le').swap16(),
  Buffer.from(wide('utf-16-bare').slice(1), 'utf16le'),
  utf32(wide('utf-32le')),
  utf32(wide('utf-32be')).swap32(),
];
