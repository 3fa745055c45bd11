import { consume, Superseded, type Bus, type Job, type Worker } from "#bus";
import { CheckAdmitted, CompareClaims, EraseVerdicts, GetCheckMode, Proposed } from "#contracts";
import type { Decider } from "#decider";
import type { LocalModelSettings } from "#local-models";
import { Halts, type Model } from "#model";
import { digest, messageOf, stopAll, within, type Stop } from "#runtime";
import type { Store } from "#store";
import { refusal } from "./claim/case.ts";
import { PassageSentences } from "./conflicts/sentences.ts";
import { checkClaims } from "./jobs/check.ts";
import { WholeTexts } from "./jobs/cited-sources.ts";
import { checkProposal } from "./jobs/proposal.ts";
import { JUDGE_PROMPT } from "./judge/prompt.ts";
import { Pipeline } from "./pipeline/pipeline.ts";
import { strictly } from "./pipeline/checks.ts";
import { LocalChecker } from "./pipeline/local-checker.ts";
import { VerdictCache } from "./pipeline/verdict-cache.ts";
import type { CriticSettings } from "./settings.ts";

/** A command that is exiting must not wait for a model to load or download, nor for the large one. */
const COMPARE_MS = 2_000;

export interface CriticParts {
  readonly settings: CriticSettings;
  readonly localModels: LocalModelSettings;
  /** The judge. Without one, the verdicts of the rules and the local model stand. */
  readonly model: Model | undefined;
  readonly decider: Decider;
}

export async function startCritic(
  worker: Worker,
  store: Store,
  { settings, localModels, model, decider }: CriticParts,
): Promise<Stop[]> {
  const { bus } = worker;
  const checker = new LocalChecker(localModels);
  store.onErase(() => checker.clear());
  const pipeline = new Pipeline({
    checker,
    model,
    settings,
    verdicts: await VerdictCache.open(store),
  });
  const defaultMode = model ? ("agent" as const) : ("extractive" as const);
  const sentences = new PassageSentences();
  store.erasing(sentences.cache);
  const critic = {
    bus,
    pipeline,
    checker,
    decider,
    defaultMode,
    sentences,
    texts: new WholeTexts(bus, store),
  };

  const halts = new Halts(bus);
  const untilHalted = (job: Job, work: () => Promise<void>) =>
    halts.watch(job, work).catch((error: unknown) => {
      // The run is past this round, so no critic has anything more to do with the job.
      if (!(error instanceof Superseded)) throw error;
    });

  const stops = await Promise.all([
    consume(worker, Proposed, (body, job) =>
      untilHalted(job, () => checkProposal(critic, body, job)),
    ),
    consume(worker, CheckAdmitted, (body, job) =>
      untilHalted(job, () => checkClaims(critic, body.job, job)),
    ),
  ]);
  stops.push(
    ...(await serveCriticErasure(bus, store)),
    bus.serve(GetCheckMode, () => ({
      mode: defaultMode,
      judge: model && {
        model: model.name,
        provider: model.provider,
        all: settings.judge !== "uncertain",
      },
      localModel: localModels.enabled,
      version: digest([checker.version, JUDGE_PROMPT.version, settings]),
    })),
    bus.serve(CompareClaims, async ({ pairs }) => {
      const rulings = pairs.map(async ({ claim, text }) => {
        const ruling = await within(
          COMPARE_MS,
          checker.check(claim, [{ text }], { fast: true }),
        ).catch((error: unknown) => refusal("not_checked", messageOf(error)));
        const { verdict, reason, score } = settings.strict ? strictly(ruling) : ruling;
        return { verdict, reason, score };
      });
      return { rulings: await Promise.all(rulings) };
    }),
  );
  // The jobs in hand need the model until they end.
  return [
    () =>
      stopAll(stops).finally(() => {
        halts.stop();
        checker.stop();
      }),
  ];
}

/** The critic's part in an erasure. It needs none of the role's work to be started. */
export async function serveCriticErasure(bus: Bus, store: Store): Promise<Stop[]> {
  const verdicts = await VerdictCache.open(store);
  return [bus.serve(EraseVerdicts, (_, tenant) => verdicts.clear(tenant).then(() => ({})))];
}
