// What niwa runs and allows because of a skill. All of it is read from its source, and none was seen in a running client.
import type { FoundPower } from '../../model/power.ts';
import type { PowerRules } from '../../model/power-rules.ts';
import { findBodyOf, findPowersInFields } from '../launchers.ts';
import { CODE } from './metadata.ts';

export const powers: PowerRules = {
  unknown:
    'Its rules are read from its source. Its permission rules, its trust in a project, its Lisp hooks and its plugins are not covered.',
  isOnlyForOwnUsers: true,
  find(source) {
    const file = findBodyOf(source);
    const { body, at } = file;
    const found: FoundPower[] = [];
    const matches = /!(el)?`|^```!/m.test(body) ? body.matchAll(CODE) : [];
    for (const { 1: fence, 2: info = '', 3: block, 4: lisp, 5: inline, index } of matches) {
      const text = (fence === '```' && /^!(el[ \t]*)?$/.test(info) ? block : inline)?.trim();
      const detail = lisp || info.startsWith('!el') ? 'Emacs Lisp' : undefined;
      if (text) found.push({ kind: 'command', when: 'load', ...at(index), text, detail });
    }
    return [...found, ...findPowersInFields(file)];
  },
};
