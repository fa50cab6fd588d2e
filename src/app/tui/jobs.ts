// Work in the session that may take long. One job runs at a time, and the screen goes on taking keys meanwhile.

import type { JobOptions, Progress } from '../../runtime/model/job.ts';
import type { App } from './app.ts';

/** A job that ends sooner is never shown, so that the status line does not flicker. */
const SHOW_AFTER_MS = 150;

export interface JobSpec {
  /** What is being done, as in "Planning the change". */
  label: string;
  /** A write cannot be cancelled, and the keys that follow it wait for it. */
  isWrite?: boolean;
  /** Its result changes which rows there are, so a move that was typed ahead means those and must wait. */
  holdsMoves?: boolean;
  onCancel?(): void;
}

export interface RunningJob extends JobSpec {
  startedAt: number;
  isShown: boolean;
  progress?: Progress;
  /** Resolves when it has ended, however that was. */
  done: Promise<void>;
  cancel(): void;
}

/** `work` hands its options to the session. If the job is cancelled, that call rejects, and so nothing after it runs. */
export function startJob(app: App, spec: JobSpec, work: (options: JobOptions) => Promise<void>): void {
  const controller = new AbortController();
  const timer = setTimeout(() => {
    job.isShown = true;
    app.changed();
  }, SHOW_AFTER_MS);

  function onProgress(progress: Progress): void {
    const before = describeJob(job);
    job.progress = progress;
    if (job.isShown && describeJob(job) !== before) app.changed();
  }

  function end(): void {
    clearTimeout(timer);
    // The work may have started the next job.
    if (app.job === job) app.job = undefined;
    app.changed();
  }

  const job: RunningJob = {
    ...spec,
    startedAt: performance.now(),
    isShown: false,
    done: work({ signal: controller.signal, onProgress })
      .catch((error) => void (controller.signal.aborted || app.fail(error)))
      .finally(end),
    cancel() {
      if (spec.isWrite) return;
      controller.abort();
      end();
      spec.onCancel?.();
    },
  };
  app.job = job;
}

/** "Checking files: 42%". */
export function describeJob({ label, progress }: RunningJob): string {
  if (!progress) return label;
  return progress.total > 0
    ? `${progress.step}: ${Math.floor((100 * progress.done) / progress.total)}%`
    : progress.step;
}
