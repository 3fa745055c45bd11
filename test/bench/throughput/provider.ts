import { startMessagesApi } from "../../fakes/messages-api.ts";
import { isJudge } from "../../fakes/scripts.ts";
import { obey } from "./child.ts";
import { replyTo } from "./workload.ts";

let delays = { researchMs: 0, judgeMs: 0 };
let tally = { calls: 0, requestBytes: 0 };

const provider = await startMessagesApi((request, call) => {
  // Its log would hold every request of the benchmark.
  provider.calls.length = 0;
  tally.calls++;
  tally.requestBytes += call.bytes;
  return { ...replyTo(request), delayMs: isJudge(request) ? delays.judgeMs : delays.researchMs };
});

/** Sets the latencies, and answers with what has been served since the last order. */
obey({ url: provider.url }, async (next) => {
  const served = tally;
  [delays, tally] = [
    { ...delays, ...next },
    { calls: 0, requestBytes: 0 },
  ];
  return served;
});
