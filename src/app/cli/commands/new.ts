import { planNew } from '../../../runtime/lifecycle/add.ts';
import type { Run } from '../command.ts';
import { addSkill } from './new-answer.ts';

export const run: Run<{ root: string; description: string }> = (request) =>
  addSkill(request, (view) => planNew(view, request.args[0] ?? '', request.options));
