// What Claude Code runs, allows and sends because of a skill or a plugin.
import type { PowerRules } from '../../model/power.ts';
import { lineAt } from '../../scan/frontmatter.ts';

export const powers: PowerRules = {
  manifests: ['.claude-plugin/plugin.json'],
  find({ main, read }) {
    const text = (main && read(main)?.toString()) || '';
    return Array.from(text.matchAll(/(?<=^|\s)!`([^`]+)`/g), ({ 1: command = '', index }) => ({
      kind: 'command',
      when: 'load',
      file: main as string,
      line: lineAt(text, index),
      text: command.trim(),
    }));
  },
};
