// The promises, checked against what clients were told, what the provider billed and what the critic
// passed. The store is consulted for holds, and for each lease's day.
import { Amended, Finished, Result } from "#contracts";
import { keyOf } from "#store";

/** A replica's date is as uncertain as the store's answers are slow. */
const SLOWEST_ANSWER_MS = 15_000;

const microUsd = (usd) => Math.round(usd * 1e6);
const moneyOf = (amounts) => amounts.microUsd ?? 0;
const findingsOf = ({ findings, rejected }) => [...findings, ...rejected];

function add(totals, key, amount) {
  totals.set(key, (totals.get(key) ?? 0) + amount);
}

export class Audit {
  /** `{kind, detail}` for each broken promise. */
  violations = [];
  passedByCritic = new Set();
  /** By run: what its clients know. */
  #runs = new Map();
  #overruled = new Set();
  #dayOfLease = new Map();
  #stored = new Map();

  #violate(kind, detail) {
    this.violations.push({ kind, detail });
  }

  #of({ tenant, runId }) {
    const key = keyOf(tenant, runId);
    if (!this.#runs.has(key)) this.#runs.set(key, { key, tenant, runId, added: new Map() });
    return this.#runs.get(key);
  }

  get acceptedRuns() {
    return [...this.#runs.values()].filter(({ accepted }) => accepted);
  }

  bug(error) {
    this.#violate("error", error.stack ?? String(error));
  }

  accepted(run, budgetUsd, rows) {
    Object.assign(this.#of(run), { accepted: true, budgetUsd, rows });
  }

  /** Every row of a finished batch has a result, and the batch's counts and cost are theirs. */
  listed(batch, { rows: counts, cost }, rows) {
    const { key, tenant, rows: asked } = this.#of(batch);
    const ended = rows.filter(({ result }) => result);
    if (ended.length !== asked || counts.ended !== asked)
      this.#violate("lost", `${key} has results for ${ended.length} of ${asked} rows`);
    for (const { id: runId, result } of ended) this.told({ tenant, runId }, result);
    const usd = ended.reduce((total, { result }) => total + result.cost.usd, 0);
    if (microUsd(usd) !== microUsd(cost.usd))
      this.#violate("duplicated", `${key} reports $${cost.usd}, and its rows $${usd}`);
  }

  fed(tenant, given, finished) {
    const distinct = new Set(given);
    if (distinct.size < given.length)
      this.#violate("duplicated", `The feed of ${tenant} repeats a run`);
    for (const id of finished.filter((one) => !distinct.has(one)))
      this.#violate("lost", `The feed of ${tenant} lacks ${id}`);
  }

  /** Of the approvals that are sent for one pause, at most one may count. */
  approving(run, pause, usd) {
    const { added } = this.#of(run);
    added.set(pause, Math.max(added.get(pause) ?? 0, microUsd(usd)));
  }

  overruling(run, claim) {
    this.#overruled.add(claim);
    this.#of(run).overruled = true;
  }

  /** Returns the result, if the event is one. */
  published(event, run, json) {
    if (event !== Finished && event !== Amended) return undefined;
    if (event === Finished) this.#of(run).announced = true;
    const result = Result.parse(JSON.parse(json));
    if (result.abridged) this.delivered(run, result.findings);
    else this.told(run, result);
    return result;
  }

  delivered(run, findings) {
    for (const { claim, verdict, reviewed } of findings) {
      const vouched = reviewed ? this.#overruled.has(claim) : this.passedByCritic.has(claim);
      if (verdict === "supported" && !vouched)
        this.#violate(
          "unchecked",
          `${this.#of(run).key} delivered "${claim}", which nobody passed`,
        );
    }
  }

  /** A whole result that reached a client, by any way. */
  told(run, result) {
    const known = this.#of(run);
    const { key } = known;
    this.delivered(run, result.findings);
    const claims = new Set(result.findings.map(({ claim }) => claim));
    const stated = result.answer.match(/(?:True|False) [^[]+(?= \[)/g) ?? [];
    if (
      result.findings.some(({ verdict }) => verdict !== "supported") ||
      stated.some((one) => !claims.has(one))
    )
      this.#violate(
        "unchecked",
        `${key} has a claim that did not pass among its findings or in its answer`,
      );

    const passed = new Set(result.findings.map(({ id }) => id));
    const sentences = [result.summary, ...(result.sections ?? []).map((one) => one.sentences)];
    const resting = [
      ...sentences.flat().map((one) => one?.findings),
      ...result.findings.map(({ from }) => from),
    ];
    if (resting.flat().some((id) => id && !passed.has(id)))
      this.#violate("unchecked", `${key} has a sentence that rests on a finding that did not pass`);

    const all = findingsOf(result);
    const ids = all.map(({ id }) => id);
    if (ids.includes(undefined) || new Set(ids).size < ids.length)
      this.#violate("ids", `${key} has findings with no id, or with the same`);
    // An overrule may move a finding. It changes neither the findings that there are nor the cost.
    const lasting = JSON.stringify([
      all.map(({ id, claim }) => `${id} ${claim}`).sort(),
      result.cost,
    ]);
    const original = result.version ? known.original : JSON.stringify(result);
    if ((known.lasting ??= lasting) !== lasting || (known.original ??= original) !== original)
      this.#violate("duplicated", `${key} had two different results`);
    known.cost = microUsd(result.cost.usd);
  }

  journaled(table, key, row, latestDate) {
    if (table !== "runs" || !row) return;
    if (row.trail.at(-1)?.at > latestDate + SLOWEST_ANSWER_MS)
      this.#violate("clock", `${key} was dated by a clock that is ahead of the store's`);
    for (const { leaseId, ledger } of row.holds) this.#dayOfLease.set(leaseId, ledger?.day);
    const before = this.#stored.get(key);
    this.#stored.set(key, row);
    if (before?.result && (row.finishedAt !== before.finishedAt || !row.result))
      this.#violate("duplicated", `${key} finished again`);
  }

  /** Once faults have stopped and the system has had time to mend. `limits` are in micro-dollars. */
  conclude({ runs, ledgers }, bill, limits) {
    for (const { key, announced, cost } of this.acceptedRuns) {
      if (cost === undefined) this.#violate("lost", `${key} was accepted, and has no result`);
      else if (!announced) this.#violate("lost", `${key} has a result that was never announced`);
    }
    for (const [key, { stage, holds, trail }] of runs) {
      if (stage !== "finished") this.#violate("lost", `${key} is still ${stage}`);
      if (holds.length > 0) this.#violate("leaked", `${key} still holds a lease`);
      if (trail.filter(({ type }) => type === "finished").length > 1)
        this.#violate("duplicated", `${key} finished twice`);
    }
    this.#checkLedgers(runs, ledgers);
    this.#checkBill(runs, bill, limits);
  }

  /** Each lease is charged once, and the same, to its run and to every ledger that held it. */
  #checkLedgers(runs, ledgers) {
    const charged = new Map();
    for (const { tenant, trail } of runs.values()) {
      for (const { ledger, amounts } of trail.filter((entry) => entry.ledger)) {
        const { day, pool, total } = ledger;
        const own = [day, pool, total].filter(Boolean).map((period) => keyOf(tenant, period));
        for (const key of [...own, keyOf("*", day)]) add(charged, key, moneyOf(amounts));
      }
    }
    for (const [key, { holds, held, spent }] of ledgers) {
      if (holds.length > 0 || moneyOf(held) !== 0)
        this.#violate("leaked", `ledger ${key} still holds money`);
      else if (moneyOf(spent) !== (charged.get(key) ?? 0))
        this.#violate(
          "leaked",
          `ledger ${key} shows ${moneyOf(spent)}, and its runs ${charged.get(key)}`,
        );
    }
  }

  #checkBill(runs, bill, limits) {
    const [byRun, byDay, added] = [new Map(), new Map(), new Map()];
    const paidBy = (tenant, runId) =>
      keyOf(tenant, runs.get(keyOf(tenant, runId))?.parent?.id ?? runId);
    for (const { tenant, runId, leaseId, microUsd: amount } of bill) {
      add(byRun, paidBy(tenant, runId), amount);
      const batch = runs.get(paidBy(tenant, runId))?.row?.batch;
      if (batch) add(byRun, keyOf(tenant, batch), amount);
      for (const owner of [tenant, "*"])
        add(byDay, keyOf(owner, this.#dayOfLease.get(leaseId)), amount);
    }
    for (const run of this.#runs.values())
      for (const amount of run.added.values()) add(added, paidBy(run.tenant, run.runId), amount);

    for (const { key, budgetUsd = Infinity, cost = Infinity, rows } of this.acceptedRuns) {
      const billed = byRun.get(key) ?? 0;
      // What a person adds to a row does not raise its batch's total.
      const budget = rows
        ? microUsd(budgetUsd)
        : Math.min(microUsd(budgetUsd), limits.run) + (added.get(key) ?? 0);
      if (billed > budget)
        this.#violate("overspent", `${key} was billed ${billed} of a budget of ${budget}`);
      else if (billed > cost)
        this.#violate("overspent", `${key} was billed ${billed}, and reports ${cost}`);
    }
    for (const [key, billed] of byDay) {
      const limit = limits.day[key.split(":")[0]];
      if (billed > limit)
        this.#violate("overspent", `${key} was billed ${billed} of a limit of ${limit}`);
    }
  }
}
