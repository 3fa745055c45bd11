import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import {
  AddDocuments,
  GetOriginal,
  GetReadingQueue,
  LIMITS,
  ListDocuments,
  RemoveDocument,
  RereadDocuments,
} from "#contracts";
import { digest, sha256 } from "#runtime";
import { ReaderProcesses } from "../services/library/src/readers/processes.ts";
import { cotejo } from "./support/command.ts";
import { pdfOf } from "./support/documents.ts";
import { gatewayFor } from "./support/gateway.ts";
import { eventually, scratch, startSystem } from "./support/system.ts";

const ACME = "The notice period is thirty days.";
const BETA = "The notice period is ninety days.";
const LATER = "The notice period is sixty days.";
const QUESTION = "How long is the notice period?";

const libraryOnly = () => startSystem({ roles: ["library"], documents: {} });
// On a busy machine, a call that timed out and was sent again would find its file unchanged.
const add = async (system, file, options) =>
  (await system.client().call(AddDocuments, { files: [file], ...options }, 60_000)).files[0];
const contract = (text, more) => ({ name: "contract.md", text, ...more });
const pdf = async (name, text) => ({ name, base64: (await pdfOf([[text]])).toString("base64") });

async function textsIn(system, collection) {
  const { files } = await system.call(ListDocuments, { collection });
  const shown = files.map(({ source }) => system.client().showDocument({ source }));
  return (await Promise.all(shown))
    .map(({ text }) => text.trim())
    .sort((a, b) => a.localeCompare(b));
}

/** Makes the library's files look as an earlier reader left them. */
async function asReadEarlier(system, name, { hash, withOriginal }) {
  const files = system.db.collection("library_files");
  const readings = system.db.collection("library_readings");
  const { reading } = await files.findOne({ name });
  const earlier = digest([2, name.endsWith(".pdf") ? "pdf" : "markdown", hash, undefined]);
  const stored = await readings.findOneAndDelete({ _id: `default:${reading}` });
  await readings.insertOne({ ...stored, _id: `default:${earlier}` });
  const $unset = withOriginal ? {} : { original: "", fileNames: "", additions: "" };
  await files.updateOne({ name }, { $set: { reading: earlier, version: 1 }, $unset });
  if (!withOriginal)
    await system.db.collection("library_originals").deleteOne({ _id: `default:${hash}:0` });
  await system.db
    .collection("library_revisions")
    .updateMany({}, { $inc: { revision: 1, version: 1 } });
}

describe("a file's identity", () => {
  it("keeps two collections' namesakes apart, even when they arrive at once", async () => {
    const system = await startSystem({ documents: {} });
    const reports = await Promise.all([
      add(system, contract(ACME), { collection: "acme" }),
      add(system, contract(BETA), { collection: "beta" }),
    ]);
    const again = await add(system, contract(BETA), { collection: "beta" });
    const changed = await add(system, contract(LATER), { collection: "beta" });

    const added = { source: "contract.md", status: "read", change: "added" };
    expect(reports).toEqual([added, added]);
    expect([again.change, changed.change]).toEqual(["unchanged", "replaced"]);
    const result = await system.ask(QUESTION, {
      documentSets: await system.client().setsOfCollection("acme"),
    });
    expect(result.findings).toMatchObject([{ evidence: [{ source: "contract.md", quote: ACME }] }]);
    expect(await textsIn(system, "beta")).toEqual([LATER]);

    for (const collection of ["acme", "beta"]) {
      await add(
        system,
        { name: "v2.md", text: collection, replaces: "contract.md" },
        { collection },
      );
    }
    expect([await textsIn(system, "acme"), await textsIn(system, "beta")]).toEqual([
      ["acme"],
      ["beta"],
    ]);
    await system.call(RemoveDocument, { source: "contract.md", collection: "beta" });
    expect(await textsIn(system, "acme")).toEqual(["acme"]);
  });

  it("keeps both over HTTP when it is in doubt, names the candidate, and replaces when told", async () => {
    const system = await libraryOnly();
    const call = await (await gatewayFor(system)).signIn("asker");
    const send = async (query, text, headers) =>
      (await call(`POST /v1/files?${query}`, text, headers)).body.files[0];
    await send("name=retention.md&origin=handbook/retention.md&collection=hr", ACME);

    const held = await send("name=retention.md&unlessAmbiguous=true", BETA);
    expect(await textsIn(system)).toEqual([ACME]);
    const replace = () =>
      send("name=retention.md&replaces=handbook/retention.md", BETA, { "idempotency-key": "k" });
    const [replaced, resent] = [await replace(), await replace()];
    const kept = await send("name=retention.md", LATER);

    const origin = "handbook/retention.md";
    expect(held).toEqual({
      source: "retention.md",
      status: "read",
      candidates: [{ source: "retention.md", origin }],
    });
    expect(replaced).toMatchObject({ change: "replaced", alsoIn: ["hr"] });
    expect(resent).toEqual(replaced);
    expect(kept).toMatchObject({ change: "added", candidates: [{ source: origin, origin }] });
    expect(await send(`name=wrong.docx&replaces=${origin}`, "Not a zip.")).not.toHaveProperty(
      "change",
    );
    expect(await textsIn(system)).toEqual([BETA, LATER]);
    expect((await call("POST /v1/files?name=a.md&replaces=none.md", "A.")).status).toBe(404);
  });

  it("is the same by command, which says what each file did", async () => {
    const system = await libraryOnly();
    const folder = scratch({
      "handbook/retention.md": ACME,
      "handbook/old/retention.md": "Old.",
      "retention.md": BETA,
      "new.pdf": await pdfOf([[LATER]]),
    });
    const docs = (path, ...args) =>
      cotejo(["docs", "add", join(folder, path), ...args], system.env);

    const first = await docs("handbook", "--json");
    const alone = await docs("retention.md");
    const replaced = await docs(
      "new.pdf",
      "--replaces",
      join(folder, "handbook/retention.md"),
      "--json",
    );

    expect(first.json.map(({ change, candidates }) => [change, candidates])).toEqual([
      ["added", undefined],
      ["added", undefined],
    ]);
    expect(alone.stdout).toContain("Kept beside handbook/retention.md");
    expect(replaced.json).toEqual([
      { source: "retention.pdf", status: "read", change: "replaced" },
    ]);
    expect(await textsIn(system)).toEqual(["Old.", BETA, LATER]);
  });

  it("holds for a file from before originals were kept, which gets one when it is next added", async () => {
    const system = await libraryOnly();
    await system.add({ "a.md": ACME, "b.md": BETA });
    await asReadEarlier(system, "a.md", { hash: sha256(ACME) });
    await asReadEarlier(system, "b.md", { hash: sha256(BETA) });
    await expect(system.call(GetOriginal, { source: "a.md" })).rejects.toThrow(
      /Add the file again/,
    );

    const { reports } = await system.add({ "a.md": ACME, "b.md": LATER });

    expect(reports.map(({ change }) => change)).toEqual(["unchanged", "replaced"]);
    expect((await system.call(GetOriginal, { source: "a.md" })).base64).toBe(btoa(ACME));
    expect(await textsIn(system)).toEqual([LATER, ACME]);
  });
});

it("answers a follow-up from its collection as it is now", async () => {
  const system = await startSystem({ documents: {} });
  await add(system, contract(ACME), { collection: "acme" });
  await add(system, contract(BETA), { collection: "beta" });
  const documentSets = await system.client().setsOfCollection("acme");
  const first = await system.ask(QUESTION, { documentSets });

  await add(system, contract(LATER), { collection: "acme" });
  const second = await system.ask(QUESTION, { follows: first.id });
  await system.call(RemoveDocument, { source: "contract.md", collection: "acme" });
  const third = await system.ask(QUESTION, { follows: second.id });

  const claims = [first, second, third].map(({ findings }) => findings.map(({ claim }) => claim));
  expect(claims).toEqual([[ACME], [LATER], []]);
});

it("serves an original whole, also after it is replaced, and only as a download", async () => {
  const system = await libraryOnly();
  const gateway = await gatewayFor(system);
  const page = `<p>${ACME}</p><script>/*${"é".repeat(LIMITS.chunkBytes)}*/</script>`;
  await system.add({ "año's.html": page });
  const [{ snapshot }] = (await system.call(ListDocuments)).files;
  await system.add({ "año's.html": "<p>Later.</p>" });
  const get = async (query, tenant) => {
    const { token } = await gateway.signIn("reader", { tenant });
    return fetch(`${gateway.url}/v1/documents/original?${query}`, {
      headers: { authorization: `Bearer ${token}` },
    });
  };

  const old = await get(`snapshot=${snapshot}`);

  expect(sha256(await old.text())).toBe(sha256(page));
  expect(Object.fromEntries(old.headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "content-disposition": "attachment; filename*=UTF-8''a%C3%B1o%27s.html",
    "content-security-policy": expect.stringMatching(/^sandbox;/),
    "x-content-type-options": "nosniff",
  });
  expect(await (await get("source=año's.html")).text()).toBe("<p>Later.</p>");
  expect((await get(`snapshot=${snapshot}`, "other")).status).toBe(404);
  expect(await system.store.erase("default", "library")).toMatchObject({ library_originals: 4 });
});

it("`docs reread` applies today's reader to the originals, and names the files that have none", async () => {
  const system = await libraryOnly();
  const bytes = await pdfOf([[ACME]]);
  await system.add({ "a.md": BETA, "b.pdf": bytes, "c.md": LATER, "d.md": "New." });
  const before = (await system.call(ListDocuments)).files;
  await asReadEarlier(system, "a.md", { hash: sha256(BETA), withOriginal: true });
  await asReadEarlier(system, "b.pdf", { hash: sha256(bytes), withOriginal: true });
  await asReadEarlier(system, "c.md", { hash: sha256(LATER) });

  const { json, stderr } = await cotejo(["docs", "reread", "--json"], system.env);

  expect(json.map(({ source, outcome }) => `${source} ${outcome}`)).toEqual([
    "a.md reread",
    "b.pdf reread",
    "c.md no_original",
    "d.md current",
  ]);
  expect(stderr).toContain("Read 2 of 4 files again.");
  expect((await system.call(ListDocuments)).files).toEqual(before);
  expect(await system.call(RereadDocuments, { source: "b.pdf" })).toEqual({
    files: [{ source: "b.pdf", status: "read", outcome: "current" }],
  });
});

describe("the reading queue", () => {
  /** Holds each large file at its third page, as if it were a long scan. */
  function holdLargeFiles() {
    const { promise: released, resolve: release } = withResolvers();
    const read = Reflect.get(ReaderProcesses.prototype, "read");
    const spy = vi.spyOn(ReaderProcesses.prototype, "read");
    spy.mockImplementation(async function (input, options) {
      if (input.bytes.length > LIMITS.chunkBytes) {
        options.onProgress({ done: 3, total: 40 });
        await released;
      }
      return read.call(this, input, options);
    });
    onTestFinished(() => spy.mockRestore());
    return release;
  }
  function withResolvers() {
    let resolve;
    return { promise: new Promise((settle) => (resolve = settle)), resolve };
  }
  const large = (text) => `${text}\n${" ".repeat(LIMITS.chunkBytes)}`;

  it("shows progress, lets other files by, and keeps a version that overtook a slow one", async () => {
    const system = await libraryOnly();
    const release = holdLargeFiles();
    const slow = system.add({ "a.txt": large(ACME), "b.txt": large(BETA) });
    await eventually(async () =>
      expect((await system.call(GetReadingQueue)).files).toMatchObject([
        { state: "reading", page: 3, pages: 40 },
        { state: "waiting" },
      ]),
    );

    expect(await add(system, await pdf("small.pdf", "Small."))).toMatchObject({ status: "read" });
    await system.add({ "theirs.pdf": await pdfOf([["Theirs."]]) }, "other");
    expect(await system.call(GetReadingQueue, {}, "other")).toEqual({ files: [] });
    await add(system, { name: "a.txt", text: LATER });
    release();

    expect((await slow).reports.map(({ change }) => change)).toEqual(["unchanged", "added"]);
    expect(await textsIn(system)).toEqual(["Small.", BETA, LATER]);
    expect(await system.call(GetReadingQueue)).toEqual({ files: [] });
  });

  it("drops a tenant's jobs when it is locked for erasure", async () => {
    const system = await libraryOnly();
    const release = holdLargeFiles();
    const adding = system.add({ "a.txt": large(ACME) }).catch((error) => error.message);
    await eventually(async () =>
      expect((await system.call(GetReadingQueue)).files).toMatchObject([{ page: 3 }]),
    );

    await system.bus.erasures.lock("default");
    release();

    expect(await adding).toMatch(/being erased/);
    for (const name of ["library_jobs", "library_files"])
      expect(await system.db.collection(name).countDocuments()).toBe(0);
  });

  it("finishes a killed library's job, though nobody waits for it any more", async () => {
    const system = await startSystem({ roles: [], processes: ["library"], documents: {} });
    const request = { files: [await pdf("a.pdf", ACME)], collection: "acme", id: "once" };
    const jobs = system.db.collection("library_jobs");
    system.bus.call(AddDocuments, "default", request, 2_000).catch(() => {});
    await eventually(async () => expect(await jobs.countDocuments()).toBe(1));
    await system.process("library").stop("SIGKILL");
    // In place of waiting for its claim to lapse.
    expect((await jobs.updateMany({}, { $set: { claimedUntil: 0 } })).matchedCount).toBe(1);

    await system.host("library");

    await eventually(async () => expect(await textsIn(system, "acme")).toEqual([ACME]));
    expect((await system.call(AddDocuments, request)).files).toMatchObject([{ change: "added" }]);
  });
});
