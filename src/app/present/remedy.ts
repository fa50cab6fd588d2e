// The runtime gives a remedy as data. Here each front end gets it in its own words.
import type { Remedy } from '../../runtime/model/problem.ts';

export type FrontEnd = 'command' | 'app';

/** For a command that the user may paste. A leading `~/` stays outside the quotes, where the shell expands it. */
export const shellWord = (word: string) =>
  /^[\w@+=:,./~-]+$/.test(word)
    ? word
    : word.replace(/^(~\/)?(.*)$/s, (_, home = '', rest: string) => `${home}'${rest.replaceAll("'", "'\\''")}'`);

export function describeRemedy(remedy: Remedy, frontEnd: FrontEnd): string {
  if (typeof remedy === 'string') return remedy;
  const either = (command: string, app: string) => (frontEnd === 'command' ? command : app);
  switch (remedy.kind) {
    case 'use-layer':
      return remedy.layer
        ? either(`Use --scope ${remedy.layer} instead.`, `Use the ${remedy.layer} scope (w) instead.`)
        : either('Or use another --scope.', 'Or use another scope (w).');
    case 'switch-plugin': {
      const { action, plugin, skill } = remedy;
      const whole = `To ${action} all of it, run "skilltop ${action} plugin:${plugin}".`;
      const part =
        action === 'enable'
          ? `To get only this skill, as a copy, run "skilltop unpack ${plugin} ${skill}".`
          : `To keep its other skills as copies, run "skilltop unpack ${plugin} --except ${skill}".`;
      return either(skill ? `${whole} ${part}` : whole, `To ${action} all of ${plugin}, press L, and space on it.`);
    }
    case 'unpack':
      if (remedy.skills?.length)
        return either(
          `To get only the members, as copies, run "skilltop unpack ${[remedy.plugin, ...remedy.skills].map(shellWord).join(' ')}".`,
          'To get only the members, unpack them as copies: mark them in Inventory (1), and press space.',
        );
      return either(
        `To get copies that have every switch, run "skilltop unpack ${remedy.plugin}".`,
        'A copy has every switch. space offers to make copies.',
      );
    case 'disable':
      return either(
        `To switch it off: skilltop disable ${remedy.ref}${remedy.wholePlugin ? ' --plugin' : ''}`,
        'space switches it off.',
      );
    case 'remove':
      return either(
        `To remove it: skilltop remove ${remedy.ref} --host ${remedy.host}`,
        `To remove it, press X on ${remedy.ref} in Inventory (1).`,
      );
    case 'repair':
      return either(`"skilltop doctor --fix" can ${remedy.summary}.`, `The doctor (c) can ${remedy.summary}.`);
    case 'stop-all':
      return either(
        `To stop all ${remedy.powers}: skilltop set ${remedy.key} ${remedy.value}`,
        `To stop all ${remedy.powers}, press b.`,
      );
    case 'fit':
      return either(`To make room: skilltop fit ${remedy.refs.map(shellWord).join(' ')}`, 'f makes room.');
    case 'use-copy':
      return either('To pick one: skilltop review --use REF', 'Press t on a copy to use it.');
    case 'compare':
      return either(
        `To compare them: skilltop diff ${remedy.refs.join(' ')}`,
        `To compare them, press d on ${remedy.refs[1]} in Inventory (1).`,
      );
    case 'keep-one':
      return either(
        `To keep only ${remedy.kept}: skilltop disable ${shellWord(remedy.spare)} --host ${remedy.host}`,
        'T sets the two side by side, to keep one.',
      );
    case 'check-all-hosts':
      return either('--host all checks those too.', '"skilltop doctor --host all" checks those too.');
    case 'install-as':
      return either(
        'To install it under another name, give --as.',
        'For another name, run skilltop install with --as.',
      );
    case 'agree':
      return either('--dry-run shows each power, and --yes accepts them.', 'The plan shows each power.');
    case 'share':
      return `To share it: skilltop share ${shellWord(remedy.ref)} --to ${remedy.host}`;
    case 'install':
      return `To copy it to ${remedy.root}: skilltop install ${shellWord(remedy.folder)} --host ${remedy.host}`;
    case 'undo':
      return either(
        `To pass over it to "${remedy.summary}": skilltop undo ${remedy.id}`,
        `To pass over it, press u on "${remedy.summary}" in Receipts (4).`,
      );
  }
}

/** The message of a refusal or a problem, followed by its remedy. */
export const withRemedy = ({ message, remedy }: { message: string; remedy?: Remedy }, frontEnd: FrontEnd) =>
  remedy ? `${message} ${describeRemedy(remedy, frontEnd)}` : message;
