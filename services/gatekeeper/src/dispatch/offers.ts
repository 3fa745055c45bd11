import type { Logger } from "pino";
import type { Bus } from "#bus";
import {
  Admitted,
  Amended,
  CheckAdmitted,
  Closed,
  Finished,
  Halted,
  Passed,
  Paused,
  Progress,
  type Result,
} from "#contracts";
import { batchedByKey, clip, messageOf } from "#runtime";
import { withTrace } from "#telemetry";
import { admit, announced, finish, offer } from "../run/jobs.ts";
import { pauseOf } from "../run/review.ts";
import {
  followedAt,
  isRunning,
  isUnannounced,
  ONCE_ANNOUNCED,
  usesMemory,
  type Run,
} from "../run/run.ts";
import { addressOf, having, unparkedAt, type RunRows, type Runs } from "./runs.ts";
import { runOfStep, takeIn } from "../research/plan.ts";

/**
 * How many of one tenant's jobs may wait on the bus unclaimed. The rest wait in MongoDB, so a
 * tenant's backlog is never what another tenant queues behind.
 */
const OFFERS_PER_TENANT = 32;

/** Publishes what the state of a run implies. Doing so twice is harmless. */
export class Dispatcher {
  readonly #bus: Bus;
  readonly #runs: Runs;
  readonly #rows: RunRows;
  readonly #log: Logger;
  readonly #inHand = new Set<Promise<void>>();

  constructor(bus: Bus, runs: Runs, rows: RunRows, log: Logger) {
    this.#bus = bus;
    this.#runs = runs;
    this.#rows = rows;
    this.#log = log;
  }

  /**
   * Offers the tenant's oldest queued runs, in the background. The sweeper makes up for a failure.
   * Checks queue apart from questions, since they must not wait for a researcher.
   */
  offerQueued({ tenant, check }: { tenant: string; check?: unknown }): void {
    const offering = (check ? this.#offerChecks : this.#offerQuestions)(tenant)
      .catch((error: unknown) =>
        this.#log.warn({ tenant, reason: messageOf(error) }, "could not offer runs"),
      )
      .finally(() => this.#inHand.delete(offering));
    this.#inHand.add(offering);
  }

  async drain(): Promise<void> {
    await Promise.all(this.#inHand);
  }

  followUp(run: Run): Promise<void> {
    return withTrace(run.traceparent, () => this.#followUp(run));
  }

  async #followUp(run: Run): Promise<void> {
    if (run.stage === "queued") this.offerQueued(run);
    if (!isUnannounced(run.stage)) return;
    const address = addressOf(run);
    const { result, amendments, parent } = run;
    if (run.stage === "delegating") await this.#runSteps(run);
    if (result) await this.#tellServices(run, result);
    if (result && parent) await this.#tellParent(run, result);
    else if (result && amendments) this.#bus.emit(Amended, address, result, String(amendments));
    else this.replay(run);
    await this.#bus.flush();
    await this.#runs.change(address, (current) => announced(current, run));
    this.#log.info({ ...address, status: result?.status }, ONCE_ANNOUNCED[run.stage]);
  }

  /** Tells clients where a run has stopped, if it has. */
  replay(run: Run): void {
    const { id, result, review, round } = run;
    if (result) this.#bus.emit(Finished, addressOf(run), result, "result");
    if (!review) return;
    this.#bus.emit(Paused, followedAt(run), { id, ...pauseOf(run) }, `${id}.${round}`);
  }

  /** Starts the steps that are to run, or stops them if the run is ending. */
  async #runSteps(parent: Run): Promise<void> {
    const { steps = [], ending, acceptedAt } = parent;
    const started = steps.filter(isRunning).map(async (step) => {
      const applicant = runOfStep(parent, step);
      // With the parent's time of acceptance, a step keeps the parent's place in the queue.
      const address = addressOf(applicant);
      let { run } = await this.#runs.create(address, (old) => admit(old, applicant, acceptedAt));
      if (ending)
        run = await this.#runs.change(address, (child) => finish(child, ending, Date.now()));
      else this.#progress(run, step.question);
      await this.followUp(run);
    });
    await Promise.all(started);
  }

  async #tellParent(child: Run, result: Result): Promise<void> {
    const address = followedAt(child);
    if (!(await this.#runs.read(address))) return;
    const parent = await this.#runs.change(address, (run) =>
      takeIn(run, child, result, Date.now()),
    );
    this.#progress(child, `${result.status}: ${result.question}`);
    // A parent that is still delegating is being followed up by whoever made it so.
    if (parent.stage !== "delegating") await this.followUp(parent);
  }

  #progress(step: Run, message: string): void {
    const address = followedAt(step);
    const body = { id: address.runId, step: "step", message: clip(message, 200) };
    this.#bus.emit(Progress, address, body, `${step.id}.${step.result ? "ended" : "started"}`);
  }

  async #tellServices(run: Run, result: Result): Promise<void> {
    const address = addressOf(run);
    const { question, user } = run.request;
    const findings = [...result.findings, ...result.rejected.filter(({ reviewed }) => reviewed)];
    const isNews = usesMemory(run) && !run.check && !run.parent && !result.reused;
    // A person's verdict must reach what other runs have remembered, whatever this one asked for.
    const forMemory = isNews
      ? { findings, user, ...(!run.amendments && { question }) }
      : run.amendments && { findings: findings.filter((f) => f.verdict !== "supported"), user };
    // Memory hears first, so that a question asked in reply to this answer can recall it.
    await Promise.all([
      forMemory && this.#bus.enqueue(Passed, address, forMemory, String(run.amendments ?? 0)),
      run.strategy && this.#bus.enqueue(Closed, address, {}, "result"),
    ]);
    // A complete run has been through its last worker's hands.
    if (result.status !== "complete") this.#bus.emit(Halted, address, {});
  }

  readonly #offerQuestions = this.#offerer(Admitted, having("check", false));
  readonly #offerChecks = this.#offerer(CheckAdmitted, having("check"));

  #offerer(queue: typeof Admitted, kind: object) {
    return batchedByKey<void, void>(async (tenant, callers) => {
      // "offered" sorts first, so the queued runs that come back are the ones there is room for.
      const next = await this.#rows.find(
        { stage: { $in: ["offered", "queued"] }, tenant, ...kind, ...unparkedAt(Date.now()) },
        { sort: { stage: 1, acceptedAt: 1 }, limit: OFFERS_PER_TENANT, fields: ["id", "stage"] },
      );
      const offers = next
        .filter(({ stage }) => stage === "queued")
        .map(async ({ id: runId }) => {
          const { stage, job, traceparent } = await this.#runs.change({ tenant, runId }, offer);
          if (stage === "offered")
            await withTrace(traceparent, () =>
              this.#bus.enqueue(queue, { tenant, runId }, { job }, String(job)),
            );
        });
      await Promise.all(offers);
      return callers.map(() => undefined);
    });
  }
}
