// `update`: shows what is behind its source, has conflicts settled, and renews all that it can as one change.

import { BLANK, type Passage, wrapped } from '../../../components/prose.ts';
import { groupBy } from '../../../runtime/model/collections.ts';
import { actsByItself } from '../../../runtime/model/power.ts';
import { ok, type Refusal, refuse } from '../../../runtime/model/result.ts';
import { listed } from '../../../runtime/model/wording.ts';
import type { UpdateDetail, UpdateItem } from '../../../runtime/session/update.ts';
import { runEditor } from '../../editor.ts';
import { withRemedy } from '../../present/remedy.ts';
import { dotted } from '../../present/status.ts';
import { countStates, describeNothingNew, describeUpdate, namesOf, notesOf } from '../../present/update.ts';
import { answerTo, canAsk, printLines } from '../answers.ts';
import { changeAnswer, makeChange } from '../changes.ts';
import { cancellably, namedHosts, type Request, type Run, scan } from '../command.ts';
import { outputWidth, printProblem } from '../output.ts';

type Options = { ref: string; mine: boolean; theirs: boolean; edit: boolean };

const ANSWERS = new Map([
  ['m', 'mine'],
  ['t', 'theirs'],
  ['e', 'edited'],
] as const);

/** Gives the item as the answer leaves it. */
async function answerWith({ session, options }: Request, item: UpdateItem, answer: UpdateItem['answers'][number]) {
  const { key } = item;
  const drafts = answer === 'edited' ? await session.run({ kind: 'conflict drafts', key }) : ok([]);
  // With --json, stdout is the document's alone.
  const output = options.json ? process.stderr : process.stdout;
  const isEdited = drafts.ok && drafts.value.every(({ draft, line }) => runEditor(draft, line, output));
  const failure = drafts.ok ? refuse('failed', 'The editor failed, so its draft is not saved.') : drafts;
  const settled = isEdited ? await session.run({ kind: 'settle conflicts', key, answer }) : failure;
  if (!settled.ok) printProblem(`${item.id}: ${settled.message}`);
  return settled.ok ? settled.value : item;
}

const detailOf = ({ session }: Request, { key }: UpdateItem) => session.run({ kind: 'update detail', key });

/** Asks until the conflicts are settled, or the user leaves them. */
async function askAbout(request: Request, given: UpdateItem): Promise<UpdateItem> {
  let item = given;
  while (item.state === 'conflict') {
    const shown = [...describeUpdate(request.start.env, item, await detailOf(request, item), 'command'), BLANK];
    const question = `${item.id}: keep mine, take theirs, edit, or leave it? [m/t/e/L]`;
    const typed = await answerTo(wrapped(shown, outputWidth()), question);
    const answer = [...ANSWERS].find(([letter, word]) => typed.startsWith(letter) && word.startsWith(typed))?.[1];
    if (!answer) break;
    item = await answerWith(request, item, answer);
  }
  return item;
}

/** A program gets whole lines, with no marks around the changed words. */
const unmarked = ({ conflicts, diff }: UpdateDetail): UpdateDetail => ({
  conflicts,
  diff: { ...diff, files: diff.files.map((file) => ({ ...file, lines: file.lines.map((parts) => [parts.join('')]) })) },
});

const diffText = ({ diff }: UpdateDetail) =>
  diff.files.flatMap(({ name, notes, lines }) => [[name, ...notes].join('  '), ...lines.flat()]).join('\n');

/** Why the command fails. A skill that can have no update counts only if it was named. */
function findFailures(items: readonly UpdateItem[], held: readonly UpdateItem[], areNamed: boolean): Refusal[] {
  const refused = items.filter(({ state }) => state === 'failed' || (areNamed && state === 'skipped'));
  const failures = Array.from(
    groupBy(refused, ({ refusal }) => refusal && withRemedy(refusal, 'command')),
    ([message, same]) =>
      refuse(same[0]?.refusal?.reason ?? 'failed', `${listed(same.map(({ id }) => id))}: ${message}`),
  );
  const inConflict = items.filter(({ state }) => state === 'conflict');
  const toSettle = 'To settle that, run it again with --mine, --theirs or --edit.';
  if (inConflict.length > 0)
    failures.push(refuse('conflict', `Left untouched, in conflict: ${namesOf(inConflict)}. ${toSettle}`));
  if (held.length > 0)
    failures.push(
      refuse(
        'new_powers',
        `Left untouched, for a new power that acts by itself: ${namesOf(held)}. To allow it, give --yes.`,
      ),
    );
  return failures;
}

export const update: Run<Options> = async (request) => {
  const { session, start, args: targets, options } = request;
  const { env } = start;
  // Only a full scan tells which skills are managed.
  await scan(request, { bodies: start.host.hasManagedSources });
  const check = { kind: 'check updates', targets, ref: options.ref, hosts: namedHosts(request) } as const;
  const checked = await cancellably((job) => session.run(check, job));
  if (!checked.ok) return checked;

  const asks = canAsk(options) && !options.dryRun && !options.yes;
  const given = options.mine ? 'mine' : options.theirs ? 'theirs' : options.edit ? 'edited' : undefined;
  const items: UpdateItem[] = [];
  for (const item of checked.value) {
    const answered = given && item.state === 'conflict' ? await answerWith(request, item, given) : item;
    items.push(asks ? await askAbout(request, answered) : answered);
  }
  const behind = items.filter(({ state }) => state === 'behind');
  const isAllowed = asks || options.yes || options.dryRun;
  const held = isAllowed ? [] : behind.filter(({ newPowers }) => newPowers.some(actsByItself));
  const keys = behind.filter((item) => !held.includes(item)).map(({ key }) => key);
  const failures = findFailures(items, held, targets.length > 0);

  const details = new Map<UpdateItem, UpdateDetail>();
  for (const item of items.filter(({ state }) => state !== 'current')) {
    const detail = await detailOf(request, item);
    details.set(item, canAsk(options) ? detail : unmarked(detail));
  }
  const told = (isDone = false): Passage[] => {
    const shown = (item: UpdateItem) =>
      isDone && keys.includes(item.key) ? { ...item, state: 'updated' as const } : item;
    return [
      ...[...details]
        .filter(([{ state }]) => state !== 'failed' && !(asks && state === 'conflict'))
        .flatMap(([item, detail]) => [...describeUpdate(env, shown(item), detail, 'command'), BLANK]),
      details.size > 0 ? dotted(countStates(items.map(shown))) : { text: describeNothingNew(items) },
    ];
  };
  if (asks) printLines(wrapped(told(), outputWidth()));
  const change = { kind: 'update', keys } as const;
  const isWritten = keys.length > 0 && !options.dryRun;
  const made = await (isWritten ? makeChange(request, change) : session.preview(change));
  if (!made.ok) return made;

  const answer = changeAnswer(
    env,
    options.dryRun ? made.value : { ...made.value, done: true, ...(!isWritten && { summary: 'changed nothing' }) },
  );
  const stateOf = (item: UpdateItem) =>
    held.includes(item) ? 'held' : isWritten && item.state === 'behind' ? 'updated' : item.state;
  function toJson(item: UpdateItem) {
    const { key: ref, id, source, from, to, files, newPowers } = item;
    const conflicts = details.get(item)?.conflicts ?? [];
    return {
      ref,
      id,
      state: stateOf(item),
      source,
      from,
      to,
      notes: notesOf(env, item, 'command'),
      files,
      newPowers,
      conflicts,
    };
  }
  const notes = items.flatMap((item) => notesOf(env, item, 'command').map((note) => `${item.id}: ${note}`));
  return ok({
    failed: failures.length > 0,
    problems: failures.map(({ message }) => message),
    json: () => ({
      ...answer.json(),
      ...failures[0],
      notes: [...made.value.warnings, ...made.value.notes, ...(details.size > 0 ? notes : [describeNothingNew(items)])],
      diff: [...details]
        .flatMap(([{ key }, detail]) => (detail.diff.files.length > 0 ? `${key}\n${diffText(detail)}\n` : []))
        .join('\n'),
      updates: items.map(toJson),
    }),
    lines: async (width) => [
      ...(asks ? [] : wrapped(told(isWritten), width)),
      ...(keys.length > 0 ? await answer.lines(width) : []),
    ],
  });
};
