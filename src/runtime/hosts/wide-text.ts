/** The true cause where a file fails to parse because it is in UTF-16, which has a zero byte beside each ASCII one. */
export const wideTextFault = (bytes: Buffer | undefined) =>
  bytes?.subarray(0, 4).includes(0) ? 'it is saved as UTF-16; save it as plain UTF-8' : undefined;
