// The one way to change a run: load it, decide, store the next state, and perform the effects.
import { limitsOf, type Access, type RunAddress } from "#contracts";
import { CotejoError, messageOf } from "#runtime";
import { keyOf, Versioned } from "#store";
import { withTrace } from "#telemetry";
import { newRow, type BatchRun } from "../kinds/batch.ts";
import { charsOf } from "../kinds/check.ts";
import { kindOf, type Run } from "../kinds/table.ts";
import { mayRead } from "../machine/access.ts";
import {
  decideAll,
  type Admission,
  type Command,
  type Decision,
  type ReplyTo,
} from "../machine/decide.ts";
import { addressOf } from "../run/run.ts";
import { rowsAt } from "../store/batch-rows.ts";
import { storeResult } from "../store/large-results.ts";
import { observeChange } from "./counters.ts";
import { keepDecisions } from "./decisions.ts";
import { Offers } from "./offers.ts";
import type { Parts } from "./parts.ts";

const CACHED_RUNS = 2_000;
const USUAL_RUN_CHARS = 16_000;

type AnyEffect = Decision["effects"][number];

/** What a handler works with. */
export interface Gatekeeper extends Parts {
  readonly runs: Runs;
}

interface SendOptions<Reply> {
  /** Decided first, and stored in the same write. */
  readonly after?: readonly Command[];
  /** With such a reply, the ledgers are charged in the background. */
  readonly urgent?: (reply: Reply | undefined) => boolean;
}

export const noSuchRun = ({ tenant, runId }: RunAddress) =>
  new CotejoError("not_found", `Tenant ${tenant} has no run ${runId}.`);

/** For a run that may have been erased or deleted, which leaves nothing to do. */
export function unlessGone(error: unknown): undefined {
  if (!(error instanceof CotejoError && error.code === "not_found")) throw error;
}

/** How many ordinary runs this one counts as in the cache. */
function weightOf(run: Run): number {
  // Too big to keep, since hardly any is changed again.
  if (run.stage === "finished") return CACHED_RUNS;
  // A waiting check holds its caller's text, which can be the size of fifty other runs.
  return "check" in run ? charsOf(run) / USUAL_RUN_CHARS : 0;
}

const isAboutCall = ({ type }: AnyEffect) => type === "charge" || type === "tellBreakers";

export class Runs {
  readonly offers: Offers;
  readonly #parts: Parts;
  readonly #stored: Versioned<Run>;

  constructor(parts: Parts) {
    const { store, clock, random } = parts;
    const options = { cachedDocuments: CACHED_RUNS, extraOf: weightOf, clock, random };
    this.#parts = parts;
    this.#stored = new Versioned<Run>(store.runs.rows, options);
    this.offers = new Offers(parts, (address) => this.send(address, { type: "offer" }));
  }

  read({ tenant, runId }: RunAddress): Promise<Run | undefined> {
    return this.#stored.read(keyOf(tenant, runId));
  }

  async get(address: RunAddress): Promise<Run> {
    return (await this.read(address)) ?? Promise.reject(noSuchRun(address));
  }

  /** To a caller with limits, a run outside them is no different from one that does not exist. */
  async checkAccess(address: RunAddress, access: Access | undefined): Promise<void> {
    if (limitsOf(access) && !mayRead((await this.get(address)).request, access))
      throw noSuchRun(address);
  }

  /** A read can see a result that is not journaled yet, and that a crash could still undo. */
  async getConfirmed(address: RunAddress): Promise<Run> {
    const run = await this.get(address);
    return run.stage === "finishing" ? (await this.send(address, { type: "confirm" })).run : run;
  }

  /** What this replica last saw, which may be stale. */
  async peek(address: RunAddress): Promise<Run> {
    const run = await this.#stored.peek(keyOf(address.tenant, address.runId));
    return run ?? Promise.reject(noSuchRun(address));
  }

  /** Resolves once the decision is journaled and its effects are done. The sweeper repeats any that fail. */
  async send<C extends Command>(
    address: RunAddress,
    command: C,
    { after = [], urgent }: SendOptions<ReplyTo<C>> = {},
  ): Promise<{ run: Run; reply: ReplyTo<C> | undefined }> {
    const commands = [...after, command];
    const { run, effects, ...rest } = await this.#store(address, commands);
    const reply = rest.reply as ReplyTo<C> | undefined;
    const done = withTrace(run.traceparent, () => this.#performAll(run, effects, urgent?.(reply)));
    // A batch's next rows follow from its last announcement, and no one handler can wait for all.
    if (command.type === "announced") done.catch((error: unknown) => this.#warn(address, error));
    else await done;
    return { run, reply };
  }

  #warn(address: RunAddress, error: unknown): void {
    this.#parts.log.warn({ ...address, reason: messageOf(error) }, "could not announce a change");
  }

  async #store(address: RunAddress, commands: readonly Command[]): Promise<Decision> {
    const { clock, log } = this.#parts;
    const admits = commands[0]?.type === "admit";
    const change = (before: Run | undefined) => {
      if (!before && !admits) throw noSuchRun(address);
      const decision = decideAll(before, commands, clock.now());
      return [decision.run, { before, decision }] as const;
    };
    const key = keyOf(address.tenant, address.runId);
    const { before, decision } = await this.#stored.update(key, change, admits);
    observeChange(before, decision.run, log);
    return decision;
  }

  /** Neighbours of one type do not depend on each other, and so go together. */
  async #performAll(run: Run, effects: readonly AnyEffect[], urgent = false): Promise<void> {
    await Promise.all(
      effects.filter(isAboutCall).map(async (effect) => {
        const done = this.#perform(run, effect);
        return urgent && effect.type === "charge" ? void done.catch(() => {}) : done;
      }),
    );
    const rest = effects.filter((effect) => !isAboutCall(effect));
    while (rest.length > 0) {
      const others = rest.findIndex(({ type }) => type !== rest[0]?.type);
      const alike = rest.splice(0, others < 0 ? rest.length : others);
      await Promise.all(alike.map((effect) => this.#perform(run, effect)));
    }
  }

  async #perform(run: Run, effect: AnyEffect): Promise<unknown> {
    const { bus, store, ledgers, breakers } = this.#parts;
    switch (effect.type) {
      case "publish":
        return bus.emit(effect.event, effect.to, effect.body, effect.key);
      case "enqueue":
        return bus.enqueue(effect.queue, effect.to, effect.body, effect.key);
      case "flush":
        return bus.flush();
      case "offerNext":
        return this.offers.offerNext(run.tenant, kindOf(run).worker);
      case "charge":
        return ledgers.charge(run.tenant, effect.ledger, effect.amounts);
      case "tellBreakers":
        return breakers.record(effect.circuits, effect.outcome, effect.at);
      case "storeResult":
        return storeResult(store, addressOf(run), effect.version, effect.result);
      case "keepDecisions": {
        const { tenant } = run;
        return keepDecisions(store, run, effect.result, {
          read: (runId) => this.read({ tenant, runId }),
          send: (runId, command) => this.send({ tenant, runId }, command).catch(unlessGone),
        });
      }
      case "removeResult":
        return store.resultPages.remove(addressOf(run), effect.version);
      case "send":
        return this.send(effect.to, effect.command).catch(unlessGone);
      case "startChild":
        return this.#start(run, effect.child as Run);
      case "startRows":
        return run.kind === "batch" && this.#startRows(run, effect.rows);
    }
  }

  /** The child of a parent that is ending is stopped in the write that makes it, and so never runs. */
  async #start({ ending }: Run, child: Run): Promise<Admission | undefined> {
    const [address, admit] = [addressOf(child), { type: "admit", run: child } as const];
    if (!ending) return (await this.send(address, admit)).reply;
    const stop = { type: "endWithParent", ending, child } as const;
    return (await this.send(address, stop, { after: [admit] })).reply;
  }

  async #startRows(batch: BatchRun, places: readonly number[]): Promise<void> {
    const { store, clock } = this.#parts;
    const starts = (await rowsAt(store, batch, places)).map(async ({ index, row }) => {
      if ((await this.#start(batch, newRow(batch, index, row, clock.now()))) === "conflict")
        await this.send(addressOf(batch), { type: "rowEnded", index, status: "failed" });
    });
    await Promise.all(starts);
  }
}
