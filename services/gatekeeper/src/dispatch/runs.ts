import type { RunAddress } from "#contracts";
import { CotejoError } from "#runtime";
import { keyOf, Versioned, type Collection, type Store } from "#store";
import { probeOf, type SharedBreakers } from "../store/shared-breakers.ts";
import { countChange } from "./counters.ts";
import type { SharedLedgers } from "../store/shared-ledgers.ts";
import type { Run, RunHold, Settled } from "../run/run.ts";

export type RunRows = Collection<Run & { version: number }>;

export const addressOf = ({ tenant, id }: Pick<Run, "tenant" | "id">): RunAddress => ({
  tenant,
  runId: id,
});

export const noSuchRun = ({ tenant, runId }: RunAddress) =>
  new CotejoError("not_found", `Tenant ${tenant} has no run ${runId}.`);

export const having = (field: string, present = true) => ({ [field]: { $exists: present } });

export const unparkedAt = (now: number) => ({ notBefore: { $not: { $gt: now } } });

export const openRunRows = (store: Store): Promise<RunRows> =>
  store.collection({
    name: "gatekeeper_runs",
    indexes: [
      { key: { stage: 1, tenant: 1, acceptedAt: 1 } },
      { key: { tenant: 1, acceptedAt: -1, id: -1 } },
      { key: { tenant: 1, stage: 1, acceptedAt: 1 }, partialFilterExpression: having("check") },
      { key: { tenant: 1, reuseKey: 1 }, partialFilterExpression: having("reuseKey") },
      {
        key: { tenant: 1, "request.batch": 1, acceptedAt: -1, id: -1 },
        partialFilterExpression: having("request.batch"),
      },
      {
        key: { tenant: 1, strategy: 1, finishedAt: -1 },
        partialFilterExpression: { finishedAt: { $gt: 0 } },
      },
    ],
  });

const CACHED_RUNS = 2_000;
const USUAL_RUN_CHARS = 16_000;

/** A waiting check holds its caller's text, which can be the size of fifty other runs. */
const charsOf = ({ check }: Run) =>
  (check?.request?.claims ?? [])
    .flatMap(({ claim, evidence }) => [claim, ...evidence.flatMap((e) => [e.text, e.quote])])
    .reduce((chars, text = "") => chars + text.length, 0);

export const cachedRuns = (rows: RunRows) =>
  new Versioned<Run>(rows, CACHED_RUNS, (run) =>
    // A finished run counts as too big to keep, since hardly any is changed again.
    run.stage === "finished" ? CACHED_RUNS : charsOf(run) / USUAL_RUN_CHARS,
  );

/** Applies pure decisions to stored runs, and passes what they settle on to the ledgers and breakers. */
export class Runs {
  readonly #runs: Versioned<Run>;
  readonly #ledgers: SharedLedgers;
  readonly #breakers: SharedBreakers;

  constructor(runs: Versioned<Run>, ledgers: SharedLedgers, breakers: SharedBreakers) {
    this.#breakers = breakers;
    this.#runs = runs;
    this.#ledgers = ledgers;
  }

  read({ tenant, runId }: RunAddress): Promise<Run | undefined> {
    return this.#runs.read(keyOf(tenant, runId));
  }

  peek({ tenant, runId }: RunAddress): Promise<Run | undefined> {
    return this.#runs.peek(keyOf(tenant, runId));
  }

  create<Answer>({ tenant, runId }: RunAddress, decide: (run: Run | undefined) => [Run, Answer]) {
    const change = (existing: Run | undefined) => {
      const [run, answer] = decide(existing);
      return [run, { run, answer }] as const;
    };
    return this.#runs.update(keyOf(tenant, runId), change, true);
  }

  /** With an answer that is `urgent`, the ledgers are told in the background. */
  async decide<Answer>(
    address: RunAddress,
    decide: (run: Run) => [Run, Answer],
    urgent?: (answer: Answer) => boolean,
  ) {
    const key = keyOf(address.tenant, address.runId);
    const { before, run, answer } = await this.#runs.update(key, (before) => {
      if (!before) throw noSuchRun(address);
      const [run, answer] = decide(before);
      return [run, { before, run, answer }];
    });
    countChange(before, run);
    const settled = run.trail.slice(before.trail.length).flatMap((entry) => {
      const held =
        entry.type === "settled" && before.holds.find(({ leaseId }) => leaseId === entry.leaseId);
      return held ? { held, entry } : [];
    });
    // If this fails or the process dies, the sweeper finds the hold and charges it from the trail.
    const posted = Promise.all(settled.map(({ entry }) => this.post(address.tenant, entry)));
    await Promise.all([
      urgent?.(answer) ? void posted.catch(() => {}) : posted,
      ...settled.map(({ held, entry }) => this.#report(run, held, entry)),
    ]);
    return { run, answer };
  }

  async change(address: RunAddress, change: (run: Run) => Run): Promise<Run> {
    return (await this.decide(address, (run) => [change(run), undefined])).run;
  }

  /** Posts a settlement to the day's ledgers. Posting it twice charges once. */
  async post(tenant: string, { ledger, amounts }: Settled): Promise<void> {
    if (ledger) await this.#ledgers.charge(tenant, ledger, amounts);
  }

  #report(
    run: Run,
    { circuits, leaseId }: RunHold,
    { outcome, failure, at }: Settled & { at: number },
  ) {
    // A call that the run's own deadline cut short says nothing about the provider.
    const outage = at < (run.deadline ?? Infinity) ? failure?.outage : undefined;
    const id = probeOf(addressOf(run), leaseId);
    const { tenant } = run;
    return this.#breakers.record(
      circuits,
      { id, tenant, succeeded: outcome === "used", outage, retryAfterMs: failure?.retryAfterMs },
      at,
    );
  }
}
