import { truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { AddDocuments, LIMITS, ListDocuments, RemoveDocument, ShowDocument } from "#contracts";
import { sha256 } from "#runtime";
import { Catalogue } from "../services/library/src/files/catalogue.ts";
import { Snapshots } from "../services/library/src/snapshots/snapshots.ts";
import { EXACT, inTurn, submit } from "./fakes/scripts.ts";
import { cotejo } from "./support/command.ts";
import { pdfOf } from "./support/documents.ts";
import { eventually, scratch, startSystem } from "./support/system.ts";

const INVOICES = "Invoices are kept for seven years.";
const QUESTION = "How long are invoices kept?";

const libraryOnly = () => startSystem({ roles: ["library"], documents: {} });
const evidenceOf = (result) => result.findings[0].evidence[0];
const sourcesOf = (items) => items.map(({ source }) => source);

async function heard(system, subject) {
  const messages = [];
  system.bare.subscribe(`cotejo.v1.default.${subject}`, {
    callback: (_, message) => void messages.push(message),
  });
  await system.bare.flush();
  return messages;
}

async function listed(client, collection) {
  const files = [];
  for await (const file of client.listDocuments(collection)) files.push(file);
  return files;
}

describe("an answer", () => {
  it("cites a file, a page and a span, and names the pages and files that were not read", async () => {
    const system = await startSystem({
      documents: {
        "legal/policy.pdf": await pdfOf([
          ["The office opens at eight."],
          "damaged",
          [INVOICES],
          [],
        ]),
        "scan.pdf": await pdfOf([[]]),
        "broken.docx": "not a zip",
      },
    });

    const result = await system.ask(QUESTION);

    const { source, page, snapshot, start, end, quote } = evidenceOf(result);
    expect([source, page, quote]).toEqual(["legal/policy.pdf", 3, INVOICES]);
    const { text } = await system.client().showDocument({ snapshot });
    expect(text.slice(start, end)).toBe(INVOICES);
    expect(Object.fromEntries(result.gaps.map((gap) => [gap.source, gap.reason]))).toMatchObject({
      "legal/policy.pdf": expect.stringMatching(/page 2\b.*page 4\b/),
      "scan.pdf": expect.stringContaining("ocrmypdf"),
      "broken.docx": expect.stringContaining("corrupt"),
    });
  });

  it("in agent mode takes its page from the stored passage too", async () => {
    const documents = { "policy.pdf": await pdfOf([["The office opens at eight."], [INVOICES]]) };
    const system = await startSystem({ documents, script: inTurn(submit([EXACT])) });
    expect(evidenceOf(await system.ask(QUESTION))).toMatchObject({ source: "policy.pdf", page: 2 });
  });

  it("has no gap for valid UTF-8 that holds a replacement character", async () => {
    const system = await startSystem({
      documents: { "a.txt": `Caf\uFFFD hours vary. ${INVOICES}` },
    });
    expect(await system.ask(QUESTION)).toMatchObject({ status: "complete", gaps: [] });
  });

  it("is found past character 200,000 of a page, at offsets in code points", async () => {
    const filler = "<p>The ﬁnal ofﬁce 🦉 report says nothing much about 𝒳 today.</p>".repeat(4_000);
    const row = JSON.stringify({
      id: "r",
      text: "A lone \ud83d half 🦉. Parking costs nine euros.",
    });
    const system = await startSystem({
      documents: { "long.html": `<main>${filler}<p>${INVOICES}</p></main>`, "rows.jsonl": row },
    });

    const far = evidenceOf(await system.ask(QUESTION));
    const near = evidenceOf(await system.ask("What does parking cost?"));

    expect([far.quote, near.quote]).toEqual([INVOICES, "Parking costs nine euros."]);
    expect(far.start).toBeGreaterThan(200_000);
    for (const { source, snapshot, start, end, quote } of [far, near]) {
      const { text } = await system.client().showDocument({ source });
      expect(`sha256:${sha256(text)}`).toBe(snapshot);
      // Python indexes a string by code points, as `Array.from` does.
      expect(Array.from(text).slice(start, end).join("")).toBe(quote);
    }
  });

  it("can be limited to each document in turn, rows included", async () => {
    const rows = [
      { id: "a", text: "Invoices are kept for two years." },
      { id: "b", text: "The office opens at eight." },
    ];
    const system = await startSystem({ documents: { "other.md": INVOICES } });
    const { sets } = await system.add({
      "rows.jsonl": rows.map((row) => JSON.stringify(row)).join("\n"),
      "photo.png": "…",
    });

    const documents = await system.client().eachDocument(sets);
    const [photo, a, b] = await Promise.all(
      documents.map(({ set }) => system.ask(QUESTION, { documentSets: [set] })),
    );

    expect(sourcesOf(documents)).toEqual(["photo.png", "a", "b"]);
    expect(sourcesOf(photo.gaps)).toContain("photo.png");
    expect(evidenceOf(a)).toMatchObject({ source: "a", quote: rows[0].text });
    expect(b.findings).toEqual([]);
    expect(await system.client().eachDocument()).toHaveLength(4);
  });
});

describe("the library", () => {
  it("is sent only what changed, announces each change once, and keeps the old snapshot", async () => {
    const system = await libraryOnly();
    const files = { "a.md": INVOICES, "b.md": "Unchanged.", "film.mp4": "unreadable" };
    const first = await system.add(files);
    const [events, calls] = [
      await heard(system, "document.changed"),
      await heard(system, "api.documents.add"),
    ];

    const again = await system.add(files);
    const changed = await system.add({ ...files, "a.md": "Invoices are kept for ever." });
    await system.call(RemoveDocument, { source: "a.md" });
    await system.bare.flush();

    expect([first.sent, again.sent, changed.sent]).toEqual([2, 0, 1]);
    expect(again.sets).toEqual(first.sets);
    const withBytes = calls.flatMap((call) => call.json().files).filter((file) => file.base64);
    expect(withBytes.map(({ name }) => name)).toEqual(["a.md"]);
    const old = `sha256:${sha256(INVOICES)}`;
    expect(events.map((event) => event.json())).toMatchObject([
      { source: "a.md", change: "changed", version: 2, previousSnapshot: old },
      { source: "a.md", change: "removed", version: 3 },
    ]);
    expect((await system.client().showDocument({ snapshot: old })).text).toBe(INVOICES);
    expect(sourcesOf(await listed(system.client()))).toEqual(["b.md", "film.mp4"]);
    await expect(system.client("other").showDocument({ snapshot: old })).rejects.toThrow(
      /no snapshot/,
    );
    const byHash = { files: [{ name: "a.md", sha256: sha256(INVOICES) }] };
    await expect(system.call(AddDocuments, byHash, "other")).rejects.toThrow(/Send it/);
  });

  it("announces a change that a crash left unsent", async () => {
    const system = await startSystem({ roles: [] });
    const catalogue = await Catalogue.open(system.store, await Snapshots.open(system.store));
    await catalogue.put("default", [{ name: "a.md", origin: "a.md", status: "read" }]);
    const files = system.db.collection("library_files");
    await files.updateMany({}, { $inc: { unsentSince: -60_000 } });
    const events = await heard(system, "document.changed");

    await system.host("library");

    await eventually(async () => expect(await files.findOne()).toMatchObject({ unsent: [] }));
    await system.bare.flush();
    expect(events.map((event) => event.json())).toMatchObject([{ change: "added", version: 1 }]);
  });

  it("is sound after being killed during an import, and the next import finishes it", async () => {
    const system = await startSystem({ roles: [], processes: ["library"], documents: {} });
    const files = Object.fromEntries(
      Array.from({ length: 600 }, (_, n) => [`${n}.txt`, `Note number ${n}.`]),
    );
    const events = await heard(system, "document.changed");
    system.add(files).catch(() => {});
    await eventually(() => expect(events.length).toBeGreaterThan(0));
    await system.process("library").stop("SIGKILL");
    await system.host("library");

    const shown = (await listed(system.client())).map(async ({ source }) => [
      source,
      (await system.client().showDocument({ source })).text,
    ]);
    expect(files).toMatchObject(Object.fromEntries(await Promise.all(shown)));
    await system.add(files);
    expect(await listed(system.client())).toHaveLength(600);
  });

  it("keeps every message small, with the longest names and text that JSON must escape", async () => {
    const system = await libraryOnly();
    const names = Array.from({ length: 210 }, (_, n) => `${"界".repeat(1_000)}${n}.txt`);
    const text = "\u0001\u0002🦉 ".repeat(120_000);
    const rows = [text, "Short."].map((row, id) => JSON.stringify({ id, text: row })).join("\n");
    await system.add({
      ...Object.fromEntries(names.map((n) => [n, "Hi."])),
      "big.txt": text,
      "rows.jsonl": rows,
    });
    const client = system.client();

    expect(new Set(sourcesOf(await listed(client))).size).toBe(212);
    expect(await client.eachDocument()).toHaveLength(213);
    expect(sha256((await client.showDocument({ source: "big.txt" })).text)).toBe(sha256(text));
    const { text: all } = await client.showDocument({ source: "rows.jsonl" });
    expect(sha256(all)).toBe(sha256(`0\n${text}\n\n1\nShort.`));

    const { next: cursor } = await system.call(ShowDocument, { source: "big.txt" });
    await system.add({ "big.txt": "Changed." });
    await expect(system.call(ShowDocument, { source: "big.txt", cursor })).rejects.toThrow(
      /changed/,
    );
  });

  it("resolves a collection to its files as they are now", async () => {
    const system = await libraryOnly();
    const client = system.client();
    const files = ["a.md", "b.md"].map((name) => ({ name, text: name }));
    await system.call(AddDocuments, { files, collection: "legal" });
    const before = await client.setsOfCollection("legal");
    await system.add({ "a.md": "Changed.", "c.md": "Outside." });
    await system.call(RemoveDocument, { source: "b.md", collection: "legal" });

    const after = await client.setsOfCollection("legal");

    expect(sourcesOf(await client.eachDocument(before))).toEqual(["a.md", "b.md"]);
    expect(sourcesOf(await client.eachDocument(after))).toEqual(["a.md"]);
    expect(await listed(client, "legal")).toMatchObject([
      { snapshot: `sha256:${sha256("Changed.")}` },
    ]);
    expect(await listed(client)).toHaveLength(3);
    await expect(client.setsOfCollection("legl")).rejects.toThrow(/There are: legal/);
  });

  it("reads a fetched page in its header's charset, and does not list it", async () => {
    const system = await libraryOnly();
    const snapshots = await Snapshots.open(system.store);
    const catalogue = await Catalogue.open(system.store, snapshots);
    const fetched = (contentType, bytes) =>
      catalogue.readPage("default", { url: "https://example.org/a", contentType, bytes });
    const latin = Buffer.from("<title>Año</title><p>La señal llegó.</p>", "latin1");

    const page = await fetched('Text/HTML; charset="ISO-8859-1"', latin);

    expect(page).toMatchObject({ status: "read", title: "Año" });
    expect(await snapshots.get("default", page.snapshot)).toMatchObject([
      { text: "La señal llegó." },
    ]);
    expect((await fetched("image/png", latin)).reason).toContain("image/png");
    expect(await system.call(ListDocuments)).toEqual({ files: [] });
    catalogue.parsedFiles.close();
  });
});

it("`cotejo docs` adds, lists, shows and removes, keeping equal names apart", async () => {
  const { env } = await libraryOnly();
  const folder = scratch({ "es/terms.md": "Plazo.", "en/terms.md": "Term.", "en/huge.txt": "" });
  truncateSync(join(folder, "en/huge.txt"), LIMITS.fileBytes + 1);
  const docs = (...args) => cotejo(["docs", ...args, "--json"], env);

  const added = await docs("add", join(folder, "en"), join(folder, "es"));
  const [ambiguous, shown] = await Promise.all([
    docs("show", "terms.md"),
    docs("show", "es/terms.md"),
  ]);
  const removed = await docs("remove", join(folder, "en/huge.txt"));

  const reports = [
    { source: "huge.txt", status: "unread", reason: expect.stringContaining("32 MiB") },
    { source: "en/terms.md", status: "read" },
    { source: "es/terms.md", status: "read" },
  ];
  expect(added.json).toEqual(reports.map((report) => ({ ...report, change: "added" })));
  expect(added.stderr).toBe("Read 2 files, and could not read 1.\n");
  expect(ambiguous).toMatchObject({ code: 2, stderr: expect.stringContaining('"en/terms.md"') });
  expect(shown.json).toEqual([{ source: "es/terms.md", status: "read", text: "Plazo." }]);
  expect(removed.json).toEqual([reports[0]]);
  expect((await docs("list")).json).toEqual(reports.slice(1));
});
