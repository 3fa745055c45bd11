import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { AddWatch, GetDiff, GetRun, ListWatches, RemoveWatch, Rerun } from "#contracts";
import { finding, questionOf, submit } from "./fakes/scripts.ts";
import { cotejo } from "./support/command.ts";
import { eventually, scratch, startSystem } from "./support/system.ts";

const ANIMALS =
  "otters lynxes herons badgers voles storks ferrets moles cranes shrews newts toads".split(" ");
const factOf = (animal, kilos = 4) => `The ration for ${animal} is ${kilos} kilos.`;
const pageOf = (animal, kilos) => `# ${animal}\n\n${factOf(animal, kilos)}\n\n`;
const ROWS = [...ANIMALS, "walruses"].map((animal) => ({ ref: animal, question: `${animal}?` }));

/** Quotes the sentence about the animal, if the search found one. */
function keeper(request) {
  const animal = /(\w+)\?/.exec(questionOf(request))[1];
  const [fact] = new RegExp(`The ration for ${animal} is \\d+ kilos\\.`).exec(
    JSON.stringify(request.messages),
  ) ?? [undefined];
  return fact ? submit([finding(fact)]) : submit([], "not_answered");
}

it("pays again only for the rows that an edit touches, and lists exactly those", async () => {
  const system = await startSystem({ script: keeper, documents: {} });
  const docs = scratch({ "feeding.md": ANIMALS.map((animal) => pageOf(animal)).join("") });
  const lines = ROWS.map(({ ref, question }) => JSON.stringify({ id: ref, question }));
  const questions = join(scratch({ "q.jsonl": lines.join("\n") }), "q.jsonl");
  const run = async (...args) => (await cotejo([...args, "--json"], system.env)).json;
  await run("ask", "--questions", questions, "--docs", docs, "--id", "old", "--no-memory");
  const paid = system.provider.calls.length;

  // Every quote moves, one figure changes, one fact goes and one comes.
  const edited = ANIMALS.filter((animal) => animal !== "voles").map((animal) =>
    pageOf(animal, animal === "herons" ? 9 : 4),
  );
  writeFileSync(join(docs, "feeding.md"), [pageOf("walruses", 30), ...edited].join(""));
  await run("docs", "add", docs);
  const results = await run("runs", "rerun", "old", "--id", "new");
  expect(results.map(({ ref }) => ref)).toEqual(ROWS.map(({ ref }) => ref));
  const asked = system.provider.calls.slice(paid).map((call) => questionOf(call.request));
  expect(new Set(asked)).toEqual(new Set(["herons?", "voles?", "walruses?"]));

  const [{ evidence }] = results[0].findings;
  const { text } = await system.client().showDocument({ source: "feeding.md" });
  expect(text.slice(evidence[0].start, evidence[0].end)).toBe(factOf("otters"));
  expect(results[0]).toMatchObject({ reused: { from: "old-00001" }, cost: { usd: 0 } });

  const diff = await run("runs", "diff", "old", "new");
  expect(diff.filter(({ change }) => change !== "same")).toMatchObject([
    {
      ref: "herons",
      change: "changed",
      before: { answer: `${factOf("herons", 4)} [1]` },
      after: { answer: `${factOf("herons", 9)} [1]` },
    },
    { ref: "voles", change: "changed", after: { status: "insufficient_evidence" } },
    { ref: "walruses", change: "changed", after: { status: "complete" } },
  ]);

  // A kept answer can be kept again, and the same id starts nothing.
  const settled = system.provider.calls.length;
  for (const _ of [1, 2]) await system.call(Rerun, { of: "new", id: "third" });
  await system.client().result("third");
  expect(system.provider.calls).toHaveLength(settled);
  await expect(system.call(Rerun, { of: "old", id: "third" })).rejects.toThrow("already exists");
  await expect(system.call(Rerun, { of: "nothing" })).rejects.toThrow("has no run nothing");
});

it("matches rows by their ref or their question, also among runs that only share a batch name", async () => {
  const system = await startSystem({ documents: { "feeding.md": pageOf("otters") } });
  const [otters, lynxes, herons] = ROWS;
  for (const [n, row] of [otters, lynxes].entries())
    await system.ask(row.question, { ...row, id: `loose-${n}`, batch: "loose" });
  await system.client().submitBatch({ id: "b", rows: [herons, { ...otters, ref: "renumbered" }] });
  await system.call(Rerun, { of: "loose", id: "again" });
  await Promise.all(["b", "again"].map((id) => system.client().result(id)));

  const changes = async (id) =>
    (await system.call(GetDiff, { id, since: "loose" })).rows.map((r) => `${r.ref} ${r.change}`);
  expect(await changes("b")).toEqual(["herons new", "renumbered same", "lynxes gone"]);
  expect(await changes("again")).toEqual(["otters same", "lynxes same"]);
});

it("fires a watch once among two gatekeepers, only when an answer changed, and after a restart", async () => {
  const system = await startSystem({ script: keeper, documents: {}, processes: ["gatekeeper"] });
  const second = await system.spawn("gatekeeper");
  const add = (text) =>
    system.client().addDocuments([{ name: "a.md", origin: "a.md", bytes: Buffer.from(text) }]);
  const { sets: documentSets } = await add(pageOf("otters") + pageOf("lynxes"));
  await system.client().submitBatch({ id: "b", rows: ROWS.slice(0, 2), documentSets });
  await system.client().result("b");
  await system.call(AddWatch, { id: "b", totalBudgetUsd: 0.4 });
  const idleAfter = (reruns) =>
    eventually(async () => {
      const [watch] = (await system.call(ListWatches, {})).watches;
      expect([watch.reruns, watch.running]).toEqual([reruns, undefined]);
      return watch;
    });

  await add(pageOf("otters", 7) + pageOf("lynxes"));
  const { latest, lastChange } = await idleAfter(1);
  expect(system.eventsOf("b", "changed").map(({ body }) => body)).toMatchObject([
    { id: "b", run: latest, since: "b", changed: 1, rows: [{ ref: "otters" }] },
  ]);
  expect(lastChange).toMatchObject({ run: latest });
  expect((await system.call(GetRun, { id: latest })).budgetUsd).toBe(0.4);

  await Promise.all([second, ...system.children].map((child) => child.stop("SIGKILL")));
  await add(pageOf("moles") + pageOf("otters", 7) + pageOf("lynxes"));
  await system.host("gatekeeper");
  await idleAfter(2);
  expect(system.eventsOf("b", "changed")).toHaveLength(1);
  expect(await system.call(RemoveWatch, { id: "b" })).toEqual({ removed: true });
});
