import { catalogText, toTokens } from '../../../runtime/model/report.ts';
import { ok } from '../../../runtime/model/result.ts';
import { withReason } from '../../../runtime/model/skill.ts';
import type { Run } from '../command.ts';
import { scan } from '../command.ts';

export const budget: Run<{ catalog: boolean }> = async (request) => {
  const { session, options } = request;
  const overview = await scan(request);
  const { host, context } = overview;
  const { report, inventory } = session.selection();
  return ok({
    json: () => ({
      contextWindow: context.contextWindow ?? null,
      defaultWindow: host.defaultWindow,
      unknownModel: overview.unknownModel,
      estimated: host.estimated,
      checkedAgainst: host.checkedAgainst,
      agreement: session.agreement(),
      notes: inventory.notes,
      ...report,
      tokens: { used: toTokens(report.used, report), budget: report.budget && toTokens(report.budget, report) },
      load: report.budget === null ? overview.load : undefined,
      catalog: catalogText(report),
      diagnostics: inventory.diagnostics.map(withReason),
      state: inventory.state,
    }),
    // On demand: scripts call this command most, and they want only the JSON.
    lines: async (width) =>
      (await import('./budget-table.ts')).budgetLines(request, overview, width, options.catalog === true),
  });
};
