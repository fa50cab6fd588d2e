// The check command: holds the project against its skilltop.yaml.
import os from 'node:os';
import { wrapped } from '../../../components/prose.ts';
import { ok, refuse } from '../../../runtime/model/result.ts';
import { checkAnnotations, checkMarkdown, checkPassages, summarizeCheck } from '../../present/check.ts';
import { cancellably, namedHosts, type Run } from '../command.ts';

type Own = { base: string; format: 'text' | 'markdown' | 'github'; model: string; contextWindow: number };

export const check: Run<Own> = async (request) => {
  const { session, options } = request;
  const { base, format, model, contextWindow } = options;
  // Only an agent that is named counts. The default one depends on the machine.
  const hosts = namedHosts(request);
  if (model !== undefined && hosts?.length !== 1)
    return refuse('usage', "A model is one agent's. Name that with --host, or give the model in skilltop.yaml.");
  const window = model === undefined && contextWindow === undefined ? undefined : { model, contextWindow };
  const checked = await cancellably((job) =>
    session.run({ kind: 'check', base, hosts, window, temporaryFolder: os.tmpdir() }, job),
  );
  if (!checked.ok) return checked;
  const report = checked.value;
  const summary = summarizeCheck(report);
  // Then the file could not be read, and that is all there is to say.
  const fault =
    report.agents.length === 0 && report.notes.length === 0 && report.failures.length === 1
      ? report.failures[0]
      : undefined;
  const answer = { json: () => report, failed: !report.ok, problems: report.ok ? [] : [fault?.message ?? summary] };
  if (format === 'markdown') return ok({ ...answer, text: checkMarkdown(report) });
  if (format === 'github') return ok({ ...answer, text: checkAnnotations(report) });
  const closing = report.ok ? [{ text: summary, tone: 'good' as const }] : [];
  return ok({ ...answer, lines: (width) => (fault ? [] : wrapped([...checkPassages(report), ...closing], width)) });
};
