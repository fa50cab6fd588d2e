import { calcPrice, findProvider } from '@pydantic/genai-prices';

// The library's bundled data is a megabyte, so this module is only ever imported on demand. It uses no network.

export interface Model {
  id: string;
  name: string;
  maker: string;
  contextWindow: number;
}

/** Model makers only: resellers would list each model many times over. */
const MAKERS = [
  'anthropic',
  'openai',
  'google',
  'deepseek',
  'x-ai',
  'mistral',
  'moonshotai',
  'zhipuai',
  'minimax',
  'meta',
];
const NOT_FOR_AGENTS = /embed|tts|transcribe|audio|realtime|image|vision|live|moderation|guard|ocr|voxtral|instruct$/;

/** By maker, and the highest version numbers first. */
export function listModels(): Model[] {
  const version = (id: string) => Number(/\d+(?:[.-]\d\b)?(?![\db])/.exec(id)?.[0].replace('-', '.') ?? 0);
  return MAKERS.flatMap((providerId) => {
    const provider = findProvider({ providerId });
    return (provider?.models ?? [])
      .flatMap(({ id, name, context_window: contextWindow, deprecated }) =>
        name && contextWindow && !deprecated && !NOT_FOR_AGENTS.test(id)
          ? [{ id, name, maker: provider?.name ?? providerId, contextWindow }]
          : [],
      )
      .sort((a, b) => version(b.id) - version(a.id));
  });
}

/** By id, by the name that the picker shows, or by an alias such as a dated id. */
export function findModel(text: string): Pick<Model, 'name' | 'contextWindow'> | undefined {
  const wanted = text.trim().toLowerCase();
  const listed = listModels().find(({ id, name }) => id.toLowerCase() === wanted || name.toLowerCase() === wanted);
  if (listed) return listed;
  const model = calcPrice({}, wanted.replace(/^.*\//, ''))?.model;
  return model?.context_window ? { name: model.name ?? model.id, contextWindow: model.context_window } : undefined;
}
