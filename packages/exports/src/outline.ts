import type { Disagreement, Evidence, Finding, Result } from "#contracts";
import { plainText, quoteToRead } from "./plain-text.ts";
import { keyOfQuote, quotesOfFinding, type Quoted } from "./quotes.ts";
import { approvalWords } from "./approval.ts";
import type { ShownResult } from "./changed.ts";
import { reportPartsOf, type ReportParts } from "./report.ts";
import { collectionsOf, leftOutOf, modeOf, shortWords } from "./short-answer.ts";
import type { Words } from "./words.ts";

/** All text in an outline is on one line, and is not yet escaped. */
export interface Statement {
  readonly label?: string;
  readonly text: string;
  readonly markers: readonly number[];
  readonly note?: string;
  readonly sides?: readonly Statement[];
}

export interface Reference {
  readonly number: number;
  readonly source: string;
  readonly place: string;
  readonly quote: string;
  readonly snapshot: string;
}

export const SECTIONS = [
  "claims",
  "nearest",
  "conflicts",
  "rejected",
  "reviewed",
  "gaps",
  "plan",
] as const;

/** A result as every format shows it. A marker exists only by adding its reference. */
export interface Outline {
  readonly title: string;
  readonly status: string;
  /** It comes before the answer. */
  readonly short: { readonly answer: string; readonly note: string } | undefined;
  readonly answer: readonly Statement[];
  /** For a report, in place of the answer. */
  readonly report: ReportParts | undefined;
  readonly sections: Record<(typeof SECTIONS)[number], readonly Statement[]>;
  readonly references: readonly Reference[];
  readonly facts: readonly (readonly [name: string, value: string])[];
}

/** Direction controls could make a quote read as something else. */
export const oneLine = (text: string) =>
  text
    .toWellFormed()
    .replace(/[\s\u0085]+/g, " ")
    .replace(/[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, "\uFFFD")
    .trim();

/** A source's own footnote marks must not pass for ours. */
export const withoutMarkers = (text: string) => text.replace(/\[(\^?\d+)\]/g, "($1)");

/** A label that is a question needs no more. */
export const withColon = (label: string) => (/[?.]$/.test(label) ? label : `${label}:`);

const prose = (text: string) => withoutMarkers(oneLine(text));

/** Where a quote stands in its source, and whether it may have been misread. */
export function placesOf({ page, section = [], cell, ocr }: Evidence, words: Words): string[] {
  const places = [page && words.page(page), section.join(" › "), cell?.caption, ocr && words.ocr];
  return places.flatMap((place) => (place ? prose(place) : []));
}

/** The cell of its row that a quote means, with its headers. */
export function cellOf({ cell }: Evidence, words: Words): string | undefined {
  const headers = [cell?.rowHeaders, cell?.columnHeaders].map((path) => path?.join(" / "));
  return cell && prose(words.cell(headers.filter(Boolean).join(" × "), cell.value));
}

export function outlineOf(result: ShownResult, words: Words, firstNumber = 1): Outline {
  const references = new Map<string, Reference>();

  function cite({ evidence, asserted }: Quoted): number {
    const cell = cellOf(evidence, words);
    const key = `${asserted}${keyOfQuote(evidence)}${cell ?? ""}`;
    const { source, snapshot, start, end, supplied } = evidence;
    const places = placesOf(evidence, words);
    const place = [
      supplied && words.supplied,
      ...places,
      cell,
      asserted
        ? !(evidence.page ?? evidence.section?.length) && words.characters(start, end)
        : evidence.purged
          ? words.purged
          : words.unconfirmed,
    ];
    const reference = references.get(key) ?? {
      number: firstNumber + references.size,
      source: oneLine(source),
      place: place.filter(Boolean).join(", "),
      quote: evidence.purged ? "…" : oneLine(quoteToRead(evidence)),
      snapshot,
    };
    references.set(key, reference);
    return reference.number;
  }

  const claimed = (finding: Finding) => ({
    // A claim that was sent to be checked is shown as it was written.
    text: prose(result.claims ? finding.claim : plainText(finding.claim)),
    markers: [...new Set(quotesOfFinding(finding).map(cite))],
  });

  function judged(finding: Finding): Statement {
    const { verdict, reason, reviewed } = finding;
    const decision =
      reviewed &&
      words.decidedBy(reviewed.by, reviewed.at.slice(0, 10), words.verdict[reviewed.criticVerdict]);
    const note = prose(decision ? `${reason} ${decision}` : words.reason(reason));
    return { label: words.verdict[verdict], ...claimed(finding), note };
  }

  const side = (label: string, evidence: Disagreement["against"]): Statement => ({
    label,
    text: prose(`${evidence.source} (${evidence.date ?? words.undated}): “${evidence.quote}”`),
    markers: [cite({ evidence, asserted: true })],
  });

  const { claims, findings, conflicts = [], plan = [], confidence, reused, approval } = result;
  // A check's claims are its findings and its rejections over again, in the caller's order.
  const [passed, rejected] = claims ? [[], []] : [findings, leftOutOf(result)];
  const markersOf = (finding: Finding) => claimed(finding).markers;
  const report = result.sections && reportPartsOf(result, { prose, markersOf, words });
  const answer = report
    ? []
    : passed.length > 0 || claims
      ? passed.map(claimed)
      : [{ text: prose(words.reason(result.answer)), markers: [] }];
  const changed = result.changedSources && words.changedSince(result.changedSources.join(", "));
  const sections = {
    claims: (claims ?? []).map((claim) => ({
      ...judged(claim),
      label: prose(`${claim.id}, ${words.verdict[claim.verdict]}`),
    })),
    nearest: (result.short?.nearest ?? []).map((evidence) => ({
      text: prose(plainText(evidence.quote)),
      markers: [cite({ evidence, asserted: true })],
    })),
    conflicts: conflicts.map(({ claim, reason, evidence, against }) => ({
      text: prose(claim),
      markers: [],
      note: prose(words.reason(reason)),
      sides: [side(words.inFavour, evidence), side(words.against, against)],
    })),
    rejected: (report ? [] : rejected).map(judged),
    reviewed: [
      ...(approval
        ? [
            {
              text: prose(approvalWords(approval, words)),
              markers: [],
              note: prose(approval.comment ?? ""),
            },
          ]
        : []),
      ...passed.filter(({ reviewed }) => reviewed).map(judged),
    ],
    gaps: [...(changed ? [{ source: undefined, reason: changed }] : []), ...result.gaps].map(
      ({ source, reason }) => ({
        ...(source && { label: prose(source) }),
        text: prose(words.reason(reason)),
        markers: [],
      }),
    ),
    plan: plan.map((step) => ({
      label: words.status[step.status],
      text: prose(step.question),
      markers: [],
      note: prose(`${step.reason} (${words.tally(step.passed, step.rejected)})`),
    })),
  };
  const { heading } = words;
  const status =
    claims && result.status === "complete" ? words.checked : words.status[result.status];
  const facts: [string, string | undefined][] = [
    [heading.status, changed ? `${status} (${words.brief.changed})` : status],
    [heading.confidence, `${words.level[confidence.level]}. ${words.reason(confidence.reason)}`],
    [heading.collection, collectionsOf([result])],
    [heading.mode, [words.mode[modeOf(result)], ...result.models].join(", ")],
    [heading.cost, dollars(result.cost.usd)],
    [heading.reused, reused && `${reused.from} (${reused.finishedAt.slice(0, 10)})`],
    [heading.date, report ? undefined : result.date?.slice(0, 10)],
    [heading.run, result.id],
  ];
  const short = result.short && shortWords(result.short, words);
  return {
    short: short && { answer: prose(short.answer), note: prose(short.note) },
    title: prose(
      [result.ref, result.document, result.title ?? result.question].filter(Boolean).join(": "),
    ),
    status,
    answer,
    report,
    sections,
    references: [...references.values()],
    facts: facts.flatMap(([name, value]) => (value ? [[name, prose(value)] as const] : [])),
  };
}

/** Outlines for one document, in which no two references share a number. */
export function outlinesOf(results: readonly Result[], words: Words): Outline[] {
  let next = 1;
  return results.map((result) => {
    const outline = outlineOf(result, words, next);
    next += outline.references.length;
    return outline;
  });
}

/** Small sums keep their digits, so that a cost is never shown as nothing. */
export const dollars = (usd: number) => usd.toFixed(6).replace(/0{1,4}$/, "");
