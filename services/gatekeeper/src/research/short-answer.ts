// The short answer of a result: the findings that it rests on, and whether a person must read it.
import {
  collectionTitlesOf,
  type CheckedShort,
  type Evidence,
  type Finding,
  type Result,
  type ShortAnswer,
} from "#contracts";
import { clip, oneLine, plural } from "#runtime";

type Setting = Pick<Result, "findings" | "conflicts" | "gaps" | "retrieval">;

const overlap = (a: Evidence, b: Evidence) =>
  a.snapshot === b.snapshot && a.start < b.end && b.start < a.end;

export function shortOf(checked: CheckedShort, setting: Setting, question: string): ShortAnswer {
  const { evidence, doubts, nearest, ...short } = checked;
  const backs = (finding: Finding, quote: Evidence) =>
    finding.evidence.some((own) => overlap(own, quote));
  const isBacked = evidence.every((quote) => setting.findings.some((one) => backs(one, quote)));
  const resting = setting.findings.filter((one) => evidence.some((quote) => backs(one, quote)));
  if (short.value === null || !isBacked || resting.length === 0) {
    const unbacked = short.value === null ? [] : ["A finding that it rests on did not pass."];
    const reasons = [...unbacked, ...doubts, ...unsearched(setting)];
    const suggestion = short.value ?? short.suggestion;
    return {
      type: short.type,
      value: null,
      findings: [],
      review: reasons.length > 0,
      reason: [...reasons, whatWasSearched(setting, question)].join(" "),
      ...(suggestion && { suggestion }),
      ...(nearest?.length && { nearest }),
    };
  }
  const disputed = setting.conflicts?.some(({ claim }) => resting.some((f) => f.claim === claim));
  const reasons = [
    ...doubts,
    ...(short.condition ? ["It holds with a condition."] : []),
    ...(disputed ? ["The sources disagree."] : []),
    ...(evidence.some(({ ocr }) => ocr) ? ["Its quote was read by OCR, and may be misread."] : []),
    ...unread(setting),
  ];
  return {
    ...short,
    findings: resting.flatMap(({ id }) => id ?? []),
    review: reasons.length > 0,
    ...(reasons.length > 0 && { reason: reasons.join(" ") }),
  };
}

function unread({ gaps }: Setting): string[] {
  const [first, ...others] = new Set(gaps.flatMap(({ source }) => source ?? []));
  const more = others.length > 0 ? ` and ${plural(others.length, "other file")}` : "";
  return first ? [`${first}${more} could not be read in full.`] : [];
}

/** Silence means less where a part of the documents was out of reach. */
function unsearched(setting: Setting): string[] {
  const { method, embedded = 0, passages = 0 } = setting.retrieval ?? {};
  if (passages === 0) return [...unread(setting), "There was no text to search."];
  const byWords = method === "lexical" || embedded < passages;
  return [
    ...unread(setting),
    ...(byWords ? ["Some passages were searched only by their words."] : []),
  ];
}

function whatWasSearched({ retrieval }: Setting, question: string): string {
  const { collections = [], documentsInScope = 0, passages = 0 } = retrieval ?? {};
  const named =
    collections.length > 0 ? ` of the collection ${collectionTitlesOf(collections)}` : "";
  return (
    `Not stated in the ${plural(documentsInScope, "document")}${named}: ` +
    `${plural(passages, "passage")} searched for "${clip(oneLine(question), 200)}".`
  );
}

/** After a person's verdicts. A value stands only while every finding under it does. */
export function shortAfterOverrule(short: ShortAnswer, findings: readonly Finding[]): ShortAnswer {
  const { type, value } = short;
  if (short.findings.every((id) => findings.some((finding) => finding.id === id))) {
    const reason = "A person has passed a finding since, and it may answer the question.";
    return value === null && findings.some(({ reviewed }) => reviewed)
      ? { ...short, review: true, reason }
      : short;
  }
  const reason = "A person rejected a finding that it rested on.";
  return {
    type,
    value: null,
    findings: [],
    review: true,
    reason,
    ...(value && { suggestion: value }),
  };
}
