import { toAscii, visible } from '../../components/text.ts';
import { jsonEscape } from '../../runtime/model/json.ts';
import { capabilitiesOf } from '../process.ts';

export const terminalWidth = () => (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;

/** The width to wrap prose to. A pipe gets whole paragraphs, which suits grep. */
export const outputWidth = () =>
  Number.isFinite(terminalWidth()) ? Math.min(terminalWidth(), 100) : Number.POSITIVE_INFINITY;

export function write(stream: NodeJS.WriteStream, text: string): void {
  stream.write(stream.isTTY && !capabilitiesOf(process.env).unicode ? toAscii(text) : text);
}

export function printText(text: string): void {
  const shown = process.stdout.isTTY ? text.replaceAll('\r\n', '\n').replace(/[^\n\t]+/g, visible) : text;
  write(process.stdout, shown === '' || shown.endsWith('\n') ? shown : `${shown}\n`);
}

// JSON may hold these raw, but a terminal would act on them.
const RAW_CONTROLS = /[\x7F-\x9F\u061C\u200E\u200F\u2028-\u202E\u2066-\u2069]/g;

export function printJson(document: unknown, indented = process.stdout.isTTY): void {
  const json = JSON.stringify(document, null, indented ? 2 : undefined);
  // Joining the line break to a large document would copy all of it once more.
  for (const text of [json.replace(RAW_CONTROLS, jsonEscape), '\n']) process.stdout.write(text);
}

export const printProblem = (message: string) => write(process.stderr, `skilltop: ${visible(message)}\n`);

/** For text whose line breaks are skilltop's own, such as a usage error that quotes an argument. */
export const printUsage = (text: string) => write(process.stderr, text.split('\n').map(visible).join('\n'));
