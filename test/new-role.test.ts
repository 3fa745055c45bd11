import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect, it, onTestFinished } from "vitest";
import { startSystem } from "./support/system.ts";

const EXAMPLE = fileURLToPath(new URL("../examples/new-role/rechecker.js", import.meta.url));

it("runs the example role, which finds an answer that a changed document has outdated", async () => {
  const system = await startSystem();
  const role = spawn(process.execPath, [EXAMPLE], { env: { NATS_URL: system.env.NATS_URL } });
  onTestFinished(() => void role.kill());
  await Promise.all([
    once(role.stderr, "data"),
    system.ask("Which flights need the approval of a director?", { id: "flights" }),
    system.ask("How long are invoices kept?"),
  ]);

  const printed = once(role.stdout, "data");
  await system.add({
    "travel.md": "# Travel\n\nFlights over 900 euros need the approval of a director.\n",
  });
  expect(JSON.parse(String(await printed))).toEqual({
    finding: "flights/0",
    claim: "Flights over 1,200 euros need the approval of a director.",
    verdict: "contradicted",
  });
});
