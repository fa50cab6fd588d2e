import { scanDepthFor } from '../../runtime/catalog/filter.ts';
import type { LibraryView, Setting } from '../../runtime/catalog/view.ts';
import { needsUsage } from '../../runtime/model/filter.ts';
import type { Progress } from '../../runtime/model/job.ts';
import { ok, type Result, refuse } from '../../runtime/result.ts';
import { whyUnknown } from '../present/usage.ts';
import { loadView } from './command.ts';
import { write } from './output.ts';

const QUIET_MS = 300;
const CLEAR_LINE = '\r\x1b[K';

/** The view with its usage, if that is known. A long read shows its progress on a terminal. */
export async function withUsage(view: LibraryView): Promise<LibraryView> {
  const { host, env, discovery } = view;
  const { readUsage } = await import('../../runtime/usage/read.ts');
  const now = Date.now();
  let shown: number | undefined;
  function show({ done, total }: Progress) {
    const percent = Math.floor((done / total) * 100);
    if (percent === shown || Date.now() - now < QUIET_MS) return;
    shown = percent;
    write(process.stderr, `${CLEAR_LINE}Reading the records of ${host.label}: ${percent}%`);
  }
  const onProgress = process.stderr.isTTY && process.env.TERM !== 'dumb' ? show : undefined;
  try {
    return { ...view, usage: await readUsage(host, env, discovery, { now, onProgress }) };
  } finally {
    if (shown !== undefined) write(process.stderr, CLEAR_LINE);
  }
}

/** For a command whose answer would be wrong without usage. */
export async function withKnownUsage(view: LibraryView): Promise<Result<LibraryView>> {
  const read = await withUsage(view);
  return read.usage ? ok(read) : refuse('usage_unknown', whyUnknown(view.host));
}

/** Reads usage and the skills' bodies only if the filter needs them. */
export async function loadViewFor(setting: Setting, filter = ''): Promise<Result<LibraryView>> {
  const view = await loadView(setting, scanDepthFor(filter));
  return needsUsage(filter) ? withKnownUsage(view) : ok(view);
}
