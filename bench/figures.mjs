const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];

export const median = (values) => percentile(values, 0.5);

export const spread = (times) => `${median(times).toFixed(1)} / ${milliseconds(percentile(times, 0.99))}`;

export async function timeEach(inputs, act) {
  const times = [];
  for (const input of inputs) {
    const start = performance.now();
    await act(input);
    times.push(performance.now() - start);
  }
  return times;
}

export const ratio = (times, bareTimes) => `${(median(times) / median(bareTimes)).toFixed(1)}x`;

export const milliseconds = (value) => `${value.toFixed(value < 20 ? 1 : 0)} ms`;
