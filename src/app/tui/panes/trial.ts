import { type Line, span } from '../../../components/line.ts';
import { BLANK, type Paragraph } from '../../../components/prose.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { rememberLast } from '../../../runtime/collections.ts';
import { shortPath } from '../../../runtime/environment.ts';
import { completionsOf } from '../../../runtime/invocation/message.ts';
import type {
  FailureReason,
  InvocableSkill,
  InvocationFailure,
  PreparedBody,
  PreparedMessage,
} from '../../../runtime/invocation/types.ts';
import { counted, formatNumber } from '../../../runtime/wording.ts';
import { section } from '../../present/skill.ts';
import type { Item } from '../cursor.ts';
import type { AppState, Trial } from '../state.ts';
import type { Pane } from './pane.ts';

type TrialItem = Item &
  (
    | { heading: Line }
    | { message: PreparedMessage }
    | { body: PreparedBody; order: number }
    | { failure: InvocationFailure }
    | { offer: InvocableSkill }
  );

const FAILURE_WORDS: Record<FailureReason, string> = {
  invalid_name: 'invalid name',
  not_found: 'not found',
  disabled: 'disabled',
  host_incompatible: 'incompatible',
  not_invocable: 'not invocable',
  dependency_failed: 'bad dependency',
  read_failed: 'unreadable',
  too_many_requests: 'too many',
  too_large: 'too large',
};

const MOST_COMPLETIONS = 8;
const LONGEST_MESSAGE = 4000;
const NONE = { skills: [], isWhole: false };

const completions = rememberLast(completionsOf);

export const completionsIn = ({ view, typing, lists }: AppState) =>
  view && typing ? completions(view, lists.trial.filter) : NONE;

const heading = (title: string, note = ''): TrialItem => ({
  key: title,
  inert: true,
  heading: [span(title, 'strong'), span(`  ${note}`, 'dim')],
});

function offers(title: string, skills: readonly InvocableSkill[], total: number): TrialItem[] {
  const note =
    total > skills.length ? `${skills.length} of ${formatNumber(total)}` : total > 0 ? '' : 'nothing matches';
  return [heading(title, note), ...skills.map((offer) => ({ key: `${title} ${offer.ref}`, offer }))];
}

function outcomeItems({ prepared, found }: Trial): TrialItem[] {
  if (found) return offers('Search', found.matches, found.matchedCount);
  if (prepared.disposition === 'passthrough') return [];
  return [
    { key: 'message', message: prepared },
    ...prepared.bodies.map((body, index) => ({ key: `body ${body.ref}`, body, order: index + 1 })),
    ...prepared.skillInvocation.failed.map((failure, index) => ({ key: `failure ${index}`, failure })),
  ];
}

const shownItems = rememberLast(
  (trial: Trial | undefined, { skills }: ReturnType<typeof completionsIn>, text: string) => {
    const completing = skills.length > 0 ? offers('Complete', skills.slice(0, MOST_COMPLETIONS), skills.length) : [];
    const items = [...completing, ...(trial ? outcomeItems(trial) : [])];
    return items.length > 0 || text.trim() === '' ? items : [heading('Search')];
  },
);

function cellsOf(item: TrialItem): { role: Line; name: Line; size?: number } {
  if ('body' in item) {
    const { role, name, text, truncated } = item.body;
    const tone = role === 'dependency' ? 'dim' : 'good';
    return {
      role: [span(` ${item.order} `, 'dim'), span(role, tone)],
      name: [span(name), span(truncated ? ' (cut)' : '', 'warn')],
      size: text.length,
    };
  }
  if ('failure' in item) {
    const { request, reason } = item.failure;
    return { role: [span(` ${FAILURE_WORDS[reason]}`, 'bad')], name: [span(request ?? 'the whole message')] };
  }
  const { sendText, bodies } = 'message' in item ? item.message : { sendText: '', bodies: [] };
  if (sendText === undefined) return { role: [span('Blocked', 'bad')], name: [span('nothing would be sent')] };
  return {
    role: [span('Ready', 'strong')],
    name: [span(`${counted(bodies.length, 'skill')} would load`)],
    size: sendText.length,
  };
}

const titled = (title: string, subtitle: string): Paragraph[] => [
  { text: title, tone: 'title' },
  { text: subtitle, tone: 'dim' },
];

function messageDetail({ sendText, policy, skillInvocation }: PreparedMessage): Paragraph[] {
  if (sendText === undefined) {
    const causes = skillInvocation.failed.map(({ message }) => ({ lead: span('· ', 'dim'), text: message }));
    return [...titled('Blocked', 'No turn would start.'), BLANK, ...causes];
  }
  const asked = Object.entries(policy ?? {}).map(([key, value]) => ({ text: `${key}: ${JSON.stringify(value)}` }));
  return [
    ...titled('The model would read', counted(sendText.length, 'character')),
    ...section('Policy for the agent', asked),
    BLANK,
    { text: sendText },
  ];
}

const bodyDetail = ({ env }: LibraryView, { name, ref, folder, requires, text }: PreparedBody): Paragraph[] => [
  ...titled(name, `${ref}\n${shortPath(env, folder)}`),
  ...section(
    'Requires',
    requires.map((required) => ({ text: required })),
  ),
  BLANK,
  { text },
];

const EXAMPLES = {
  '$name args': 'A command. It takes the rest as its arguments.',
  'use $name': 'A mention. It attaches the skill.',
  '/skill:name': 'The same, and the marker is removed.',
  'other words': "A search, as the model's SkillSearch runs it.",
};

export const trialPane: Pane<TrialItem> = {
  title: 'Try',
  field: {
    label: ({ picks }) => (picks.length > 0 ? `Try, with ${formatNumber(picks.length)} picked: ` : 'Try: '),
    longest: LONGEST_MESSAGE,
  },
  typingHint: 'a message or a search; $ completes a name',
  items: (state) => shownItems(state.trial, completionsIn(state), state.lists.trial.filter),

  wholeLine(item) {
    if ('offer' in item) return [span(` ${item.offer.name}`), span(`  ${item.offer.scope}`, 'dim')];
    return 'heading' in item ? item.heading : undefined;
  },

  columns: ({ trial }) =>
    !trial || trial.prepared.disposition === 'passthrough'
      ? [{ title: 'TRY', cell: () => [] }]
      : [
          { title: 'TRY', width: 15, cell: (item) => cellsOf(item).role },
          { title: 'SKILL', cell: (item) => cellsOf(item).name },
          {
            title: 'CHARS',
            width: 7,
            align: 'right',
            cell(item) {
              const { size } = cellsOf(item);
              return [span(size === undefined ? '' : formatNumber(size))];
            },
          },
        ],

  detail({ view }, item) {
    if ('offer' in item) return [...titled(item.offer.name, item.offer.ref), BLANK, { text: item.offer.description }];
    if ('failure' in item)
      return [
        ...titled(item.failure.request ?? 'The message', item.failure.reason),
        BLANK,
        { text: item.failure.message },
      ];
    if ('body' in item) return view ? bodyDetail(view, item.body) : [];
    return 'message' in item
      ? messageDetail(item.message)
      : [{ text: 'It requests no skill, so it would be sent as it is.', tone: 'dim' }];
  },

  empty: () => [
    { text: 'Type a message to see what would load, in what order and at what size.', tone: 'strong' },
    BLANK,
    ...Object.entries(EXAMPLES).map(([form, text]) => ({ lead: span(form.padEnd(14), 'accent'), text })),
    BLANK,
    { text: 'Nothing is sent, run or stored.', tone: 'dim' },
  ],
};
