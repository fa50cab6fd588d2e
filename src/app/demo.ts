import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { atExit } from './at-exit.ts';
import type { Place } from './process.ts';

/** The demo's host lacks a browser and a screen, so that two skills are incompatible. */
export const DEMO_OFFERS = { tools: ['Read', 'Write', 'Edit', 'Grep', 'Bash', 'WebFetch'], capabilities: [] };

/** Lays the demo library out in `home`. It reads no variable, so it cannot reach the user's own files. */
export function layOutDemo(fixtures: string, home: string): Place {
  const project = path.join(home, 'src', 'shop');
  const workspace = path.join(home, 'maka-workspace');
  for (const [part, place] of Object.entries({ home, project, workspace })) {
    fs.cpSync(path.join(fixtures, part), place, { recursive: true });
  }
  // A package cannot hold links, so they are made here: one to an unseen skill, two that share a skill, and one that blocks a root.
  fs.symlinkSync('../../dotfiles/skills/dotfile-sync', path.join(home, '.agents/skills/dotfile-sync'), 'dir');
  fs.symlinkSync('../../.agents/skills/bundle-size', path.join(home, '.claude/skills/bundle-size'), 'dir');
  fs.symlinkSync('../../.maka/skills/ask-first', path.join(project, '.claude/skills/ask-first'), 'dir');
  fs.mkdirSync(path.join(project, '.agents'));
  fs.symlinkSync('../.maka/skills', path.join(project, '.agents/skills'), 'dir');
  return { home, project, variables: {}, options: { workspace }, isThrowaway: true };
}

/** A throwaway copy, removed when the process ends. */
export function createDemo(): Place {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'skilltop-demo-')));
  atExit(() => fs.rmSync(home, { recursive: true, force: true, maxRetries: 2 }));
  return layOutDemo(path.join(import.meta.dirname, '../fixtures/demo'), home);
}
