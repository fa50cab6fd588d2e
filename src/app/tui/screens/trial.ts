// Tries a message or a search as the user types it. Nothing is sent, run or stored.

import type { Line } from '../../../components/line.ts';
import { span } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import type { Environment } from '../../../runtime/model/environment.ts';
import { shortPath } from '../../../runtime/model/environment.ts';
import { counted, formatNumber } from '../../../runtime/model/wording.ts';
import type { Item } from '../../../runtime/session/data.ts';
import type {
  FailureReason,
  InvocationFailure,
  Offer,
  Offers,
  PreparedBody,
  PreparedMessage,
  Trial,
} from '../../../runtime/session/messages.ts';
import { section } from '../../present/skill.ts';
import { ERASE } from '../actions/common.ts';
import { wholePage } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen, whileScanning } from '../screen.ts';

type TrialItem = Item &
  (
    | { heading: Line }
    | { message: PreparedMessage }
    | { body: PreparedBody; order: number }
    | { failure: InvocationFailure }
    | { offer: Offer }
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

const LONGEST_TRIED_MESSAGE = 4000;

const heading = (title: string, note = ''): TrialItem => ({
  key: title,
  isHeading: true,
  heading: [span(title, 'strong'), span(`  ${note}`, 'dim')],
});

function offers(title: string, { skills, total }: Offers): TrialItem[] {
  const note =
    total > skills.length ? `${skills.length} of ${formatNumber(total)}` : total > 0 ? '' : 'nothing matches';
  return [heading(title, note), ...skills.map((offer) => ({ key: `${title} ${offer.ref}`, offer }))];
}

function outcomeItems({ prepared, found }: Trial): TrialItem[] {
  if (found) return offers('Search', found);
  if (prepared.disposition === 'passthrough') return [];
  return [
    { key: 'message', message: prepared },
    ...prepared.bodies.map((body, index) => ({ key: `body ${body.ref}`, body, order: index + 1 })),
    ...prepared.skillInvocation.failed.map((failure, index) => ({ key: `failure ${index}`, failure })),
  ];
}

function itemsOf(trial: Trial, text: string): TrialItem[] {
  const items = [...(trial.completions.total > 0 ? offers('Complete', trial.completions) : []), ...outcomeItems(trial)];
  return items.length > 0 || text.trim() === '' ? items : [heading('Search')];
}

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

const bodyDetail = (env: Environment, { name, ref, folder, requires, text }: PreparedBody): Paragraph[] => [
  ...titled(name, `${ref}\n${shortPath(env, folder)}`),
  ...section(
    'Requires',
    requires.map((required) => ({ text: required })),
  ),
  BLANK,
  { text },
];

const EXAMPLES = {
  '/name args': 'Loads the skill, with the rest as its arguments.',
  '$name args': 'The same, and $ completes the name.',
  'use $name': 'Attaches the skill to the message, as /skill:name does.',
  'other words': "A search, as skilltop's server runs it.",
};

/** Many agents call a skill as `/name`, so that form is tried like the library's own `$name`. */
const withDollar = (text: string) => text.replace(/^(\s*)\/(?!skill:)(?=[^\s/]+(\s|$))/i, '$1$$');

export const OPEN_TRIAL: Command = {
  keys: ['i'],
  label: 'Try a message or a search; $ completes a name',
  hint: () => 'try',
  unavailable: whileScanning,
  opensField: true,
  run: ({ app }) => app.openOverlay(new TrialScreen(app)),
};

const pickKey = (key: string, whyNot: string): Command<TrialScreen> => ({
  keys: [key],
  label: 'Request the skill under the cursor, by its ref',
  hint: () => 'pick',
  unavailable: ({ offer }) => (offer ? undefined : whyNot),
  run: (screen) => screen.pick(),
});

const WHILE_TYPING: Command<TrialScreen>[] = [
  pickKey('tab', 'Type $ and the start of a name to pick a skill.'),
  {
    keys: ['enter'],
    label: 'Try the message, or finish the name being typed',
    hint: ({ picksOnEnter }) => (picksOnEnter ? undefined : 'try'),
    run: (screen) => (screen.picksOnEnter ? screen.pick() : screen.submit()),
  },
  { keys: ['esc'], label: 'Close', hint: () => 'close', needs: 'nothing', run: ({ app }) => app.closeOverlay() },
  { ...ERASE, run: (screen) => screen.setMessage('', []) },
];

const WHILE_READING: Command<TrialScreen>[] = [
  { keys: ['i', '/'], label: 'Edit the message', hint: () => 'edit', run: (screen) => screen.editMessage() },
  pickKey('enter', 'This row is no skill to pick. i edits the message.'),
];

class TrialScreen extends Screen<TrialItem, Trial> {
  readonly title = 'Try';
  readonly keys: readonly Command[] = WHILE_READING;
  override readonly typingKeys: readonly Command[] = WHILE_TYPING;
  override readonly typingHint = 'a message or a search; $ completes a name';
  override readonly unboundHint = 'does nothing here. i edits the message, and esc closes it.';
  override readonly field = {
    label: () => (this.#picks.length > 0 ? `Try, with ${formatNumber(this.#picks.length)} picked: ` : 'Try: '),
    longest: LONGEST_TRIED_MESSAGE,
  };
  /** The refs that are requested apart from the text. */
  #picks: readonly string[] = [];

  override enter(): void {
    this.startTyping();
  }

  protected async loadPage() {
    const text = withDollar(this.filter);
    const trial = await this.app.session.run({
      kind: 'try',
      text,
      skillIds: this.#picks,
      isTyping: this.typing !== undefined,
    });
    return wholePage(itemsOf(trial, text), trial);
  }

  get offer(): Offer | undefined {
    return this.current && 'offer' in this.current ? this.current.offer : undefined;
  }

  /** A name that is already whole needs no completing, unless the cursor was moved to another. */
  get picksOnEnter(): boolean {
    const { skills: [first] = [], isWhole } = this.page?.summary.completions ?? {};
    return first !== undefined && this.offer !== undefined && !(isWhole && this.offer.ref === first.ref);
  }

  pick(): void {
    if (this.offer) this.setMessage(this.offer.picked.text, this.offer.picked.skillIds);
  }

  setMessage(text: string, picks: readonly string[]): void {
    this.#picks = picks;
    this.setFilter(text);
    this.startTyping();
  }

  editMessage(): void {
    this.startTyping();
    this.reload();
  }

  /** Only a message that is entered leaves receipts, and not each draft of it. */
  async submit(): Promise<void> {
    const receipts = this.page?.summary.prepared.skillInvocation.receipts ?? [];
    this.typing = undefined;
    this.reload();
    if (receipts.length === 0) return;
    await this.app.session.run({ kind: 'keep receipts', receipts });
    this.app.tell(`Nothing was sent. ${counted(receipts.length, 'receipt')} added to pane 4.`);
  }

  override wholeLine(item: TrialItem): Line | undefined {
    if ('offer' in item) return [span(` ${item.offer.name}`), span(`  ${item.offer.scope}`, 'dim')];
    return 'heading' in item ? item.heading : undefined;
  }

  columns(): Column<TrialItem>[] {
    if (!this.page || this.page.summary.prepared.disposition === 'passthrough')
      return [{ title: 'TRY', cell: () => [] }];
    return [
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
    ];
  }

  override loadDetail(item: TrialItem): Paragraph[] {
    if ('offer' in item) return [...titled(item.offer.name, item.offer.ref), BLANK, { text: item.offer.description }];
    if ('failure' in item)
      return [
        ...titled(item.failure.request ?? 'The message', item.failure.reason),
        BLANK,
        { text: item.failure.message },
      ];
    if ('body' in item) return bodyDetail(this.app.env, item.body);
    return 'message' in item
      ? messageDetail(item.message)
      : [{ text: 'It requests no skill, so it would be sent as it is.', tone: 'dim' }];
  }

  override empty(): Paragraph[] {
    return [
      { text: 'Type a message to see what would load, in what order and at what size.', tone: 'strong' },
      BLANK,
      ...Object.entries(EXAMPLES).map(([form, text]) => ({ lead: span(form.padEnd(14), 'accent'), text })),
      BLANK,
      { text: `These forms are skilltop's own. ${this.app.host.label} may not take them all.`, tone: 'dim' },
      { text: 'Nothing is sent, run or stored.', tone: 'dim' },
    ];
  }
}
