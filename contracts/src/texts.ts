// A check of whole texts, which Cotejo splits into claims.
import { z } from "zod";
import { CHECK_LIMITS, CheckRequest, Cited, ClaimToCheck } from "./checks.ts";
import { defineCall } from "./define.ts";
import { jsonBytes } from "./large-results.ts";
import { TEXT_LIMITS } from "./limits.ts";
import { Name } from "./subjects.ts";
import { Mode, Submitted, type CheckedClaim, type CheckedText } from "./result.ts";

const TextSource = z.union([z.string(), Cited.omit({ quote: true, set: true })]);

export const TextToCheck = z.object({
  id: ClaimToCheck.shape.id.max(TEXT_LIMITS.idChars),
  text: z.string().max(TEXT_LIMITS.chars).describe("Plain text or Markdown, as it was written"),
  source: z
    .union(
      [
        z.string(),
        z
          .array(TextSource)
          .max(TEXT_LIMITS.sources)
          .refine(
            (all) =>
              all.filter((one) => typeof one !== "string" && one.text === undefined).length <=
              TEXT_LIMITS.documents,
            `names over ${TEXT_LIMITS.documents} documents`,
          ),
      ],
      "must be the source's text, or a list of texts",
    )
    .describe("The source's text, or a list of texts. `{source}` in the list names a document"),
  question: z.string().optional().describe("The question that the text answers. It is no evidence"),
});
export type TextToCheck = z.infer<typeof TextToCheck>;

export const TextsRequest = CheckRequest.omit({ claims: true }).extend({
  texts: z
    .array(TextToCheck)
    .min(1, "is empty")
    .max(TEXT_LIMITS.texts, `has over ${TEXT_LIMITS.texts} texts. Send several requests`)
    .refine((texts) => new Set(texts.map(({ id }) => id)).size === texts.length, "repeats an id")
    .refine(
      (texts) => texts.reduce((sum, { text }) => sum + text.length, 0) <= TEXT_LIMITS.chars,
      `has over ${TEXT_LIMITS.chars} characters to check. Send several requests`,
    )
    .refine(
      (texts) => jsonBytes(texts) <= CHECK_LIMITS.requestBytes,
      `is over ${CHECK_LIMITS.requestBytes} bytes. Add long sources as documents, and name them`,
    ),
});
export type TextsRequest = z.infer<typeof TextsRequest>;

export const SubmitTexts = defineCall(
  "api.check-texts",
  "Check whole texts against their sources. The reply means that the request is journaled.",
  TextsRequest,
  Submitted,
);

export const ClaimCheck = defineCall(
  "internal.claim-check",
  "Take a check. There is no request if the job is obsolete.",
  z.object({ runId: Name, job: z.int(), messageKey: z.string(), defaultMode: Mode }),
  z.object({
    request: z
      .union([CheckRequest.extend({ mode: Mode }), TextsRequest.extend({ mode: Mode })])
      .optional(),
  }),
);

/** A text passes when all of its claims do, and so does one that claims nothing. */
export const checkedText = <Id, Claim extends Pick<CheckedClaim, "verdict">>(
  id: Id,
  claims: Claim[],
) => ({ id, passed: claims.every(({ verdict }) => verdict === "supported"), claims });

/** A claim's id is that of its text, then `#` and its number. */
export const checkedTexts = (ids: readonly string[], claims: CheckedClaim[]): CheckedText[] =>
  ids.map((id) =>
    checkedText(
      id,
      claims
        .filter((claim) => claim.id.replace(/#\d+$/, "") === id)
        .map(({ start = 0, end = 0, ...claim }) => ({ ...claim, start, end })),
    ),
  );
