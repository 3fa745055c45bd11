/** Keeps `concurrency` runs going until all are done, and returns how long each took. */
export async function drive({ first, runs, concurrency }, run) {
  const latencies = [];
  let next = first;
  const lanes = Array.from({ length: concurrency }, async () => {
    while (next < first + runs) {
      const startedAt = performance.now();
      await run(next++);
      latencies.push(performance.now() - startedAt);
    }
  });
  await Promise.all(lanes);
  return latencies;
}

/** The rate counts the whole time, from the first run's start to the last one's end. */
export async function summarise(driving) {
  const startedAt = performance.now();
  const latencies = (await driving()).sort((a, b) => a - b);
  const percentile = (share) => Math.round(latencies[Math.ceil(share * latencies.length) - 1]);
  return {
    runsPerSecond: (1_000 * latencies.length) / (performance.now() - startedAt),
    latencyMs: { p50: percentile(0.5), p95: percentile(0.95), p99: percentile(0.99) },
  };
}
