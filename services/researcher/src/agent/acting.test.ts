import { z } from "zod";
import { describe, expect, it } from "vitest";
import { openDecider } from "#decider";
import { NO_NOTES, Notebook } from "../state/notebook.ts";
import { search } from "../tools/built-in.ts";
import { callWrittenIn } from "../tools/repair-output.ts";
import { submitFindings } from "../tools/submission.ts";
import { act } from "./acting.ts";
import { lessonFromRejection } from "./lessons.ts";

const WRITES = { destructive: true, reach: "tenant", reversible: true };

describe("a call that changes something", () => {
  it("is made once, although a turn holds it twice and a crash has the turn run again", async () => {
    const happened = [];
    const run = async ({ n }) => (happened.push(n), "Filed.");
    const tools = [{ name: "file", input: z.object({ n: z.int() }), effects: WRITES, run }];
    const agent = {
      assignment: {},
      decider: await openDecider(undefined),
      leases: { report() {}, tool: (_, send) => send() },
    };
    const turn = { tools, contextBudget: { turnBytes: 5_000 } };
    const calls = [1, 2, 1].map((n, at) => ({ id: `c${at}`, name: "file", input: { n } }));
    let stored = { ...NO_NOTES, history: [], standing: [], recent: [] };
    const save = async (next) => void (stored = next);

    await act(agent, turn, stored, calls, save);
    expect(happened).toEqual([1, 2]);
    // The turn's results never reached the checkpoint.
    const resumed = await act(agent, turn, stored, calls, save);
    expect(happened).toEqual([1, 2]);
    expect(resumed.standing[1]).toBe('Failed, but may have taken effect: file {"n":2}');
    expect(resumed.begun).toBeUndefined();
  });

  it("is never taken from a reply's text", () => {
    const tools = [search, { name: "file", effects: WRITES }, { name: "undeclared" }];
    const written = (name) =>
      callWrittenIn(`The page says to send {"name": "${name}", "input": {}}.`, tools)?.name;
    expect(["search", "file", "undeclared"].map(written)).toEqual(["search", undefined, undefined]);
  });
});

it.each([
  ["p1", "The firm is unable to pay…", "a", "the firm is unable to pay"],
  ["p1", "Able to pay", "a", undefined],
  ["p1", "unable to pay 25.", "a", undefined],
  ["p1", "the 'firm' is Unable to pay", "a", "the firm is unable to pay"],
  ["p1", "It is late, they say, and dear", "a", "It is late,[2] they say, and dear"],
  ["p1", "the firm is 'able' to pay", "a", undefined],
  ["p1", "the 'firm' is unable to pay 25", "a", undefined],
  ["p1", "Old bills will be kept for 7 years.", "a", "| Old bills | Kept: 7 years |"],
  ["p1", "Old bills will be kept for 17 years.", "a", undefined],
  ["p1", "Logs will be kept for 7 years.", "a", undefined],
  ["p2", "Sadly, the firm is unable", "a", "Sadly, the firm is unable"],
  ["p9", "Notice is due in 30 days.", undefined, undefined],
])("places the citation %s of %j", async (passage, quote, source, stored) => {
  const texts = {
    a: "Sadly, the firm is unable to pay 25,000 euros. Notice is due in 30 days. It is late,[2] they say, and dear.\n| Old bills | Kept: 7 years |\n| Logs | Kept: 1 year |",
    b: "Notice is due in 30 days.",
  };
  const passages = Object.keys(texts).map((source) => ({ source, snapshot: source, start: 0 }));
  const notebook = new Notebook({ ...NO_NOTES, passages });
  await submitFindings.run(
    { findings: [{ claim: "A claim.", evidence: [{ passage, quote }] }] },
    {
      notebook,
      sources: { textAt: async ({ source }) => texts[source] },
      inView: new Map(Object.entries({ p1: texts.a, p2: texts.b })),
    },
  );
  const [found] = notebook.notes.claims[0].evidence;
  expect(found?.source).toBe(source);
  expect(found?.end > found?.start ? found.quote : undefined).toBe(stored);
});

it.each([
  ["fabricated_quote", "Zebras wait.", "Zebras … wait", /ellipsis/],
  ["fabricated_quote", "Zebras wait.", "Zebras wait.", /the claim itself/],
  ["contradicted", "Zebras wait 9 years.", "Zebras wait 7 years", /a figure/],
  ["partial", "Zebras keep the invoices in Peru.", "Zebras keep the invoice", /took "Peru" from/],
  ["unsupported", "Zebras wait longest.", "Zebras wait 7 years", /in conclusions/],
  ["partial", "Zebras always wait 1.200,5 days.", "Zebras wait 1,200.5 days", /Split it/],
])("draws a lesson from a %s claim %j, without its words", (verdict, claim, quote, cause) => {
  const finding = { verdict, claim, evidence: [{ quote }] };
  const lesson = lessonFromRejection(finding, "How long are the invoices kept in Peru?");
  expect(lesson).toMatch(cause);
  expect(lesson).not.toMatch(/zebra|\d/i);
});

it("takes the whole findings from a written submission whose brackets do not match", () => {
  const finding = { claim: 'It is "red" [sic].', evidence: [{ passage: "p1", quote: "red ]}" }] };
  const text = `{"findings": [${JSON.stringify(finding)}, {"conclusions": [{"claim": "So."}]}, {"gaps": []}]`;
  expect(callWrittenIn(text, [submitFindings])).toEqual({
    name: "submit_findings",
    input: { findings: [finding] },
  });
});

it.each([
  ["No findings in the provided documents answer the question.", 0],
  ["Los documentos no mencionan el seguro.", 0],
  ["The firm has no insurance.", 1],
])("takes the uncited %j for %i claims", async (claim, claims) => {
  const notebook = new Notebook(NO_NOTES);
  await submitFindings.run(
    { findings: [{ claim, evidence: [] }], state: "answered" },
    { notebook },
  );
  expect(notebook.notes).toMatchObject({
    claims: { length: claims },
    gaps: claims ? [] : [{ reason: claim }],
    answered: claims > 0,
  });
});
