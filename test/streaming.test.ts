import { expect, it } from "vitest";
import { EXACT, INVOICES, isJudge, REWORDED, say, submit, verdicts } from "./fakes/scripts.ts";
import { startSystem } from "./support/system.ts";

const TEXT = "Checking the retention policy, año tras año 🙂. ".repeat(20);
const REPLY = {
  thinking: "A private thought.",
  content: [...say(TEXT).content, ...submit([REWORDED]).content],
};

/** A system whose researcher gets the replies that each `ask` is given, in turn. */
async function start() {
  let queued = [];
  const system = await startSystem({
    script: (request) => (isJudge(request) ? verdicts(request) : queued.shift()),
    env: { COTEJO_STREAM_IDLE_SECONDS: "1" },
    policy: { breaker: { failures: 100 } },
  });
  async function ask(tenant, ...replies) {
    queued = replies;
    await system.add({ "retention.md": "Invoices are kept for seven years." }, tenant);
    const result = await system.ask(INVOICES, { tenant });
    const drafts = system.eventsOf(result.id, "draft").map(({ body }) => body);
    const { trail } = await system.storedRun(result.id, tenant);
    const leases = trail
      .filter(({ type, role, microUsd }) => type === "granted" && role === "researcher" && microUsd)
      .map((held) => ({
        held: held.microUsd,
        ...trail.find(({ type, leaseId }) => type === "settled" && leaseId === held.leaseId),
      }));
    return { result, drafts, leases };
  }
  return { system, ask };
}

const joined = (drafts, kind) =>
  drafts.flatMap((draft) => (draft.kind === kind ? draft.text : [])).join("");

it("announces text and tool calls as unchecked drafts, from a stream or from a plain reply", async () => {
  const { system, ask } = await start();
  const streamed = await ask("streamed", { ...REPLY, paceMs: 5 });
  const whole = await ask("whole", { ...REPLY, whole: true });

  for (const { result, drafts, leases } of [streamed, whole]) {
    expect(result.status).toBe("complete");
    expect(leases.map(({ outcome }) => outcome)).toEqual(["used"]);
    expect(joined(drafts, "text")).toBe(TEXT);
    expect(JSON.parse(joined(drafts, "tool_call"))).toEqual(REPLY.content[1].input);
    expect(drafts.at(-1)).toMatchObject({ id: result.id, checked: false, tool: "submit_findings" });
    expect(new Set(drafts.map(({ reply }) => reply)).size).toBe(1);
  }
  expect(streamed.drafts.length).toBeGreaterThan(whole.drafts.length);
  expect(JSON.stringify(system.events.map(({ body }) => body))).not.toContain(REPLY.thinking);
  expect(streamed.result.cost.usd + whole.result.cost.usd).toBeCloseTo(
    system.provider.billedUsd(),
    5,
  );
  for (const { request } of system.provider.calls) expect(!request.stream).toBe(isJudge(request));

  const refused = await ask("refused", { status: 400, message: "Streaming is off." }, REPLY);
  expect(refused.leases.map(({ outcome }) => outcome)).toEqual(["released", "used"]);
  expect(joined(refused.drafts, "text")).toBe(TEXT);
  expect(system.provider.calls.findLast(({ request }) => request.tools).request.stream).toBeFalsy();
});

it("charges a broken stream in full, discards its draft, and tries again under a new lease", async () => {
  const { ask } = await start();
  const why = {
    reset: /no whole reply/,
    close: /ended early/,
    error: /Overloaded/,
    stall: /no data/,
  };
  for (const [cut, reason] of Object.entries(why)) {
    const { result, drafts, leases } = await ask(cut, { ...REPLY, cut }, submit([EXACT]));
    expect(result.findings.map(({ claim }) => claim)).toEqual([EXACT.claim]);
    expect(leases.map(({ outcome }) => outcome)).toEqual(["unknown", "used"]);
    expect(leases[0].amounts.microUsd).toBe(leases[0].held);
    expect(leases[0].failure.reason).toMatch(reason);

    const discarded = drafts.find(({ kind }) => kind === "discarded");
    const kept = drafts.filter(({ reply }) => reply !== discarded.reply);
    expect(JSON.parse(joined(kept, "tool_call")).findings).toEqual([EXACT]);
  }
});
