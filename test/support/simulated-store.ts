// For property tests, which must be able to replay an interleaving from its seed. Everything else
// uses a real MongoDB.
import { setImmediate as turn } from "node:timers/promises";

function patched(row, { $set = {}, $unset = {}, $push = {} }) {
  const next = { ...row, ...$set };
  for (const field of Object.keys($unset)) delete next[field];
  for (const [field, { $each }] of Object.entries($push)) next[field] = [...row[field], ...$each];
  return next;
}

/** Documents in memory. An operation happens only when `step` picks it. */
export function simulateStore(afterWrite) {
  const collections = new Map();
  let waiting = [];
  const rowsOf = (name) => collections.get(name) ?? collections.set(name, new Map()).get(name);

  const collectionFor = (owner, name) => {
    const rows = rowsOf(name);
    const later =
      (operation) =>
      (...args) =>
        new Promise((resolve, reject) =>
          waiting.push({
            owner,
            resolve,
            reject,
            run: () => structuredClone(operation(...structuredClone(args))),
          }),
        );
    const write = (id, row) => {
      rows.set(id, row);
      afterWrite(name, id, row);
      return true;
    };
    return {
      format: 1,
      erasing: (cache) => cache,
      get: later((id) => rows.get(id)),
      getWithFormat: later((id) => rows.has(id) && { document: rows.get(id), format: 1 }),
      find: later(() => [...rows.values()]),
      insert: later((id, row) => !rows.has(id) && write(id, row)),
      patch: later(
        (id, update, { version }) =>
          rows.get(id).version === version && write(id, patched(rows.get(id), update)),
      ),
    };
  };

  async function settle() {
    for (let n = 0; n < 3; n++) await turn();
    waiting = waiting.filter(({ owner }) => !owner.dead);
  }

  return {
    rowsOf: (name) => [...rowsOf(name).values()],
    storeFor: (owner) => ({
      collection: async ({ name }) => collectionFor(owner, name),
      erasing: (cache) => cache,
      onErase() {},
    }),
    /** Carries out one waiting operation. It can fail unapplied, or lose its answer after applying. */
    async step(pick, fault) {
      await settle();
      const [operation] = waiting.splice(pick % (waiting.length || 1), 1);
      if (!operation) return false;
      const answer = fault === "fails" ? undefined : operation.run();
      if (fault === "crashes") operation.owner.dead = true;
      else if (fault) operation.reject(new Error("The store is away."));
      else operation.resolve(answer);
      return true;
    },
  };
}
