// Loaded into a service before its own code. On a signal it collects garbage and prints its memory.
import { setTimeout as sleep } from "node:timers/promises";
import { writeHeapSnapshot } from "node:v8";

async function report(snapshotPath) {
  // What a finalizer or a weak reference lets go of is freed only by a later collection.
  for (let pass = 0; pass < 2; pass++) {
    globalThis.gc();
    await sleep(10);
  }
  const { rss, heapUsed, external } = process.memoryUsage();
  if (snapshotPath) writeHeapSnapshot(snapshotPath);
  console.log(JSON.stringify({ rss, live: heapUsed + external }));
}

const [role, folder] = [process.argv[3], process.env.HEAP_SNAPSHOTS];
let snapshots = 0;
process.on("SIGUSR2", () => void report());
if (folder)
  process.on("SIGHUP", () => void report(`${folder}/${role}-${++snapshots}.heapsnapshot`));
