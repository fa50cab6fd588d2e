// The list from which the user goes to another project without quitting.

import { span } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { keepEnd, visible } from '../../../components/text.ts';
import { shortPath } from '../../../runtime/model/environment.ts';
import { matchesWords } from '../../../runtime/model/filter.ts';
import type { Item } from '../../../runtime/session/data.ts';
import type { KnownProject } from '../../../runtime/session/projects.ts';
import { pickerKeys } from '../actions/common.ts';
import type { App } from '../app.ts';
import { wholePage } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen } from '../screen.ts';

export const OPEN_PROJECTS: Command = {
  keys: ['ctrl+o'],
  label: 'Open another project: a recent one, or any folder',
  opensField: true,
  run: async ({ app }) => app.openOverlay(new ProjectsScreen(app, await app.session.run({ kind: 'projects' }))),
};

/** The list is only a convenience, so the app works without a word where it cannot be written. */
export async function rememberProject(app: App): Promise<void> {
  if (!app.dryRun) await app.session.run({ kind: 'remember project' }).catch(() => {});
}

/** Its key is the folder, as the user would write it. */
interface ProjectItem extends Item {
  origin: string;
}

/** A refusal leaves the text to be mended. */
async function openProject({ app, current }: ProjectsScreen): Promise<void> {
  const entered = await app.session.run({ kind: 'enter project', written: current?.key ?? '' });
  if (!entered.ok) return app.refuse(entered);
  const { start, context, beforePreview, layer } = app.library;
  const env = entered.value;
  await app.restart({ ...start, env, context: beforePreview ?? context }, env.project && layer);
  app.tell(env.project ? `Now in ${shortPath(env, env.project)}.` : 'Now in no project.');
  await rememberProject(app);
}

class ProjectsScreen extends Screen<ProjectItem> {
  readonly title = 'Project';
  readonly keys = [];
  override readonly field = { label: () => 'Project: ' };
  override readonly typingHint = 'words of its path, or a folder such as ~/src/app';
  override readonly typingKeys: readonly Command[] = pickerKeys<ProjectsScreen>({
    label: 'Open this project',
    hint: () => 'open',
    unavailable: ({ current }) => (current ? undefined : 'Type the path of a folder.'),
    run: openProject,
  });
  readonly #known: readonly ProjectItem[];

  constructor(app: App, known: readonly KnownProject[]) {
    super(app);
    this.#known = known.map(({ folder, knownTo }) => ({
      key: shortPath(app.env, folder),
      origin: knownTo ?? 'recent',
    }));
    this.startTyping();
  }

  protected loadPage() {
    const text = this.filter.trim();
    const matching = this.#known.filter(({ key }) => matchesWords(text, key));
    const exact = matching.filter(({ key }) => key === text);
    const typed = text && exact.length === 0 ? [{ key: text, origin: 'as typed' }] : [];
    const others = matching.filter(({ key }) => key !== text);
    // A path means that very folder, although ~/shop is also the start of ~/shop-admin.
    return wholePage(/^[~./]/.test(text) ? [...exact, ...typed, ...others] : [...others, ...typed]);
  }

  columns(): Column<ProjectItem>[] {
    return [
      { title: 'PROJECT', cell: ({ key }, width) => [span(keepEnd(visible(key), width))] },
      { title: 'FROM', width: 12, cell: ({ origin }) => [span(origin, 'dim')] },
    ];
  }

  override empty(): Paragraph[] {
    return [{ text: 'No other project is known yet. Type the path of a folder.' }];
  }
}
