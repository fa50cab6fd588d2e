// Globs that a stranger may have written. The usual translation to a regular expression backtracks without end on a
// dozen stars. Here each star takes the least that it can and never gives it back, which finds the same matches.

const MOST_ALTERNATIVES = 64;

export const isGlob = (text: string) => /[*?]/.test(text);

/** Each glob that `{a,b}` stands for. None where they would be too many. */
export function expandBraces(glob: string): string[] {
  const globs = [glob];
  for (let at = 0; at < globs.length; ) {
    if (globs.length > MOST_ALTERNATIVES) return [];
    const text = globs[at] as string;
    const group = /\{([^{},]*,[^{}]*)\}/.exec(text);
    if (!group) at++;
    else {
      const [before, after] = [text.slice(0, group.index), text.slice(group.index + group[0].length)];
      globs.splice(at, 1, ...(group[1] as string).split(',').map((choice) => before + choice + after));
    }
  }
  return globs;
}

const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

function characterClass(token: string): string {
  const inside = token.slice(1, -1);
  const source = `[${inside.replace(/[\\[]/g, '\\$&').replace(/^!/, '^')}]`;
  try {
    return new RegExp(source, 'u').source;
  } catch {
    return literal(token);
  }
}

/** For a glob without braces. A lookahead with a reference back to it is how JavaScript spells an atomic group. */
function compile(glob: string, flags: string): RegExp {
  const pieces = [''];
  for (const [token] of glob.matchAll(/\*+|\[[^\]]+\]|\\?./gsu)) {
    const isClass = token.length > 2 && token.startsWith('[');
    if (token.startsWith('*')) pieces.push('');
    else
      pieces[pieces.length - 1] +=
        token === '?' ? '.' : isClass ? characterClass(token) : literal(token.replace(/^\\(?=.)/s, ''));
  }
  const last = pieces.length - 1;
  const parts = pieces.map((piece, at) =>
    at === 0 ? piece : at === last ? `.*${piece}` : `(?=(.*?${piece}))(?:\\${at})`,
  );
  return new RegExp(`^${parts.join('')}$`, `su${flags}`);
}

/** For names: letter case does not count, and a star also matches the slashes in the ref of a nested skill. */
export function globTest(glob: string): (text: string) => boolean {
  const patterns = expandBraces(glob).map((each) => compile(each, 'i'));
  return (text) => patterns.some((pattern) => pattern.test(text));
}

/** For relative paths with forward slashes. A star stays within a name, `**` is any folders, and a folder covers all below it. */
export function pathGlobTest(glob: string, { braces = true } = {}): (file: string) => boolean {
  const patterns = (braces ? expandBraces(glob) : [glob]).map((each) =>
    each
      .split('/')
      .filter((name) => name !== '' && name !== '.')
      .map((name) => (name === '**' ? undefined : compile(name, ''))),
  );
  return (file) => {
    const names = file.split('/');
    return patterns.some((steps) => {
      // How many of the names the steps so far may have taken, from the fewest.
      let taken = [0];
      for (const step of steps) {
        const [fewest] = taken;
        if (fewest === undefined) break;
        taken = step
          ? taken.filter((at) => at < names.length && step.test(names[at] as string)).map((at) => at + 1)
          : Array.from({ length: names.length - fewest + 1 }, (_, more) => fewest + more);
      }
      return taken.length > 0;
    });
  };
}
