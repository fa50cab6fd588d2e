// Powers in words: a line for each kind in a detail, and each with its place in the reader and in a plan.

import { span, type Tone } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { groupBy } from '../../runtime/model/collections.ts';
import {
  type Audit,
  actsByItself,
  POWER_WORDS,
  type Power,
  type PowerKind,
  WHEN_WORDS,
} from '../../runtime/model/power.ts';
import { counted, excerpt, formatNumber, listed } from '../../runtime/model/wording.ts';
import type { PowersOfChange, ShownPowers } from '../../runtime/session/powers.ts';
import type { Preface } from './document.ts';
import { describeRemedy, type FrontEnd } from './remedy.ts';

const LABELS: Record<PowerKind, string> = {
  command: 'Runs',
  attachment: 'Sends',
  grant: 'Allows',
  hook: 'Hook',
  server: 'Server',
  hidden_text: 'Hidden text',
  remote_code: 'Runs a download',
  script: 'Script',
};

const LONGEST_IN_DETAIL = 48;
const LONGEST_IN_PLAN = 200;
/** Of one skill. Its audit has the rest. */
const MOST_LISTED = 12;
/** From this many, scripts are counted on one line. */
const FEWEST_SCRIPTS_COUNTED = 3;

const toneOf = (power: Power): Tone => (power.agents.length === 0 ? 'dim' : actsByItself(power) ? 'warn' : 'plain');

const oneLine = (text: string, most: number) =>
  excerpt(
    text
      .slice(0, 4 * most)
      .trim()
      .replace(/\s*\n\s*/g, ' ⏎ '),
    most,
  );

const textOf = ({ kind, file, text }: Power, most: number) => oneLine(kind === 'script' ? file : text, most);

/** A hook's event says more than the time from which it is in place. A command or a file may have a condition. */
function timeOf({ kind, when, detail = '' }: Power): string {
  const told = kind === 'hook' || kind === 'command' || kind === 'attachment' ? oneLine(detail, LONGEST_IN_DETAIL) : '';
  if (kind === 'hook' && told && when === 'start') return told;
  return told ? `${WHEN_WORDS[when]}, ${told}` : WHEN_WORDS[when];
}

export const placeOf = ({ file, line }: Power) => (line === undefined ? file : `${file}:${line}`);

/** Scripts share a line, and so do the grants of one file. */
export const groupForLines = (powers: readonly Power[]): Power[][] => [
  ...groupBy(powers, (power) =>
    power.kind === 'script' || power.kind === 'grant'
      ? [power.kind, power.kind === 'grant' && power.file, power.agents, power.cause].join()
      : power,
  ).values(),
];

const describeCause = ({ agents, cause }: Power) =>
  agents.length === 0 ? `; not now${cause ? `: ${cause}` : ''}` : '';

/** "Runs: git log and 2 more (on load)". Those that are in effect are told apart from those that are not. */
function kindLines({ powers }: Audit): Paragraph[] {
  return Array.from(groupBy(powers, ({ kind, agents }) => `${kind} ${agents.length > 0}`).values(), (same) => {
    const first = same[0] as Power;
    const more = same.length > 1 ? ` and ${formatNumber(same.length - 1)} more` : '';
    const times = listed([...new Set(same.map(timeOf))], 2);
    const text = `${LABELS[first.kind]}: ${textOf(first, LONGEST_IN_DETAIL)}${more} (${times}${describeCause(first)})`;
    return { lead: span('· ', 'dim'), text, tone: toneOf(first) };
  });
}

/** For the detail of a skill or a plugin. */
export function describePowers({ audits, switches }: ShownPowers, frontEnd: FrontEnd, ofSkill = true): Paragraph[] {
  const remedies = switches.flatMap(({ key, stops }) =>
    stops
      ? describeRemedy({ kind: 'stop-all', powers: POWER_WORDS[stops.kind][1], key, value: stops.value }, frontEnd)
      : [],
  );
  return [
    ...audits.flatMap((audit): Paragraph[] => [
      ...(ofSkill && audit.type === 'plugin'
        ? [{ text: `From ${audit.id}, which it lies in:`, tone: 'dim' } as const]
        : []),
      ...kindLines(audit),
    ]),
    ...remedies.map((text): Paragraph => ({ lead: span('→ ', 'accent'), text, tone: 'dim' })),
  ];
}

interface Entry {
  label: string;
  text: string;
  aside: string;
  tone: Tone;
}

/** Each power with its file and line, and what was not read. */
function entriesOf({ powers, unread }: PowersOfChange['gained'][number]): Entry[] {
  const scripts = powers.filter(({ kind }) => kind === 'script');
  const areCounted = scripts.length >= FEWEST_SCRIPTS_COUNTED;
  const named: readonly (Power & { isNew?: boolean })[] = areCounted
    ? powers.filter(({ kind }) => kind !== 'script')
    : powers;
  const entries = named.slice(0, MOST_LISTED).map((power) => ({
    label: `${power.isNew ? 'New. ' : ''}${LABELS[power.kind]}: `,
    text: textOf(power, LONGEST_IN_PLAN),
    aside: ` (${timeOf(power)}${power.kind === 'script' ? '' : `, ${placeOf(power)}`}${describeCause(power)})`,
    tone: toneOf(power),
  }));
  const add = (label: string, text: string, tone: Tone, aside = '') => entries.push({ label, text, aside, tone });
  if (named.length > MOST_LISTED)
    add('And ', `${countKinds(named.slice(MOST_LISTED))}, which "skilltop audit" lists.`, 'warn');
  if (areCounted)
    add(
      'Scripts: ',
      listed(scripts.map(({ file }) => file)),
      toneOf(scripts[0] as Power),
      ` (${WHEN_WORDS.on_request})`,
    );
  if (unread.length > 0) add('Not read in full: ', listed(unread.map(({ file }) => file)), 'dim');
  return entries;
}

/** "2 hooks and 1 server". */
export function countKinds(powers: readonly Power[], most = Number.POSITIVE_INFINITY): string {
  const counts = Array.from(
    groupBy(powers, ({ kind }) => kind),
    ([kind, same]) => counted(same.length, POWER_WORDS[kind][0], POWER_WORDS[kind][1]),
  );
  return listed(counts, most);
}

/** For the top of the reader. */
export const powerPrefaces = ({ audits }: ShownPowers): Preface[] =>
  audits
    .filter(({ type }) => type === 'skill')
    .flatMap(entriesOf)
    .map(({ label, text, aside, tone }) => [{ text: label, tone }, { text }, { text: aside, tone: 'dim' }]);

const nameOf = ({ type, id, noun }: Audit) => (type === 'plugin' ? `The ${noun ?? type} ${id}` : id);

/** Past this many skills, each gets one line. */
const MOST_SKILLS_IN_FULL = 3;

/** For a plan. `isBrief` gives each skill one sentence, as a notice needs. */
export function describePowersOfChange({ gained, lingering }: PowersOfChange, isBrief = false): Paragraph[] {
  function tell(audits: PowersOfChange['gained'], opening: (audit: Audit) => string): Paragraph[] {
    if (isBrief && audits.length > MOST_SKILLS_IN_FULL)
      return [{ text: `${listed(audits.map(({ id }) => id))} have powers.`, tone: 'warn' }];
    const ordered = audits.toSorted(
      (a, b) => Number(b.powers.some(actsByItself)) - Number(a.powers.some(actsByItself)),
    );
    return ordered.flatMap((audit): Paragraph[] => {
      const tone = audit.powers.some(actsByItself) ? 'warn' : 'plain';
      if (isBrief || audits.length > MOST_SKILLS_IN_FULL)
        return [{ text: `${opening(audit)} ${countKinds(audit.powers)}.`, tone }];
      const lines = entriesOf(audit).map(({ label, text, aside, tone }) => ({
        lead: span('· ', 'dim'),
        text: label + text + aside,
        tone,
      }));
      return [{ text: `${opening(audit)} ${countKinds(audit.powers)}:`, tone: 'strong' }, ...lines];
    });
  }
  return [
    ...tell(gained, (audit) => `${nameOf(audit)} comes with`),
    ...tell(lingering, ({ id }) => `This cannot stop all of ${id}, which keeps`),
  ];
}
