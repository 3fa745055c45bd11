import { ModelUnavailable, type LocalModelSettings } from "#local-models";
import type { Assessment, Place, Source } from "../claim/case.ts";
import { byInference, notChecked, saysOtherwise } from "../entailment/inference.ts";
import { EntailmentModels } from "../entailment/models.ts";
import { CONTRADICTION } from "../entailment/scoring.ts";
import { byDifference, byWording } from "../rules/rules.ts";
import { measuredLanguageOf } from "../text/languages.ts";
import { candidatesOf, placeOf, Splitter } from "../text/statements.ts";
import { coverage, windowsFor } from "../text/windows.ts";

/** Raise this with any change to a rule, a window or a weight: stored verdicts are keyed by it. */
const VERSION = "local@5";
/** How much of a claim a sentence must have, for a model's word that they conflict to count. */
const CONFLICT_COVERAGE = 0.6;

const BEYOND_RULES = "It goes beyond the words of its source";

export interface CheckOptions {
  /** Pass fewer claims, and fewer wrong ones. */
  readonly strict?: boolean | undefined;
  /** Leave the model out: what rules cannot decide is `not_checked`, with its likeliest spans. */
  readonly rulesOnly?: boolean | undefined;
}

/** The checks that cost nothing and send no text anywhere: rules, then entailment models. */
export class LocalChecker {
  /** Changes whenever a verdict could. */
  readonly version: string;
  readonly #models: EntailmentModels | undefined;
  readonly #splitter = new Splitter();

  /** No model is loaded until rules leave a claim undecided. */
  constructor(settings: LocalModelSettings) {
    this.#models = settings.enabled ? new EntailmentModels(settings) : undefined;
    this.version = `${VERSION} ${this.#models?.version ?? "rules"}`;
  }

  async check(
    claim: string,
    sources: readonly Source[],
    { strict = false, rulesOnly = false }: CheckOptions = {},
  ): Promise<Assessment> {
    const { candidates, window, ruling } = this.#byRules(claim, sources);
    if (ruling) return ruling;
    if (!window) {
      const reason = "The source has no text that could support a claim.";
      return { ...notChecked(reason, window), verdict: "unsupported", uncertain: false };
    }
    if (rulesOnly) return notChecked(`${BEYOND_RULES}.`, window);
    if (!this.#models) {
      const reason = `${BEYOND_RULES}, local models are off (COTEJO_LOCAL_MODELS=off), and no model judge checked it.`;
      return notChecked(reason, window);
    }
    try {
      return await byInference(claim, { models: this.#models, candidates, strict });
    } catch (error) {
      if (error instanceof ModelUnavailable) return notChecked(error.message, window);
      throw error;
    }
  }

  /**
   * The words of a passage that plainly contradict a claim, if it has any. An answer should not
   * wait for a download on this account, so a model is asked only if it is on disk.
   */
  async contradiction(
    claim: string,
    passage: Source,
  ): Promise<{ span: Place; reason: string } | undefined> {
    const { window, ruling } = this.#byRules(claim, [passage]);
    const [best] = window?.chosen ?? [];
    if (ruling) {
      const {
        verdict,
        spans: [span],
        reason,
      } = ruling;
      return verdict === "contradicted" && span ? { span, reason } : undefined;
    }
    const models = this.#models;
    if (!models || !best || coverage(claim, [best]) < CONFLICT_COVERAGE) return undefined;
    const languages = [claim, best.text].map(measuredLanguageOf);
    const english = languages.every((language) => language === "en");
    if (languages.includes(undefined) || !models.isOnDisk(english)) return undefined;
    try {
      // A true contradiction holds both ways, and a model's mistake seldom does.
      const opinions = await Promise.all([
        models.askBest(best.text, claim, english),
        models.askBest(claim, best.text, english),
      ]);
      if (opinions.some(({ contradiction }) => contradiction < CONTRADICTION.conflict))
        return undefined;
      return {
        span: placeOf(best),
        reason: saysOtherwise(best),
      };
    } catch (error) {
      if (error instanceof ModelUnavailable) return undefined;
      throw error;
    }
  }

  /** Forgets the sources that it has split, for an erasure. */
  clear(): void {
    this.#splitter.clear();
  }

  stop(): void {
    this.#models?.stop();
  }

  #byRules(claim: string, sources: readonly Source[]) {
    const candidates = candidatesOf(this.#splitter.split(claim, sources));
    const repeated = byWording(claim, candidates);
    if (repeated) return { candidates, ruling: repeated };
    const [window] = windowsFor(claim, candidates);
    return { candidates, window, ruling: window && byDifference(claim, candidates, window) };
  }
}
