// `doctor --live`: one real call, one tool turn and one verdict, on a made-up document.
import type { Client } from "#client";
import type { Result } from "#contracts";
import { newId } from "#runtime";
import { requireProvider } from "./following.ts";
import { dollars } from "./render.ts";

/** A lease holds a call's worst case, so this is well over what the trial is billed. */
export const TRIAL_USD = { research: 0.08, verdict: 0.02 };

const TEXT = "The lighthouse keeper repaints the lantern room every third spring.";
const LIMITS = { seconds: 60, reviewSeconds: 0, effort: "low" } as const;

const failureOf = ({ gaps, status }: Result) =>
  new Error(gaps[0]?.reason ?? `The run ended ${status}.`);

/** Each check throws the cause of its failure. */
export function trialsOf(withClient: <T>(work: (client: Client) => Promise<T>) => Promise<T>) {
  let research: Promise<Result> | undefined;
  const researched = () =>
    (research ??= withClient(async (client) => {
      await requireProvider(client);
      const file = { name: "lighthouse.txt", origin: "lighthouse.txt", bytes: Buffer.from(TEXT) };
      return client.ask({
        id: newId(),
        question: "How often is the lantern room repainted?",
        documentSets: (await client.addDocuments([file], { unlisted: true })).sets,
        mode: "agent",
        strategy: "loop",
        memory: false,
        label: "doctor",
        budgetUsd: TRIAL_USD.research,
        limits: LIMITS,
      });
    }));

  return {
    async call() {
      const result = await researched();
      if (result.cost.modelCalls === 0 || result.status === "failed") throw failureOf(result);
      return `${result.models.join(", ")} answered, for ${dollars(result.cost.usd)}`;
    },
    async "tool turn"() {
      const result = await researched();
      const [finding] = [...result.findings, ...result.rejected];
      if (finding) return `it submitted "${finding.claim}"`;
      throw result.gaps.length > 0
        ? failureOf(result)
        : new Error("The model submitted no finding with its tool.");
    },
    verdict: () =>
      withClient(async (client) => {
        await requireProvider(client);
        const claim = "The lantern room gets new paint once in three years.";
        const claims = [{ id: newId(), claim, evidence: [{ text: `${TEXT} (${newId()})` }] }];
        const result = await client.check({ claims, mode: "agent", budgetUsd: TRIAL_USD.verdict });
        const [checked] = result.claims ?? [];
        if (!checked) throw failureOf(result);
        const { verdict, checks, reason } = checked;
        if (verdict === "not_checked") throw new Error(reason);
        if (!checks.includes("judge"))
          return "no judge was asked, since COTEJO_JUDGE leaves this to the local checks";
        if (verdict !== "supported")
          throw new Error(`The judge called a true claim ${verdict}: ${reason}`);
        return `${result.models.join(", ")} passed a true claim, for ${dollars(result.cost.usd)}`;
      }),
  };
}
