import type { Line } from '../../components/line.ts';
import { type LibraryView, type Setting, viewOf } from '../../runtime/catalog/view.ts';
import type { Result } from '../../runtime/result.ts';
import { type ScanDepth, Scanner } from '../../runtime/skills/scanner.ts';

export interface Request {
  /** The command's name. */
  name: string;
  setting: Setting;
  args: readonly string[];
  options: {
    json?: boolean;
    dryRun?: boolean;
    filter?: string;
    keep?: string;
    keepAll?: boolean;
    dismiss?: string;
    catalog?: boolean;
    kind?: string;
    skill?: string | string[];
    follow?: boolean;
    limit?: number;
    scope?: string;
    plugin?: boolean;
    fit?: boolean;
  };
}

/** A command's result in both its forms. Only the one that is asked for is made. */
export type Answer = {
  json(): unknown;
  /** For stderr. */
  problems?: readonly string[];
  failed?: boolean;
} & (
  | { lines(width: number): Iterable<Line> | Promise<Iterable<Line>> }
  /** Text for a model, which a pipe gets exactly. */
  | { text: string }
);

export type Run = (request: Request) => Promise<Result<Answer>>;

/** The reasons that mean that the command line itself is wrong. */
export const USAGE_REASONS = ['usage', 'bad_filter'];

export async function loadView(setting: Setting, depth: ScanDepth): Promise<LibraryView> {
  return viewOf(setting, await setting.host.discover(setting.env, new Scanner(setting.env), depth));
}
