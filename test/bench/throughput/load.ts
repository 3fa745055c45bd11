/** Keeps `concurrency` runs going until all are done. `first` numbers the first of them. */
export async function drive({ first, runs, concurrency }, run) {
  const latencies = [];
  let next = first;
  const startedAt = performance.now();
  const lanes = Array.from({ length: concurrency }, async () => {
    while (next < first + runs) {
      const at = performance.now();
      await run(next++);
      latencies.push(performance.now() - at);
    }
  });
  await Promise.all(lanes);
  const seconds = (performance.now() - startedAt) / 1_000;
  latencies.sort((a, b) => a - b);
  const percentile = (share) => Math.round(latencies[Math.ceil(share * runs) - 1]);
  return {
    runsPerSecond: runs / seconds,
    latencyMs: { p50: percentile(0.5), p95: percentile(0.95), p99: percentile(0.99) },
  };
}
