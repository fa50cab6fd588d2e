// Finds what Claude Code acts on in a skill's file, and in the files of a plugin.
import path from 'node:path';
import { isRecord } from '../../model/collections.ts';
import { LIMITS } from '../../model/limits.ts';
import type { FoundPower } from '../../model/power.ts';
import type { PowerSource } from '../../model/power-rules.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { decodeText, detectEncoding } from '../../scan/content.ts';
import { lineFinder } from '../../scan/frontmatter.ts';
import { asRecord, asText } from '../../settings/json.ts';
import {
  commandLine,
  describeServer,
  type JsonFile,
  listHooks,
  PATH_LIKE,
  parseJsonFile,
  toolsIn,
} from '../launchers.ts';
import { findBody, parseFrontmatter } from './metadata.ts';
import { LABEL, LARGEST_FILE } from './paths.ts';
import { CATALOG, declaredPaths, HOOKS_FILE, MANIFEST } from './plugins.ts';
import type { Fields } from './types.ts';

interface Match {
  text: string;
  start: number;
  end: number;
}

const SHELL_FENCE = '```!';

function findCommands(body: string): Match[] {
  const found: Match[] = [];
  for (let start = body.indexOf(SHELL_FENCE); start >= 0; ) {
    const end = body.indexOf('```', start + SHELL_FENCE.length);
    if (end < 0) break;
    found.push({ text: body.slice(start + SHELL_FENCE.length, end).trim(), start, end });
    start = body.indexOf(SHELL_FENCE, end + 3);
  }
  if (!body.includes('!`')) return found;
  // The client first blanks each code span that follows neither a ! nor another backtick.
  const blanked = body.replace(/`[^`\n]+`/g, (span, at) =>
    /[!`]/.test(body.charAt(at - 1)) ? span : `\`${' '.repeat(span.length - 2)}\``,
  );
  for (const { 0: all, 1: command = '', index } of blanked.matchAll(/(?<=^|\s)!`([^`]+)`/g))
    found.push({ text: command.trim(), start: index, end: index + all.length });
  return found;
}

function findMentions(body: string, commands: readonly Match[]): Match[] {
  if (!body.includes('@')) return [];
  const isInCommand = new Uint8Array(body.length);
  for (const { start, end } of commands) isInCommand.fill(1, start, end);
  const found = new Map<string, Match>();
  for (const { 1: quoted, 2: word = '', index } of body.matchAll(/@(?<=(?:^|[\s。、？！])@)(?:"([^"]+)"|(\S+))/g)) {
    let length = word.length;
    while (length > 0 && /\W/.test(word.charAt(length - 1))) length--;
    const text = quoted ?? word.slice(0, length);
    if (text && !isInCommand[index] && !found.has(text)) found.set(text, { text, start: index, end: index });
  }
  return [...found.values()];
}

function findInFrontmatter(file: string, text: string, bodyStart: number): FoundPower[] {
  const head = text.slice(0, bodyStart);
  // Parsing is slow. Only an escape could spell one of these keys in another way.
  if (!/allowed-tools|hooks|\\/.test(head)) return [];
  const { fields, lineOf } = parseFrontmatter(Buffer.from(head), head);
  const lineAt = lineFinder(head);
  /** Gives the lines of a field's values, which must be asked for in order. */
  function linesBelow(field: string) {
    const first = lineOf?.get(field) ?? 1;
    let offset = head.split('\n', first - 1).join('\n').length;
    return (value: string) => {
      const at = head.indexOf(value.split('\n', 1)[0]?.slice(0, 20) ?? '', offset);
      if (at >= 0) offset = at + 1;
      return Math.max(first, lineAt(offset));
    };
  }
  const [grantLine, hookLine] = [linesBelow('allowed-tools'), linesBelow('hooks')];
  const place = { when: 'after_load', file } as const;
  return [
    ...toolsIn(fields['allowed-tools']).map(
      (tool): FoundPower => ({ kind: 'grant', ...place, line: grantLine(tool), text: tool }),
    ),
    ...Array.from(listHooks(fields.hooks), ({ text, detail, keys: [event] }): FoundPower => {
      const cause = /^(Setup|SessionStart|SessionEnd)$/.test(`${event}`)
        ? `a skill's ${event} hook is never run`
        : undefined;
      return { kind: 'hook', ...place, line: hookLine(text), text, detail, cause };
    }),
  ];
}

export function findInSkill(file: string, bytes: Buffer | undefined): FoundPower[] {
  if (!bytes) return [];
  // The client passes over a larger file, so its start is enough to show what it would do.
  const text = decodeText(bytes.subarray(0, LARGEST_FILE))
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n');
  const bodyStart = findBody(text);
  const [body, lineAt] = [text.slice(bodyStart), lineFinder(text)];
  const commands = findCommands(body)
    .filter((command) => command.text)
    .slice(0, LIMITS.powersOfAKind + 1);
  const inBody = ({ text, start }: Match) => ({ when: 'load', file, line: lineAt(bodyStart + start), text }) as const;
  const found: FoundPower[] = [
    ...commands.map((match) => ({ kind: 'command' as const, ...inBody(match) })),
    ...findMentions(body, commands).map((match) => ({
      kind: 'attachment' as const,
      ...inBody(match),
      detail: /^[~/$]/.test(match.text) ? undefined : 'if the project has it',
      isDoubtful: !PATH_LIKE.test(match.text) || undefined,
    })),
    ...findInFrontmatter(file, text, bodyStart),
  ];
  if (detectEncoding(bytes) !== 'utf-8') return ignored(found, `${LABEL} cannot read UTF-16`);
  return bytes.length > LARGEST_FILE ? ignored(found, `${LABEL} passes over a file of this size`) : found;
}

const ignored = (found: FoundPower[], cause: string) => found.map((power) => ({ ...power, cause }));

/** A value in a JSON file, with the keys that lead to it. */
interface Declaration {
  json: JsonFile;
  keys: (string | number)[];
  value: unknown;
}

const below = ({ json, keys, value }: Declaration, key: string | number): Declaration => ({
  json,
  keys: [...keys, key],
  value: (value as Fields | undefined)?.[key],
});

const childrenOf = (parent: Declaration) =>
  (Array.isArray(parent.value) ? [...parent.value.keys()] : Object.keys(asRecord(parent.value))).map((key) =>
    below(parent, key),
  );

/** The power of a declaration, on the line of what lies at the `inner` keys. */
function declared({ json, keys }: Declaration, inner: (string | number)[], power: Partial<FoundPower>): FoundPower[] {
  const { kind = 'command', when = 'start', text, detail } = power;
  const isManifest = json.file === MANIFEST || json.file.endsWith(CATALOG);
  const cause = json.encoding && !isManifest ? `${LABEL} cannot read ${json.encoding} here` : undefined;
  return text ? [{ kind, when, file: json.file, line: json.lineOf([...keys, ...inner]), text, detail, cause }] : [];
}

/** All that a manifest or a marketplace's entry starts. With `source`, that includes the files in the usual places. */
function findDeclared(manifest: Declaration, source?: PowerSource): FoundPower[] {
  /** The values that a key holds or points to. `wrapper` is the key under which a file may have them. */
  function gather(field: Declaration, usual: string, wrapper: string): Declaration[] {
    const names = new Set([usual, ...declaredPaths(field.value).map((name) => path.posix.normalize(name))]);
    const files = [...names].flatMap((name) => {
      const json = name.endsWith('.json') && parseJsonFile(name, source?.read(name));
      const top = json && { json, keys: [], value: json.value };
      return top ? [wrapper in asRecord(top.value) ? below(top, wrapper) : top] : [];
    });
    return [...files, ...(Array.isArray(field.value) && wrapper !== 'monitors' ? childrenOf(field) : [field])];
  }
  const field = (key: string) => below(manifest, key);
  const experimental = below(field('experimental'), 'monitors');

  const hooks = gather(field('hooks'), HOOKS_FILE, 'hooks').flatMap((table) => {
    const found = [...listHooks(table.value)].flatMap(({ keys, ...hook }) =>
      declared(table, keys, { kind: 'hook', ...hook }),
    );
    return table.keys.length > 0 ? found : ignored(found, 'its event must stand inside "hooks"');
  });
  const servers = gather(field('mcpServers'), '.mcp.json', 'mcpServers')
    .flatMap(childrenOf)
    .flatMap((server) => {
      const [name, fields] = [String(server.keys.at(-1)), asRecord(server.value)];
      const helper = { text: asText(fields.headersHelper), detail: `headers for ${name}` };
      return [
        ...declared(server, [], { kind: 'server', ...describeServer(name, fields) }),
        ...declared(server, ['headersHelper'], helper),
      ];
    });
  const bundles = declaredPaths(field('mcpServers').value)
    .filter((name) => /\.(mcpb|dxt)$/.test(name))
    .flatMap((url) => declared(field('mcpServers'), [], { kind: 'server', ...describeServer('bundle', { url }) }));
  const languageServers = gather(field('lspServers'), '.lsp.json', 'lspServers')
    .flatMap(childrenOf)
    .flatMap((server) => {
      const fields = asRecord(server.value);
      const detail = `language server for ${Object.keys(asRecord(fields.extensionToLanguage)).join(' ')}`;
      return declared(server, [], { kind: 'server', text: commandLine(fields), detail });
    });
  const monitors = gather(experimental.value ? experimental : field('monitors'), 'monitors/monitors.json', 'monitors')
    .flatMap(childrenOf)
    .flatMap((monitor) => {
      const { name, command, when } = asRecord(monitor.value);
      const time = asText(when)?.startsWith('on-skill-invoke') ? 'after_load' : 'start';
      return declared(monitor, ['command'], {
        when: time,
        text: asText(command),
        detail: `monitor ${asText(name) ?? ''}`,
      });
    });
  const statusLines = gather(field('settings'), 'settings.json', '').flatMap((settings) => {
    const line = below(settings, 'subagentStatusLine');
    return declared(line, ['command'], { text: asText(asRecord(line.value).command), detail: 'status line' });
  });
  const commands = (isRecord(field('commands').value) ? childrenOf(field('commands')) : []).flatMap((command) => {
    const { content, allowedTools } = asRecord(command.value);
    const found = findInSkill('', Buffer.from(asText(content) ?? '')).concat(
      toolsIn(allowedTools).map((text) => ({ kind: 'grant', when: 'after_load', file: '', text })),
    );
    return found.map((power) => ({ ...power, file: command.json.file, line: command.json.lineOf(command.keys) }));
  });
  return [hooks, servers, bundles, languageServers, monitors, statusLines, commands].flat();
}

/** What the entries of a marketplace's catalog declare themselves: all of them, or the one of this name. */
export function findInCatalog(json: JsonFile | undefined, name?: string): FoundPower[] {
  const entries = json ? childrenOf(below({ json, keys: [], value: json.value }, 'plugins')) : [];
  return entries
    .filter(({ value }) => name === undefined || asRecord(value).name === name)
    .flatMap((entry) => findDeclared(entry));
}

/** The plugin's skills and commands among its files. Those that the inventory has are audited by themselves. */
function findInstructions({ names, main }: PowerSource, manifest: Fields): string[] {
  const commands = isRecord(manifest.commands)
    ? Object.values(manifest.commands).map((command) => asRecord(command).source)
    : (manifest.commands ?? 'commands');
  const placesOf = (value: unknown) => new Set(declaredPaths(value).map((place) => path.posix.join(place, '.')));
  const [skillPlaces, commandPlaces] = [placesOf(['skills', manifest.skills].flat()), [...placesOf(commands)]];
  const { basename, dirname } = path.posix;
  const isSkill = (name: string) =>
    basename(name) === SKILL_FILE && (skillPlaces.has(dirname(name)) || skillPlaces.has(dirname(dirname(name))));
  const isCommand = (name: string) =>
    name.endsWith('.md') && commandPlaces.some((place) => `${name}/`.startsWith(`${place}/`));
  return names.filter((name) => name !== main && (isSkill(name) || isCommand(name)));
}

export function findPowers(source: PowerSource): FoundPower[] {
  const { main, isPlugin, read } = source;
  const own = main === undefined ? [] : findInSkill(main, read(main));
  const json = parseJsonFile(MANIFEST, read(MANIFEST));
  const catalog = isPlugin === undefined ? parseJsonFile(CATALOG, read(CATALOG)) : undefined;
  const offersItself = [asRecord(catalog?.value).plugins]
    .flat()
    .some((entry) => /^\.\/?$/.test(asText(asRecord(entry).source) ?? ''));
  if (!json && !(isPlugin ?? (catalog ? offersItself : main === undefined))) return own.concat(findInCatalog(catalog));
  const manifest = json ?? { file: MANIFEST, value: {}, lineOf: () => 1 };
  return [
    own,
    findDeclared({ json: manifest, keys: [], value: manifest.value }, source),
    findInCatalog(catalog),
    ...findInstructions(source, asRecord(manifest.value)).map((name) => findInSkill(name, read(name))),
  ].flat();
}
