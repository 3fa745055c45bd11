// Scores agent mode on labelled questions, with whatever model the environment names.
// Usage: npm run bench:model -- FOLDER COUNT [--skip N] [--strategy NAME] [--out FILE]
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { pino } from "pino";
import { Bus } from "#bus";
import { Client } from "#client";
import { Draft, GetTrace, SearchDocuments } from "#contracts";
import { CLAUDE_MODELS, DEFAULT_MODEL } from "#model";
import { newId } from "#runtime";
import { wordsOf } from "#search";
import { readDataSet } from "../../cli/src/evaluation/data-set.ts";
import { PASSAGES_PER_SEARCH } from "../../services/researcher/src/tools/built-in.ts";
import { folderWith, launch } from "../support/command.ts";

const text = { type: "string" };
const { values: flags, positionals } = parseArgs({
  options: { skip: { ...text, default: "0" }, strategy: text, out: text },
  allowPositionals: true,
});
const [folder, count, skip] = [positionals[0], Number(positionals[1]), Number(flags.skip)];
const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, COTEJO_MODEL: model = DEFAULT_MODEL } = process.env;
if (!folder || !(count > 0) || !(skip >= 0) || !(ANTHROPIC_API_KEY || ANTHROPIC_BASE_URL)) {
  console.error("Give a data folder and a count, and set ANTHROPIC_API_KEY or ANTHROPIC_BASE_URL.");
  process.exit(2);
}
const { corpusPath, texts, cases } = await readDataSet(folder);
const out = flags.out ?? join(tmpdir(), `cotejo-${basename(folder)}-${Date.now()}.jsonl`);

// Without a policy of the user's, a model that is not a Claude is taken to be free.
const models = Object.hasOwn(CLAUDE_MODELS, model) ? {} : { [model]: { input: 0, output: 0 } };
const home = folderWith({ "policy.json": JSON.stringify({ models }) });
const settings = Object.entries(process.env).filter(([name]) => /^(ANTHROPIC|COTEJO)_/.test(name));
const up = launch(["up", "--json"], {
  COTEJO_LOCAL_MODELS: "on",
  ...Object.fromEntries(settings),
  COTEJO_HOME: home,
});
// The stack would outlive a benchmark that is interrupted.
for (const signal of ["SIGINT", "SIGTERM"])
  process.once(signal, () => void up.stop().then(() => process.exit(1)));

const holds = (whole, part) =>
  ` ${wordsOf(whole).join(" ")} `.includes(` ${wordsOf(part).join(" ")} `);
const isStored = ({ source, start, end, quote }) =>
  Array.from(texts.get(source) ?? "")
    .slice(start, end)
    .join("") === quote;
const sum = (items, valueOf) => items.reduce((total, item) => total + Number(valueOf(item)), 0);
const tally = (labels) =>
  Object.fromEntries(
    [...new Set(labels)].map((one) => [one, sum(labels, (label) => label === one)]),
  );

async function traceOf(client, id, entries = []) {
  const page = await client.call(GetTrace, { id, skip: entries.length });
  return page.entries.length > 0 ? traceOf(client, id, [...entries, ...page.entries]) : entries;
}

/** Each reply as one text, with the first tool that it called. */
function repliesIn(drafts) {
  return [...new Set(drafts.map(({ reply }) => reply))].map((id) => {
    const parts = drafts.filter(({ reply }) => reply === id);
    return {
      tool: parts.find(({ tool }) => tool)?.tool,
      text: parts.map((part) => part.text).join(""),
    };
  });
}

async function attempt(bus, client, { id: ref, question, answers, relevant }) {
  const id = newId();
  const drafts = [];
  const stopListening = bus.listen(Draft, { tenant: "default", runId: id }, (part) =>
    drafts.push(part),
  );
  const result = await client.ask({ id, question, memory: false, strategy: flags.strategy });
  stopListening();
  const search = { query: question, limit: PASSAGES_PER_SEARCH };
  const { hits } = await client.call(SearchDocuments, search, 60_000);
  const runs = [id, ...(result.plan ?? []).map((step) => step.id)];
  const trace = (await Promise.all(runs.map((run) => traceOf(client, run)))).flat();
  const replies = repliesIn(drafts);
  const firstTool = replies.find(({ tool }, index) => index === 0 && tool)?.tool ?? "none";

  // The first search needs no model. After it, the right step is to submit what it found, or to look on.
  const answerable = relevant.length > 0;
  const found = relevant.every((one) => hits.some(({ source }) => source === one));
  const looksOn = ["search", "read"].includes(firstTool);
  const submits = firstTool === "submit_findings";
  const { status, findings, rejected, gaps, cost, strategy, prompts } = result;
  return {
    ref,
    question,
    answers,
    answerable,
    right: answerable
      ? findings.some(({ claim }) => answers.some((gold) => holds(claim, gold)))
      : status === "insufficient_evidence",
    firstTool,
    rightFirstTool: answerable ? (found ? submits : looksOn) : submits || looksOn,
    tokens: sum(trace, ({ type, amounts }) => (type === "settled" && amounts.tokens) || 0),
    status,
    strategy,
    cost,
    prompts,
    findings,
    rejected,
    gaps,
    replies,
  };
}

const rows = [];
try {
  const bus = await Bus.connect((await up.ready()).nats, pino({ level: "silent" }));
  const client = new Client(bus, "default");
  await client.addDocuments([
    { name: "corpus.jsonl", origin: corpusPath, bytes: readFileSync(corpusPath) },
  ]);
  writeFileSync(out, "");
  for (const one of cases.slice(skip, skip + count)) {
    const row = await attempt(bus, client, one);
    rows.push(row);
    appendFileSync(out, `${JSON.stringify(row)}\n`);
    console.error(
      `${rows.length}. ${row.status}, ${row.right ? "right" : "wrong"}: ${row.question}`,
    );
  }
  await bus.close();
} finally {
  await up.stop();
  rmSync(home, { recursive: true });
}

const share = (some, key) => `${sum(some, (row) => row[key])}/${some.length}`;
const passed = rows.flatMap(({ findings }) => findings);
const inventedQuotesPassed = sum(
  passed.flatMap(({ evidence }) => evidence),
  (quote) => !isStored(quote),
);
console.log(
  JSON.stringify({
    set: basename(folder),
    model,
    prompts: [...new Set(rows.flatMap(({ prompts }) => prompts))],
    answersRight: share(
      rows.filter(({ answerable }) => answerable),
      "right",
    ),
    unanswerableRefused: share(
      rows.filter(({ answerable }) => !answerable),
      "right",
    ),
    statuses: tally(rows.map(({ status }) => status)),
    findingsPassed: passed.length,
    findingsRejected: tally(rows.flatMap(({ rejected }) => rejected.map(({ verdict }) => verdict))),
    inventedQuotesPassed,
    rightFirstTool: share(rows, "rightFirstTool"),
    firstTools: tally(rows.map(({ firstTool }) => firstTool)),
    modelCalls: sum(rows, ({ cost }) => cost.modelCalls),
    toolCalls: sum(rows, ({ cost }) => cost.toolCalls),
    tokens: sum(rows, ({ tokens }) => tokens),
    usd: Number(sum(rows, ({ cost }) => cost.usd).toFixed(6)),
    saved: out,
  }),
);
process.exitCode = inventedQuotesPassed > 0 ? 1 : 0;
