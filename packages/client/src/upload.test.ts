import { expect, it } from "vitest";
import { AddDocuments } from "#contracts";
import { outage } from "#runtime";
import { addFiles } from "./upload.ts";

it("stops retrying a slow reading once its caller has left, whatever the reason", async () => {
  const leaving = new AbortController();
  let attempts = 0;
  async function call(contract) {
    if (contract !== AddDocuments) return { missing: [0] };
    if (++attempts === 2) leaving.abort(outage("The caller has gone."));
    throw attempts > 2 ? new Error("It went on.") : outage("The library is still reading.");
  }
  const file = { name: "a.txt", origin: "a.txt", bytes: Buffer.from("a") };
  await expect(addFiles({ call }, [file], {}, leaving.signal)).rejects.toThrow("has gone");
  expect(attempts).toBe(2);
});
