export const DEFAULT_MODEL = 'auto';

const GEMMA = ['gemma-4-31b-it', 'gemma-4-26b-a4b-it'];

export const windowOf = (model: string) => (GEMMA.includes(model) ? 256_000 : 1_048_576);

export const MODELS = [
  ...['3.8-flash', '3.5-flash', '3.5-flash-lite', '3.1-pro-preview', '3.1-flash-lite', '3-pro-preview']
    .concat('3-flash-preview', '2.5-pro', '2.5-flash')
    .map((name) => `gemini-${name}`),
  ...GEMMA,
].map((id) => ({ id, contextWindow: windowOf(id) }));

/** The aliases, which Gemini CLI turns into a model of its own choice. */
export const knowsModel = (id: string) => /^(auto(-gemini-(2\.5|3))?|pro|flash(-lite)?)$/.test(id);

/** Any Gemini but the third gets an older wording of the prompt. */
export const hasOlderPrompt = (model: string) => /^(auto-)?gemini-(?!3([.-]|$))/.test(model);
