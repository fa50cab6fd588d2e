import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

/** A git repository in a sandbox, which the sandbox's git also finds as `acme/NAME` on GitHub and GitLab. */
export function upstream(box, name = 'skills') {
  const folder = path.join(box.top, 'hosted/acme', `${name}.git`);
  fs.mkdirSync(folder, { recursive: true });
  const hosts = ['https://github.com/', 'https://gitlab.com/', 'git@github.com:', 'ssh://git@github.com/'];
  const mapping = hosts.map((host) => `insteadOf = ${host}\n`).join('');
  box.write(
    'home/.gitconfig',
    `[url "file://${box.top}/hosted/"]\n${mapping}[user]\nname = A\nemail = a@example.com\n`,
  );
  const env = { PATH: process.env.PATH, HOME: box.home };
  const pipe = (input, ...args) =>
    execFileSync('git', args, { cwd: folder, env, input, stdio: 'pipe' }).toString().trim();
  const git = (...args) => pipe('', ...args);
  git('init', '--initial-branch=main');

  /** Each file is text, `{ linkTo }`, `{ script }` for an executable one, or null to delete it. Gives the commit. */
  function commit(files) {
    for (const [file, content] of Object.entries(files)) {
      const place = path.join(folder, file);
      fs.rmSync(place, { recursive: true, force: true });
      if (content === null) continue;
      fs.mkdirSync(path.dirname(place), { recursive: true });
      if (content.linkTo) fs.symlinkSync(content.linkTo, place);
      else fs.writeFileSync(place, content.script ?? content, { mode: content.script ? 0o755 : 0o644 });
    }
    git('add', '--all', '--force');
    git('commit', '--allow-empty', '--message=Change');
    return git('rev-parse', 'HEAD');
  }
  return { folder, url: pathToFileURL(folder).href, git, pipe, commit };
}
