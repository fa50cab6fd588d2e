// A skill's verdict in words: what is wrong, what mends it, and what each switch would do.

import { clip, plainText, span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { widthOf } from '../../components/text.ts';
import { briefEffects, describeEffect, passesRoomOn, ROOM_IS_TAKEN } from '../../runtime/model/effect.ts';
import { findMisreading, isInClass, VERDICT_WORDS } from '../../runtime/model/row.ts';
import { firstError } from '../../runtime/model/skill.ts';
import { counted, listed, sentence } from '../../runtime/model/wording.ts';
import type { Detail, Row } from '../../runtime/session/data.ts';
import type { Switch } from '../../runtime/session/requests.ts';
import type { FrontEnd } from './remedy.ts';
import { describeRemedy, shellWord, withRemedy } from './remedy.ts';
import { countTokens, formatTokens, VERDICT_TONES } from './status.ts';

/** What a front end adds to say how a detail is worded. */
export interface Showing {
  /** Of the detail in the app, and the height of the screen. */
  width?: number;
  height?: number;
  /** The `--host` that a suggested command must repeat. */
  host?: string;
}

/** The detail's text at 80 columns. */
const NARROWEST = 28;
/** An agent that misreads a description mostly gets a short text in its place, which is best quoted at once. */
const LONGEST_QUOTE = 100;

const ARROW = span('→ ', 'accent');

/** Asks for the doctor's repair only where the row has a fault, since that reads its file. */
export async function withRepair<Shown extends Detail>(
  detail: Shown,
  findSteps: (key: string) => Promise<readonly string[]>,
): Promise<Shown> {
  const { key, verdict, skill } = detail.row;
  const hasFault = skill ? skill.issues.length + skill.hints.length > 0 : verdict === 'unseen';
  return hasFault ? { ...detail, repair: await findSteps(key) } : detail;
}

/** Whether the verdict itself quotes all the description that the model gets. */
export const isQuoted = (row: Row) =>
  row.verdict === 'misread' && row.skill !== undefined && !!row.sent && row.sent.length <= LONGEST_QUOTE;

function whatIsMisread(row: Row): Paragraph[] {
  if (row.verdict !== 'misread' || !row.skill) return [];
  if (isQuoted(row)) return [{ text: `The model reads only "${row.sent}".` }];
  if (row.sent) return [];
  return [{ text: `${row.sent === '' ? 'The model reads only its name' : 'It is dropped too'}, for lack of room.` }];
}

/** "To make room: skilltop fit". */
export const suggestCommand = (purpose: string, command: string, host: string | undefined): Paragraph => ({
  lead: ARROW,
  text: `To ${purpose}: skilltop ${command}${host ? ` --host ${host}` : ''}`,
});

const suggestKey = (key: string, text: string): Paragraph => ({
  lead: span(`${key}  `, 'accent'),
  text,
  tone: 'strong',
});

/** The ref of a plugin's skill is long, and its id is mostly enough. */
const targetOf = ({ row, otherCopies }: Detail) =>
  shellWord(row.scope === 'plugin' && row.skill && otherCopies.length === 0 ? row.id : row.key);

export function describeRepair(detail: Detail, frontEnd: FrontEnd, { host }: Showing): Paragraph[] {
  if (!detail.repair?.length) return [];
  const steps = listed(detail.repair, 6);
  if (frontEnd === 'app') return [suggestKey('r', `repairs it: ${steps}`)];
  return [suggestCommand(`repair it (${steps})`, `doctor --fix ${targetOf(detail)}`, host)];
}

function describeMending(detail: Detail, frontEnd: FrontEnd, showing: Showing): Paragraph[] {
  const { row, remedy, repair } = detail;
  const { verdict, skill, decision } = row;
  const suggest = (key: string, does: string, purpose: string, command: string) =>
    frontEnd === 'app'
      ? suggestKey(key, does)
      : suggestCommand(purpose, `${command} ${targetOf(detail)}`, showing.host);
  const byHand = remedy ? [{ lead: ARROW, text: describeRemedy(remedy, frontEnd) }] : [];
  if (isInClass(verdict, 'broken')) {
    // An agent's own cause lies outside the file, as in the manifest of its plugin.
    const fault = skill && (verdict === 'misread' ? findMisreading(skill) : !decision.cause && firstError(skill));
    if (repair?.length && (fault || !skill)) return describeRepair(detail, frontEnd, showing);
    if (!fault) return byHand;
    const place = fault.line ? ` at line ${fault.line}` : '';
    return [suggest('e', `edits the file${place}`, 'mend it', 'edit'), ...byHand];
  }
  // No room helps against the skill's own switch, or against an agent's cap on one entry.
  const lacksRoom =
    verdict === 'budget' || (verdict === 'name_only' && !skill?.mode) || (verdict === 'shortened' && !decision?.cause);
  return [...(lacksRoom ? [suggest('f', 'makes room for it', 'make room for it', 'fit')] : []), ...byHand];
}

/** The verdict with its cost, its cause, and what mends it. */
export function describeCause(detail: Detail, frontEnd: FrontEnd, showing: Showing = {}): Paragraph[] {
  const { row, cause, scale } = detail;
  const { verdict, decision } = row;
  const tone = VERDICT_TONES[verdict];
  const word = span(sentence(VERDICT_WORDS[verdict]).slice(0, -1), tone === 'dim' ? 'strong' : tone);
  const cost = decision?.cost === undefined ? '' : ` · ${countTokens(decision.cost, scale)}`;
  return [
    { lead: word, text: cost, tone: 'dim' },
    ...whatIsMisread(row),
    ...(verdict === 'whole' && !decision?.cause ? [] : [{ text: cause }]),
    ...describeMending(detail, frontEnd, showing),
  ];
}

/** The key of each switch, its word in the app, and the words that complete "If you". */
const SWITCHES: Record<Switch, readonly [key: string, word: string, phrase: string]> = {
  enable: ['space', 'on', 'enable it'],
  disable: ['space', 'off', 'disable it'],
  'name-only': ['n', 'name only', 'list it by name only'],
  'user-only': ['o', 'manual', 'keep it from the model'],
  pin: ['p', 'pin', 'pin it'],
  unpin: ['p', 'unpin', 'unpin it'],
};

/** The heading of the what-ifs in the app, where each starts with its key. */
export const WHAT_IFS = 'If you press';

type WhatIf = Detail['switches'][number];

function wordsFor({ skill }: Row, action: Switch): (typeof SWITCHES)[Switch] {
  const [key, word] = SWITCHES[action];
  if (skill?.plugin && key === 'space') return [key, `plugin ${word}`, `${action} its plugin`];
  // The key that set a mode also ends it.
  if (action === 'enable' && skill?.enabled && skill.mode)
    return [SWITCHES[skill.mode][0], 'fully on', 'enable it fully'];
  return SWITCHES[action];
}

/** "space  off: 3 others become whole", in the fullest words that fit on one line. */
function whatIfLine({ row, scale }: Detail, whatIf: WhatIf, width: number): Paragraph {
  const { action, effect, saving, refusal } = whatIf;
  const [key, word] = wordsFor(row, action);
  const lead = span(`${key}  `, 'accent');
  const saved = `saves ${formatTokens(saving, scale)}`;
  const sideEffects = briefEffects(effect, row.key);
  const otherwise = refusal
    ? ['refused']
    : saving > 0
      ? [`saves ${countTokens(saving, scale)}`, saved]
      : ['no change', 'same'];
  const texts = (sideEffects.length > 0 ? sideEffects : otherwise).map((outcome) => `${word}: ${outcome}`);
  const room = width - lead.width;
  const text = texts.find((each) => widthOf(each) <= room) ?? plainText(clip([span(texts.at(-1) ?? '')], room));
  return { lead, text };
}

function whatIfSentence({ row, scale }: Detail, whatIf: WhatIf): Paragraph {
  const { action, effect, saving, stillShadowed, refusal } = whatIf;
  const opening = `If you ${wordsFor(row, action)[2]},`;
  if (refusal) return { lead: ARROW, text: `${opening} that is refused. ${withRemedy(refusal, 'command')}` };
  const shadowed = stillShadowed > 0 ? ` ${counted(stillShadowed, 'copy stays', 'copies stay')} shadowed.` : '';
  const saved = passesRoomOn(effect)
    ? ` ${ROOM_IS_TAKEN}`
    : saving > 0
      ? ` It saves ${countTokens(saving, scale)}.`
      : '';
  const outcome = describeEffect(effect, row.skill?.plugin ? 0 : 3, row.key);
  return { lead: ARROW, text: `${opening} ${outcome}.${shadowed}${saved}` };
}

export const describeWhatIfs = (detail: Detail, frontEnd: FrontEnd, { width = NARROWEST }: Showing = {}): Paragraph[] =>
  detail.switches.map((whatIf) =>
    frontEnd === 'app' ? whatIfLine(detail, whatIf, width) : whatIfSentence(detail, whatIf),
  );
