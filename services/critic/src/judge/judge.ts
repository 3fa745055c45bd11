import { z } from "zod";
import { LIMITS } from "#contracts";
import { Interrupted, type LeaseClient, type Model, type Reply } from "#model";
import { clip, escapeTags, oneLine, parseJson } from "#runtime";
import { sentencesOf, type Range } from "#search";
import { sourceOf, type Case, type Citation, type Place, type Ruling } from "../claim/case.ts";
import { isInstruction } from "../text/denials.ts";
import { locateQuote } from "../text/locating.ts";
import { JUDGE_PROMPT } from "./prompt.ts";

const SURROUNDING_CHARS = 600;
/** Of a longer source with no quote, the judge reads this much around its likeliest sentences. */
const SOURCE_CHARS = 8_000;
/** A lease prices every byte as a token, so a bigger batch would not fit a usual budget. */
const BATCH = { cases: LIMITS.usualFindings, chars: 40_000 };

/** Thinking counts as output, and can use all of it before the reply begins. */
const MORE_ROOM = 4;

const SCORES = { supported: 1, partial: 0.5, contradicted: 0, unsupported: 0 };
const Verdict = z.enum(["supported", "partial", "contradicted", "unsupported"]);

// The API refuses numeric bounds in a schema, and `z.int()` would add them.
const Entry = z.object({
  case: z.number(),
  words: z.string(),
  reason: z.string(),
  verdict: Verdict,
});
const { $schema: _dialect, ...SCHEMA } = z.toJSONSchema(z.object({ verdicts: z.array(Entry) }));
const Judgement = z.object({
  verdicts: z.array(
    // Older models let the case of an enum drift.
    Entry.extend({
      words: z.string().default(""),
      verdict: z.string().toLowerCase().pipe(Verdict),
    }),
  ),
});

/** A case for the judge, with what the local checks made of it. The judge is not told that. */
export interface Referral {
  readonly case: Case;
  readonly local: Ruling;
}

/** Each referral with what the judge is shown of it. */
type Batch = { referral: Referral; shown: string }[];

export function batchesOf(referrals: readonly Referral[]): Batch[] {
  const batches: Batch[] = [];
  let room = 0;
  for (const referral of referrals) {
    const shown = describe(referral);
    const { length } = shown;
    // A claim must be shown whole, so one that gives orders is kept away from the others.
    const alone = isInstruction(referral.case.claim);
    if (alone || length > room || batches.at(-1)?.length === BATCH.cases) {
      batches.push([]);
      room = BATCH.chars;
    }
    batches.at(-1)?.push({ referral, shown });
    room = alone ? 0 : room - length;
  }
  return batches;
}

/**
 * One call for a batch. The judge sees claims and stored text, and no one's reasoning. A case on
 * which it gave no usable verdict is missing from the answer.
 */
export async function judge(
  model: Model,
  leases: LeaseClient,
  batch: Batch,
): Promise<Map<Referral, Ruling>> {
  const cases = batch.map(({ shown }, index) => `<case number="${index + 1}">\n${shown}\n</case>`);
  const ask = (maxOutputTokens: number) =>
    model.call(
      leases,
      {
        system: JUDGE_PROMPT.text,
        messages: [{ role: "user", content: cases.join("\n") }],
        format: { type: "json_schema", schema: SCHEMA },
      },
      { purpose: "judge", maxOutputTokens, effort: "low" },
    );
  const room = 2_048 + 256 * batch.length;
  let reply = await ask(room);
  if (reply.stopReason === "max_tokens" && !reply.squeezed) reply = await ask(MORE_ROOM * room);
  if (reply.stopReason === "max_tokens" && reply.squeezed) {
    throw new Interrupted("budget", "The budget ran out before the judge had finished.");
  }
  const verdicts = verdictsIn(reply);
  const rulings = new Map<Referral, Ruling>();
  for (const [index, { referral }] of batch.entries()) {
    const [given, second] = verdicts.filter((verdict) => verdict.case === index + 1);
    if (!given || second) continue;
    rulings.set(referral, {
      verdict: given.verdict,
      score: SCORES[given.verdict],
      reason: clip(given.reason, LIMITS.reasonChars),
      checks: [...referral.local.checks, "judge"],
      spans: [...placesOf(given.words, referral.case), ...referral.local.spans],
    });
  }
  return rulings;
}

function verdictsIn({ stopReason, content }: Reply) {
  if (stopReason !== "end_turn") return [];
  const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
  try {
    return parseJson(Judgement, text, "judgement").verdicts;
  } catch {
    return [];
  }
}

const placesOf = (words: string, { citations }: Case) =>
  citations.flatMap(({ of }, source): Place | [] => {
    const range = locateQuote(of.text, words);
    return range ? { source, ...range } : [];
  });

const escaped = (text: string) => escapeTags(text.toWellFormed());

/** A source's words, without those that tell a checker what to do. They are no evidence. */
const data = (text: string) =>
  escaped(
    sentencesOf(text)
      .filter(({ start, end }) => isInstruction(oneLine(text.slice(start, end))))
      .reduceRight((rest, { start, end }) => `${rest.slice(0, start)}[…]${rest.slice(end)}`, text),
  );

function describe({ case: { claim, context, citations }, local }: Referral): string {
  const sources = citations.map((citation, source) => {
    const title = clip(`${citation.of.source} ${sourceOf(citation).heading ?? ""}`.trim(), 300);
    const spans = local.spans.filter((span) => span.source === source);
    return `<source>\n<title>${data(title)}</title>\n${excerptOf(citation, spans)}\n</source>`;
  });
  const around = (["question", "before"] as const).map((tag) =>
    context?.[tag] ? `<${tag}>${data(context[tag])}</${tag}>\n` : "",
  );
  return `${around.join("")}<claim>${escaped(claim)}</claim>\n${sources.join("\n")}`;
}

function excerptOf({ of: { text }, quote }: Citation, likeliest: readonly Range[]): string {
  if (quote) {
    const { start, end } = widened(quote);
    return [
      data(text.slice(start, quote.start).trimStart()),
      `<quote>${data(text.slice(quote.start, quote.end))}</quote>`,
      data(text.slice(quote.end, end).trimEnd()),
    ].join("");
  }
  if (text.length <= SOURCE_CHARS) return data(text);

  // The opening comes last, and has what room is left: it often says whom the text is about.
  let room = SOURCE_CHARS;
  const windows = [...likeliest.map(widened), { start: 0, end: SOURCE_CHARS }].map(
    ({ start, end }) => {
      const length = Math.min(room, end - start);
      room -= length;
      return { start, end: start + length };
    },
  );
  let [excerpt, shownTo] = ["", 0];
  for (const { start, end } of windows.sort((a, b) => a.start - b.start)) {
    if (end <= Math.max(start, shownTo)) continue;
    excerpt += (start > shownTo ? "\n[…]\n" : "") + text.slice(Math.max(start, shownTo), end);
    shownTo = end;
  }
  return data(shownTo < text.length ? `${excerpt}\n[…]` : excerpt);
}

const widened = ({ start, end }: Range): Range => ({
  start: Math.max(0, start - SURROUNDING_CHARS),
  end: end + SURROUNDING_CHARS,
});
