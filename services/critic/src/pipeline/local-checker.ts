import { ModelUnavailable, type LocalModelSettings } from "#local-models";
import type { Assessment, Context, Place, Source } from "../claim/case.ts";
import { saysOtherwise, type Reading } from "../entailment/inference.ts";
import { EntailmentModels } from "../entailment/models.ts";
import { CONTRADICTION } from "../entailment/scoring.ts";
import { byFigures, byNegation, byWording } from "../rules/rules.ts";
import { inquiryOf } from "../text/inquiry.ts";
import { measuredLanguageOf } from "../text/languages.ts";
import { placeOf, Splitter } from "../text/statements.ts";
import { coverage } from "../text/windows.ts";
import { CHECKS_VERSION, runChecks } from "./checks.ts";

/** How much of a claim a sentence must have, for a model's word that they conflict to count. */
const CONFLICT_COVERAGE = 0.6;
/** The log odds at which one sentence counts as a rewording of another. */
const SAME_MEANING = 0;

export interface CheckOptions extends Omit<Reading, "models"> {
  readonly context?: Context | undefined;
}

/** The checks that cost nothing and send no text anywhere, with the models and caches they need. */
export class LocalChecker {
  /** Changes whenever a verdict could. */
  readonly version: string;
  readonly #models: EntailmentModels | undefined;
  readonly #splitter = new Splitter();

  /** No model is loaded until rules leave a claim undecided. */
  constructor(
    settings: LocalModelSettings,
    models = settings.enabled ? new EntailmentModels(settings) : undefined,
  ) {
    this.#models = models;
    this.version = `${CHECKS_VERSION} ${models?.version ?? "rules"}`;
  }

  check(
    claim: string,
    sources: readonly Source[],
    { context, ...settings }: CheckOptions = {},
  ): Promise<Assessment> {
    const inquiry = inquiryOf(this.#splitter, claim, sources, context);
    return runChecks(inquiry, { ...settings, models: this.#models });
  }

  /**
   * The words of a passage that plainly contradict a claim, if it has any. An answer should not
   * wait for a download on this account, so a model is asked only if it is on disk.
   */
  async contradiction(
    claim: string,
    passage: Source,
  ): Promise<{ span: Place; reason: string } | undefined> {
    const inquiry = inquiryOf(this.#splitter, claim, [passage]);
    const ruling = byFigures(inquiry) ?? byWording(inquiry) ?? byNegation(inquiry);
    const [best] = inquiry.window?.chosen ?? [];
    if (ruling) {
      const {
        verdict,
        spans: [span],
        reason,
      } = ruling;
      return verdict === "contradicted" && span ? { span, reason } : undefined;
    }
    if (!best || coverage(claim, [best]) < CONFLICT_COVERAGE) return undefined;
    const opinions = await this.#askBothWays(best.text, claim);
    return opinions?.every(({ contradiction }) => contradiction >= CONTRADICTION.conflict)
      ? { span: placeOf(best), reason: saysOtherwise(best) }
      : undefined;
  }

  /** Whether each of two sentences follows from the other. No, unless a model is on disk. */
  async sayTheSame(a: string, b: string): Promise<boolean> {
    const opinions = await this.#askBothWays(a, b);
    return opinions?.every(({ support }) => support >= SAME_MEANING) ?? false;
  }

  /** What is true of two sentences holds both ways, and a model's mistake seldom does. */
  async #askBothWays(a: string, b: string) {
    const models = this.#models;
    const languages = [a, b].map(measuredLanguageOf);
    const english = languages.every((language) => language === "en");
    if (languages.includes(undefined) || !models?.isOnDisk(english)) return undefined;
    try {
      return await Promise.all([models.askBest(a, b, english), models.askBest(b, a, english)]);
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
}
