// Records in the shapes that the agents write.
import fs from 'node:fs';
import path from 'node:path';
import { readUsage } from '../../src/runtime/features/usage/read.ts';

const NOW = Date.parse('2030-06-15T12:00:00Z');
export const daysAgo = (days) => NOW - days * 24 * 60 * 60 * 1000;
export const iso = (ts) => new Date(ts).toISOString();

export const lines = (...records) =>
  records
    .flat()
    .map((record) => `${JSON.stringify(record)}\n`)
    .join('');

/** As a new process would read it. */
export const usageIn = async (box, options = {}) =>
  readUsage(box.host, { ...box.env }, (await box.view()).discovery, { now: NOW, ...options });

export async function countsIn(box) {
  const usage = await usageIn(box);
  return usage && Object.fromEntries(Object.entries(usage).map(([ref, { count }]) => [ref, count]));
}

let serial = 0;

export function claudeRecords(cwd, ts = daysAgo(1)) {
  const record = (type, content, fields = {}) => ({
    type,
    message: { role: type, content },
    ...{ uuid: `uuid-${++serial}`, timestamp: iso(ts), cwd, ...fields },
  });
  const body = (file, text, fields) =>
    record('user', [{ type: 'text', text: `Base directory for this skill: ${path.dirname(file)}\n\n${text}` }], {
      isMeta: true,
      ...fields,
    });
  return {
    record,
    body,
    call(skill, file?, { result = {}, outcome = {}, text = 'Do it.' } = {}) {
      const id = `toolu_${++serial}`;
      return [
        record('assistant', [{ type: 'tool_use', id, name: 'Skill', input: { skill } }]),
        record('user', [{ type: 'tool_result', tool_use_id: id, ...result }], {
          toolUseResult: { success: true, commandName: skill, ...outcome },
        }),
        ...(file ? [body(file, text, { sourceToolUseID: id })] : []),
      ];
    },
    typed(name, file?) {
      const command = record(
        'user',
        `<command-message>${name}</command-message>\n<command-name>/${name}</command-name>\n<command-args>hush</command-args>`,
      );
      return [command, ...(file ? [body(file, 'Do it.', { parentUuid: command.uuid })] : [])];
    },
  };
}

export const transcript = (box, name, ...records) =>
  box.write(`home/.claude/projects/p/${name}.jsonl`, lines(...records));

export const append = (file, ...records) => fs.appendFileSync(file, lines(...records));
