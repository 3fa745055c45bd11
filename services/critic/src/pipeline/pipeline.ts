import pLimit from "p-limit";
import type { CheckRequest, Interruption, RunMode } from "#contracts";
import { Interrupted, type LeaseClient, type Model } from "#model";
import { allSettled } from "#runtime";
import { sourceOf, type Case, type Ruling } from "../claim/case.ts";
import { batchesOf, judge, type Referral } from "../judge/judge.ts";
import { JUDGE_PROMPT } from "../judge/prompt.ts";
import type { CriticSettings } from "../settings.ts";
import { strictly } from "./checks.ts";
import type { LocalChecker } from "./local-checker.ts";
import type { VerdictCache } from "./verdict-cache.ts";

/** Enough to keep the local model busy. Being for each job, it lets a short one past a long one. */
const CLAIMS_AT_ONCE = 8;
const PROGRESS_MS = 5_000;
/** A reply that cannot be read is worth one more call. */
const JUDGE_CALLS = 2;

export interface PipelineResult {
  readonly rulingOn: (one: Case) => Ruling;
  readonly prompts: string[];
  readonly interruption: Interruption | undefined;
}

interface Parts {
  readonly checker: LocalChecker;
  readonly verdicts: VerdictCache;
  readonly model: Model | undefined;
  readonly settings: CriticSettings;
}

/** Which local rulings the judge replaces, for each value of `COTEJO_JUDGE`. */
const REFERRED: Record<CriticSettings["judge"], (local: Ruling) => boolean> = {
  uncertain: ({ uncertain = false }) => uncertain,
  reworded: ({ plain }) => !plain,
  all: ({ plain, verdict }) => !plain || verdict === "supported",
};

/** The local checks of `checks.ts`, and then the judge, which has the last word. */
export class Pipeline {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async decide(
    cases: readonly Case[],
    leases: LeaseClient,
    asked: Pick<CheckRequest, "strict" | "fast"> & { mode: RunMode },
  ): Promise<PipelineResult> {
    const { settings } = this.#parts;
    // Extractive mode promises that no text leaves the installation.
    const model = asked.mode === "agent" ? this.#parts.model : undefined;
    const strict = settings.strict || asked.strict === true;
    const options = {
      fast: settings.fast || asked.fast === true,
      // The judge would replace whatever the local model said.
      rulesOnly: model !== undefined && settings.judge !== "uncertain",
    };

    const limit = pLimit(CLAIMS_AT_ONCE);
    let [done, reportedAt] = [0, Date.now()];
    const assessed = await limit
      .map(cases, async (one) => {
        const local = await this.#assess(one, leases, options);
        if (++done < cases.length && Date.now() - reportedAt > PROGRESS_MS) {
          reportedAt = Date.now();
          leases.report("checking", `checked ${done} of ${cases.length}`);
        }
        return { case: one, local: strict ? strictly(local) : local };
      })
      .finally(() => limit.clearQueue());
    const rulings = new Map(assessed.map((one) => [one.case, one.local]));
    const referrals = assessed.filter(({ local }) => REFERRED[settings.judge](local));
    const judging = model && referrals.length > 0;
    const interruption = judging ? await this.#refer(referrals, model, leases, rulings) : undefined;
    return {
      rulingOn(one) {
        const ruling = rulings.get(one);
        if (!ruling) throw new Error("That case was not put to the pipeline.");
        const quoted = one.citations.some(({ quote }) => quote);
        return quoted ? { ...ruling, checks: ["quote", ...ruling.checks] } : ruling;
      },
      prompts: judging ? [JUDGE_PROMPT.version] : [],
      interruption,
    };
  }

  async #assess(one: Case, { job }: LeaseClient, options: Record<"fast" | "rulesOnly", boolean>) {
    job.signal.throwIfAborted();
    const { checker, verdicts } = this.#parts;
    const version = [checker.version, options.fast];
    const known = options.rulesOnly ? undefined : await verdicts.get(job, one, version);
    if (known) return known;
    const { claim, citations, context } = one;
    const ruling = await checker.check(claim, citations.map(sourceOf), { ...options, context });
    // Rules take less time than a journaled write.
    if (ruling.checks.includes("entailment")) await verdicts.keep(job, one, version, ruling);
    job.progressed();
    return ruling;
  }

  /** Replaces the local rulings. One that the judge does not confirm never stands. */
  async #refer(
    referrals: readonly Referral[],
    model: Model,
    leases: LeaseClient,
    rulings: Map<Case, Ruling>,
  ): Promise<Interruption | undefined> {
    const { checker, verdicts } = this.#parts;
    const { job } = leases;
    // The local checks choose what the judge reads of a long source.
    const version = [JUDGE_PROMPT.version, model.name, checker.version];
    const waiting = new Set(referrals);
    const decided = (referral: Referral, ruling: Ruling) => {
      rulings.set(referral.case, ruling);
      waiting.delete(referral);
    };
    await Promise.all(
      referrals.map(async (referral) => {
        const known = await verdicts.get(job, referral.case, version);
        if (known) decided(referral, { ...known, checks: [...referral.local.checks, "judge"] });
      }),
    );

    let interruption: Interruption | undefined;
    try {
      for (let call = 0; call < JUDGE_CALLS; call++) {
        for (const batch of batchesOf([...waiting])) {
          const judged = [...(await judge(model, leases, batch))];
          for (const [referral, ruling] of judged) decided(referral, ruling);
          await allSettled(
            judged.map(([one, ruling]) => verdicts.keep(job, one.case, version, ruling)),
          );
        }
      }
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      ({ interruption } = error);
    }
    const reason = interruption?.reason ?? "The judge gave no usable verdict.";
    for (const { case: one, local } of waiting) {
      rulings.set(one, { ...local, verdict: "not_checked", score: 0, reason });
    }
    return interruption;
  }
}
