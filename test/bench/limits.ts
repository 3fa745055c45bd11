// Times the refusal past each limit, and measures how time and memory grow with each kind of input.
import { parseArgs } from "node:util";
import { BURST, INPUTS, measureGrowth } from "./endurance/growth.ts";
import { print, startInstallation } from "./endurance/installation.ts";
import { AGREEMENTS } from "./endurance/mixed-load.ts";
import { HTTP_RATE, measureRefusals, POLICY } from "./endurance/refusals.ts";

const { values: flags } = parseArgs({
  options: { json: { type: "boolean" }, only: { type: "string", default: "" } },
});
const wanted = (name) => new RegExp(flags.only).test(name);

const installation = await startInstallation({
  policy: POLICY,
  env: { COUNT_ALLOCATION: "1", COTEJO_HTTP_RATE: String(HTTP_RATE) },
});
try {
  const roles = ["gateway", "researcher", "gatekeeper", "critic", "library", "memory"];
  const services = await Promise.all(roles.map(installation.serve));
  const [gateway, researcher] = services;
  const [plain, full, hasty] = await Promise.all(
    ["plain", "full", "hasty"].map((name) => installation.tenant(name, gateway.http)),
  );
  await plain.client.addDocuments(AGREEMENTS);

  async function grow(input, among) {
    if (wanted(input.input)) print([await measureGrowth(input, plain, among)], flags.json);
  }
  for (const input of INPUTS) await grow(input, services);
  await researcher.stop();
  if (wanted("refusals"))
    print(await measureRefusals(installation, { plain, full, hasty }), flags.json);
  await grow(
    BURST,
    services.filter((service) => service !== researcher),
  );
} finally {
  await installation.stop();
}
