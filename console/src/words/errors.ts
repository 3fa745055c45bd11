// A refusal names a request's fields, and a person knows them by the labels of a form.
import type { en } from "./en.ts";

type Words = Pick<typeof en, "invalid"> & { reason: (english: string) => string };

function allowedBy(problem: string, { invalid }: Words): string {
  const [, sign, limit = "", unit] =
    /^Too \w+: expected .*?([<>])=?(\d+) ?(\w*)$/.exec(problem) ?? [];
  const [, chars] = /^is longer than (\d+) characters$/.exec(problem) ?? [];
  if (chars) return invalid.mostCharacters(Number(chars));
  if (problem === "is empty" || (sign === ">" && unit)) return invalid.empty;
  if (sign === ">") return invalid.least(Number(limit));
  if (sign)
    return invalid[unit === "characters" ? "mostCharacters" : unit ? "mostItems" : "most"](
      Number(limit),
    );
  return problem.startsWith("must be 1 to 64 letters, digits, spaces")
    ? invalid.collection
    : problem;
}

/** An error in the reader's language, and in the terms of the page. */
export function explained(message: string, words: Words): string {
  const [, problems] = /^Invalid request: (.*)\.$/s.exec(message) ?? [];
  if (!problems) return words.reason(message);
  const labels: Record<string, string | undefined> = words.invalid.fields;
  const sentences = problems.split(/; (?=[\w.]+: )/).map((one) => {
    const [, path = "", problem = one] = /^([\w.]+): (.*)$/s.exec(one) ?? [];
    const label =
      path
        .split(".")
        .map((field) => labels[field])
        .findLast(Boolean) ?? path;
    return `${label && `${label}: `}${allowedBy(problem, words)}.`;
  });
  return sentences.join(" ");
}
