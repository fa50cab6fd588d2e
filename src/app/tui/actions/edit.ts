import { firstError } from '../../../runtime/skills/skill.ts';
import { subjectOfFile } from '../panes/doctor.ts';
import { currentRow } from '../panes/index.ts';
import type { AppState } from '../state.ts';
import type { Store } from '../store.ts';
import { currentFile } from './agents.ts';
import { currentFinding } from './doctor.ts';
import { planChange } from './intent.ts';
import { make, withRefusal } from './make.ts';

/** The file under the cursor, in whatever list. */
export function editable(state: AppState) {
  if (state.overlay === 'doctor') {
    const finding = currentFinding(state);
    // Settings may hold secrets, which a draft and the journal must not.
    return finding && !finding.file.settings
      ? { id: subjectOfFile(finding.path), path: finding.path, line: finding.line }
      : undefined;
  }
  const row = state.pane === 'agents' ? currentFile(state)?.first : currentRow(state);
  const line = row?.skill && firstError(row.skill)?.line;
  return row && { id: row.id, path: row.path, ref: row.skill?.ref, line };
}

export async function edit(store: Store): Promise<void> {
  const [{ editDraft }, { stillHolding }] = await Promise.all([
    import('../../editor.ts'),
    import('../../../runtime/changes/still-holding.ts'),
  ]);
  const { host, env } = store.state;
  const target = editable(store.state);
  if (!target) return;
  const draft = store.ports.lendTerminal(() => editDraft(env, target));
  if (!draft.ok) return store.update((state) => withRefusal(state, draft.message));
  const { attempt } = planChange({ host: host.id }, env, () => stillHolding(draft.value.plan));
  await make(store, { attempt: async (dryRun) => draft.value.close(await attempt(dryRun)) });
}
