// What every plan tells the user: how far it reaches, and any effect on files that would come as a surprise.
import type fs from 'node:fs';
import path from 'node:path';
import { tryStat } from '../disk/files.ts';
import { findOwningProject, OWNER_WRITES } from '../disk/write-target.ts';
import { briefPath, type Environment } from '../model/environment.ts';
import { ACCEPTED_OWNER, type Plan, type PlannedMove, writesBytes } from '../model/plan.ts';
import { counted, listedInFull } from '../model/wording.ts';

/** Which hosts, projects and skills one of a plan's writes affects. */
export interface Reach {
  /** Whose settings it changes, in a change for several hosts. */
  host?: string;
  /** The project to which it is confined. Absent where it holds in all. */
  onlyIn?: string;
  /** It also holds for any other skill of the same name. */
  byName?: boolean;
}

/** A host says how far its settings reach. Any other file belongs to the project that it lies in. */
export function reachesOf(env: Environment, { edits, moves = [] }: Plan): Reach[] {
  const folders = new Set(moves.map((move) => path.dirname(move.path)));
  return [
    ...edits
      .filter((edit) => writesBytes(edit) && edit.host !== ACCEPTED_OWNER)
      .map(({ path: file, keys, host, onlyIn, byName }) =>
        keys.length > 0 ? { host, onlyIn, byName } : { onlyIn: onlyIn ?? findOwningProject(env, file) },
      ),
    ...Array.from(folders, (folder) => ({ onlyIn: findOwningProject(env, folder) })),
  ];
}

/**
 * A file is replaced by renaming a new one over it. That ignores a read-only mode, and leaves hard links with the old
 * text.
 */
export function findReplacementWarnings(env: Environment, files: readonly string[]): string[] {
  const present = files.flatMap((file) => {
    const stats = tryStat(file);
    return stats?.isFile() ? { shown: briefPath(env, file), stats } : [];
  });
  const pathsWhere = (test: (stats: fs.Stats) => boolean) =>
    present.flatMap(({ shown, stats }) => (test(stats) ? shown : []));
  const linked = pathsWhere(({ nlink }) => nlink > 1);
  const readOnly = pathsWhere(({ mode }) => (mode & OWNER_WRITES) === 0);
  const warnings: string[] = [];
  if (linked.length > 0)
    warnings.push(
      `This cuts the hard link of ${listedInFull(linked)}: the other names keep the old text, even after an undo.`,
    );
  if (readOnly.length > 0) warnings.push(`This replaces ${listedInFull(readOnly)}, though marked read-only.`);
  return warnings;
}

const PRIVATE_NAME =
  /^(\.env(\..+)?|.+\.env|\.(envrc|netrc|npmrc|pypirc|pgpass|git-credentials|htpasswd|ssh|aws|gnupg|kube|docker|dockercfg|my\.cnf|s3cfg|vault-token|dev\.vars(\..+)?)|_netrc|(.+\.)?kubeconfig|.+[-_.](secrets?|credentials)\.(json|ya?ml|toml|ini|txt)|id_(rsa|dsa|ecdsa|ed25519).*|\.?(client_)?(secrets?|credentials?|passwords?|tokens?|cookies|auth|api[-_]?keys?|service[-_]account)([-_.].*)?|.+\.(pem|key|p12|pfx|jks|keystore|kdbx|ppk|p8|tfvars|tfstate))$/i;
/** Templates, public keys, documents and code may be named after secrets, but hold none. */
const PUBLIC_NAME =
  /\.(example|sample|template|dist|pub|mdx?|rst|html|css|[cm]?[jt]sx?|py|pyc|sh|rb|go|rs)$|[.-](example|sample|template)\./i;
const PRIVATE_FOLDERS = /^\.|^(secrets|credentials)$/i;

/** By its name alone: the content of such a file is never read. */
export const looksPrivate = (name: string, isFolder = false) =>
  PRIVATE_NAME.test(name) && !PUBLIC_NAME.test(name) && (!isFolder || PRIVATE_FOLDERS.test(name));

/** A private file that is copied into a project may be committed with it. */
function findCopyWarnings(env: Environment, move: PlannedMove): string[] {
  const files = move.kind === 'create' && 'privateFiles' in move.content ? (move.content.privateFiles ?? []) : [];
  if (files.length === 0 || !findOwningProject(env, move.path)) return [];
  const what = counted(files.length, 'file that looks', 'files that look');
  return [`This copies ${what} private into the project, where git may pick it up: ${listedInFull(files)}.`];
}

export function findWarnings(env: Environment, { edits, moves = [] }: Plan): string[] {
  const isReplacement = moves.some(({ kind }) => kind === 'create');
  const replaced = [...edits.filter(writesBytes), ...moves.filter(({ kind }) => isReplacement && kind === 'trash')];
  return [
    ...findReplacementWarnings(
      env,
      replaced.map((each) => each.path),
    ),
    ...moves.flatMap((move) => findCopyWarnings(env, move)),
  ];
}
