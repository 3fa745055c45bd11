/* oxlint-disable vitest/expect-expect -- `see` is an assertion, which waits for its text. */
import { readFileSync } from "node:fs";
import { BSON, MongoClient } from "mongodb";
import { describe, expect, it } from "vitest";
import { main, page, region, see, urls } from "../visit.ts";

describe("what the first version stored", () => {
  it("opens as a checklist of 300 rows, in which a decision reads no other row again", async () => {
    const fixture = new URL("../../../test/fixtures/stored-v1.jsonl", import.meta.url);
    const stored = readFileSync(fixture, "utf8")
      .trim()
      .split("\n")
      .map((line) => BSON.EJSON.parse(line).document)
      .find((document) => document?.id === "extractive");
    // It stored a batch as separate runs, with the batch's name in their requests.
    const copies = Array.from({ length: 300 }, (_, n) => {
      const id = `old-${n + 1}`;
      const request = { ...stored.request, ref: `R${n + 1}`, batch: "old", label: "old.csv" };
      return {
        ...stored,
        _id: `default:${id}`,
        id,
        request,
        result: { ...stored.result, id },
        acceptedAt: stored.acceptedAt - 1e9,
      };
    });
    const mongo = new MongoClient(urls.mongodb);
    await mongo
      .db()
      .collection("gatekeeper_runs")
      .insertMany(copies)
      .finally(() => mongo.close());

    await page.evaluate("location.hash = '#/checklists/old?row=old-299'");
    await see(main(), /old\.csv\s+300 questions/);
    const reads = [];
    page.on("request", (request) => /runs\/old-\d+$/.test(request.url()) && reads.push(request));
    await see(region("Selected row"), /R299.*plazas/s);
    // Only the run was copied, and not the document that it quotes.
    await see(region("Selected row"), "no longer has the text around this quote");
    await page.keyboard.press("a");
    await see(region("Selected row"), "R300");
    await see(page.getByRole("group", { name: "Status" }), /Approved\s+1/);
    expect(reads).toHaveLength(0);
  });
});
