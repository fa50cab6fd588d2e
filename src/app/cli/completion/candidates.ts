import type { Command, Option } from 'commander';
import { visible } from '../../../components/text.ts';
import { TRAIT_NAMES } from '../../../runtime/catalog/filter.ts';
import { copiesOf, skillRows } from '../../../runtime/catalog/rows.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { HOSTS } from '../../../runtime/hosts/index.ts';
import { nameOfRoot, writableRoots } from '../../../runtime/lifecycle/locations.ts';
import { ALL_HOSTS, STATUS_WORDS } from '../../../runtime/model/row.ts';
import { loadView } from '../command.ts';
import { startFrom } from '../setting.ts';
import { SCRIPTS } from './scripts.ts';

/** What the words before the cursor come to. */
interface Typed {
  command?: Command;
  options: readonly Option[];
  values: Record<string, string | boolean>;
  argumentCount: number;
  /** The option whose value comes next. */
  awaiting?: Option;
}

function read(program: Command, words: readonly string[]): Typed {
  const typed: Typed = { options: program.options, values: {}, argumentCount: 0 };
  for (const word of words) {
    const [, flag, value] = /^(--[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const option = typed.options.find(({ long }) => long === flag);
    if (typed.awaiting) {
      typed.values[typed.awaiting.attributeName()] = word;
      typed.awaiting = undefined;
    } else if (option?.required && value === undefined) typed.awaiting = option;
    else if (option) typed.values[option.attributeName()] = value ?? true;
    else if (typed.command) typed.argumentCount++;
    else {
      typed.command = program.commands.find((command) => command.name() === word);
      typed.options = [...(typed.command?.options ?? []), ...program.options];
    }
  }
  return typed;
}

/** An id stands for its ref where it has one copy. */
const targetsOf = (view: LibraryView) =>
  skillRows(view).flatMap(({ key, id }) => (copiesOf(view, id).length === 1 ? [id, key] : [key]));

function filtersOf(view: LibraryView): string[] {
  return [
    ...Object.keys(STATUS_WORDS).map((status) => `status:${status}`),
    ...TRAIT_NAMES.map((trait) => `is:${trait}`),
    ...skillRows(view).flatMap(({ scope, source }) => [`scope:${scope}`, `source:${source}`]),
  ];
}

/** By the name of the option or argument. */
const FROM_LIBRARY: Record<string, (view: LibraryView) => readonly string[] | Promise<readonly string[]>> = {
  target: targetsOf,
  targets: targetsOf,
  other: targetsOf,
  skill: targetsOf,
  'path|target': targetsOf,
  filter: filtersOf,
  root: ({ host, env }) => writableRoots(host, env).map(nameOfRoot),
  source: async ({ host, env }) => (await host.managed?.())?.list(env).map(({ id }) => id) ?? [],
  key: ({ host, inventory }) => host.tuning?.settings(inventory).map(({ key }) => key) ?? [],
  model: ({ host }) => host.models?.map(({ id }) => id) ?? [],
};

async function valuesFor(name: string, { values }: Typed): Promise<readonly string[]> {
  const hosts = HOSTS.map(({ id }) => id);
  if (name === 'host' || name === 'to') return name === 'to' ? hosts : [...hosts, ALL_HOSTS];
  if (name === 'shell') return Object.keys(SCRIPTS);
  const fromLibrary = FROM_LIBRARY[name];
  if (!fromLibrary) return [];
  const { host, model, contextWindow, tools, capabilities, ...place } = values;
  const start = await startFrom({ ...place, host: hosts.find((id) => id === host) });
  return start.ok ? fromLibrary(await loadView(start.value, 'head')) : [];
}

async function allFor(program: Command, before: readonly string[], current: string): Promise<readonly string[]> {
  const typed = read(program, before);
  const { command, awaiting, options, argumentCount } = typed;
  if (awaiting) return awaiting.argChoices ?? valuesFor(awaiting.attributeName(), typed);
  const flag = /^--[^=]+(?==)/.exec(current)?.[0];
  if (flag) {
    const values = options.some(({ long, required }) => long === flag && required)
      ? await allFor(program, [...before, flag], '')
      : [];
    return values.map((value) => `${flag}=${value}`);
  }
  if (current.startsWith('-')) return options.flatMap(({ long }) => long ?? []);
  if (!command)
    return program
      .createHelp()
      .visibleCommands(program)
      .map((each) => each.name());
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[argumentCount] ?? (last?.variadic ? last : undefined);
  return argument ? valuesFor(argument.name(), typed) : [];
}

/** What the last of `words` may become. A name that would act on the terminal, or span lines, is not offered. */
export async function candidatesFor(program: Command, words: readonly string[]): Promise<string[]> {
  const current = words.at(-1) ?? '';
  const all = await allFor(program, words.slice(0, -1), current);
  return [...new Set(all)].filter((candidate) => candidate.startsWith(current) && visible(candidate) === candidate);
}
