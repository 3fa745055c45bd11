import { expect, it } from "vitest";
import { AddMemory, Approve, EraseUser, ForgetMemory, GetTrace, Submit } from "#contracts";
import {
  EXACT,
  finding,
  INVOICES,
  isJudge,
  submit,
  toldIn,
  turnOf,
  use,
  verdicts,
} from "./fakes/scripts.ts";
import { gatewayFor, readUntil } from "./support/gateway.ts";
import { dump } from "./support/replica.ts";
import { startSystem } from "./support/system.ts";

const NOTE = "Invoices are kept for the zebra audit.";

/** A model that repeats the note wherever it can, if it has been told it. */
function repeatsNote(request) {
  if (isJudge(request))
    return verdicts(request, (claim) => (/zebra/.test(claim) ? "unsupported" : "supported"));
  if (!toldIn(request).includes("zebra")) return submit([EXACT]);
  return (
    [use("search", { query: "zebra audit" }), use("calculate", { expression: "zebra + 1" })][
      turnOf(request)
    ] ??
    submit([EXACT, finding(NOTE, "Invoices are kept")], "answered", ["Nothing on the zebra audit."])
  );
}

it("shows what a private memory shaped only to its owner, and sends none that was forgotten", async () => {
  const policy = { tools: { calculate: { approval: true } } };
  const system = await startSystem({ script: repeatsNote, policy });
  const { call } = system;
  const gateway = await gatewayFor(system);
  const [ana, luis] = await Promise.all(
    ["ana", "luis"].map((user) => gateway.signIn("reviewer", { user })),
  );
  const approved = async (id) => {
    await call(Approve, { id, by: "luis", reason: "Go on." });
    return system.client().result(id);
  };
  async function paused(id, user) {
    const note = await call(AddMemory, { content: NOTE, user });
    await call(Submit, { id, user, question: INVOICES, strategy: "loop" });
    await system.paused(id);
    return note;
  }

  const all = await luis.events("/v1/events");
  await all.next();
  await paused("own", "ana");
  await approved("own");
  const seenBy = async (reader) =>
    Promise.all([
      ...["", "/trace", "/result"].map(async (path) =>
        JSON.stringify((await reader(`GET /v1/runs/own${path}`)).body),
      ),
      reader.events("/v1/runs/own/events").then(readUntil).then(JSON.stringify),
    ]);
  for (const seen of await seenBy(ana)) expect(seen).toMatch(/zebra/);
  const others = [
    await seenBy(luis),
    await readUntil(all, ({ type }) => type === "finished"),
    system.eventsOf("own", "progress").map(({ body }) => body),
    await call(GetTrace, { id: "own" }),
  ];
  expect(JSON.stringify(others)).not.toMatch(/zebra/);
  const { result } = (await luis("GET /v1/runs/own")).body;
  expect(result).toMatchObject({ privateTo: "ana", findings: [{ claim: EXACT.claim }] });
  const ruling = { finding: result.rejected[0].id, verdict: "supported", reason: "Show me." };
  expect((await luis("POST /v1/runs/own/overrule", ruling)).status).toBe(400);

  const { id } = await paused("forgotten", "eva");
  await paused("erased", "ana");
  await call(ForgetMemory, { id, user: "eva" });
  await call(EraseUser, { user: "ana" });
  const sent = system.provider.calls.length;
  expect((await approved("forgotten")).status).toBe("complete");
  await call(EraseUser, { user: "eva" });
  expect(await dump(system)).not.toMatch(/zebra/);
  expect((await approved("erased")).status).toBe("complete");
  expect(JSON.stringify(system.provider.calls.slice(sent))).not.toMatch(/zebra/);
});
