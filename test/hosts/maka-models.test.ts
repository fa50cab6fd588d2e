import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

test.each([
  ['deepseek-chat', 1_000_000, 32_000],
  ['deepseek/DeepSeek-Chat', 1_000_000, 32_000],
  ['gemini-2.5-pro', 1_048_576, 32_000],
  ['glm-4.6', 204_800, 16_384],
  ['gpt-5', 272_000, 21_760],
  ['claude-haiku-4-5-20251001', 200_000, 16_000],
])('Maka takes %s for a window of %d', (model, contextWindow, budget) => {
  const { stdout } = sandbox().cli('budget', '--json', '--model', model);
  expect(JSON.parse(stdout)).toMatchObject({ contextWindow, budget });
});

test("an unknown model is refused, with the nearest of Maka's", () => {
  const { code, stderr } = sandbox().cli('budget', '--model', 'glm-46');
  expect([code, stderr]).toEqual([2, expect.stringContaining('glm-4.6')]);
});
