// The sentences of the passages that a search for conflicts reads.
import { LRUCache } from "lru-cache";
import type { Hit } from "#contracts";
import { sentencesOf, type Range } from "#search";
import { keyOf } from "#store";
import { excerptText, headingAt, type SourceText } from "../claim/source-text.ts";
import type { SentenceInContext } from "./subjects.ts";

const CACHED_PASSAGES = 2_000;

export interface Sentence extends SentenceInContext {
  readonly of: SourceText;
  readonly range: Range;
}

export function sentencesIn(of: SourceText): Sentence[] {
  return of.parts.flatMap((part) =>
    sentencesOf(of.text, part).map((range) => ({
      of,
      range,
      text: of.text.slice(range.start, range.end),
      source: of.source,
      heading: headingAt(of, range.start),
      passage: of.text.slice(part.start, part.end),
    })),
  );
}

/** Questions about the same documents meet the same passages, and a snapshot never changes. */
export class PassageSentences {
  readonly cache = new LRUCache<string, Sentence[]>({ max: CACHED_PASSAGES });

  of(tenant: string, hit: Hit): Sentence[] {
    const key = keyOf(tenant, hit.snapshot, hit.start, hit.text.length, hit.source);
    const sentences =
      this.cache.get(key) ?? sentencesIn(excerptText(hit, { ...hit, before: "", after: "" }));
    this.cache.set(key, sentences);
    return sentences;
  }
}
