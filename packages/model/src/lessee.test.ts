import { expect, it, vi } from "vitest";
import { Lessee } from "./lessee.ts";

it("settles what it owes when it closes, even if its last write failed", async () => {
  const call = vi.fn<() => Promise<object>>().mockResolvedValue({});
  const job = { tenant: "acme", runId: "r1", progressed() {} };
  const lessee = new Lessee({ call }, job, { role: "researcher", round: 0, fence: 1 });
  lessee.recorder.record(() => Promise.reject(new Error("superseded")));
  lessee.arrears.owe({ leaseId: "a", outcome: "used" });
  await expect(lessee.close()).rejects.toThrow("superseded");
  expect(call.mock.calls).toMatchObject([[{}, "acme", { leaseId: "a", runId: "r1" }]]);
});
