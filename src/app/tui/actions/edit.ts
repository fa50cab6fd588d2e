import { firstError } from '../../../runtime/model/skill.ts';
import { counted } from '../../../runtime/wording.ts';
import { SEVERITY_TONES } from '../../present/findings.ts';
import { subjectOfFile } from '../panes/doctor.ts';
import { currentRow } from '../panes/index.ts';
import { type AppState, withNotice } from '../state.ts';
import type { Store } from '../store.ts';
import { currentFile } from './agents.ts';
import { currentFinding } from './doctor.ts';
import { planChange } from './intent.ts';
import { makeUnlessWarned, withRefusal } from './make.ts';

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
  const [{ editDraft }, { checkUnchanged }, { newFindings, checkFile }] = await Promise.all([
    import('../../editor.ts'),
    import('../../../runtime/hosts/apply.ts'),
    import('../../../runtime/doctor/checkup.ts'),
  ]);
  const { host, env } = store.state;
  const target = editable(store.state);
  if (!target) return;
  const check = async () => (store.state.view ? checkFile(store.state.view, target.path) : []);
  const earlier = await check();
  const draft = store.ports.lendTerminal(() => editDraft(env, target));
  if (!draft.ok) return store.update((state) => withRefusal(state, draft));
  const { attempt } = planChange({ host: host.id }, env, () => checkUnchanged(draft.value.plan));
  const change = { attempt: async (dryRun: boolean) => draft.value.close(await attempt(dryRun)) };
  await makeUnlessWarned(
    store,
    change,
    draft.value.plan.edits.map(({ path }) => path),
  );

  const [first, ...more] = newFindings(earlier, await check());
  if (!first) return;
  const place = first.line === undefined ? '' : ` on line ${first.line}`;
  const rest = more.length > 0 ? `c shows it with ${counted(more.length, 'more finding')}` : 'c shows it';
  const text = `Edited ${target.id}, with a new ${first.severity}${place}: ${first.message} ${rest}, u undoes the edit.`;
  store.update((state) => withNotice(state, text, SEVERITY_TONES[first.severity]));
}
