import type { Evidence, Standing } from "#contracts";
import {
  codePointLength,
  findQuote,
  indexOfCodePoint,
  matchesIn,
  overlap,
  queryTermsOf,
  rank,
  sameWords,
  Segment,
  sentencesOf,
  settingAt,
  type Range,
} from "#search";
import { touching, type StoredPassage } from "./snapshots.ts";

const CANDIDATES = 10;

/** The whole sentences that a range touches, since words around a quote can turn its meaning. */
function sentencesAround(text: string, { start, end }: Range): string {
  const touched = sentencesOf(text).filter((one) => overlap(one, { start, end }));
  return text.slice(touched[0]?.start ?? start, touched.at(-1)?.end ?? end);
}

/** The present text of a document, in which to look for what an earlier one said. */
export class NewVersion {
  readonly #snapshot: string;
  readonly #index = new Segment<StoredPassage>();

  constructor(snapshot: string, passages: readonly StoredPassage[]) {
    this.#snapshot = snapshot;
    for (const passage of passages) this.#index.add(passage, `${passage.heading}\n${passage.text}`);
  }

  /** A quote is kept if it stands in the same sentences, under the same heading. */
  standingOf(quoted: Evidence, before: readonly StoredPassage[]): Standing {
    const old = before[touching(before, quoted)?.first ?? -1];
    if (!old) return { state: "changed" };
    const said = sentencesAround(old.text, {
      start: indexOfCodePoint(old.text, Math.max(0, quoted.start - old.start)),
      end: indexOfCodePoint(old.text, quoted.end - old.start),
    });
    const { hits } = rank([this.#index], queryTermsOf(`${old.heading}\n${said}`), CANDIDATES);
    for (const { item: passage } of hits) {
      const range = passage.heading === old.heading && findQuote(passage.text, quoted.quote);
      if (range && sameWords(sentencesAround(passage.text, range), said)) {
        return { state: "kept", now: this.#evidence(quoted.source, passage, range) };
      }
    }
    const terms = queryTermsOf(said);
    const [likest] = hits
      .filter(({ item }) => item.heading === old.heading)
      .flatMap(({ item: passage }) =>
        sentencesOf(passage.text).map((range) => {
          const matches = matchesIn(terms, passage.text.slice(range.start, range.end));
          return { passage, range, shared: matches.filter(Boolean).length };
        }),
      )
      .sort((a, b) => b.shared - a.shared);
    if (!likest || likest.shared < terms.length / 2) return { state: "changed" };
    return { state: "changed", now: this.#evidence(quoted.source, likest.passage, likest.range) };
  }

  #evidence(source: string, passage: StoredPassage, range: Range): Evidence {
    const { text, start: offset } = passage;
    const quote = text.slice(range.start, range.end);
    const start = offset + codePointLength(text.slice(0, range.start));
    const end = start + codePointLength(quote);
    return {
      source,
      snapshot: this.#snapshot,
      start,
      end,
      quote,
      ...settingAt(passage, range.start),
    };
  }
}
