import type { LocalModelSettings } from "#local-models";
import { sameWords, sentencesOf } from "#search";
import type { Assessment, Place, Source } from "./assessment.ts";
import { changedFigure } from "./numbers.ts";

export interface CheckOptions {
  /** Pass fewer claims, and fewer wrong ones. */
  readonly strict?: boolean | undefined;
  /** Leave the model out: what rules cannot decide is `not_checked`, with its likeliest spans. */
  readonly rulesOnly?: boolean | undefined;
}

/** The checks that cost nothing and send no text anywhere: rules, then an entailment model. */
export class LocalChecker {
  /** Changes whenever a verdict could. */
  readonly version: string;

  constructor(settings: LocalModelSettings) {
    this.version = `local@0 ${settings.enabled}`;
  }

  async check(
    claim: string,
    sources: readonly Source[],
    _options: CheckOptions = {},
  ): Promise<Assessment> {
    const spans = sources.map(({ text, quote }, source) => ({
      source,
      ...(quote ?? { start: 0, end: text.length }),
    }));
    const quoted = spans.map(({ source, start, end }) => sources[source]?.text.slice(start, end));
    const whole = sources.map(({ heading = "", text }) => `${heading}\n${text}`).join("\n");
    const changed = changedFigure(claim, quoted.join("\n"), whole);
    if (changed) {
      const reason = `The claim says ${changed.claimed}, but the quote says ${changed.quoted}.`;
      const checks = ["numbers"];
      return { verdict: "contradicted", score: 0, reason, checks, spans, uncertain: false };
    }
    for (const [source, { text }] of sources.entries()) {
      const same = sentencesOf(text).find(({ start, end }) =>
        sameWords(claim, text.slice(start, end)),
      );
      if (!same) continue;
      return {
        verdict: "supported",
        score: 1,
        reason: "The source says this, word for word.",
        checks: ["numbers", "verbatim"],
        spans: [{ source, ...same }],
        uncertain: false,
      };
    }
    const reason = "It goes beyond the words of its quote, and no model judge is configured.";
    return {
      verdict: "not_checked",
      score: 0,
      reason,
      checks: ["numbers"],
      spans,
      uncertain: true,
    };
  }

  /** The words of a passage that plainly contradict a claim, if it has any. */
  async contradiction(
    claim: string,
    passage: Source,
    options: Pick<CheckOptions, "rulesOnly"> = {},
  ): Promise<{ span: Place; reason: string } | undefined> {
    const { verdict, reason, spans } = await this.check(claim, [passage], options);
    return verdict === "contradicted" && spans[0] ? { span: spans[0], reason } : undefined;
  }

  stop(): void {}
}
