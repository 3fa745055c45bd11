// Goes past each limit at each entrance, and times the refusal.
import assert from "node:assert/strict";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CHECK_LIMITS, LIMITS } from "#contracts";
import { newId } from "#runtime";
import { cotejo } from "../../support/command.ts";
import { median, toolCall } from "./installation.ts";

const REPEATS = 5;
export const HTTP_RATE = 150;
export const POLICY = {
  tenants: { full: { queue: { waitingRuns: 1 } }, hasty: { queue: { requestsPerMinute: 1 } } },
};

const brackets = (levels) => "[".repeat(levels) + "]".repeat(levels);
const claim = (n) => ({ id: `${n}`, claim: "It is red.", evidence: [{ text: "It is red." }] });
const claims = (count) => JSON.stringify(Array.from({ length: count }, (_, n) => claim(n)));
const QUESTION = '"question":"Why?"';
const PATHS = {
  research: { request: "request.research", api: "api.submit", http: "POST /v1/runs" },
  check: { request: "request.check", api: "api.check", http: "POST /v1/checks" },
};

/** Each sends a request with these JSON fields, and gives the text of what comes back. */
const ENTRANCES = {
  async request({ tenant, bare }, kind, fields) {
    const id = newId();
    bare.publish(`cotejo.v1.${tenant}.${PATHS[kind].request}`, `{"id":"${id}",${fields}}`);
    // Sent in the same write as the request, and so in place before its answer.
    const events = bare.subscribe(`cotejo.v1.${tenant}.event.${id}.*`, { max: 1, timeout: 10_000 });
    for await (const event of events) return event.string();
  },
  async api({ tenant, bare }, kind, fields) {
    const subject = `cotejo.v1.${tenant}.${PATHS[kind].api}`;
    return (await bare.request(subject, `{${fields}}`, { timeout: 10_000 })).string();
  },
  http: async ({ http }, kind, fields) => (await http(PATHS[kind].http, `{${fields}}`)).body.detail,
  mcp: ({ mcp }, kind, fields) => mcp(toolCall(kind, `{${fields}}`)),
};

async function timed(send, expected, repeats = REPEATS) {
  const times = [];
  for (let n = 0; n < repeats; n++) {
    const startedAt = performance.now();
    const answer = await send().catch((error) => error.message);
    times.push(performance.now() - startedAt);
    assert.match(answer, expected);
  }
  return Number(median(times).toFixed(1));
}

/** No researcher may be running, so that the one run of the tenant `full` goes on waiting. */
export async function measureRefusals({ env }, { plain, full, hasty }) {
  await Promise.all([full, hasty].map((as) => ENTRANCES.api(as, "research", QUESTION)));
  const rows = [];
  async function everywhere(limit, expected, fields, as = plain, kind = "research") {
    const row = { refusal: limit };
    for (const [entrance, send] of Object.entries(ENTRANCES))
      row[`${entrance}Ms`] = await timed(() => send(as, kind, fields), expected);
    rows.push(row);
    return row;
  }
  const command = async (expected, ...args) => {
    const run = () => cotejo(args, env).then(({ stdout, stderr }) => stdout + stderr);
    return { commandMs: await timed(run, expected, 1) };
  };

  const long = (chars) => `"question":"${"x".repeat(chars)}"`;
  Object.assign(
    await everywhere("question of 4,001", /longer than 4000/, long(LIMITS.questionChars + 1)),
    await command(/longer than 4000/, "ask", "x".repeat(LIMITS.questionChars + 1)),
  );
  await everywhere("question of 900,000", /longer than 4000/, long(900_000));
  const tooMany = `"claims":${claims(CHECK_LIMITS.claims + 1)}`;
  await everywhere("201 claims", /200/, tooMany, plain, "check");
  const mistaken = `"claims":[{"id":"1","claim":"","evidence":[${Array(450_000).fill(0).join()}]}]`;
  await everywhere("450,000 mistakes", /evidence/, mistaken, plain, "check");
  await everywhere("65 levels", /nested/, `${QUESTION},"x":${brackets(LIMITS.jsonDepth)}`);
  await everywhere("450,000 levels", /nested/, `${QUESTION},"x":${brackets(450_000)}`);
  await everywhere("message of 2 MB", /max_payload|limit of/, long(2_000_000));
  await everywhere("full queue", /queue is full/, QUESTION, full);
  await everywhere("tenant's rate", /a minute/, QUESTION, hasty);

  const file = Buffer.alloc(LIMITS.fileBytes + 1);
  const path = join(env.COTEJO_HOME, "big.txt");
  writeFileSync(path, "");
  truncateSync(path, 10 * LIMITS.fileBytes);
  const { tenant, bare, http } = plain;
  const chunk = JSON.stringify({ upload: "big", index: 64, base64: "AAAA" });
  const upload = () => bare.request(`cotejo.v1.${tenant}.api.documents.upload`, chunk);
  rows.push({
    refusal: "file over 32 MiB",
    apiMs: await timed(async () => (await upload()).string(), /index/),
    httpMs: await timed(
      async () => (await http("POST /v1/files?name=a.txt", file)).body.detail,
      /limit of/,
    ),
    ...(await command(/32 MiB/, "docs", "add", path)),
  });

  const me = async () => (await hasty.http("GET /v1/me")).body.detail ?? "";
  await Promise.all(Array.from({ length: HTTP_RATE }, me));
  // The bucket refills meanwhile, so a request that gets in is not timed.
  const refusedAfter = [];
  while (refusedAfter.length < REPEATS) {
    const startedAt = performance.now();
    if ((await me()).includes("a minute")) refusedAfter.push(performance.now() - startedAt);
  }
  return [...rows, { refusal: "token's rate", httpMs: Number(median(refusedAfter).toFixed(1)) }];
}
