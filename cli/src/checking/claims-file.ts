import { z } from "zod";
import { CheckRequest, Cited } from "#contracts";
import { invalid, messageOf, parseInput, parseJson } from "#runtime";
import type { Row } from "./row.ts";

const Text = z.string("must be text");
const Optional = Text.nullish().transform((text) => text ?? undefined);
const oneOrMore = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => [value ?? []].flat(), z.array(item));

const Id = z.union([z.string(), z.number()], "must be text or a number").nullish();
const Entry = z.object(
  {
    id: Id,
    claim: Text,
    evidence: oneOrMore(
      z.preprocess(
        (value) => (typeof value === "string" ? { text: value } : value),
        z.object({ text: Optional, source: Optional, quote: Optional, set: Cited.shape.set }),
      ),
    ),
    source: oneOrMore(Text),
    quote: Optional,
    quotes: oneOrMore(Text),
    before: Optional,
    question: Optional,
  },
  'must be an object such as {"id", "claim", "source"}',
);

/** A whole `request.check`, or a result. */
const Wrapper = z.union([
  z.object({ claims: z.array(z.unknown()) }).transform(({ claims }) => claims),
  z.object({ findings: z.array(z.unknown()) }).transform(({ findings }) => findings),
  z.array(z.unknown()),
]);
export const Asked = CheckRequest.pick({
  mode: true,
  budgetUsd: true,
  strict: true,
  fast: true,
  documentSets: true,
});

export interface ClaimsFile {
  readonly rows: Row[];
  /** The settings in a file that holds a whole request. */
  readonly asked: z.infer<typeof Asked>;
}

/** The rows of JSON or JSON Lines. A line that is not JSON has no value. `Wrapper` unpacks a list. */
export function rowsIn(text: string, path: string, flag: string, Wrapper: z.ZodType<unknown[]>) {
  const whole = valueOf(text);
  const lines = text
    .split("\n")
    .flatMap((line, at) => (line.trim() ? { line, number: at + 1 } : []));
  const isJsonLines = lines.length > 1 && lines.some(({ line }) => /^\{.*\}$/.test(line.trimEnd()));
  if (lines.length > 0 && whole === undefined && (!isJsonLines || /^\s*\[/.test(text))) {
    const hint = /^\s*[[{]/.test(text) ? "" : ` (for a report, leave out --${flag})`;
    parseJson(z.unknown(), text, `${flag} file ${path}${hint}`);
  }

  const values =
    whole === undefined
      ? lines.map(({ line, number }) => ({ value: valueOf(line), line: number }))
      : [{ value: whole, line: lines.length === 1 ? lines[0]?.number : undefined }];
  const rows = values
    .flatMap(({ value, line }) => {
      const inner = Wrapper.safeParse(value).data;
      return inner?.map((one) => ({ value: one, line: undefined })) ?? { value, line };
    })
    .map(({ value, line }, index) => ({
      value,
      line,
      id: z.object({ id: Id }).safeParse(value).data?.id ?? String(index + 1),
      where: `${line ? `line ${line}` : `row ${index + 1}`} of ${path}`,
    }));
  return { rows, whole };
}

/** A row that cannot be read keeps its place, as `not_checked`. */
export function readClaims(text: string, path: string): ClaimsFile {
  const { rows: given, whole } = rowsIn(text, path, "claims", Wrapper);
  const rows = given.map(rowOf);
  const [first] = rows;
  if (!first) throw invalid(`${path} has no claims.`);
  if (first.settled && rows.every(({ settled }) => settled)) throw invalid(first.settled.reason);
  const isRequest = z.object({ claims: z.array(z.unknown()), status: z.never().optional() });
  const asked = isRequest.safeParse(whole).success ? parseInput(Asked, whole, path) : {};
  return { rows, asked };
}

function valueOf(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

function rowOf({ value, line, id, where }: ReturnType<typeof rowsIn>["rows"][number]): Row {
  try {
    if (value === undefined) throw invalid(`Invalid ${where}: malformed JSON.`);
    const { claim, evidence, source, quote, quotes, ...context } = parseInput(Entry, value, where);
    const texts = source.map((text) => ({ text, quote }));
    return {
      id,
      line,
      claim,
      evidence: evidence.length > 0 ? evidence : texts,
      ...(quotes.length > 0 && { quotes }),
      ...(context.before && { before: context.before }),
      ...(context.question && { question: context.question }),
    };
  } catch (error) {
    const settled = { verdict: "not_checked", reason: messageOf(error) } as const;
    return { id, line, claim: "", evidence: [], settled };
  }
}
