// Loaded into a service before its own code. On a signal it prints its memory.
import { setTimeout as sleep } from "node:timers/promises";
import { GCProfiler, writeHeapSnapshot } from "node:v8";

const { HEAP_SNAPSHOTS: folder, COUNT_ALLOCATION } = process.env;
const collections = COUNT_ALLOCATION && new GCProfiler();
if (collections) collections.start();
let freed = 0;
let snapshots = 0;

/** All that the heap has held since the start, garbage included. */
function allocated() {
  for (const { beforeGC, afterGC } of collections.stop().statistics)
    freed += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
  collections.start();
  return freed + process.memoryUsage().heapUsed;
}

async function report(snapshotPath) {
  if (collections) return console.log(JSON.stringify({ allocated: allocated() }));
  // What a finalizer or a weak reference lets go of is freed only by a later collection.
  for (let pass = 0; pass < 2; pass++) {
    globalThis.gc();
    await sleep(10);
  }
  const { rss, heapUsed, external } = process.memoryUsage();
  if (snapshotPath) writeHeapSnapshot(snapshotPath);
  console.log(JSON.stringify({ rss, live: heapUsed + external }));
}

process.on("SIGUSR2", () => void report());
process.on("SIGURG", () => void report(`${folder}/${process.argv[3]}-${++snapshots}.heapsnapshot`));
