// The command that lists, saves, edits and uses profiles.

import { span } from '../../../components/line.ts';
import { type Paragraph, wrapped } from '../../../components/prose.ts';
import { wholeTable } from '../../../components/table.ts';
import { toTokens } from '../../../runtime/model/report.ts';
import { ok, type Result, refuse } from '../../../runtime/model/result.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import { counted, listed } from '../../../runtime/model/wording.ts';
import type { ForAgents, ProfileItem } from '../../../runtime/session/profiles.ts';
import { PROFILE_COLUMNS } from '../../present/profiles.ts';
import { withRemedy } from '../../present/remedy.ts';
import { canAsk, confirmed } from '../answers.ts';
import { changeAnswer, makeChange } from '../changes.ts';
import type { Report, Request, Run } from '../command.ts';
import { outputWidth } from '../output.ts';

/** Where the user names no agent, skilltop.yaml may. */
function agentsOf({ hosts, options, start }: Request): ForAgents['to'] {
  if (options.host === ALL_HOSTS) return ALL_HOSTS;
  return hosts ?? (options.host !== undefined || start.env.variables.SKILLTOP_HOST ? undefined : 'named');
}

const profileJson = ({ key: _, isDefault, state, switchCount, catalog, unmet, refusal, ...profile }: ProfileItem) => ({
  ...profile,
  ...{ default: isDefault, active: state === 'active', drifted: state === 'drifted', switches: switchCount },
  advertisedCount: catalog.advertisedCount,
  tokens: toTokens(catalog.used, catalog),
  notes: unmet.map((each) => withRemedy(each, 'command')),
  problem: refusal && withRemedy(refusal, 'command'),
});

function notesOn({ name, state, switchCount, missing, refusal }: ProfileItem): Paragraph[] {
  const notes: (Paragraph | false | undefined)[] = [
    refusal && { text: `${name}: ${withRemedy(refusal, 'command')}`, tone: 'bad' },
    state === 'drifted' && {
      text: `The settings differ from ${name} in ${counted(switchCount, 'switch', 'switches')}.`,
    },
    missing.length > 0 && { text: `Not installed, of ${name}: ${listed(missing, 12)}.`, tone: 'warn' },
  ];
  return notes.filter((note) => !!note);
}

async function list(request: Request): Promise<Result<Report>> {
  const found = await request.session.run({ kind: 'profiles', to: agentsOf(request) });
  if (!found.ok) return found;
  const agents = found.value;
  const json = agents.map(({ host, profiles }) => ({
    host,
    active: profiles.find(({ state }) => state === 'active')?.name ?? null,
    profiles: profiles.map(profileJson),
  }));
  const none = 'There is no profile yet. "skilltop profile save NAME" makes one of the skills that are on.';
  return ok({
    json: () => ({ ...json[0], ...(json.length > 1 && { agents: json }) }),
    lines: (width) =>
      agents[0]?.profiles.length
        ? agents.flatMap(({ label, profiles }, at) => [
            ...(at > 0 ? [[]] : []),
            [span(label, 'title')],
            ...wholeTable(Object.values(PROFILE_COLUMNS), profiles),
            ...wrapped(profiles.flatMap(notesOn), width),
          ])
        : wrapped([{ text: none }], width),
  });
}

const UNSAVED = 'No profile has the set of skills that';

async function use(request: Request, name: string): Promise<Result<Report>> {
  const { session, start, options } = request;
  const change = { kind: 'use-profile', name, to: agentsOf(request), layer: options.scope } as const;
  let saveAs: string | undefined;
  if (canAsk(options) && !options.dryRun && !options.yes) {
    const preview = await session.preview(change);
    const offered = preview.ok ? preview.value.profile?.saveAs : undefined;
    const lines = wrapped([{ text: `${UNSAVED} is on now.` }], outputWidth());
    if (offered && (await confirmed(lines, `Save it as "${offered}" too?`))) saveAs = offered;
  }
  const made = await makeChange(request, { ...change, saveAs }, { onlyIfRisky: true, acrossAgents: true });
  if (!made.ok) return made;
  const { profile, notes, done, effects } = made.value;
  const offer = done
    ? `${UNSAVED} was on. To keep it, undo this and run "skilltop profile save NAME".`
    : `${UNSAVED} is on now. To keep it, first run "skilltop profile save NAME".`;
  const isOffered = profile?.saveAs !== undefined && (!canAsk(options) || options.dryRun);
  const report = { ...made.value, notes: isOffered ? [...notes, offer] : notes };
  return ok(changeAnswer(start.env, report, { acrossAgents: effects.length > 1, withTotals: true }));
}

export const profile: Run = async (request) => {
  const { start, args, options } = request;
  const [action = 'list', name, ...items] = args;
  if (action === 'list') return name === undefined ? list(request) : refuse('usage', 'profile list takes no name.');
  if (action !== 'use' && action !== 'save' && action !== 'add' && action !== 'drop')
    return refuse('usage', `profile takes list, save, use, add or drop, and not "${action}".`);
  if (name === undefined) return refuse('usage', 'Name the profile.');
  if (action === 'use') return items.length > 0 ? refuse('usage', 'Name one profile.') : use(request, name);
  if (action !== 'save' && items.length === 0) return refuse('usage', `Name the skills to ${action}.`);
  const given = { name, items: items.length > 0 ? items : undefined, scope: options.scope, to: agentsOf(request) };
  const made = await makeChange(request, { kind: 'edit-profile', how: action, ...given }, { onlyIfRisky: true });
  // It changes no catalog until it is used.
  return made.ok ? ok(changeAnswer(start.env, { ...made.value, effects: [] })) : made;
};
