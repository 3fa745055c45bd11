import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { expect, it } from "vitest";
import { CancelRun, SubmitCheck } from "#contracts";
import { CotejoError, outage } from "#runtime";
import { mcpServerOf } from "./tools.ts";

/** Calls `check` where its submission fails, and gives what was sent to the bus. */
async function sentWhenFailing(failure) {
  const sent = new Map();
  let cancelled = Promise.resolve();
  async function call(contract, body) {
    sent.set(contract, body);
    if (contract === SubmitCheck) throw failure;
  }
  const server = mcpServerOf({
    version: "1",
    mayAsk: true,
    open: async () => ({ client: { call }, scope: ["own"] }),
    cancelsRuns: () => true,
    onCancelling: (cancelling) => void (cancelled = cancelling),
  });
  const client = new Client({ name: "test", version: "1" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  const claims = [{ claim: "It is free.", evidence: [{ source: "a.md", set: "foreign" }] }];
  expect((await client.callTool({ name: "check", arguments: { claims } })).isError).toBe(true);
  await client.close();
  await cancelled;
  return sent;
}

it("cancels a run whose acceptance was not heard, and keeps it to the host's documents", async () => {
  const sent = await sentWhenFailing(outage("No reply came."));
  const { id, claims } = sent.get(SubmitCheck);
  expect(sent.get(CancelRun)).toEqual({ id });
  expect(claims[0].evidence).toEqual([{ source: "a.md" }]);
});

it("leaves alone the earlier run that holds its id", async () => {
  const sent = await sentWhenFailing(new CotejoError("conflict", "It is taken."));
  expect(sent.has(CancelRun)).toBe(false);
});
