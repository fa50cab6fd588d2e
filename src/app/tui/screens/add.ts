// The keys that add skills, and their two text fields: the name of a new skill, and the source to install from.

import { span } from '../../../components/line.ts';
import { BLANK, type Paragraph } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { briefPath } from '../../../runtime/model/environment.ts';
import { matchesWords } from '../../../runtime/model/filter.ts';
import { withoutCredentials } from '../../../runtime/model/origin.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import { counted } from '../../../runtime/model/wording.ts';
import type { ChangeReport } from '../../../runtime/session/changes.ts';
import type { Item } from '../../../runtime/session/data.ts';
import type { Destinations } from '../../../runtime/session/requests.ts';
import { describeFailures, describeTotals } from '../../present/change.ts';
import { changeDialog, propose, proposeAdding, showAdded } from '../actions/changes.ts';
import { pickerKeys } from '../actions/common.ts';
import type { App } from '../app.ts';
import { Dialog } from '../dialog.ts';
import { startJob } from '../jobs.ts';
import { wholePage } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen, whileScanning } from '../screen.ts';
import { PickerScreen } from './picker.ts';

const openKey = (key: string, label: string, open: (app: App, destinations: Destinations) => Screen): Command => ({
  keys: [key],
  label,
  unavailable: whileScanning,
  opensField: true,
  async run({ app }) {
    const screen = open(app, await app.session.run({ kind: 'destinations' }));
    screen.startTyping();
    app.openOverlay(screen);
  },
});

const SYNC: Command = {
  keys: [],
  label: 'Sync: install what the lock files name and is missing',
  unavailable: whileScanning,
  run({ app }) {
    const onDone = (report: ChangeReport) => showAdded(app, report);
    const change = { request: { kind: 'sync' }, acrossAgents: true, onDone } as const;
    propose(app, change, (preview) => {
      const told = describeFailures(preview).map((text): Paragraph => ({ text, tone: 'bad' }));
      if (!preview.isEmpty)
        app.showDialog(changeDialog(app, preview, change, { told: [...told, ...describeTotals(preview)] }));
      else if (told.length > 0) app.showDialog(new Dialog(app, { told }));
      else app.tell(preview.notes.join(' '));
    });
  },
};

export const ADD_KEYS = [
  openKey('N', 'Create a skill', (app, destinations) => new NewScreen(app, destinations)),
  openKey(
    'I',
    'Install skills from git, a folder or an archive',
    (app, destinations) => new SourceScreen(app, destinations),
  ),
  SYNC,
];

interface Place extends Item {
  name: string;
  path: string;
  isForAll: boolean;
}

class NewScreen extends Screen<Place> {
  readonly title = 'Add';
  readonly keys = [];
  override readonly field = { label: () => 'Name: ' };
  override readonly typingHint = 'such as release-notes; the arrows pick a root';
  override readonly typingKeys: readonly Command[] = pickerKeys<NewScreen>({
    label: 'Preview it',
    run: ({ app, filter, current }) =>
      proposeAdding(app, {
        kind: 'new',
        name: filter.trim(),
        root: current?.name,
        to: current?.isForAll ? ALL_HOSTS : undefined,
      }),
  });
  readonly #places: readonly Place[];

  constructor(app: App, { roots, shared }: Destinations) {
    super(app);
    this.#places = [
      ...roots.map((root) => ({ ...root, key: root.name, isForAll: false })),
      ...(app.overview?.hasOtherAgents ? shared : []).map((root) => ({
        ...root,
        key: `all ${root.name}`,
        isForAll: true,
      })),
    ];
  }

  protected loadPage() {
    return wholePage(this.#places);
  }

  columns(): Column<Place>[] {
    const { env } = this.app;
    return [
      {
        title: 'NEW SKILL',
        width: 14,
        cell: ({ isForAll }) => [span(isForAll ? 'for all agents' : 'into root', 'dim')],
      },
      { title: '', width: 20, cell: ({ name }) => [span(name)] },
      {
        title: '',
        cell: ({ path, isForAll }) => [span(briefPath(env, path) + (isForAll ? ', with links' : ''), 'dim')],
      },
    ];
  }
}

/** Its key is what the session is given. */
interface Source extends Item {
  label: string;
  note: string;
  /** It is one skill, and has its own place. */
  isManaged?: boolean;
}

class SourceScreen extends Screen<Source> {
  readonly title = 'Add';
  readonly keys = [];
  override readonly field = { label: () => 'Source: ' };
  override readonly typingHint = 'owner/repo, a git URL, a folder or an archive';
  override readonly typingKeys: readonly Command[] = pickerKeys<SourceScreen>({
    label: 'Open it',
    hint: () => 'open',
    run: (screen) => screen.#open(),
  });
  readonly #destinations: Destinations;

  constructor(app: App, destinations: Destinations) {
    super(app);
    this.#destinations = destinations;
  }

  /** A bare word is likelier a search than a folder. */
  protected loadPage() {
    const { sources, origins } = this.#destinations;
    const text = this.filter.trim();
    const known = [
      ...sources.map(({ id, installedAs }) => ({
        key: id,
        label: id,
        note: `managed source${installedAs.length > 0 ? ', installed' : ''}`,
        isManaged: true,
      })),
      ...origins.map(({ source, label, count }) => ({
        key: source,
        label,
        note: `${counted(count, 'skill')} installed`,
      })),
    ].filter(({ label }) => matchesWords(text, label));
    const exact = known.find(({ key }) => key === text);
    const typed = exact ?? (text ? { key: text, label: withoutCredentials(text), note: '' } : []);
    const others = known.filter((each) => each !== exact);
    return wholePage<Source>((!exact && /^[\w-]+$/.test(text) ? [others, typed] : [typed, others]).flat());
  }

  /** A refusal leaves the text to be mended. */
  #open(): void {
    const { app, current } = this;
    const choice = { source: current?.key ?? '', from: app.env.project ?? app.env.home };
    if (!current) app.tell('Type a source first.', 'warn');
    else if (current.isManaged) proposeAdding(app, { kind: 'install', ...choice });
    else
      startJob(app, { label: `Opening ${current.label}`, holdsMoves: true }, async (job) => {
        const listing = await app.session.run({ kind: 'open picker', ...choice }, job);
        if (!listing.ok) return app.refuse(listing);
        const picker = new PickerScreen(app, choice, listing.value, this.#destinations);
        app.openOverlay(picker);
        const [only, second] = listing.value.skills;
        if (only && !second && !only.twin) picker.propose(only);
      });
  }

  columns(width: number): Column<Source>[] {
    return [
      { title: 'INSTALL FROM', width: Math.min(width - 28, 72), cell: ({ label }) => [span(label)] },
      { title: '', cell: ({ note }) => [span(note, 'dim')] },
    ];
  }

  override empty(): Paragraph[] {
    const examples = [
      'owner/repo',
      'https://example.com/team/skills.git#v2',
      'a link to a folder on GitHub or GitLab',
      '~/Downloads/pdf.zip',
      './a/folder',
    ];
    return [
      { text: 'Install from a repository, a folder or an archive:', tone: 'strong' },
      ...examples.map((text) => ({ lead: span('· ', 'dim'), text })),
      BLANK,
      { text: 'You see its skills first. Nothing is written until you have seen the plan.', tone: 'dim' },
    ];
  }
}
