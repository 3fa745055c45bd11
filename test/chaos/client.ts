// A client of the public surface, which keeps its own record of all that it is told.
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { Bus, connectNats } from "#bus";
import { Client } from "#client";
import { until } from "./child.ts";
import { batchRequestOf, requestOf } from "./workload.ts";

const CALL_MS = 5_000;
const resendMs = (attempt) => Math.min(1_000 * 2 ** attempt, 5_000);
/** Events are not kept, so a client also asks. */
const pollMs = (attempt) => Math.min(3_000 * 2 ** attempt, 12_000);

export async function upload(natsUrl, tenants) {
  const bus = await Bus.connect(natsUrl, pino({ enabled: false }), { asClient: true });
  try {
    for (const { name: tenant, files } of tenants) {
      await new Client(bus, tenant).addDocuments(
        Object.entries(files).map(([name, text]) => ({
          name,
          origin: name,
          bytes: Buffer.from(text),
        })),
      );
    }
  } finally {
    await bus.close();
  }
}

export async function openClient({ natsUrl, httpUrl, tokens, runs }) {
  const nats = await connectNats(natsUrl, "chaos");
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  /** By id. `results` has every result that was heard or read, and `entries` the run's trail. */
  const records = new Map();
  const pause = (ms) => sleep(ms, undefined, { signal: over.signal }).catch(() => {});

  function hear(record, result) {
    record.accepted = true;
    if (!result) return;
    record.results.push(result);
    record.tookMs ??= Date.now() - record.sentAt;
  }

  /** A clear refusal names the limit, and says when to try again. */
  function hearRefusal(record, { limit, retryAfterSeconds }) {
    if (limit === "queue" && retryAfterSeconds > 0) record.refusedAsFull = true;
  }

  nats.subscribe("cotejo.v1.*.event.*.*", {
    callback(_, message) {
      const [, , , , id, type] = message.subject.split(".");
      const record = records.get(id);
      if (record && type === "accepted") hear(record);
      if (record && type === "finished") hear(record, message.json());
      if (record && type === "refused") hearRefusal(record, message.json());
    },
  });
  await nats.flush();

  /** The reply, or `{error}` if there is none. */
  const call = (tenant, name, body = {}) =>
    nats
      .request(`cotejo.v1.${tenant}.api.${name}`, JSON.stringify(body), { timeout: CALL_MS })
      .then(
        (reply) => reply.json(),
        ({ message }) => ({ error: { message } }),
      );
  const http = (tenant, path, body) =>
    fetch(`${httpUrl}/v1${path}`, {
      headers: { authorization: `Bearer ${tokens[tenant]}` },
      signal: AbortSignal.timeout(CALL_MS),
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    })
      .then(async (response) => {
        const reply = await response.json();
        if (response.ok) return reply;
        return { error: { ...reply, code: response.status === 404 ? "not_found" : undefined } };
      })
      .catch(({ message }) => ({ error: { message } }));
  const insist = (tenant, name, body) =>
    until(`api.${name}`, async () => {
      const reply = await call(tenant, name, body);
      if (reply.error && reply.error.code !== "not_found") throw new Error(reply.error.message);
      return reply;
    });
  const overHttp = ({ channel }) => channel === "http" && httpUrl;

  /** Its first row sends it for all. */
  async function sendBatch({ tenant, batch, row }) {
    const rows = runs.filter((run) => run.batch === batch);
    if (row > 0 || (await call(tenant, "batch.submit", batchRequestOf(rows))).error) return;
    for (const { id } of rows) hear(records.get(id));
  }

  /** A row that has not started is no run yet. */
  async function get(run, how = call) {
    const { tenant, id, batch, row } = run;
    if (!batch) return how(tenant, "get", { id });
    const { error, rows } = await how(tenant, "batch.rows", { id: batch, skip: row, limit: 1 });
    return { error, result: rows?.[0].result };
  }

  async function send(run, record) {
    if (run.batch) return sendBatch(run);
    if (run.request) return (await call(run.tenant, "report", run.request)).error || hear(record);
    const request = requestOf(run);
    if (run.channel === "queue")
      return nats.publish(`cotejo.v1.${run.tenant}.request.research`, JSON.stringify(request));
    const reply = await (overHttp(run)
      ? http(run.tenant, "/runs", request)
      : call(run.tenant, "submit", request));
    if (reply.error) hearRefusal(record, reply.error);
    else hear(record);
  }

  function read(record, { error, result }) {
    if (!error) hear(record, result);
    record.vanished ||= error?.code === "not_found";
  }

  return {
    records,
    countOpen: () => [...records.values()].filter(({ results }) => results.length === 0).length,
    serverVersion: nats.info.version,

    /** It never resends what was accepted, since that would bring a lost run back. */
    async ask(run) {
      const record = { sentAt: Date.now(), results: [], entries: [] };
      records.set(run.id, record);
      for (let attempt = 0; !record.accepted && !over.signal.aborted; attempt++) {
        await send(run, record);
        if (!record.accepted) await pause(resendMs(attempt));
      }
      const { tenant, id } = run;
      for (let attempt = 0; ; attempt++) {
        await pause(pollMs(attempt));
        if (record.results.length > 0 || over.signal.aborted) return;
        read(record, await (overHttp(run) ? http(tenant, `/runs/${id}`) : get(run)));
      }
    },

    /** Reads a run once more, with its trail, after every fault is over. */
    async reread(run) {
      const { tenant, id } = run;
      const record = records.get(id);
      if (!record?.accepted) return;
      const reply = await get(run, insist);
      read(record, reply);
      record.vanished ||= record.results.length > 0 && !reply.result;
      if (!reply.result) return;
      for (const runId of [id, ...(reply.result.plan ?? []).map((step) => step.id)]) {
        for (let skip = 0, entries; entries?.length !== 0; skip += entries.length) {
          ({ entries = [] } = await insist(tenant, "trace", { id: runId, skip }));
          record.entries.push(...entries);
        }
      }
    },

    budget: async (tenant) => ({ at: Date.now(), ...(await insist(tenant, "budget")) }),
    giveUp: () => over.abort(),
    close: () => nats.close(),
  };
}
