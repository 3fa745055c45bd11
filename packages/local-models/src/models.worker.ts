/** The entry point of a process that runs one model, for as long as its parent wants it. */
import { messageOf } from "#runtime";
import { manifestIn, preparedFolderOf } from "./manifest.ts";
import type { Input, Launch, Report } from "./protocol.ts";

const { source, task } = JSON.parse(process.argv[2] ?? "") as Launch;
const send = (report: Report) => void process.send?.(report, () => {});
const fail = (error: unknown) => send({ type: "failed", reason: messageOf(error) });
process.on("disconnect", () => process.exit());

try {
  // Imported here, so that a platform without these native libraries gets a reason.
  const { loadNetwork } = await import("./network.ts");
  const folder = preparedFolderOf(source);
  const known = manifestIn(folder);
  const manifest =
    known ??
    (await (
      await import("./preparation.ts")
    ).prepare(source, folder, (message) => send({ type: "progress", message })));
  // A conversion leaves a gigabyte behind, and running a model allocates too little to collect it.
  if (!known) globalThis.gc?.();
  const run = await loadNetwork(folder, manifest, task);
  process.on("message", (inputs: Input[]) => {
    run(inputs).then((outputs) => send({ type: "outputs", outputs }), fail);
  });
  send({ type: "ready", manifest });
} catch (error) {
  fail(error);
}
