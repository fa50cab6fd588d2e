import { loadOf } from '../../../runtime/catalog/load.ts';
import { unknownModelOf } from '../../../runtime/catalog/windows.ts';
import { catalogText } from '../../../runtime/model/report.ts';
import { withReason } from '../../../runtime/model/skill.ts';
import { ok } from '../../../runtime/result.ts';
import { loadView, type Run } from '../command.ts';

export const run: Run<{ catalog: boolean }> = async ({ setting, options }) => {
  const view = await loadView(setting, 'head');
  const { host, report, inventory, context } = view;
  return ok({
    json: () => ({
      contextWindow: context.contextWindow ?? null,
      defaultWindow: host.defaultWindow,
      unknownModel: unknownModelOf(view),
      estimated: host.estimated,
      checkedAgainst: host.checkedAgainst,
      agreement: host.agreement?.(view),
      notes: inventory.notes,
      ...report,
      load: report.budget === null ? loadOf(view) : undefined,
      catalog: catalogText(report),
      diagnostics: inventory.diagnostics.map(withReason),
      state: inventory.state,
    }),
    // On demand: scripts call this command most, and they want only the JSON.
    lines: async (width) => (await import('./budget-table.ts')).budgetLines(view, width, options.catalog === true),
  });
};
