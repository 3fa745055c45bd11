import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { SearchDocuments, SearchPassages } from "#contracts";
import { Searcher } from "../cli/src/searcher.ts";
import { startHub, tinyModel } from "./fakes/tiny-models.ts";
import { cotejo } from "./support/command.ts";
import { HANDBOOK, scratch, startSystem } from "./support/system.ts";

const jsonLines = (rows) => rows.map((row) => JSON.stringify(row)).join("\n");
const clauses = (count) => ({
  "clauses.jsonl": jsonLines(
    Array.from({ length: count }, (_, n) => ({ id: `c${n}`, text: `Site${n} pays ${n} euros.` })),
  ),
});
const tinyModels = () => ({
  COTEJO_LOCAL_MODELS: "on",
  XDG_CACHE_HOME: scratch(),
  COTEJO_EMBEDDING_MODEL: scratch(tinyModel()),
  COTEJO_RERANKING_MODEL: scratch(tinyModel("BertForSequenceClassification")),
});

describe("cotejo search", () => {
  it("searches only the documents given, and says that it did so by words", async () => {
    const { env } = await startSystem({ roles: ["library"] });
    const docs = scratch({ "lease.md": "# Lease\n\nInvoices for rent are sent monthly." });
    const questions = scratch({
      "q.jsonl": jsonLines([{ id: "a", question: "invoices" }, { question: "zebras" }]),
    });
    const args = ["--docs", docs, "--questions", join(questions, "q.jsonl"), "--limit", "3"];
    const run = await cotejo(["search", "--json", ...args], env);
    expect(run.json).toMatchObject([
      { id: "a", hits: [{ source: "lease.md", score: expect.any(Number), heading: "Lease" }] },
      { id: "2", hits: [], retrieval: { method: "lexical", models: [] } },
    ]);
    expect(run.stderr).toContain("1 document in scope. Search is lexical. Local models are off");
    expect((await cotejo(["search", "flights"], env)).stdout).toMatch(/^1\. travel.md, Travel/);
  });

  it.each([
    [[], /Give a question/],
    [["fees", "--limit", "0"], /limit: must be a whole number from 1 to 50/],
    [["fees", "--questions", "q.txt"], /not both/],
  ])("refuses %j", async (args, message) => {
    const run = await cotejo(["search", ...args], { COTEJO_HOME: scratch() });
    expect(run).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  });
});

describe("cotejo eval", () => {
  const corpus = jsonLines([
    { id: "kept", title: "Retention", text: "Invoices are kept for seven years." },
    { id: "fly", title: "Travel", text: "Flights need the approval of a director." },
  ]);
  const setOf = (...questions) =>
    scratch({
      "corpus.jsonl": corpus,
      "questions.jsonl": jsonLines(
        questions.map(([question, answers, relevant], id) => ({ id, question, answers, relevant })),
      ),
    });

  it("scores hits and misses, in a tenant of its own", async () => {
    const system = await startSystem();
    const set = setOf(
      ["How long are invoices kept?", ["seven years"], ["kept"]],
      ["Who signs off plane tickets?", ["a director"], ["fly"]],
      ["Where do zebras live?", [], []],
    );
    const score = async (kind) => (await cotejo(["eval", kind, set, "--json"], system.env)).json;
    expect(await score("retrieval")).toMatchObject([{ questions: 2, recallAt5: 0.5 }]);
    expect(await score("answers")).toMatchObject([
      { questions: 3, goldInAQuote: 0.5, unanswerableRefused: 1, verbatimQuotes: 1 },
    ]);
    const own = await system.call(SearchDocuments, { query: "invoices", limit: 5 });
    expect(own.documents).toBe(Object.keys(HANDBOOK).length);
  });

  it("refuses labels that name no document", async () => {
    const set = setOf(["Who?", [], ["gone"]]);
    const run = await cotejo(["eval", "retrieval", set], { COTEJO_HOME: scratch() });
    expect(run).toMatchObject({ code: 2, stderr: expect.stringMatching(/Question 0 names gone/) });
  });
});

describe("a library with models", () => {
  it("answers before it has embedded, and after a restart embeds only what is new", async () => {
    const env = tinyModels();
    const system = await startSystem({
      env,
      roles: [],
      processes: ["library"],
      documents: clauses(600),
    });
    const search = (tenant) =>
      system.call(SearchPassages, { query: "What does site7 pay?", limit: 50 }, tenant);
    const first = await search();
    expect(first.retrieval).toMatchObject({ method: "hybrid", passages: 600 });
    expect(first.retrieval.reason).toMatch(/So far \d+ of 600 passages/);
    expect(first.passages.map(({ source }) => source)).toContain("c7");

    const searcher = new Searcher(system.client(), undefined);
    await searcher.index();
    const before = await search();
    await system.process("library").stop();
    await system.spawn("library");
    // Stored vectors are all there at the first search, which new ones were not.
    expect(await search()).toEqual(before);
    expect(before.retrieval.embedded).toBe(600);

    await system.add({ "new.md": "Zebras pay nothing." });
    await system.add(clauses(2), "other");
    expect((await search()).retrieval).toMatchObject({ passages: 601, embedded: 601 });
    expect((await search("other")).passages).toHaveLength(2);
    const stored = (tenant) => system.db.collection("library_vectors").countDocuments({ tenant });
    expect([await stored("default"), await stored("other")]).toEqual([601, 2]);
  });

  it("searches by words, and says why, when a model cannot be downloaded", async () => {
    const hub = await startHub({});
    const env = { COTEJO_LOCAL_MODELS: "on", XDG_CACHE_HOME: scratch(), HF_ENDPOINT: hub.url };
    const system = await startSystem({ env, processes: ["library"] });
    expect((await system.ask("How long are invoices kept?")).status).toBe("complete");
    const { retrieval } = await system.call(SearchDocuments, { query: "invoices", limit: 1 });
    expect(retrieval).toMatchObject({ method: "lexical", models: [] });
    expect(retrieval.reason).toMatch(/granite.* is unavailable/);
    // One try for each model, and none for the second search.
    expect(hub.requests).toHaveLength(3);
  });

  // The first run downloads the default models into the user's cache.
  it(
    "answers across languages, and refuses what only looks answerable",
    { timeout: 600_000 },
    async () => {
      const system = await startSystem({ env: { COTEJO_LOCAL_MODELS: "on" } });
      const { retrieval } = await new Searcher(system.client(), undefined).index();
      expect(retrieval).toMatchObject({ method: "hybrid", embedded: 3 });
      const expected = {
        "¿Cuántos años se guardan las facturas?": "Invoices are kept for seven years.",
        "When does the Seville office open?": "La oficina de Sevilla abre a las ocho.",
        "Who must approve expensive plane tickets?":
          "Flights over 1,200 euros need the approval of a director.",
        "Do you delete job applications?": "Job applications are deleted after 6 months.",
        "Who deletes the job applications?": undefined,
        "What is the capital of Mongolia?": undefined,
      };
      // More at once than the library has turns for.
      const questions = Array.from({ length: 8 }, () => Object.keys(expected)).flat();
      const results = await Promise.all(questions.map((question) => system.ask(question)));
      expect(
        results.map(({ question, status, findings }) => [
          question,
          status,
          findings[0]?.claim.match(/^.*?\./)[0],
        ]),
      ).toEqual(
        questions.map((q) => [q, expected[q] ? "complete" : "insufficient_evidence", expected[q]]),
      );
    },
  );
});
