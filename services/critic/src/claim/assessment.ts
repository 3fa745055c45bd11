import type { Finding } from "#contracts";
import type { Range } from "#search";

/** A text that a claim cites. It may be of any length. */
export interface Source {
  readonly text: string;
  /** The title or the headings above the text. They are read as part of it. */
  readonly heading?: string | undefined;
  /** The cited words. Without them, the deciding ones are searched for in the whole text. */
  readonly quote?: Range | undefined;
}

/** A stretch of the text of `sources[source]`. */
export interface Place extends Range {
  readonly source: number;
}

/** What the rules and the local model make of a claim. */
export interface Assessment extends Pick<Finding, "verdict" | "reason" | "checks"> {
  /** From 0 to 1: how well the sources support the claim. */
  readonly score: number;
  /** The words that decided, or that came closest, best first. */
  readonly spans: readonly Place[];
  /** Whether a judge should decide instead, if there is one. `not_checked` always is. */
  readonly uncertain: boolean;
}
