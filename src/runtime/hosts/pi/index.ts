// The description of pi, with what it sends: every enabled skill, whole. docs/pi.md has its rules.

import { memoizeWeak } from '../../model/collections.ts';
import type { NamedRule } from '../../model/host.ts';
import type { Overhead } from '../../model/report.ts';
import { realFileOf, type Skill } from '../../model/skill.ts';
import { compareWithLog } from '../agreement.ts';
import { escapeXml, unbudgeted, XML_TAGS, xmlElement } from '../catalogs.ts';
import { defineHost } from '../define-host.ts';
import { findDisabledPlugin } from '../plugin-switches.ts';
import { winnersFrom } from '../strategies.ts';
import { discovery } from './discovery.ts';
import { dataOf, listPackages, type PiSettings, store } from './loading.ts';
import { LABEL, outline } from './outline.ts';
import { ALL_OFF, EMPTY_LIST } from './packages.ts';
import { exactTarget, isSigned } from './patterns.ts';
import { entriesIn, readTrust } from './settings.ts';
import { switches } from './switches.ts';

/** The tool with which the model is told to open a skill. A list of only `+` and `-` entries changes the one before it. */
const findReadingTool = memoizeWeak(({ layers }: PiSettings) => {
  const usual = ['read', 'bash'];
  const [user, project] = layers.map(({ values }) => values.defaultTools);
  const list = user && project?.every(isSigned) ? [...user, ...project] : (project ?? user);
  const tools = new Set(list && (list.length === 0 || !list.every(isSigned)) ? list : usual);
  for (const entry of list?.filter(isSigned) ?? []) tools[entry.startsWith('+') ? 'add' : 'delete'](entry.slice(1));
  return usual.find((tool) => tools.has(tool));
});

const overhead = (settings: PiSettings): Overhead[] => [
  {
    label: 'instructions',
    position: 'before',
    cost: findReadingTool(settings) === 'read' ? 283 : 274,
    text: "Three lines in a <skills> section tell the model to open a skill's file when a task matches it.",
    isParaphrase: true,
  },
  ...XML_TAGS,
];

function whyDisabled(skill: Skill, settings: PiSettings) {
  const [entry, shown] = [settings.offBy.get(skill.path), settings.ways.get(skill.path)?.[0]?.file.shown];
  if (entry === ALL_OFF && findDisabledPlugin(listPackages(settings), skill))
    return { cause: `Its package is switched off in ${shown}.`, remedy: 'Enabling the whole package brings it back.' };
  if (!entry || entry === EMPTY_LIST) return { cause: 'The settings do not load it from its package.' };
  const how = isSigned(entry) ? 'turns it off' : 'keeps only the files that it matches';
  return { cause: `The entry "${entry}" in ${shown} ${how}, so ${LABEL} neither lists nor loads it.` };
}

function whyUnlisted(skill: Skill, settings: PiSettings) {
  if (!skill.enabled) return { reason: 'disabled', ...whyDisabled(skill, settings) } as const;
  const winner = settings.winners.get(skill.path);
  if (winner && realFileOf(winner) === realFileOf(skill) && settings.offBy.has(winner.path)) {
    const cause = `It is the same file as ${winner.ref}, which comes first and is disabled. Only that switch counts.`;
    return { reason: 'shadowed', shadowedBy: winner.ref, cause } as const;
  }
  if (winner) return undefined;
  if (skill.hostData === 'hidden') return { reason: 'manual' } as const;
  const cause = `defaultTools has neither read nor bash, so ${LABEL} sends no catalog. You can still invoke it.`;
  return findReadingTool(settings)
    ? undefined
    : ({ reason: 'manual', cause, remedy: 'Add read to that setting.' } as const);
}

/** The `+` and `-` entries whose path has one meaning, which a relative one has not. */
const absoluteRules = ({ layers, home }: PiSettings): NamedRule[] =>
  layers.slice(0, 1).flatMap((file) =>
    entriesIn(file)
      .filter((entry) => /^[-+][/~]/.test(entry))
      .map((entry) => ({
        file: file.path,
        key: 'skills',
        name: exactTarget(entry, home, home) ?? entry,
        isPath: true,
      })),
  );

export const pi = defineHost({
  ...outline,
  checkedAgainst: '1.11.0',
  wording: { toUnshadow: 'give it a name of its own, or disable' },
  readProjects(env) {
    const read = readTrust(env);
    return read.ok ? read.value.document : undefined;
  },
  ...discovery,
  duplicates: winnersFrom(({ winners }: PiSettings, { path }) => winners.get(path)?.ref),
  settings: store,
  switches,
  plugins: {
    noun: 'package',
    otherParts: 'extensions, prompts and themes',
    list: ({ settings }) =>
      listPackages(settings as PiSettings).map(({ entries: _, undeclared: __, ...plugin }) => plugin),
    updateCommand: () => 'pi update --extensions',
  },
  catalog: unbudgeted<PiSettings>({
    entry: ({ name, description, path }) =>
      xmlElement({ name: escapeXml(name), description: escapeXml(description), path: escapeXml(path) }),
    overhead,
    whyUnlisted,
    order: ({ order }) => order,
  }),
  agreement(selection) {
    const { logged } = dataOf(selection.inventory);
    return logged && compareWithLog(LABEL, logged, selection);
  },
  uses: () => import('./uses.ts'),
  setupChecks: async () => ({ rules: ({ settings }) => absoluteRules(settings as PiSettings) }),
  powers: async () => (await import('./powers.ts')).powers,
});
