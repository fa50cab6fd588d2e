import type { App } from './app.ts';

const areSame = (a: readonly unknown[] | undefined, b: readonly unknown[]) =>
  a?.length === b.length && a.every((input, index) => input === b[index]);

/**
 * Asks a question again whenever its inputs have changed. Only one is on its way at a time, so however fast keys come,
 * the worker never has a backlog of questions whose answers no one wants.
 */
export class LatestQuestion {
  readonly #app: App;
  #answered: readonly unknown[] | undefined;
  #waiting: Promise<void> | undefined;

  constructor(app: App) {
    this.#app = app;
  }

  isAnswered = (inputs: readonly unknown[]) => areSame(this.#answered, inputs);

  /**
   * Gives a promise while the answer for these inputs is not there. The caller asks again when that resolves, since it
   * may have been for an earlier question. `accept` may turn an answer down by giving false.
   */
  ask<Answer>(
    inputs: readonly unknown[],
    question: () => Answer | Promise<Answer>,
    accept: (answer: Answer) => unknown,
  ): Promise<void> | undefined {
    if (this.#waiting) return this.#waiting;
    if (this.isAnswered(inputs)) return undefined;
    const take = (answer: Answer) => {
      if (accept(answer) !== false) this.#answered = inputs;
    };
    const answer = question();
    if (!(answer instanceof Promise)) return void take(answer);
    this.#waiting = answer
      .then(take)
      .catch((error) => {
        // It would only fail again.
        this.#answered = inputs;
        this.#app.fail(error);
      })
      .then(() => {
        this.#waiting = undefined;
        this.#app.changed();
      });
    return this.#waiting;
  }
}
