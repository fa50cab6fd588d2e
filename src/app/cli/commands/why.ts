import { wrapped } from '../../../components/prose.ts';
import { explain } from '../../../runtime/catalog/explain.ts';
import { resolveTarget } from '../../../runtime/catalog/targets.ts';
import { ok } from '../../../runtime/result.ts';
import { describeRow } from '../../present/skill.ts';
import { effectJson } from '../answers.ts';
import { loadView, type Run } from '../command.ts';
import { withUsage } from '../with-usage.ts';
import { skillJson } from './list.ts';

export const run: Run = async ({ setting, args: [target = ''] }) => {
  const view = await withUsage(await loadView(setting, 'full'));
  const found = resolveTarget(view, target);
  if (!found.ok) return found;
  const row = found.value;
  const explanation = explain(view, row);
  return ok({
    json: () => ({
      host: view.host.id,
      ...(row.skill
        ? { ...skillJson(row), ...row.decision }
        : { id: row.id, name: row.name, path: row.path, status: row.status }),
      cause: explanation.cause,
      remedy: explanation.remedy,
      switches: explanation.switches.map(({ action, effect }) => ({ action, ...effectJson(effect) })),
      otherCopies: explanation.otherCopies.map(({ row: { key, status }, likeness }) => ({
        ref: key,
        status,
        likeness,
      })),
    }),
    lines: (width) => wrapped(describeRow(view, row, explanation), width),
  });
};
