import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { withRemedy } from '../../src/app/present/remedy.ts';
import { applyIntent, revert } from '../../src/runtime/hosts/apply.ts';
import { journalFile } from '../../src/runtime/model/environment.ts';
import { sandbox } from '../support/sandbox.ts';

export const THEN = '2025-03-01T12:00:00.000Z';

export const entry = (enabled = true, pinned = false) => ({ enabled, pinned, updatedAt: THEN });
export const v1 = (skills) => ({ schemaVersion: 1, skills });
export const v2 = (skills, rest = {}) => ({ schemaVersion: 2, skills, ...rest });

/** A refusal as a command gives it, with its remedy in the message. */
export const worded = (result) =>
  result.ok ? result : { ok: false, reason: result.reason, message: withRemedy(result, 'command') };

/** A sandbox that holds a plain skill for each ref, and can write through the runtime. */
export const library = (...refs) => libraryOf('maka', ...refs);

export function libraryOf(hostId, ...refs) {
  const box = sandbox(hostId);
  for (const ref of refs) box.skill(ref);
  const apply = async (intent, dryRun = false) =>
    worded(await applyIntent(box.host, box.env, (await box.view({}, 'head')).discovery, intent, dryRun));
  return {
    ...box,
    apply,
    /** A change that the test needs to succeed. */
    async change(action, ...targets) {
      const outcome = await apply({ action, refs: targets });
      expect(outcome).toMatchObject({ ok: true });
      return outcome.value;
    },
    undo: (id, dryRun) => revert([box.host], box.env, 'undo', id, dryRun),
    redo: (id, dryRun) => revert([box.host], box.env, 'redo', id, dryRun),
    journal: journalFile(box.env),
    stateText: () => fs.readFileSync(box.stateFile, 'utf8'),
    /** As another program would. */
    editState(edit) {
      const state = box.readState();
      edit(state);
      box.writeState(state);
    },
    link(target, place) {
      fs.mkdirSync(path.dirname(place), { recursive: true });
      fs.symlinkSync(target, place);
    },
  };
}

export const reasons = ({ report }) => Object.fromEntries(report.decisions.map(({ ref, reason }) => [ref, reason]));

export const codes = (findings) => findings.map(({ code }) => code);

/** Everything below a folder but skilltop's cache, to compare before and after. */
export function tree(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => !name.split(path.sep).includes('.cache'));
  return Object.fromEntries(
    names.map((name) => {
      const file = path.join(folder, name);
      const stats = fs.lstatSync(file);
      if (stats.isSymbolicLink()) return [name, `link to ${fs.readlinkSync(file)}`];
      return [name, stats.isFile() ? fs.readFileSync(file, 'latin1') : 'folder'];
    }),
  );
}

/** Runs `before` ahead of each call of an `fs` function, until the test ends. */
export function intercept(method, before) {
  const real = fs[method];
  const spy = vi.spyOn(fs, method).mockImplementation((...args) => {
    before(...args);
    return real(...args);
  });
  onTestFinished(() => spy.mockRestore());
  return spy;
}

/** Fails the calls that name `file`. A file mode would not do, since it does not stop root. */
export const failOn = (method, file, code = 'EACCES') =>
  intercept(method, (...args) => {
    if (args.includes(file)) throw Object.assign(new Error(code), { code });
  });

/** Stops `Date` at a time, and leaves the timers running. */
export function setClock(time) {
  vi.setSystemTime(time);
  onTestFinished(() => vi.useRealTimers());
}
