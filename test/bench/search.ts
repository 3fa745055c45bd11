// Times import and search, and weighs the index. It needs the embedding model.
//   npm run bench:search                     10,000 and 100,000 made-up passages, with made-up vectors
//   npm run bench:search -- CORPUS.jsonl...  real passages, which it embeds
import { readFileSync, rmSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Client } from "#client";
import { LocalModel } from "#local-models";
import { byWordsAndMeaning, toBytes } from "#search";
import { openStore } from "#store";
import { Connection } from "../../cli/src/connection.ts";
import { readSettings } from "../../cli/src/settings.ts";
import { Catalogue } from "../../services/library/src/files/catalogue.ts";
import { Embeddings } from "../../services/library/src/search/embeddings.ts";
import { IndexCache } from "../../services/library/src/search/index-cache.ts";
import { Snapshots } from "../../services/library/src/snapshots/snapshots.ts";
import { folderWith, launch } from "../support/command.ts";

const SIZES = [10_000, 100_000];
const PASSAGES_PER_FILE = 20;
const VOCABULARY = 100_000;
const QUERIES = 200;
const CHECKED_QUERIES = 20;

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");
function heldBytes() {
  collectGarbage();
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
/** Zipf's law, with no word treated as a stop word, so the commonest are in nearly every passage. */
const word = () => `w${Math.floor(VOCABULARY ** random()).toString(36)}o`;
const words = (count) => Array.from({ length: count }, word).join(" ");

async function* madeUpFiles(passages) {
  for (let n = 0; n < passages / PASSAGES_PER_FILE; n++) {
    const section = () =>
      `# ${words(3)}\n\n${Array.from({ length: 8 }, () => words(16)).join(". ")}.`;
    const text = Array.from({ length: PASSAGES_PER_FILE }, section).join("\n\n");
    yield { name: `${n}.md`, origin: `${n}.md`, bytes: Buffer.from(text) };
  }
}

async function* realFiles(paths) {
  for (const path of paths) yield { name: path, origin: path, bytes: readFileSync(path) };
}

async function timed(work) {
  const startedAt = performance.now();
  const value = await work();
  return [performance.now() - startedAt, value];
}
const rounded = (value) => Number(value.toFixed(1));

async function measure({ bus, log }, store, model, tenant, files, madeUp) {
  const { id } = await model.load();
  const [{ length: width }] = await model.run([["width"]]);
  const [importMs] = await timed(() => new Client(bus, tenant).addDocuments(files));

  /** What a replica does when it starts: it has nothing but MongoDB. */
  async function start() {
    let embedded = 0;
    const counted = {
      load: () => model.load(),
      async run(texts, priority) {
        embedded += texts.length;
        if (!madeUp) return model.run(texts, priority);
        return texts.map(() => new Float32Array(width).map(() => random() - 0.5));
      },
    };
    const snapshots = await Snapshots.open(store);
    const indexCache = new IndexCache(await Catalogue.open(store, snapshots), snapshots);
    const searchIndex = await indexCache.get(tenant, undefined);
    await (await Embeddings.open(store, counted, log)).fill(tenant, searchIndex, id).done;
    return { indexCache, searchIndex, embedded };
  }
  const embeddedAtFirst = await start().then(({ embedded }) => embedded);
  const before = heldBytes();
  const [restartMs, replica] = await timed(start);
  const [mergeMs] = await timed(() => replica.searchIndex.merge());
  const indexBytes = heldBytes() - before;

  const { searchIndex } = replica;
  const times = [];
  let agreed = 0;
  for (let n = 0; n < QUERIES; n++) {
    const { text } = searchIndex.entryAt(Math.floor(random() * searchIndex.passages));
    const query = text.split(" ").slice(2, 12).join(" ");
    // A made-up word is several tokens, so the model gets ten real words in their place.
    const spoken = madeUp
      ? `How long must the supplier keep invoices under agreement ${n}?`
      : query;
    const [ms, vector] = await timed(async () => {
      const bytes = toBytes((await model.run([[spoken]]))[0]);
      const ranking = byWordsAndMeaning(searchIndex.scoreWords(query), searchIndex.vectors, bytes);
      searchIndex.hitsOf(ranking.slice(0, 10));
      return bytes;
    });
    times.push(ms);
    if (n >= CHECKED_QUERIES) continue;
    const similarity = searchIndex.vectors.similarityTo(vector);
    const tenth = Float64Array.from(searchIndex.entries.keys(), similarity).sort().at(-10);
    agreed += searchIndex.vectors
      .nearest(vector, 10)
      .filter((row) => similarity(row) >= tenth).length;
  }
  times.sort((a, b) => a - b);
  return {
    passages: searchIndex.passages,
    vectors: madeUp ? "made up" : "real",
    importSeconds: rounded(importMs / 1_000),
    searchMedianMs: rounded(times[QUERIES / 2]),
    searchP95Ms: rounded(times[QUERIES * 0.95]),
    recallAt10AgainstPlainScan: agreed / CHECKED_QUERIES / 10,
    indexMegabytes: Math.round(indexBytes / 1e6),
    embeddedAtFirst,
    embeddedAfterRestart: replica.embedded,
    mergeSeconds: rounded(mergeMs / 1_000),
    restartSeconds: rounded(restartMs / 1_000),
  };
}

const home = folderWith();
const settings = readSettings({ COTEJO_HOME: home });
const source = settings.localModels.embedding;
const model = new LocalModel({ source, task: "embedding" }, console.error);
const corpora = process.argv.slice(2);
// Imports go through this stack. Searches are timed on a second replica's parts, in this process.
const stack = launch(["up", "--json"], { COTEJO_HOME: home });
try {
  await stack.ready();
  await Connection.use(settings, { signal: new AbortController().signal }, async (connection) => {
    const store = await openStore(connection.mongodbUrl);
    const runs = corpora.length > 0 ? [realFiles(corpora)] : SIZES.map(madeUpFiles);
    for (const [n, files] of runs.entries()) {
      const line = await measure(connection, store, model, `t${n}`, files, corpora.length === 0);
      console.log(JSON.stringify(line));
    }
    await store.close();
  });
} finally {
  model.stop();
  await stack.stop();
  rmSync(home, { recursive: true });
}
