/** docs/invocation.md says what happens past each. */
export const INVOCATION_LIMITS = {
  requests: 50,
  requestChars: 512,
  stackedCommands: 6,
  bodyCodePoints: 24_000,
  dependencyDepth: 32,
  bodies: 200,
  /** A list counts twice, with its item. */
  markdownDepth: 32,
  messageChars: 2_000_000,
  preparedChars: 16_000_000,
  queryChars: 512,
  matches: 8,
} as const;
