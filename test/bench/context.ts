// Compares what the fake provider bills Cotejo, and a plain loop that resends everything, for the
// same scripted searches. Both have the same prompt, tools and results, and prompt caching.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Notebook, NO_NOTES } from "../../services/researcher/src/state/notebook.ts";
import { API_KEY, startMessagesApi } from "../fakes/messages-api.ts";
import {
  finding,
  findingIn,
  isJudge,
  isSummary,
  longReport,
  say,
  submit,
  use,
  verdicts,
} from "../fakes/scripts.ts";
import { cotejo, folderWith, launch } from "../support/command.ts";

const STEPS = (process.argv[2] ?? "30,300").split(",").map(Number);
const PASSAGES_PER_STEP = [1, 6];
/** As long as the prompt allows, and naming passages, which then come along. */
const SUMMARY = `Relevant so far: p1, p2 and p3. ${"That search led to no answer. ".repeat(24)}`;

const raised = { usd: 100, cycles: 500, modelCalls: 1_000, tokens: 1e8, toolCalls: { "*": 1_000 } };
const policy = { defaults: { day: { usd: 100 }, run: raised } };
const queries = Array.from({ length: Math.max(...STEPS) }, (_, n) => `topic${n}`);
const home = folderWith({
  "policy.json": JSON.stringify(policy),
  "queries.txt": queries.join("\n"),
});

let researcher;
const provider = await startMessagesApi((request) => {
  if (isJudge(request)) return verdicts(request);
  return isSummary(request) ? say(SUMMARY) : researcher(request);
});
const env = {
  COTEJO_HOME: home,
  COTEJO_LOCAL_MODELS: "off",
  ANTHROPIC_BASE_URL: provider.url,
  ANTHROPIC_API_KEY: API_KEY,
};
const stack = launch(["up", "--json"], env);
await stack.ready();

async function run(...args) {
  const { code, json, stderr } = await cotejo([...args, "--json"], env);
  if (code !== 0) throw new Error(stderr);
  return json;
}

/** Each call but the last searches for the next topic. */
function searching(steps, perStep) {
  let step = 0;
  const last = `Part ${(steps - 1) * perStep} is filed under topic${steps - 1}.`;
  return (request) =>
    ++step < steps ? use("search", { query: queries[step] }) : submit([findingIn(request, last)]);
}

async function plainLoop({ model, system, tools, max_tokens }, question, hitsByQuery) {
  const notebook = new Notebook(NO_NOTES);
  const search = (query) => notebook.show(hitsByQuery.get(query));
  const messages = [{ role: "user", content: `${search(queries[0])}\n${question}` }];
  for (;;) {
    const response = await fetch(`${provider.url}/v1/messages`, {
      method: "POST",
      headers: { authorization: `Bearer ${API_KEY}`, "anthropic-version": "2026-10-21" },
      body: JSON.stringify({
        model,
        system,
        tools,
        max_tokens,
        messages,
        cache_control: { type: "ephemeral" },
      }),
    });
    if (!response.ok) throw new Error(await response.text());
    const { content } = await response.json();
    // The provider's record of each request would otherwise fill the memory.
    provider.calls.at(-1).request = { tools };
    const call = content.find(({ type }) => type === "tool_use");
    if (call.name !== "search") return;
    const result = { type: "tool_result", tool_use_id: call.id, content: search(call.input.query) };
    messages.push({ role: "assistant", content }, { role: "user", content: [result] });
  }
}

/** What the provider billed since this was last asked. */
function bill() {
  const calls = provider.calls.splice(0);
  const inputs = calls
    .filter(({ request }) => request.tools)
    .map(
      ({ usage }) =>
        usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
    );
  return {
    usd: Number((calls.reduce((sum, { microUsd }) => sum + microUsd, 0) / 1e6).toFixed(4)),
    calls: calls.length,
    meanInput: Math.round(inputs.reduce((sum, tokens) => sum + tokens) / inputs.length),
    peakInput: Math.max(...inputs),
  };
}

const fact = folderWith({ "retention.md": "Invoices are kept for seven years." });
researcher = () => submit([finding("Invoices must be kept for 7 years.", "kept for seven years")]);
// This also leaves the prompt and the tools in the cache, for both loops alike.
const [{ status }] = await run("ask", "How long are invoices kept?", "--docs", fact, "--no-memory");
console.log(JSON.stringify({ question: "one fact", status, ...bill() }));
rmSync(fact, { recursive: true });

for (const perStep of PASSAGES_PER_STEP) {
  const docs = folderWith({ "report.md": longReport(queries.length * perStep, perStep) });
  const searches = await run(
    "search",
    "--questions",
    join(home, "queries.txt"),
    "--docs",
    docs,
    "--limit",
    "6",
  );
  const hitsByQuery = new Map(searches.map(({ hits }, n) => [queries[n], hits]));
  for (const steps of STEPS) {
    // Its own, so that no run reads another's conversation from the cache.
    const question = `${queries[0]} run${steps}`;
    researcher = searching(steps, perStep);
    const [result] = await run(
      "ask",
      question,
      "--docs",
      docs,
      "--strategy",
      "loop",
      "--no-memory",
    );
    if (result.findings.length !== 1) throw new Error(JSON.stringify(result));
    const { request } = provider.calls[0];
    const own = bill();

    researcher = searching(steps, perStep);
    await plainLoop(request, `<question>${question}</question>`, hitsByQuery);
    const plain = bill();
    const ratio = Number((own.usd / plain.usd).toFixed(3));
    console.log(JSON.stringify({ passagesPerStep: perStep, steps, ratio, cotejo: own, plain }));
  }
  rmSync(docs, { recursive: true });
}

await stack.stop();
provider.close();
rmSync(home, { recursive: true });
