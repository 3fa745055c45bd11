import {
  LIMITS,
  type Evidence,
  type Excerpt,
  type ReadSnapshot,
  type ReplyOf,
  type Structure,
} from "#contracts";
import { sha256 } from "#runtime";
import { codePointLength, settingAt, withTableTitle, type Range } from "#search";

/** A stretch of a `SourceText` whose place in the snapshot is known. */
interface Part extends Range {
  /** Where it starts in the snapshot, in code points. */
  readonly offset: number;
  readonly heading: string;
  readonly page?: number | undefined;
  readonly structure?: Structure | undefined;
}

/** All or some of a snapshot's text, and the way back from a place in it to evidence. */
export interface SourceText {
  readonly source: string;
  readonly snapshot: string;
  readonly text: string;
  readonly parts: readonly Part[];
  /** The text before this index is not as the snapshot has it. */
  readonly quotableFrom?: number;
  readonly title?: string | undefined;
  readonly supplied?: true;
}

export function suppliedText(source: string, text: string): SourceText {
  const parts = [{ start: 0, end: text.length, offset: 0, heading: "" }];
  return { source, snapshot: `sha256:${sha256(text)}`, text, parts, supplied: true };
}

/** A passage between its neighbours, which are there to be read and cannot be quoted. */
export function excerptText(
  { source, snapshot, page }: Pick<Evidence, "source" | "snapshot" | "page">,
  { before, text, after, start: offset, heading, structure }: Excerpt,
): SourceText {
  const lead = before && before + breakBetween(before, text);
  const tail = after && breakBetween(text, after) + after;
  const parts = [
    { start: lead.length, end: lead.length + text.length, offset, heading, page, structure },
  ];
  return { source, snapshot, text: lead + text + tail, parts, quotableFrom: lead.length };
}

/** A sentence that is longer than a passage runs on from one into the next. */
const breakBetween = (first: string, second: string) =>
  /[\p{L}\p{N},;]$/u.test(first) && /^\p{Ll}+[ ,]/u.test(second) ? " " : "\n\n";

export function joinPassages(passages: ReplyOf<typeof ReadSnapshot>["passages"]) {
  let text = "";
  const parts = passages.map(
    ({ lead, text: own, start: offset, heading, page, structure }): Part => {
      text += lead + own;
      return {
        start: text.length - own.length,
        end: text.length,
        offset,
        heading,
        page,
        structure,
      };
    },
  );
  return { text, parts };
}

export const partAt = ({ parts }: Pick<SourceText, "parts">, index: number) =>
  parts.find(({ end }) => end > index);

export function headingAt(of: SourceText, index: number): string {
  const part = partAt(of, index);
  const heading = part?.heading || of.title || "";
  return withTableTitle(heading, of.text.slice(part?.start, part?.end), part?.structure);
}

/** Nothing, if the range lies outside what can be quoted. A long one is cut to a quote's limit. */
export function evidenceAt(of: SourceText, range: Range): Evidence | undefined {
  const { source, snapshot, text, parts, supplied } = of;
  const part = partAt(of, range.start);
  const from = Math.max(range.start, of.quotableFrom ?? 0);
  const to = Math.min(range.end, parts.at(-1)?.end ?? 0);
  if (!part || to <= from) return undefined;
  // The range may start in a heading, which lies before its part.
  const start =
    part.offset +
    codePointLength(text.slice(part.start, from)) -
    codePointLength(text.slice(from, part.start));
  const whole = { source, snapshot, quote: text.slice(from, to), start, end: start };
  return shortened(
    { ...whole, ...settingAt(part, from - part.start), ...(supplied && { supplied }) },
    LIMITS.quoteChars,
  );
}

/** The first code points of a quote, still at their true offsets. */
function shortened(evidence: Evidence, length: number): Evidence {
  const points = Array.from(evidence.quote.slice(0, 2 * length)).slice(0, length);
  return { ...evidence, quote: points.join(""), end: evidence.start + points.length };
}
