// The two lists that add a skill: a new one by its name, or one that is installed from a folder or a managed source.

import { span } from '../../../components/line.ts';
import type { Column } from '../../../components/table.ts';
import { briefPath } from '../../../runtime/model/environment.ts';
import { matchesWords } from '../../../runtime/model/filter.ts';
import type { ChangeReport } from '../../../runtime/session/changes.ts';
import type { Item } from '../../../runtime/session/data.ts';
import type { ChangeRequest, Destinations } from '../../../runtime/session/requests.ts';
import { changeDialog, propose } from '../actions/changes.ts';
import { pickerKeys } from '../actions/common.ts';
import type { App } from '../app.ts';
import { wholePage } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen, whileScanning } from '../screen.ts';

/** A root to add to, or a managed source, which has its own place. */
interface Destination extends Item {
  path: string;
  isSource?: boolean;
}

const KINDS = {
  new: { heading: 'NEW SKILL', label: 'Name: ', hint: 'such as release-notes; the arrows pick a root' },
  install: { heading: 'INSTALL', label: 'Folder: ', hint: "the path of a skill's folder; the arrows pick a row" },
};

const openKey = (key: string, label: string, kind: keyof typeof KINDS): Command => ({
  keys: [key],
  label,
  unavailable: whileScanning,
  opensField: true,
  run: async ({ app }) => app.openOverlay(new AddScreen(app, kind, await app.session.run({ kind: 'destinations' }))),
});

export const ADD_KEYS = [openKey('N', 'Create a skill', 'new'), openKey('I', 'Install a skill', 'install')];

class AddScreen extends Screen<Destination> {
  readonly title = 'Add';
  readonly keys = [];
  override readonly field = { label: () => KINDS[this.#kind].label };
  override readonly typingHint: string;
  override readonly typingKeys: readonly Command[] = pickerKeys<AddScreen>({
    label: 'Preview it',
    run: (screen) => screen.#propose(),
  });
  readonly #kind: keyof typeof KINDS;
  readonly #destinations: Destinations;

  constructor(app: App, kind: keyof typeof KINDS, destinations: Destinations) {
    super(app);
    this.#kind = kind;
    this.#destinations = destinations;
    this.typingHint = KINDS[kind].hint;
    this.startTyping();
  }

  protected loadPage() {
    const { roots, sources } = this.#destinations;
    const offered = this.#kind === 'install' ? sources.filter(({ id }) => matchesWords(this.filter, id)) : [];
    return wholePage<Destination>([
      ...offered.map(({ id, path }) => ({ key: id, path, isSource: true })),
      ...roots.map(({ name, path }) => ({ key: name, path })),
    ]);
  }

  #request(): ChangeRequest {
    const { key = '', isSource } = this.current ?? {};
    const { project, home } = this.app.env;
    const [typed, from] = [this.filter.trim(), project ?? home];
    if (this.#kind === 'new') return { kind: 'new', name: typed, root: key };
    return isSource ? { kind: 'install', source: key, from } : { kind: 'install', source: typed, from, root: key };
  }

  /** A refusal leaves the text to be mended. */
  #propose(): void {
    const { app } = this;
    const change = { request: this.#request(), onDone: ({ refs }: ChangeReport) => app.panes.inventory.show(refs[0]) };
    propose(app, change, (preview) => {
      app.closeOverlay();
      app.showDialog(changeDialog(app, preview, change));
    });
  }

  columns(): Column<Destination>[] {
    return [
      {
        title: KINDS[this.#kind].heading,
        width: 14,
        cell: ({ isSource }) => [span(isSource ? 'managed source' : 'into root', 'dim')],
      },
      { title: '', width: 20, cell: ({ key }) => [span(key)] },
      { title: '', cell: ({ path }) => [span(briefPath(this.app.env, path), 'dim')] },
    ];
  }
}
