// The list from which the user looks at profiles, uses one, saves one, and moves skills into or out of one.

import { span } from '../../../components/line.ts';
import { BLANK, type Paragraph } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { groupBy } from '../../../runtime/model/collections.ts';
import { briefPath } from '../../../runtime/model/environment.ts';
import type { Refusal } from '../../../runtime/model/result.ts';
import { ALL_HOSTS, VERDICT_WORDS } from '../../../runtime/model/row.ts';
import { counted, formatNumber, listed, sentence } from '../../../runtime/model/wording.ts';
import type { ChangeReport } from '../../../runtime/session/changes.ts';
import type { Item } from '../../../runtime/session/data.ts';
import type { EditProfileRequest } from '../../../runtime/session/profile-edits.ts';
import type { UseProfileRequest } from '../../../runtime/session/profile-use.ts';
import type { ProfileItem } from '../../../runtime/session/profiles.ts';
import { describeCatalog, describeUnmet, labelled } from '../../present/change.ts';
import { PROFILE_COLUMNS } from '../../present/profiles.ts';
import { withRemedy } from '../../present/remedy.ts';
import { VERDICT_TONES } from '../../present/status.ts';
import { changeDialog, HISTORY_KEYS, make, propose } from '../actions/changes.ts';
import { pickerKeys } from '../actions/common.ts';
import type { App } from '../app.ts';
import { Dialog } from '../dialog.ts';
import { wholePage } from '../list.ts';
import { type Command, Screen, whileScanning, withoutItem } from '../screen.ts';

export const OPEN_PROFILES: Command = {
  keys: ['P'],
  label: 'Profiles: preview, use, save or edit a set of skills',
  hint: ({ app }) => (app.overview?.profile && app.pane === app.panes.inventory ? 'profiles' : undefined),
  unavailable: whileScanning,
  run: ({ app }) => app.openOverlay(new ProfilesScreen(app)),
};

/** In the Agents pane, a profile is used and saved for every agent. */
const agentsOf = (app: App) => (app.pane === app.panes.agents ? ALL_HOSTS : undefined);

/** The marked skills, or else the group or the skill under the pane's cursor. */
function chosenIn(app: App): { refs: string[]; label: string } | undefined {
  const { marks, currentRow, currentGroup } = app.pane;
  if (!marks || agentsOf(app) || !(marks.areSeveral || currentRow?.skill?.valid)) return undefined;
  const refs = marks.targets;
  const label = marks.keys.size > 0 ? `${formatNumber(refs.length)} marked` : (currentGroup?.label ?? currentRow?.name);
  return refs.length > 0 ? { refs, label: label ?? '' } : undefined;
}

const withoutChosen = ({ app }: Screen) => (chosenIn(app) ? undefined : 'First mark skills in Inventory (1), with x.');

function use(app: App, name: string): void {
  const request: UseProfileRequest = { kind: 'use-profile', name, to: agentsOf(app), layer: app.library.layer };
  const onDone = () => app.closeOverlay();
  propose(app, { request }, (preview: ChangeReport) => {
    if (preview.isEmpty) return app.tell(preview.notes.join(' '));
    const saveAs = preview.profile?.saveAs;
    const withNote = (note: string) => ({ ...preview, notes: [note, ...preview.notes] });
    const offer = `No profile has the set that is on now. tab also saves it as ${saveAs}.`;
    const dialog = changeDialog(app, saveAs ? withNote(offer) : preview, { request, onDone });
    if (saveAs) {
      dialog.alternative = new Dialog(app, {
        preview: { ...preview, title: `save what is on as ${saveAs}, and ${preview.title}` },
        apply: () => make(app, { request: { ...request, saveAs }, onDone }),
      });
      dialog.alternative.alternative = dialog;
    }
    app.showDialog(dialog);
  });
}

const edit = (app: App, request: Omit<EditProfileRequest, 'kind'>, onDone?: () => void) =>
  make(app, { request: { kind: 'edit-profile', ...request }, onDone }, true);

const memberKey = (key: string, how: 'add' | 'drop', label: string, hint: string): Command<ProfilesScreen> => ({
  ...{ keys: [key], label, writes: true },
  hint: () => hint,
  unavailable: (screen) => withoutItem(screen) ?? withoutChosen(screen),
  run: ({ app, current }) => current && edit(app, { how, name: current.name, refs: chosenIn(app)?.refs }),
});

const PROFILE_KEYS: Command<ProfilesScreen>[] = [
  {
    keys: ['enter'],
    label: 'Use this profile',
    hint: () => 'use',
    unavailable: withoutItem,
    run: ({ app, current }) => current && use(app, current.name),
  },
  {
    keys: ['s'],
    label: 'Save the skills that are on as a profile',
    hint: () => 'save',
    opensField: true,
    run: (screen) => screen.app.openOverlay(new NameScreen(screen)),
  },
  memberKey('a', 'add', 'Add the marked rows, or the row or group, to this profile', 'add'),
  memberKey('d', 'drop', 'Take them out of this profile', 'take out'),
  {
    keys: ['n'],
    label: 'Save them as a new profile',
    hint: () => 'new',
    opensField: true,
    unavailable: withoutChosen,
    run: (screen) => screen.app.openOverlay(new NameScreen(screen, chosenIn(screen.app))),
  },
];

class ProfilesScreen extends Screen<ProfileItem, Refusal | undefined> {
  readonly title = 'Profiles';
  readonly keys: readonly Command[] = [...PROFILE_KEYS, ...HISTORY_KEYS];
  override readonly sideBySideFrom = Number.POSITIVE_INFINITY;
  override readonly unboundHint = 'does nothing here. enter uses a profile, and esc closes the list.';

  constructor(app: App) {
    super(app);
    const name = app.overview?.profile?.active?.name;
    if (name !== undefined) this.list.goTo(name);
  }

  protected async loadPage() {
    const found = await this.app.session.run({ kind: 'profiles' });
    return wholePage(found.ok ? (found.value[0]?.profiles ?? []) : [], found.ok ? undefined : found);
  }

  columns(width: number): Column<ProfileItem>[] {
    const { name, state, skills, tokens, from } = PROFILE_COLUMNS;
    if (width < 70) return [name, state, ...(width >= 44 ? [skills] : []), tokens];
    const items: Column<ProfileItem> = { title: 'ITEMS', cell: (profile) => [span(listed(profile.items, 40), 'dim')] };
    return [{ ...name, width: width < 120 ? 18 : 28 }, state, skills, tokens, from, items];
  }

  override summary() {
    const chosen = this.current && chosenIn(this.app);
    return chosen ? [span('a, d and n act on ', 'dim'), span(chosen.label, 'special')] : [];
  }

  override async loadDetail(profile: ProfileItem): Promise<Paragraph[]> {
    const { env, session, overview } = this.app;
    const { name, state, switchCount, refusal, missing, unmet, catalog } = profile;
    const heading: Paragraph[] = [
      { text: name, tone: 'title' },
      { text: `${briefPath(env, profile.path)}${profile.isDefault ? ', the default' : ''}`, tone: 'dim' },
      BLANK,
    ];
    if (refusal) return [...heading, { text: withRemedy(refusal, 'app'), tone: 'bad' }];
    const preview = await session.run({ kind: 'preview profile', name });
    if (!preview || !overview) return heading;
    const { entered, left } = preview.effect;
    const moves = [
      ...(entered.length > 0 ? [counted(entered.length, 'skill enters', 'skills enter')] : []),
      ...(left.length > 0 ? [counted(left.length, 'skill leaves', 'skills leave')] : []),
    ];
    const drift = `The settings have drifted from it in ${counted(switchCount, 'switch', 'switches')}.`;
    const notInstalled = missing.length > 0 ? [{ message: `Not installed: ${listed(missing, 12)}.` }] : [];
    const lists = Array.from(
      groupBy(preview.listed, ({ verdict }) => verdict),
      ([verdict, same]): Paragraph => ({
        text: `${formatNumber(same.length)} ${VERDICT_WORDS[verdict]}`,
        tone: VERDICT_TONES[verdict],
        items: same.map(({ label }) => label),
      }),
    );
    const fixed = `${counted(preview.fixedCount, 'skill stays', 'skills stay')} in every profile, being bundled or an administrator's.`;
    const parts: Paragraph[][] = [
      [
        ...(state === 'active' ? [] : [labelled('Now', describeCatalog(overview.catalog), 'dim', 5)]),
        labelled(state === 'active' ? 'Now' : 'Then', describeCatalog(catalog), 'strong', 5),
        ...(moves.length > 0 ? [{ text: sentence(moves.join(', and ')) }] : []),
        ...(state === 'drifted' ? [{ text: drift, tone: 'warn' } as const] : []),
      ],
      describeUnmet({ unmet: [...notInstalled, ...unmet] }, 'app'),
      ...lists.map((list) => [list]),
      preview.fixedCount > 0 ? [{ text: fixed, tone: 'dim' }] : [],
      [{ text: `Written as: ${profile.items.length > 0 ? listed(profile.items, 40) : 'an empty list'}`, tone: 'dim' }],
    ];
    return [...heading.slice(0, -1), ...parts.filter(({ length }) => length > 0).flatMap((part) => [BLANK, ...part])];
  }

  override empty(): Paragraph[] {
    const refusal = this.page?.summary;
    if (refusal) return [{ text: refusal.message, tone: 'bad' }];
    return [
      { text: 'There is no profile yet.', tone: 'title' },
      {
        text: 'A profile is a named set of skills, such as "writing". Using one switches those on, and your others off.',
      },
      BLANK,
      { text: 's saves the skills that are on now. n saves the marked ones.' },
    ];
  }
}

interface NameItem extends Item {
  isNew: boolean;
}

/** Asks for the name of a profile to save: a new one, or one to replace. */
class NameScreen extends Screen<NameItem> {
  readonly title = 'Save a profile';
  readonly keys = [];
  override readonly openedFrom: ProfilesScreen;
  override readonly field = { label: () => 'Name: ' };
  override readonly typingHint: string;
  override readonly typingKeys: readonly Command[] = pickerKeys<NameScreen>({
    label: 'Save under this name',
    hint: ({ current }) => (current?.isNew ? 'save' : 'replace'),
    unavailable: ({ current }) => (current ? undefined : 'Type a name.'),
    writes: true,
    run(screen) {
      const { app, current, openedFrom } = screen;
      const name = current?.key ?? '';
      const refs = screen.#refs;
      const request = { how: 'save', name, refs, to: refs ? undefined : agentsOf(app) } as const;
      const onDone = () => openedFrom.list.goTo(name);
      app.closeOverlay();
      if (current?.isNew) edit(app, request, onDone);
      else propose(app, { request: { kind: 'edit-profile', ...request }, onDone });
    },
  });
  readonly #refs: readonly string[] | undefined;

  constructor(profiles: ProfilesScreen, chosen?: ReturnType<typeof chosenIn>) {
    super(profiles.app);
    this.openedFrom = profiles;
    this.#refs = chosen?.refs;
    this.typingHint = `for ${chosen?.label ?? 'the skills that are on'}`;
    this.startTyping();
  }

  protected loadPage() {
    const typed = this.filter.trim();
    const names = (this.openedFrom.page?.items ?? []).map(({ name }) => name).filter((name) => name.startsWith(typed));
    const keys = typed ? new Set([typed, ...names]) : names;
    return wholePage(Array.from(keys, (key) => ({ key, isNew: !names.includes(key) })));
  }

  columns(): Column<NameItem>[] {
    return [
      { title: 'SAVE AS', width: 8, cell: ({ isNew }) => [isNew ? span('new', 'good') : span('replace', 'warn')] },
      { title: 'PROFILE', cell: ({ key }) => [span(key)] },
    ];
  }

  override empty(): Paragraph[] {
    return [{ text: 'Type a name for the profile.' }];
  }
}
