/**
 * The windows that Maka takes for models reached through their makers' own APIs. Where a model accepts less input than
 * its window holds, Maka takes that lower figure. A reseller or a subscription may have another.
 */
const IDS_BY_WINDOW: readonly (readonly [contextWindow: number, ids: string])[] = [
  [1_000_000, 'claude-opus-5 claude-sonnet-5 claude-fable-5 claude-opus-4-8 claude-opus-4-7 claude-opus-4-6'],
  [1_000_000, 'claude-sonnet-4-6'],
  [200_000, 'claude-opus-4-5 claude-sonnet-4-5 claude-haiku-4-5'],

  [922_000, 'gpt-5.6 gpt-5.6-sol gpt-5.6-terra gpt-5.6-luna gpt-5.5 gpt-5.5-pro gpt-5.4 gpt-5.4-pro'],
  [
    272_000,
    'gpt-5.4-mini gpt-5.4-nano gpt-5.3-codex gpt-5.2 gpt-5.2-pro gpt-5.1 gpt-5 gpt-5-pro gpt-5-mini gpt-5-nano',
  ],
  [100_000, 'gpt-5.3-codex-spark'],
  [1_047_576, 'gpt-4.1 gpt-4.1-mini'],
  [200_000, 'o3 o3-pro o4-mini'],
  [128_000, 'gpt-5.3-chat-latest gpt-5.2-chat-latest gpt-4o gpt-4o-mini'],

  [1_048_576, 'gemini-3.7-flash gemini-3.6-flash gemini-3.5-flash gemini-3.5-flash-lite gemini-3.1-pro-preview'],
  [1_048_576, 'gemini-3.1-flash-lite gemini-3-flash-preview gemini-2.5-pro gemini-2.5-flash gemini-2.5-flash-lite'],
  [1_048_576, 'gemini-flash-latest gemini-flash-lite-latest'],
  [262_144, 'gemma-4-31b-it gemma-4-26b-a4b-it'],

  [1_000_000, 'deepseek-v4-pro deepseek-v4-flash deepseek-chat deepseek-reasoner'],

  [500_000, 'grok-4.6 grok-4.5'],
  [1_000_000, 'grok-4.3 grok-4.20-0309-reasoning grok-4.20-0309-non-reasoning'],
  [256_000, 'grok-build-0.1'],

  [1_000_000, 'glm-5.3 glm-5.2'],
  [204_800, 'glm-5 glm-4.7 glm-4.6'],
  [200_000, 'glm-5.1 glm-5-turbo glm-5v-turbo glm-4.7-flash glm-4.7-flashx'],
  [131_072, 'glm-4.5 glm-4.5-air glm-4.5-flash'],

  [1_048_576, 'kimi-k3 k3'],
  [262_144, 'kimi-k2.7-code kimi-k2.6 kimi-k2.5 kimi-k2-thinking kimi-for-coding'],

  [1_000_000, 'MiniMax-M3'],
  [204_800, 'MiniMax-M2.7 MiniMax-M2.5 MiniMax-M2.1'],
  [196_608, 'MiniMax-M2'],

  [1_000_000, 'qwen3.8-max qwen3.7-max qwen3.7-plus qwen3.6-plus qwen3.6-flash qwen3.5-plus qwen3-coder-flash'],
  [1_000_000, 'qwen-plus qwen-flash qwen-turbo'],
  [1_048_576, 'qwen3-coder-plus'],
  [262_144, 'qwen3-max qwen3-coder-480b-a35b-instruct qwen3-coder-30b-a3b-instruct'],
  [262_144, 'qwen3.6-27b qwen3.6-35b-a3b qwen3.5-27b qwen3.5-35b-a3b qwen3.5-122b-a10b qwen3.5-397b-a17b'],
  [131_072, 'qwen3-235b-a22b qwen3-32b qwen3-14b qwen3-8b'],
  [32_768, 'qwen-max'],

  [262_144, 'mistral-large-latest mistral-medium-latest devstral-latest'],
  [256_000, 'mistral-small-latest mistral-small-2603 codestral-latest'],
  [128_000, 'magistral-medium-latest'],

  [1_048_576, 'mimo-v2.5 mimo-v2.5-pro'],
  [256_000, 'step-3.7-flash step-3.5-flash command-a-03-2025'],
];

export const MODELS = IDS_BY_WINDOW.flatMap(([contextWindow, ids]) =>
  ids.split(' ').map((id) => ({ id, contextWindow })),
);
