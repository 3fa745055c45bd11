import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { connect, CotejoError } from "../packages/client/src/cotejo.ts";
import { INVOICES } from "./fakes/scripts.ts";
import { scratch, startSystem } from "./support/system.ts";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const run = promisify(execFile);

const CONSUMER = `
import { connect, CotejoError, type Finding, type Result } from "cotejo";

const cotejo = await connect({ url: "URL", tenant: "acme" });
const { documentSets } = await cotejo.addDocuments([{ name: "a.md", content: "Badges last 90 days." }]);
const id = await cotejo.submit({ question: "How long do badges last?", documentSets });
let result: Result | undefined;
for await (const event of cotejo.events(id)) if (event.type === "finished") result = event.data;
const findings: Finding[] = result?.findings ?? [];
const evidence = [{ source: "a.md" }];
const { claims } = await cotejo.check({ claims: [{ id: "1", claim: "Badges last 90 days.", evidence }] });
// @ts-expect-error A request needs a question.
const code = await cotejo.submit({}).catch((error) => error instanceof CotejoError && error.code);
console.log(JSON.stringify([findings[0]?.evidence[0]?.quote, claims[0]?.verdict, code]));
await cotejo.close();
`;

describe("the exported client", () => {
  it("compiles for a strict consumer, runs in silence and lets its process end", async () => {
    const [system] = await Promise.all([startSystem(), import("../scripts/declarations.ts")]);
    const compilerOptions = {
      strict: true,
      exactOptionalPropertyTypes: true,
      module: "nodenext",
      types: [],
    };
    const cwd = scratch({
      "main.mts": CONSUMER.replace("URL", system.nats.url),
      "tsconfig.json": JSON.stringify({ compilerOptions, files: ["main.mts"] }),
    });
    mkdirSync(join(cwd, "node_modules"));
    symlinkSync(ROOT, join(cwd, "node_modules", "cotejo"));
    const compiled = await run(join(ROOT, "node_modules/.bin/tsc"), { cwd }).catch(
      (error) => error,
    );
    expect(compiled.stdout).toBe("");
    expect(await run(process.execPath, ["main.mjs"], { cwd })).toEqual({
      stdout: '["Badges last 90 days.","supported","invalid"]\n',
      stderr: "",
    });
  });

  it("gets a result and the rest of its events after a restart, and can stop waiting or cancel", async () => {
    const system = await startSystem({ roles: ["gatekeeper", "library", "critic", "memory"] });
    const options = { url: system.nats.url };
    const before = await connect(options);
    const [id, unwanted] = await Promise.all(
      [1, 2].map(() => before.submit({ question: INVOICES })),
    );
    const events = before.events(id)[Symbol.asyncIterator]();
    expect((await events.next()).value).toMatchObject({ type: "accepted", position: 0 });
    expect((await events.next()).value).toMatchObject({ type: "trace", position: 1 });
    expect((await before.cancel(unwanted)).status).toBe("cancelled");
    await expect(before.result(id, { signal: AbortSignal.timeout(20) })).rejects.toThrow(/timeout/);
    const waits = Promise.allSettled([before.result(id), events.next()]);
    await before.close();
    expect((await waits).map(({ reason }) => reason.message)).toEqual(
      Array(2).fill("The connection to Cotejo was closed."),
    );

    await system.host("researcher");
    const after = await connect(options);
    const result = await after.result(id);
    expect(result.answer).toContain("seven years");
    const rest = [];
    for await (const event of after.events(id, { after: 1 })) rest.push(event);
    expect([rest[0].position, rest.at(-1)]).toEqual([2, { type: "finished", data: result }]);
    await expect(after.result("unknown")).rejects.toMatchObject({ code: "not_found" });
    await expect(after.result("a.>")).rejects.toBeInstanceOf(CotejoError);
    await after.close();
    await expect(connect({ url: "http://localhost" })).rejects.toThrow(/nats:\/\//);
  });
});
