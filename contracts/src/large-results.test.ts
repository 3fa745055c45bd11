import { expect, it } from "vitest";
import { CHECK_LIMITS } from "./checks.ts";
import { jsonBytes, verdictsWithin } from "./large-results.ts";

it.each(["a", "漢", "\u0001"])(
  "fits the most verdicts, all written in %j, in a message",
  (letter) => {
    const quote = letter.repeat(1_500);
    const evidence = { source: quote, snapshot: "0".repeat(71), quote, start: 5, end: 1_505 };
    const claims = Array.from({ length: CHECK_LIMITS.claims }, () => ({
      id: "漢".repeat(CHECK_LIMITS.idChars),
      claim: quote,
      verdict: "supported",
      reason: quote,
      evidence: [evidence, evidence, evidence],
    }));
    const cut = verdictsWithin(claims, CHECK_LIMITS.abridgedVerdictBytes);
    expect(jsonBytes(cut)).toBeLessThanOrEqual(CHECK_LIMITS.abridgedVerdictBytes);
    expect(cut.map(({ id, verdict }) => [id, verdict])).toEqual(
      claims.map((c) => [c.id, c.verdict]),
    );
    for (const one of cut[0].evidence) expect(one.end - one.start).toBe(one.quote.length);
  },
);
