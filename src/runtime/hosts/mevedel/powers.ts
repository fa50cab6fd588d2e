// What niwa runs and allows because of a skill. All of it is read from its source, and none was seen in a running client.
import type { FoundPower } from '../../model/power.ts';
import type { PowerRules } from '../../model/power-rules.ts';
import { parseYamlBlock } from '../../scan/yaml.ts';
import { findBodyOf, listHooks, toolsIn } from '../launchers.ts';
import { CODE } from './metadata.ts';

export const powers: PowerRules = {
  unknown:
    'Its rules are read from its source. Its permission rules, its trust in a project, its Lisp hooks and its plugins are not covered.',
  isOnlyForOwnUsers: true,
  find(source) {
    const { head, body, at } = findBodyOf(source);
    const found: FoundPower[] = [];
    const matches = /!(el)?`|^```!/m.test(body) ? body.matchAll(CODE) : [];
    for (const { 1: fence, 2: info = '', 3: block, 4: lisp, 5: inline, index } of matches) {
      const text = (fence === '```' && /^!(el[ \t]*)?$/.test(info) ? block : inline)?.trim();
      const detail = lisp || info.startsWith('!el') ? 'Emacs Lisp' : undefined;
      if (text) found.push({ kind: 'command', when: 'load', ...at(index), text, detail });
    }
    const yaml = head.replace(/^---.*\n|---\s*$/g, '');
    const parsed = /allowed-tools|hooks/.test(yaml) ? parseYamlBlock(yaml, { lenient: true }) : undefined;
    if (!parsed?.ok) return found;
    function add(kind: 'grant' | 'hook', field: string, text: string, detail?: string): void {
      const fieldAt = Math.max(head.indexOf(`${field}:`), 0);
      const offset = Math.max(head.indexOf(text.slice(0, 20), fieldAt), fieldAt) - head.length;
      found.push({ kind, when: 'after_load', ...at(offset), text, detail });
    }
    for (const tool of toolsIn(parsed.fields['allowed-tools'])) add('grant', 'allowed-tools', tool);
    for (const { text, detail } of listHooks(parsed.fields.hooks)) add('hook', 'hooks', text, detail);
    return found;
  },
};
