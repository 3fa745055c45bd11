import { expect, it } from "vitest";
import { exhibitsOf, shownBy } from "./exhibits.ts";

const [first, second] = ["One.", "Two."].map((quote, n) => ({
  id: `f${n}`,
  claim: quote,
  verdict: "supported",
  evidence: [{ source: "a.md", snapshot: "sha256:0", start: 5 * n, end: 5 * n + 4, quote }],
}));

it("opens a link at its own quote after an overrule, and at no other once that is gone", () => {
  const links = exhibitsOf({ findings: [first, second], rejected: [] }).answer.map(
    ({ citations }) => citations[0].key,
  );
  const quotesIn = (result) =>
    links.map(
      (link) => shownBy(link, Object.values(exhibitsOf(result)).flat())?.citation.evidence.quote,
    );
  expect(
    quotesIn({ findings: [second], rejected: [{ ...first, verdict: "unsupported" }] }),
  ).toEqual(["One.", "Two."]);
  expect(quotesIn({ findings: [second], rejected: [] })).toEqual([undefined, "Two."]);
});

it("follows a conflict's quote to its finding once the conflict is settled", () => {
  const conflict = { claim: "One.", evidence: first.evidence[0], against: second.evidence[0] };
  const { conflicts } = exhibitsOf({ findings: [], rejected: [], conflicts: [conflict] });
  const { answer } = exhibitsOf({ findings: [first, second], rejected: [] });
  expect(shownBy(conflicts[0].citations[1].key, answer).exhibit.claim).toBe("Two.");
});
