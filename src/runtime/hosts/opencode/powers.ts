// What OpenCode runs and sends when the user types a skill's name as a command. The model's own load takes the body as plain text,
// with up to ten file names. The client check covers the command, and the model's load is read from the client's code.
import type { FoundPower } from '../../model/power.ts';
import type { PowerRules } from '../../model/power-rules.ts';
import { findBodyOf, PATH_LIKE } from '../launchers.ts';

const COMMAND = /!`([^`]+)`/g;
const MENTION = /(?<![\w`])@(\.?[^\s`,.]*(?:\.[^\s`,.]+)*)/g;
const WHEN_TYPED = 'when you type it as a command';

export const powers: PowerRules = {
  unknown: 'Its plugins are programs, and are not covered.',
  isOnlyForOwnUsers: true,
  find(source) {
    const { body, at } = findBodyOf(source);
    const commands = Array.from(body.matchAll(COMMAND), ({ 1: text = '', index }): FoundPower => {
      return { kind: 'command', when: 'load', ...at(index), text: text.trim(), detail: WHEN_TYPED };
    });
    const prose = body.replace(COMMAND, (command) => ' '.repeat(command.length));
    const files = Array.from(prose.matchAll(MENTION), ({ 1: text = '', index }): FoundPower => {
      return { kind: 'attachment', when: 'load', ...at(index), text, detail: WHEN_TYPED };
    });
    return [...commands.filter(({ text }) => text), ...files.filter(({ text }) => PATH_LIKE.test(text))];
  },
  // Permissions hide a skill from the model, but its command stays.
  actsWhileOff: true,
  whyNot: (_power, { skill, whyOff }) => (skill?.valid && !skill.shadowedBy ? undefined : whyOff),
};
