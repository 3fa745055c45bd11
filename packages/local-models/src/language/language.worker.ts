// The process that holds the language model. It takes one prompt at a time.
import { messageOf } from "#runtime";
import { obtainAnswerModel } from "./files.ts";
import type { Order, Report } from "./protocol.ts";
import { openReader } from "./reader.ts";
import type { AnswerModelSettings } from "./settings.ts";

const send = (report: Report) => void process.send?.(report);
const fail = (error: unknown) => send({ type: "failed", reason: messageOf(error) });
// An exit would wait for the native threads.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));

try {
  const settings = JSON.parse(process.argv[2] ?? "") as AnswerModelSettings;
  const path = await obtainAnswerModel(settings, (message) => send({ type: "progress", message }));
  const complete = await openReader(path, settings.threads).catch((error: unknown) => {
    throw new Error(`${path} cannot be loaded, and may be damaged: ${messageOf(error)}`);
  });
  let inHand = new AbortController();
  process.on("message", (order: Order) => {
    if (order === "cancel") return inHand.abort();
    inHand = new AbortController();
    complete(order.prompt, inHand.signal).then(
      (completion) => send({ type: "completed", completion }),
      fail,
    );
  });
  send({ type: "ready" });
} catch (error) {
  fail(error);
}
