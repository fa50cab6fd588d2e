import { realOrSame } from '../files.ts';
import type { Metadata, UnseenProblem } from '../model/skill.ts';
import type { CheckedFile, Remark, Severity, Sighting } from './types.ts';

/** The codes under which hosts say that they pass over another host's field. */
export const PORTABILITY = new Set(['unsupported_field', 'not_portable', 'foreign_field']);

const HARMLESS = new Set([...PORTABILITY, 'nested_skill']);

const toned = (code: string, severity: Severity) => (HARMLESS.has(code) && severity !== 'error' ? 'note' : severity);

/** A host's issues and hints. copies.ts says more of a duplicate than a host does. */
export const remarksOn = ({ issues, hints }: Metadata): Remark[] =>
  [...issues, ...hints]
    .filter(({ code }) => code !== 'duplicate_id')
    .map((remark) => ({ ...remark, remedy: undefined, severity: toned(remark.code, remark.severity) }));

export const whyUnseen = ({ path, code, severity, message, remedy }: UnseenProblem): Remark => ({
  path,
  code,
  severity,
  message,
  remedy,
});

/** Gathers sightings by the real file that they lead to. The first path to a file is the one that is shown. */
export class FileSet {
  readonly #byPath = new Map<string, CheckedFile>();
  readonly files: CheckedFile[] = [];

  /** `followed` is where a host found that the path leads, which may spare a look at the disk. */
  at(path: string, followed = path): CheckedFile {
    const known = this.#byPath.get(path);
    if (known) return known;
    const realPath = this.#byPath.get(followed)?.realPath ?? realOrSame(path);
    let file = this.#byPath.get(realPath);
    if (!file) {
      file = { path, realPath, sightings: [], remarks: [] };
      this.files.push(file);
    }
    this.#byPath.set(path, file).set(realPath, file);
    return file;
  }

  add(sighting: Sighting, followed?: string): CheckedFile {
    const file = this.at(sighting.path, followed);
    file.sightings.push(sighting);
    return file;
  }
}
