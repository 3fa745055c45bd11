// Shows when an answer is reused, and times recall on a large store. The provider is scripted, so
// its calls are counted and say nothing of quality. Hybrid recall needs the embedding model.
//   npm run bench:memory [-- ITEMS]
import { rmSync } from "node:fs";
import { MongoClient } from "mongodb";
import { Client } from "#client";
import { AddMemory, EmbedTexts, Passed, SearchMemory, SearchPassages } from "#contracts";
import { newId, retryOnOutage, sleep } from "#runtime";
import { Connection } from "../../cli/src/connection.ts";
import { readSettings } from "../../cli/src/settings.ts";
import { itemOf } from "../../services/memory/src/item/item.ts";
import { API_KEY, startMessagesApi } from "../fakes/messages-api.ts";
import { EXACT, findingIn, INVOICES, isJudge, submit, toldIn, verdicts } from "../fakes/scripts.ts";
import { folderWith, launch } from "../support/command.ts";

const ITEMS = Number(process.argv[2] ?? 100_000);
const SMALL = Math.ceil(ITEMS / 100);
const QUERIES = 200;
const VOCABULARY = 50_000;
const RETENTION = `# Retention\n\n${EXACT.claim}\n`;

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
/** Zipf's law, with no word treated as a stop word, so the commonest are in most items. */
const word = () => `w${Math.floor(VOCABULARY ** random()).toString(36)}o`;
const words = (count) => Array.from({ length: count }, word).join(" ");
const print = (line) => console.log(JSON.stringify(line));

const provider = await startMessagesApi((request) => {
  if (isJudge(request)) return verdicts(request);
  return submit([findingIn(request, EXACT.claim) ?? []].flat());
});

function session(bus, tenant) {
  const client = new Client(bus, tenant);
  return {
    client,
    add: async (name, text) => {
      async function* files() {
        yield { name, origin: name, bytes: Buffer.from(text) };
      }
      await client.addDocuments(files());
    },
    ask: async (question) => {
      const from = provider.calls.length;
      const result = await client.ask({ id: newId(), question });
      for (let left; (left = await bus.backlog(Passed)).waiting + left.active > 0;) await sleep(20);
      const requests = provider.calls.slice(from).map(({ request }) => request);
      return { result, requests };
    },
  };
}

async function measureReuse(bus) {
  const { client, add, ask } = session(bus, "reuse");
  const steps = [
    ["first time", false, () => add("retention.md", RETENTION)],
    ["same question, in capitals", true, () => {}, `  ${INVOICES.toUpperCase()}?`],
    ["same file uploaded again", true, () => add("retention.md", RETENTION)],
    ["similar question", false, () => {}, "For how many years are invoices kept?"],
    ["document added", false, () => add("travel.md", "Flights need approval.")],
    ["document changed", false, () => add("retention.md", `${RETENTION}\nReceipts are scanned.\n`)],
    [
      "preference added",
      false,
      () => client.call(AddMemory, { content: "I prefer short answers." }),
    ],
    ["nothing changed", true, () => {}],
  ];
  for (const [after, expected, change, question = INVOICES] of steps) {
    await change();
    const { result, requests } = await ask(question);
    const reused = result.reused !== undefined;
    const recalled = requests.some((request) => toldIn(request).includes("<memory"));
    print({ after, status: result.status, reused, modelCalls: requests.length, recalled });
    if (reused !== expected || reused !== (requests.length === 0)) process.exitCode = 1;
  }
}

/** Written straight to MongoDB, with made-up vectors: embedding them all would take many minutes. */
async function fill(db, tenant, count, evidence, { model, width }) {
  const now = new Date().toISOString();
  const texts = [];
  for (let from = 0; from < count; from += 5_000) {
    const rows = Array.from({ length: Math.min(5_000, count - from) }, (_, at) => {
      const n = from + at;
      const type = n % 100 === 0 ? "preference" : n % 100 === 1 ? "lesson" : "fact";
      // Some bear on the question that is asked, and so compete for its prompt.
      const content = `${n % 100 < 10 ? "Invoices kept" : words(2)} ${words(10)} n${n}`;
      const bytes = Buffer.alloc(width).map(() => random() * 256);
      const vector = model && { model, base64: bytes.toString("base64") };
      const trust = { fact: "checked", preference: "stated", lesson: "unverified" }[type];
      const item = itemOf(
        { tenant, type, trust, content, vector, ...(type === "fact" && { evidence }) },
        now,
      );
      texts.push(content);
      return { ...item, _id: `${tenant}:${item.id}`, version: 1, format: 2 };
    });
    await db.collection("memory_items").insertMany(rows, { ignoreUndefined: true });
  }
  return texts;
}

async function embeddingOf(bus) {
  for (;;) {
    const reply = await bus.call(
      EmbedTexts,
      "bench",
      { as: "query", texts: ["a"], download: true },
      60_000,
    );
    if (reply.model)
      return { model: reply.model, width: Buffer.from(reply.vectors[0], "base64").length };
    if (!reply.loading) return { width: 0 };
    await sleep(200);
  }
}

async function measureRecall(bus, db, count, embedding) {
  const tenant = `store${count}`;
  const { client, add, ask } = session(bus, tenant);
  await add("retention.md", RETENTION);
  const { passages } = await client.call(SearchPassages, {
    query: "invoices",
    limit: 1,
    lexical: true,
  });
  const { source, snapshot, start, end, text: quote } = passages[0];
  const texts = await fill(db, tenant, count, [{ source, snapshot, start, end, quote }], embedding);
  const timed = async (query) => {
    const startedAt = performance.now();
    const reply = await retryOnOutage(() => bus.call(SearchMemory, tenant, { query }, 120_000), {
      forMs: 60_000,
    });
    return { ms: performance.now() - startedAt, ...reply };
  };
  const first = await timed("invoices");
  const replies = [];
  for (let n = 0; n < QUERIES; n++) {
    const text = texts[Math.floor(random() * count)];
    // A made-up word is several tokens, so these five cost the model what a real question does.
    replies.push(await timed(text.split(" ").slice(3, 8).join(" ")));
  }
  const times = replies.map(({ ms }) => Number(ms.toFixed(1))).sort((a, b) => a - b);
  const { requests } = await ask(INVOICES);
  print({
    items: count,
    methods: [...new Set(replies.map(({ recall }) => recall.method))],
    firstRecallSeconds: Number((first.ms / 1_000).toFixed(1)),
    medianMs: times[QUERIES / 2],
    p95Ms: times[QUERIES * 0.95],
    promptBytes: Buffer.byteLength(toldIn(requests[0])),
  });
}

const home = folderWith();
const stack = launch(["up", "--json"], {
  COTEJO_HOME: home,
  COTEJO_LOCAL_MODELS: process.env.COTEJO_LOCAL_MODELS ?? "on",
  ANTHROPIC_BASE_URL: provider.url,
  ANTHROPIC_API_KEY: API_KEY,
});
try {
  await stack.ready();
  const { signal } = new AbortController();
  await Connection.use(
    readSettings({ COTEJO_HOME: home }),
    { signal },
    async ({ bus, mongodbUrl }) => {
      const mongo = new MongoClient(mongodbUrl);
      try {
        const embedding = await embeddingOf(bus);
        await measureReuse(bus);
        const db = mongo.db(mongo.options.dbName === "test" ? "cotejo" : undefined);
        for (const count of [SMALL, ITEMS]) await measureRecall(bus, db, count, embedding);
      } finally {
        await mongo.close();
      }
    },
  );
} finally {
  provider.close();
  await stack.stop();
  rmSync(home, { recursive: true });
}
