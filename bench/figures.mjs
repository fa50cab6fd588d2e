export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];

export const median = (values) => percentile(values, 0.5);

export const ratio = (times, bareTimes) => `${(median(times) / median(bareTimes)).toFixed(1)}x`;

export const milliseconds = (value) => `${value.toFixed(value < 20 ? 1 : 0)} ms`;
