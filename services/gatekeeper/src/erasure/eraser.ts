// The steps that every erasure in runs is made of. Each is safe to repeat.
import { removeMessages, type Bus } from "#bus";
import {
  CachesDropped,
  EraseVerdicts,
  EraseWork,
  ERASURE_TIMEOUT_MS,
  FindReaders,
  type Result,
} from "#contracts";
import { outage, sleep } from "#runtime";
import { keyOf } from "#store";
import { unlessGone, type Gatekeeper } from "../dispatch/runs.ts";
import type { Run } from "../kinds/table.ts";
import { forMessage } from "../machine/result.ts";
import { addressOf } from "../run/run.ts";
import { storeResult, wholeResult } from "../store/large-results.ts";
import type { Collections } from "../store/mongo.ts";

const PAGE = 200;
const STOPPING_MS = 30_000;
const LOOK_MS = 50;

export interface Rewriting {
  readonly inState: (run: Run) => Run;
  readonly inResult: (result: Result) => Result;
}

/** Works on one tenant. */
export class Eraser {
  readonly tenant: string;
  readonly gatekeeper: Gatekeeper;
  readonly collections: Collections;
  readonly #bus: Bus;

  constructor(tenant: string, gatekeeper: Gatekeeper, collections: Collections, bus: Bus) {
    this.tenant = tenant;
    this.gatekeeper = gatekeeper;
    this.collections = collections;
    this.#bus = bus;
  }

  /** The runs that match a filter, a page at a time. */
  async *pages(filter: object): AsyncGenerator<Run[]> {
    for (let after = ""; ;) {
      const _id = { $gt: keyOf(this.tenant, after), $lt: `${this.tenant};` };
      const found = await this.collections.runs.find(
        { ...filter, _id },
        { sort: { _id: 1 }, limit: PAGE },
      );
      const last = found.at(-1);
      if (!last) return;
      yield found as unknown[] as Run[];
      after = last.id;
    }
  }

  /** Cancels a run, and waits until its leases are charged and it has nothing left to announce. */
  async finish(run: Run): Promise<void> {
    const { runs, clock } = this.gatekeeper;
    const giveUpAt = clock.elapsed() + STOPPING_MS;
    for (let now: Run | undefined = run; now && now.stage !== "finished";) {
      if (clock.elapsed() > giveUpAt) throw outage(`Run ${run.id} is still stopping.`);
      await runs.send(addressOf(run), { type: "cancel" }).catch(unlessGone);
      await sleep(LOOK_MS);
      now = await runs.read(addressOf(run));
    }
  }

  /** A result that is stored apart gets a new version, so that a crash leaves one of them whole. */
  async rewrite(which: Run, { inState, inResult }: Rewriting): Promise<void> {
    const { runs, store } = this.gatekeeper;
    const address = addressOf(which);
    const before = await runs.read(address);
    if (!before) return;
    const { amendments = 0 } = before;
    const apart = before.result?.abridged && (await wholeResult(store, before));
    const version = amendments + 1;
    const next = apart && { ...inResult(apart), version };
    const sent = next && forMessage(before, next);
    if (next && sent?.abridged) await storeResult(store, address, version, next);
    const change = (run: Run): Run => {
      if (run.amendments !== before.amendments || !run.result?.abridged !== !sent)
        throw outage(`The result of run ${run.id} has just changed. Try again.`);
      if (sent) return { ...inState(run), result: sent, amendments: version };
      return { ...inState(run), ...(run.result && { result: inResult(run.result) }) };
    };
    await runs.send(address, { type: "rewrite", change }).catch(unlessGone);
    if (sent) await store.resultPages.remove(address, amendments);
  }

  async readersOf(snapshots: string[]): Promise<string[]> {
    return (await this.#bus.call(FindReaders, this.tenant, { snapshots }, ERASURE_TIMEOUT_MS))
      .runIds;
  }

  /** Removes what the researcher holds of these runs. */
  async eraseWork(runs: readonly Run[], hasFinished: (run: Run) => boolean): Promise<void> {
    const idsOf = (finished: boolean) =>
      runs.filter((run) => hasFinished(run) === finished).map(({ id }) => id);
    const work = { finished: idsOf(true), unfinished: idsOf(false) };
    await this.#bus.call(EraseWork, this.tenant, work, ERASURE_TIMEOUT_MS);
  }

  /** Removes cached verdicts, and the messages and dead letters of these runs or with such a body. */
  async eraseCopies(ids: ReadonlySet<string>, holds = (_body: string) => false): Promise<void> {
    const { tenant } = this;
    const { letters } = this.collections;
    await this.#bus.call(EraseVerdicts, tenant, {}, ERASURE_TIMEOUT_MS);
    await removeMessages(this.#bus, tenant, (message) => {
      const [, , , , area, runId = ""] = message.subject.split(".");
      // A part of a large body names no run. Its job is queued again if it was still needed.
      return area === "part" || ids.has(runId) || holds(message.string());
    });
    for (const { id, runId, base64 } of await letters.find({ tenant })) {
      if (ids.has(runId) || holds(Buffer.from(base64, "base64").toString()))
        await letters.remove(keyOf(tenant, id));
    }
    this.#bus.emit(CachesDropped, { tenant, runId: "runs" }, {});
  }
}
