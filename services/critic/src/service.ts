import { consume, Superseded, type Job, type Worker } from "#bus";
import {
  GetExcerpts,
  GetSourceSize,
  Judged,
  Proposed,
  statementOf,
  type BodyOf,
  type Claim,
  type Finding,
} from "#contracts";
import { adviceThat, consult, type Decider } from "#decider";
import { Lessee, untilHalted, type Model } from "#model";
import { newId, plural, type Stop } from "#runtime";
import type { Store } from "#store";
import type { CriticSettings } from "./settings.ts";
import type { LocalModelSettings } from "#local-models";
import { notChecked, type Case } from "./judge.ts";
import { JUDGE_PROMPT } from "./prompts/judge.ts";
import { applyRules, type Ruling } from "./rules.ts";
import { judgeOnce } from "./verdicts.ts";

const NO_JUDGE = "It goes beyond the words of its quote, and no model judge is configured.";

export { readCriticSettings } from "./settings.ts";

export interface CriticParts {
  readonly settings: CriticSettings;
  readonly localModels: LocalModelSettings;
  /** The judge. Without one, only claims that repeat their source pass. */
  readonly model: Model | undefined;
  readonly decider: Decider;
}

export async function startCritic(
  worker: Worker,
  store: Store,
  { model, decider }: CriticParts,
): Promise<Stop[]> {
  const { bus } = worker;
  const verdicts = await store.collection<Ruling>({ name: "critic_verdicts" });

  async function checkByRules(claim: Claim, tenant: string): Promise<Ruling | Case> {
    const { excerpts } = await bus.call(GetExcerpts, tenant, { spans: claim.evidence });
    const outcome = applyRules(claim, excerpts);
    return Array.isArray(outcome) ? { claim: claim.claim, citations: outcome } : outcome;
  }

  async function review(proposed: BodyOf<typeof Proposed>, job: Job) {
    const { claims, mode, question, passed: passedBefore, scope: _scope, ...proposal } = proposed;
    const lessee = new Lessee(bus, job, {
      role: "critic",
      round: proposal.round,
      delivery: newId(),
    });
    const leaned = claims[0]?.evidence[0] ?? proposal.leaned;
    const [size, ...checked] = await Promise.all([
      leaned && bus.call(GetSourceSize, job.tenant, { snapshot: leaned.snapshot }),
      ...claims.map(async (claim) => ({ claim, outcome: await checkByRules(claim, job.tenant) })),
    ]);

    // Extractive mode promises that no text leaves the installation, and has weighed relevance itself.
    const agent = mode === "agent";
    const cases = checked.flatMap(({ outcome }) => ("citations" in outcome ? [outcome] : []));
    const judged =
      agent && model && cases.length > 0
        ? await judgeOnce(verdicts, model, lessee, cases)
        : undefined;
    const findings = checked.map(({ claim, outcome }): Finding => {
      const ruling = "citations" in outcome ? judged?.rulings.get(outcome) : outcome;
      return { ...claim, ...(ruling ?? notChecked(NO_JUDGE)) };
    });
    const passed = findings.filter(({ verdict }) => verdict === "supported");
    if (findings.length > 0)
      lessee.report("critic", `passed ${passed.length} of ${plural(findings.length, "finding")}`);

    const state = { question, findings: [...passedBefore, ...passed.map(statementOf)] };
    const answers =
      agent && state.findings.length > 0
        ? await consult(decider, "answered", state, lessee)
        : undefined;
    const body = {
      ...proposal,
      findings,
      leaned,
      leanedChars: size?.chars,
      answers: answers && adviceThat(answers.value, answers),
      interruption: proposal.interruption ?? judged?.interruption,
      prompts: judged ? [...proposal.prompts, JUDGE_PROMPT.version] : proposal.prompts,
    };
    await bus.enqueue(Judged, job, body, String(proposal.job));
  }

  return [
    await consume(worker, Proposed, (proposal, job) =>
      untilHalted(bus, job, (haltable) => review(proposal, haltable)).catch((error: unknown) => {
        // The run is past this round, so no critic has anything more to do with the job.
        if (!(error instanceof Superseded)) throw error;
      }),
    ),
  ];
}
