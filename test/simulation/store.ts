// The gatekeeper's store port, in memory. As in MongoDB, a write can be read before it is journaled,
// and a crash of the server undoes those that are not.
import { outage } from "#runtime";
import { keyOf } from "#store";

const DEADLINE_MS = 10_000;
const UNANNOUNCED = ["delegating", "pausing", "finishing"];

const ascending = (a, b) => (a < b ? -1 : Number(a > b));
const oldestFirst = (a, b) => a.acceptedAt - b.acceptedAt || ascending(a.id, b.id);
const paged = (items, { skip, limit }) => items.slice(skip, skip + limit);
const only = (fields) => (row) =>
  Object.fromEntries(fields.filter((field) => field in row).map((field) => [field, row[field]]));

function patched(row, { $set = {}, $unset = {}, $push = {} }) {
  const next = { ...row, ...$set };
  for (const field in $unset) delete next[field];
  for (const field in $push) next[field] = [...row[field], ...$push[field].$each];
  return next;
}

export class SimulatedStore {
  tables = Object.fromEntries(
    [
      "runs",
      "feeds",
      "ledgers",
      "breakers",
      "budgets",
      "pages",
      "parts",
      "watches",
      "letters",
      "answers",
      "rulings",
    ].map((name) => [name, new Map()]),
  );
  /** Told of each write once it is journaled. */
  onJournaled = (_table, _key, _row) => {};
  #world;
  /** The runs that are not finished, which is all that most queries look at. */
  #open = new Map();
  #unjournaled = [];
  #life = 0;
  #downUntil = 0;
  /** How wrong the server's clock is, and the furthest ahead that it has been. */
  #skew = { ms: 0, mostMs: 0 };

  constructor(world) {
    this.#world = world;
  }

  setSkew(ms) {
    this.#skew = { ms, mostMs: Math.max(ms, this.#skew.mostMs) };
  }

  #dateWith = (skewMs) => this.#world.scheduler.startDate + this.#world.scheduler.time + skewMs;

  /** No replica that goes by this server's clock has a later date. */
  get latestDate() {
    return this.#dateWith(this.#skew.mostMs);
  }

  dateFor(host) {
    return this.#request(host, false, () => this.#dateWith(this.#skew.ms));
  }

  crash(downMs) {
    for (const { table, key, before } of this.#unjournaled.splice(0).reverse())
      this.#place(table, key, before);
    this.#life++;
    this.#downUntil = this.#world.scheduler.time + downMs;
  }

  #place(table, key, row) {
    if (row === undefined) this.tables[table].delete(key);
    else this.tables[table].set(key, row);
    if (table !== "runs") return;
    if (row && row.stage !== "finished") this.#open.set(key, row);
    else this.#open.delete(key);
  }

  #set(table, key, row) {
    this.#unjournaled.push({ table, key, row, before: this.tables[table].get(key) });
    this.#place(table, key, row);
    return true;
  }

  /** One round trip. `work` runs on the server, and for a write the answer waits for the journal. */
  #request(host, isWrite, work) {
    const { scheduler, faults, random } = this.#world;
    return new Promise((resolve, reject) => {
      const fail = (ms) =>
        scheduler.after(ms, host, () => reject(outage("The store is unavailable.")));
      const isAway = () => host.isCutFrom("store") || this.#downUntil > scheduler.time;
      if (faults.crashes(host)) return;
      if (isAway()) return fail(DEADLINE_MS);
      // The caller has given up on it, and it may land long afterwards.
      const unknown = isWrite && faults.strikes("writeOutcomeUnknown");
      if (unknown) fail(random.between(1, DEADLINE_MS));
      const travelMs = unknown
        ? random.pick([1, 1, random.below(2 * DEADLINE_MS)])
        : faults.latency();
      scheduler.after(travelMs, undefined, () => {
        if (this.#downUntil > scheduler.time) return fail(DEADLINE_MS);
        const [answer, life] = [work(), this.#life];
        if (faults.crashes(host) || unknown) resolve = () => {};
        const reply = () => (isAway() ? fail(DEADLINE_MS) : resolve(answer));
        if (!isWrite) return scheduler.after(faults.latency(), host, reply);
        const undone = faults.strikes("writeUndone");
        const last = this.#unjournaled.at(-1);
        scheduler.after(undone ? 50 : random.between(1, 4), undefined, () => {
          if (undone) this.crash(random.between(1, 3_000));
          if (life !== this.#life) return fail(1);
          const flushed = this.#unjournaled.splice(0, this.#unjournaled.indexOf(last) + 1);
          for (const { table, key, row } of flushed) this.onJournaled(table, key, row);
          if (host.frozenUntil > scheduler.time) scheduler.after(0, host, reply);
          else if (!host.dead) reply();
        });
      });
    });
  }

  portFor(host) {
    const { runs, ledgers, breakers, budgets, pages, parts, watches, letters } = this.tables;
    const read =
      (query) =>
      (...args) =>
        this.#request(host, false, () => query(...args));
    // Through JSON, which drops undefined fields as the driver does. Stored rows are never altered.
    const write =
      (change) =>
      (...args) => {
        const json = JSON.stringify(args);
        this.#world.record(json);
        return this.#request(host, true, () => change(...JSON.parse(json)));
      };
    const act = (change) => write((...args) => void change(...args));
    const rows = (table) => {
      const stored = this.tables[table];
      const matches = (key, { version }) => stored.get(key)?.version === version;
      return {
        format: 1,
        erasing: (cache) => cache,
        getWithFormat: read((key) =>
          stored.has(key) ? { document: stored.get(key), format: 1 } : undefined,
        ),
        insert: write((key, row) => !stored.has(key) && this.#set(table, key, row)),
        replace: write(
          (key, row, condition) => matches(key, condition) && this.#set(table, key, row),
        ),
        patch: write(
          (key, update, condition) =>
            matches(key, condition) && this.#set(table, key, patched(stored.get(key), update)),
        ),
      };
    };
    const amend = (table, key, update) =>
      this.tables[table].has(key) &&
      this.#set(table, key, patched(this.tables[table].get(key), update));
    const among = (table, test) => [...table.values()].filter(test);
    const openAt = (...stages) => among(this.#open, ({ stage }) => stages.includes(stage));
    const ofTenant = (tenant, test) => among(runs, (run) => run.tenant === tenant && test(run));
    const partsOf = ({ tenant, runId }) =>
      among(parts, (part) => part.tenant === tenant && part.runId === runId);
    const { answers, rulings } = this.tables;
    const approved = (tenant) =>
      among(answers, (one) => one.tenant === tenant && one.key).sort(
        (a, b) => ascending(b.answer.approval.at, a.answer.approval.at) || ascending(a.id, b.id),
      );
    const tenantsOf = (some) => [...new Set(some.map(({ tenant }) => tenant))];

    return {
      runs: {
        rows: rows("runs"),
        nextInLine: read((tenant, worker, now, limit) =>
          openAt("offered", "queued")
            .filter((run) => run.tenant === tenant && !(run.notBefore > now))
            .filter((run) => "check" in run === (worker === "critic"))
            .sort((a, b) => ascending(a.stage, b.stage) || oldestFirst(a, b))
            .slice(0, limit)
            .map(({ id, stage }) => ({ id, stage })),
        ),
        tenantsWithQueuedRuns: read(() => tenantsOf(openAt("queued"))),
        tenants: read(() => tenantsOf([...runs.values()])),
        countWaiting: read(() => {
          const waiting = openAt("queued", "offered");
          return tenantsOf(waiting).map((tenant) => [
            tenant,
            waiting.filter((run) => run.tenant === tenant).length,
          ]);
        }),
        inFlight: read(() =>
          openAt("offered", "running").map(only(["tenant", "id", "job", "deadline", "version"])),
        ),
        unannouncedOrUnreviewed: read((now, limit) =>
          [
            ...openAt(...UNANNOUNCED),
            ...openAt("paused").filter(({ review }) => review.until <= now),
          ]
            .slice(0, limit)
            .map(only(["tenant", "id", "stage"])),
        ),
        list: read((tenant, { limit, batch, withoutRows, after }) =>
          ofTenant(tenant, (run) => !run.parent && (!batch || run.request.batch === batch))
            .filter((run) => !(withoutRows && run.row))
            .filter((run) => !after || oldestFirst(run, after) < 0)
            .sort((a, b) => oldestFirst(b, a))
            .slice(0, limit),
        ),
        paused: read((tenant, page) =>
          paged(
            openAt("pausing", "paused")
              .filter((run) => run.tenant === tenant)
              .sort(oldestFirst),
            page,
          ),
        ),
        latestCycles: read((tenant, limit) =>
          ofTenant(tenant, (run) => run.strategy === "loop" && run.finishedAt > 0 && run.cycles > 0)
            .sort((a, b) => b.finishedAt - a.finishedAt)
            .slice(0, limit)
            .map(({ cycles }) => cycles),
        ),
        reusable: read((tenant, key) =>
          ofTenant(tenant, (run) => run.reuseKey === key && !run.result.abridged).at(0),
        ),
        copiesOf: read((tenant, id) =>
          ofTenant(tenant, (run) => run.result?.reused?.from === id).map((run) => run.id),
        ),
        finishedBefore: read((tenant, time, { withTrail, limit }) =>
          ofTenant(tenant, (run) => run.stage === "finished" && run.finishedAt < time)
            .filter(({ trail }) => !withTrail || trail.length > 0)
            .slice(0, limit)
            .map(only(["id", "kind", "parent", "total"])),
        ),
        remove: act(({ tenant, runId }) => this.#set("runs", keyOf(tenant, runId), undefined)),
      },
      feeds: {
        rows: rows("feeds"),
        unplaced: read((tenant, limit) =>
          ofTenant(tenant, (run) => run.finishedAt > 0 && !run.parent && !run.feedPlace)
            .sort((a, b) => a.finishedAt - b.finishedAt)
            .slice(0, limit)
            .map(only(["id", "finishedAt"])),
        ),
        placed: read((tenant, { after, last, limit }) =>
          ofTenant(tenant, ({ feedPlace }) => feedPlace > after && feedPlace <= last)
            .sort((a, b) => a.feedPlace - b.feedPlace)
            .slice(0, limit),
        ),
      },
      ledgers: {
        rows: rows("ledgers"),
        withHolds: read(() => among(ledgers, ({ holds }) => holds.length > 0)),
        withLoans: read(() => among(ledgers, ({ loans }) => loans?.length > 0)),
        remove: act((owner, day) => this.#set("ledgers", keyOf(owner, day), undefined)),
      },
      breakers: {
        rows: rows("breakers"),
        ownedBy: read((owner, limit) =>
          [...breakers]
            .filter(([circuit]) => circuit.startsWith(keyOf(owner, "")))
            .slice(0, limit)
            .map(([circuit, breaker]) => ({ ...breaker, circuit })),
        ),
      },
      budgets: {
        get: read((tenant) => budgets.get(tenant)),
        set: act((tenant, microUsd) => this.#set("budgets", tenant, microUsd)),
      },
      resultPages: {
        put: act(({ tenant, runId }, version, index, page) =>
          this.#set("pages", keyOf(tenant, runId, version, index), page),
        ),
        get: read(({ tenant, runId }, version, index) =>
          pages.get(keyOf(tenant, runId, version, index)),
        ),
        remove: act(({ tenant, runId }, version) => {
          const prefix = keyOf(tenant, runId, ...(version === undefined ? [] : [version]), "");
          for (const key of pages.keys())
            if (key.startsWith(prefix)) this.#set("pages", key, undefined);
        }),
      },
      batchParts: {
        put: act(({ tenant, runId }, hash, rows, looseSince) =>
          this.#set("parts", keyOf(tenant, runId, hash), { tenant, runId, hash, rows, looseSince }),
        ),
        get: read(({ tenant, runId }, hash) => parts.get(keyOf(tenant, runId, hash))?.rows),
        sizes: read((batch) =>
          partsOf(batch).map((part) => ({
            ...only(["hash", "looseSince"])(part),
            rows: part.rows.length,
          })),
        ),
        looseBefore: read((time, limit) =>
          among(parts, ({ looseSince }) => looseSince < time)
            .slice(0, limit)
            .map(only(["tenant", "runId", "hash", "looseSince"])),
        ),
        keep: act(({ tenant, runId, hash }) =>
          amend("parts", keyOf(tenant, runId, hash), { $unset: { looseSince: "" } }),
        ),
        removeLoose: act(({ tenant, runId, hash, looseSince }) => {
          const key = keyOf(tenant, runId, hash);
          if (parts.get(key)?.looseSince === looseSince) this.#set("parts", key, undefined);
        }),
        remove: act((batch) => {
          for (const { tenant, runId, hash } of partsOf(batch))
            this.#set("parts", keyOf(tenant, runId, hash), undefined);
        }),
      },
      watches: {
        rows: rows("watches"),
        list: read((tenant) =>
          among(watches, (watch) => (tenant ?? watch.tenant) === watch.tenant).sort((a, b) =>
            ascending(keyOf(a.tenant, a.id), keyOf(b.tenant, b.id)),
          ),
        ),
        remove: act((tenant, id) => this.#set("watches", keyOf(tenant, id), undefined)),
      },
      answers: {
        put: act((answer) => {
          const key = keyOf(answer.tenant, answer.id);
          if (!(answers.get(key)?.revision >= answer.revision)) this.#set("answers", key, answer);
        }),
        get: read((tenant, id) => answers.get(keyOf(tenant, id))),
        withKey: read((tenant, key, limit) =>
          approved(tenant)
            .filter((one) => one.key === key)
            .slice(0, limit),
        ),
        list: read((tenant, page) => paged(approved(tenant), page)),
      },
      rulings: {
        add: act((tenant, id, marks, ruled) =>
          this.#set("rulings", keyOf(tenant, id), { tenant, marks, ruled }),
        ),
        on: read((tenant, marks) =>
          among(
            rulings,
            (one) => one.tenant === tenant && one.marks.some((mark) => marks.includes(mark)),
          ).map(({ ruled }) => ruled),
        ),
      },
      letters: {
        add: act((letter) => {
          const key = keyOf(letter.tenant, letter.id);
          if (!letters.has(key)) this.#set("letters", key, letter);
        }),
        get: read((tenant, id) => letters.get(keyOf(tenant, id))),
        list: read((tenant, page) =>
          paged(
            among(letters, (letter) => letter.tenant === tenant).sort(
              (a, b) => a.at - b.at || ascending(a.id, b.id),
            ),
            page,
          ),
        ),
        ofRequest: read((tenant, id) =>
          among(letters, (one) => one.tenant === tenant && one.requestId === id).at(-1),
        ),
        markReplayed: act((tenant, id, replayedAs) =>
          amend("letters", keyOf(tenant, id), { $set: { replayedAs } }),
        ),
        setExpiry: act((tenant, id, expiresAt) =>
          amend("letters", keyOf(tenant, id), { $set: { expiresAt } }),
        ),
        remove: write(
          (tenant, id) =>
            letters.has(keyOf(tenant, id)) && this.#set("letters", keyOf(tenant, id), undefined),
        ),
        due: read((now, limit) =>
          among(letters, ({ expiresAt }) => !(expiresAt > now))
            .slice(0, limit)
            .map(only(["tenant", "id", "expiresAt"])),
        ),
      },
    };
  }
}
