// Times import and search, and weighs the index. It needs the embedding model.
//   npm run bench:search                     10,000 and 100,000 made-up passages, with made-up vectors
//   npm run bench:search -- CORPUS.jsonl...  real passages, which it embeds
import { readFileSync, rmSync } from "node:fs";
import { Client } from "#client";
import { LocalModel } from "#local-models";
import { openStore } from "#store";
import { Connection } from "../../cli/src/connection.ts";
import { readSettings } from "../../cli/src/settings.ts";
import { Catalogue } from "../../services/library/src/files/catalogue.ts";
import { Embeddings } from "../../services/library/src/search/embeddings.ts";
import { IndexCache } from "../../services/library/src/search/index-cache.ts";
import { Snapshots } from "../../services/library/src/snapshots/snapshots.ts";
import { folderWith, launch } from "../support/command.ts";
import {
  heldBytes,
  PASSAGES_PER_FILE,
  random,
  rounded,
  searchFigures,
  timed,
  words,
} from "./searching.ts";

const SIZES = [10_000, 100_000];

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

async function measure({ bus, log }, store, model, tenant, files, madeUp) {
  const { id } = await model.load();
  const [{ length: width }] = await model.run([["width"]]);
  const [importMs] = await timed(() => new Client(bus, tenant).addDocuments(files));

  /** What a replica does when it starts: it has nothing but MongoDB. */
  async function start() {
    let embedded = 0;
    const counted = {
      load: () => model.load(),
      addCopies: () => madeUp || model.addCopies(),
      async run(texts, priority) {
        embedded += texts.length;
        if (!madeUp) return model.run(texts, priority);
        return texts.map(() => new Float32Array(width).map(() => random() - 0.5));
      },
    };
    const snapshots = await Snapshots.open(store);
    const indexCache = new IndexCache(await Catalogue.open(store, snapshots), snapshots);
    const searchIndex = await indexCache.get(tenant, undefined);
    await (await Embeddings.open(store, counted, log)).fill(tenant, searchIndex, id).hurry();
    return { indexCache, searchIndex, embedded };
  }
  const embeddedAtFirst = await start().then(({ embedded }) => embedded);
  const before = heldBytes();
  const [restartMs, replica] = await timed(start);
  const [mergeMs] = await timed(() => replica.searchIndex.merge());
  const indexBytes = heldBytes() - before;

  const { searchIndex } = replica;
  return {
    passages: searchIndex.passages,
    vectors: madeUp ? "made up" : "real",
    importSeconds: rounded(importMs / 1_000),
    ...(await searchFigures(searchIndex, model, madeUp)),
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
