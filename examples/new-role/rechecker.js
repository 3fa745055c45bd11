// A role that Cotejo does not ship. When a document changes, it has the critic check the earlier
// answers that cited it, and prints each finding that the new text no longer supports.
//
//   NATS_URL=nats://user:password@localhost:4222 TENANT=default node rechecker.js
import { createHash } from "node:crypto";
import { connect } from "@nats-io/transport-node";

const tenant = process.env.TENANT ?? "default";
const root = `cotejo.v1.${tenant}`;
const { host, username: user, password: pass } = new URL(process.env.NATS_URL);
const nats = await connect({
  servers: host,
  ...(user && { user, pass }),
  inboxPrefix: `_INBOX.${tenant}`,
  maxReconnectAttempts: -1,
});

async function call(name, body) {
  const message = await nats.request(`${root}.api.${name}`, JSON.stringify(body), {
    timeout: 30_000,
  });
  const reply = message.json();
  if (reply.error) throw new Error(reply.error.message);
  return reply;
}

async function recheck({ origin, version, previousSnapshot }) {
  const { runs } = await call("list", { limit: 50 });
  for (const { id } of runs.filter(({ kind }) => kind !== "check")) {
    const { result } = await call("get", { id });
    const claims = (result?.findings ?? [])
      .filter(({ evidence }) => evidence.some(({ snapshot }) => snapshot === previousSnapshot))
      .map(({ claim }, n) => ({ id: `${id}/${n}`, claim, evidence: [{ source: origin }] }));
    if (claims.length === 0) continue;
    // An event can arrive twice. With an id made from it, the second starts nothing.
    const key = createHash("sha256").update(`${id} ${version} ${origin}`).digest("hex");
    await call("check", { id: `recheck-${key.slice(0, 32)}`, claims });
  }
}

// Replicas that name the same queue share the events.
nats.subscribe(`${root}.document.changed`, {
  queue: "rechecker",
  callback(error, message) {
    if (error) throw error;
    const event = message.json();
    if (event.change === "changed") recheck(event).catch(console.error);
  },
});
nats.subscribe(`${root}.event.*.finished`, {
  queue: "rechecker",
  callback(error, message) {
    if (error) throw error;
    const { id, claims = [] } = message.json();
    if (!id.startsWith("recheck-")) return;
    for (const { id: finding, claim, verdict } of claims) {
      if (verdict !== "supported") console.log(JSON.stringify({ finding, claim, verdict }));
    }
  },
});
await nats.flush();
console.error(`Watching the documents of ${tenant}.`);
