import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect, it, onTestFinished } from "vitest";
import { HANDBOOK, startSystem } from "./support/system.ts";

const EXAMPLE = fileURLToPath(new URL("../examples/new-role/rechecker.js", import.meta.url));

it("runs the example role, which finds an answer that a changed document has outdated", async () => {
  const system = await startSystem({
    documents: { ...HANDBOOK, "retention.md": "Invoices are kept for 7 years." },
  });
  const role = spawn(process.execPath, [EXAMPLE], { env: { NATS_URL: system.env.NATS_URL } });
  onTestFinished(() => void role.kill());
  await Promise.all([
    once(role.stderr, "data"),
    system.ask("Which flights need the approval of a director?"),
    system.ask("How long are invoices kept?", { id: "invoices" }),
  ]);

  const printed = once(role.stdout, "data");
  await system.add({
    "retention.md": "Invoices are kept for 10 years.",
  });
  expect(JSON.parse(String(await printed))).toEqual({
    finding: "invoices/0",
    claim: "Invoices are kept for 7 years.",
    verdict: "contradicted",
  });
});
