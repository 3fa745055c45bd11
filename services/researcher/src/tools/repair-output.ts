// Small models often write what they mean in place of calling a tool.
import { z } from "zod";
import { LIMITS, Name } from "#contracts";
import { matchesIn, queryTermsOf, sentencesOf } from "#search";
import type { Tool } from "./tool.ts";

/** The share of an answer's own words that a sentence must have, to be taken for its source. */
const SAME_ANSWER = 0.6;

const Input = z.record(z.string(), z.unknown());
const jsonOrItself = (value: unknown): unknown => {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
};

/** Also takes the value as JSON text, and one item in place of a list of them. */
export const listOf = <List extends z.ZodArray>(list: List) =>
  z.preprocess((value) => (value === undefined ? value : [jsonOrItself(value) ?? []].flat()), list);

const submitting = (input: object) => ({ name: "submit_findings", input });

const WrittenCall = z.union([
  z
    .looseObject({ name: Name })
    .transform(({ name, ...rest }) => ({
      name,
      input: jsonOrItself(rest.arguments ?? rest.input ?? rest.parameters),
    }))
    .pipe(z.object({ name: Name, input: Input })),
  z.looseObject({ findings: z.array(Input) }).transform(submitting),
  z.looseObject({ claim: z.string() }).transform((finding) => submitting({ findings: [finding] })),
]);

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const WHOLE_FINDING = new RegExp(
  String.raw`\{\s*"claim":\s*${STRING},\s*"evidence":\s*\[(?:${STRING}|[^"\]])*\]\s*\}`,
  "g",
);

/** The findings that are whole, in a submission whose outer brackets do not match. */
function submissionIn(text: string) {
  const findings = Array.from(text.matchAll(WHOLE_FINDING), ([one]) => jsonOrItself(one));
  const whole = findings.filter((finding) => typeof finding === "object");
  return whole.length > 0 ? submitting({ findings: whole }) : undefined;
}

/**
 * A call that a reply spells out as JSON. The reply may only be quoting a source, so the tool must
 * be one that changes nothing and tells no one.
 */
export function callWrittenIn(
  text: string,
  tools: readonly Tool[],
): { name: string; input: object } | undefined {
  const object = text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1);
  const findings = z
    .array(z.looseObject({ claim: z.string() }))
    .safeParse(jsonOrItself(`[${object}]`));
  if (findings.data?.length) return submitting({ findings: findings.data });
  const call = WrittenCall.safeParse(jsonOrItself(object)).data ?? submissionIn(object);
  const effects = tools.find(({ name }) => name === call?.name)?.effects;
  return effects?.destructive === false && effects.reach !== "external" ? call : undefined;
}

/** The source's own sentence that says what a reply in prose says. The prose itself goes nowhere. */
export function submissionFromProse(
  text: string,
  question: string,
  passages: ReadonlyMap<string, string>,
) {
  const asked = queryTermsOf(question);
  const terms = queryTermsOf(text);
  const echoed = matchesIn(terms, question);
  const own = terms.filter((_, index) => !echoed[index]);
  const shareOf = (some: typeof terms, sentence: string) =>
    matchesIn(some, sentence).filter(Boolean).length / Math.max(1, some.length);

  const [best] = [...passages]
    .flatMap(([passage, whole]) =>
      Array.from(sentencesOf(whole, { start: 0, end: whole.length }), ({ start, end }) => {
        const quote = whole.slice(start, end);
        return { passage, quote, says: shareOf(own, quote), bears: shareOf(asked, quote) };
      }),
    )
    .filter(
      ({ quote, says, bears }) =>
        says >= SAME_ANSWER && bears > 0 && quote.length <= LIMITS.claimChars,
    )
    .sort((a, b) => b.says + b.bears - (a.says + a.bears));
  if (!best) return undefined;
  const { passage, quote } = best;
  return submitting({ findings: [{ claim: quote, evidence: [{ passage, quote }] }] });
}
