import { z } from "zod";
import { claimsOfText, withFaults } from "#claims";
import { checkedText, TextToCheck } from "#contracts";
import { invalid, messageOf, parseInput } from "#runtime";
import type { Verdict } from "./batches.ts";
import { Asked, rowsIn } from "./claims-file.ts";
import type { Row } from "./row.ts";

const { text: Written, source: Source } = TextToCheck.shape;
const Entry = z.object(
  {
    text: z.string("must be text").pipe(Written),
    source: Source.nullish(),
    question: z.string("must be text").nullish(),
  },
  'must be an object such as {"id", "text", "source"}',
);
const Request = z.object({ texts: z.array(z.unknown()) });
const Wrapper = z.union([Request.transform(({ texts }) => texts), z.array(z.unknown())]);

export interface Text {
  readonly rows: Row[];
  /** What is printed for it, given a verdict on each of its rows. */
  resultOf(verdicts: readonly Verdict[]): { id: Row["id"]; passed: boolean; claims: Verdict[] };
}

/** A row that cannot be read keeps its place, with one claim that is `not_checked`. */
export function readTexts(json: string, path: string) {
  const { rows, whole } = rowsIn(json, path, "texts", Wrapper);
  const problems: string[] = [];
  const texts = rows.map(({ value, id, line, where }): Text => {
    try {
      if (value === undefined) throw invalid(`Invalid ${where}: malformed JSON.`);
      const { text, source, question } = parseInput(Entry, value, where);
      const asked = { id: String(id), text, source: source ?? [], question: question ?? undefined };
      const claims = claimsOfText(asked);
      return {
        rows: claims.map((claim) => ({ ...claim, line })),
        resultOf(verdicts) {
          const points = Array.from(text);
          const placed = claims.flatMap((claim, at) => {
            const verdict = verdicts[at];
            return verdict ? { id: claim.id, ...withFaults(verdict, claim, points) } : [];
          });
          return checkedText(id, placed);
        },
      };
    } catch (error) {
      problems.push(messageOf(error));
      const settled = { verdict: "not_checked", reason: messageOf(error) } as const;
      return {
        rows: [{ id, line, claim: "", evidence: [], settled }],
        resultOf: (verdicts) =>
          checkedText(
            id,
            verdicts.map((one) => ({ id: `${id}#1`, ...one, start: 0, end: 0 })),
          ),
      };
    }
  });
  if (problems.length === texts.length) throw invalid(problems[0] ?? `${path} has no texts.`);
  return { texts, asked: Request.safeParse(whole).success ? parseInput(Asked, whole, path) : {} };
}
