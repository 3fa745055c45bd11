// Real bugs, planted in the adapters or the wiring, to show that the audit notices. Each takes what
// a process is about to be started with, and changes it.
import { Judged, Proposed } from "#contracts";

export const SABOTAGES = {
  /** The store acknowledges a new run before it has it, and the write sometimes fails unseen. */
  lost({ store }) {
    if (!store) return;
    const { insert } = store.runs.rows;
    let inserts = 0;
    store.runs.rows.insert = async (key, row) => inserts++ % 5 === 0 || insert(key, row);
  },

  /** The store ignores the version of a run, so the last writer wins. */
  duplicated({ store }) {
    if (!store) return;
    const { patch, getWithFormat } = store.runs.rows;
    store.runs.rows.patch = async (key, update) => {
      const stored = await getWithFormat(key);
      return patch(key, update, { version: stored?.document.version });
    };
  },

  /** The gatekeepers are given prices that are out of date. */
  overspent({ policy }) {
    if (policy)
      policy.models = { main: { input: 0.5, output: 2 }, spare: { input: 0.5, output: 2 } };
  },

  /** A researcher's proposal goes straight to the gatekeeper, as if the critic had passed it. */
  unchecked({ bus }) {
    const { enqueue } = bus;
    bus.enqueue = (queue, run, body, key) => {
      if (queue !== Proposed) return enqueue(queue, run, body, key);
      const findings = body.claims.map((one) => ({
        ...one,
        verdict: "supported",
        reason: "",
        checks: [],
      }));
      return enqueue(Judged, run, { ...body, findings }, key);
    };
  },
};
