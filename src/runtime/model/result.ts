import type { Remedy } from './problem.ts';

/** An expected failure: `reason` is for programs, `message` for people. */
export interface Refusal<Reason extends string = string> {
  ok: false;
  reason: Reason;
  message: string;
  remedy?: Remedy;
  /** Where the cause is a line of a file. */
  line?: number;
  path?: string;
}

export type Result<Value, Reason extends string = string> = { ok: true; value: Value } | Refusal<Reason>;

export const ok = <Value>(value: Value) => ({ ok: true, value }) as const;

export const refuse = <Reason extends string>(reason: Reason, message: string, remedy?: Remedy): Refusal<Reason> => ({
  ok: false,
  reason,
  message,
  ...(remedy && { remedy }),
});

export const refuseAtLine = <Reason extends string>(
  reason: Reason,
  message: string,
  line: number | undefined,
): Refusal<Reason> => ({ ...refuse(reason, message), line });

export const errorCode = (error: unknown) => (error as NodeJS.ErrnoException | undefined)?.code;

export const errorMessage = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Makes a refusal from anything with a reason and a message, such as a fault in the settings. */
export const refuseFor = ({ reason, message, remedy }: Omit<Refusal, 'ok'>) => refuse(reason, message, remedy);
