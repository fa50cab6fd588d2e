import { span } from '../../../components/line.ts';
import { wholeTable } from '../../../components/table.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { groupBy } from '../../../runtime/collections.ts';
import { planInstall } from '../../../runtime/lifecycle/add.ts';
import { ok, type Result, refuse } from '../../../runtime/result.ts';
import { type Answer, loadView, type Run } from '../command.ts';
import { applyAsked, fileChangeAnswer } from '../file-change.ts';

async function sourcesAnswer(view: LibraryView): Promise<Result<Answer>> {
  const managed = await view.host.managed?.();
  const offered = managed?.list(view.env) ?? [];
  if (offered.length === 0) return refuse('usage', `Name a skill's folder. ${view.host.label} has no managed source.`);
  const followers = groupBy(view.inventory.skills, (skill) => managed?.sourceOf(view.env, skill));
  const sources = offered.map((source) => ({
    ...source,
    installedAs: followers.get(source.id)?.map(({ ref }) => ref) ?? [],
  }));
  return ok({
    json: () => ({ sources }),
    lines: () =>
      wholeTable<(typeof sources)[number]>(
        [
          { title: 'SOURCE', cell: ({ id }) => [span(id)] },
          { title: 'INSTALLED', cell: ({ installedAs }) => [span(installedAs.join(', ') || 'no', 'dim')] },
        ],
        sources,
      ),
  });
}

export const run: Run<{ root: string; as: string }> = async (request) => {
  const {
    setting,
    args: [source],
    options,
  } = request;
  const view = await loadView(setting, source === undefined ? 'full' : 'head');
  if (source === undefined) return sourcesAnswer(view);
  const plan = () => planInstall(view, source, { ...options, from: process.cwd() });
  return fileChangeAnswer(view, await applyAsked(request, plan, { onlyIfRisky: true }));
};
