import { expect, it, vi } from "vitest";
import { LeaseClient } from "./lease-client.ts";

it("settles what it owes when it closes, even if its last write failed", async () => {
  const call = vi.fn<() => Promise<object>>().mockResolvedValue({});
  const job = { tenant: "acme", runId: "r1", progressed() {} };
  const leases = new LeaseClient({ call }, job, { role: "researcher", round: 0, fence: 1 });
  leases.checkpointWriter.record(() => Promise.reject(new Error("superseded")));
  leases.pending.owe({ leaseId: "a", outcome: "used" });
  await expect(leases.close()).rejects.toThrow("superseded");
  expect(call.mock.calls).toMatchObject([[{}, "acme", { leaseId: "a", runId: "r1" }]]);
});
