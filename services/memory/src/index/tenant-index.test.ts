import fc from "fast-check";
import { expect, it } from "vitest";
import { itemOf } from "../item/item.ts";
import { rankEntries } from "../recall/ranking.ts";
import { TenantIndex } from "./tenant-index.ts";

const WORDS = ["invoice", "flight", "office", "lease", "audit"];
const NOW = "2030-01-01T00:00:00.000Z";
const bytesOf = (text) => Int8Array.from(WORDS, (word) => text.split(word).length * 20 - 19);
const itemWith = (words, user, embedded) => {
  const content = words.join(" ");
  const base64 = Buffer.from(bytesOf(content).buffer).toString("base64");
  const vector = embedded ? { model: "m", base64 } : undefined;
  return itemOf({ tenant: "t", type: "note", trust: "stated", content, user, vector }, NOW);
};
const embeddedQuery = { model: "m", query: bytesOf("audit"), unrelated: [bytesOf("")] };
const ranked = (index, meaning) =>
  rankEntries(index.partitionsOf("ana"), () => true, "invoice audit", meaning).map(
    ({ entry, score }) => [entry.id, score],
  );

it("ranks as if removed items, and other users' items, had never been there", () => {
  const step = fc.tuple(
    fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 3 }),
    fc.constantFrom(undefined, "ana", "luis"),
    fc.boolean(),
    fc.option(fc.nat(), { freq: 2 }),
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: "max" }), (steps) => {
      const [worn, fresh, kept] = [new TenantIndex(), new TenantIndex(), new Map()];
      for (const [words, user, embedded, victim] of steps) {
        const item = itemWith(words, user, embedded);
        worn.set(item.id, item);
        kept.set(item.id, item);
        ranked(worn, embeddedQuery);
        const id = victim !== null && [...kept.keys()][victim % (2 * kept.size)];
        if (id && kept.delete(id)) worn.set(id, undefined);
      }
      for (const item of [...kept.values()].reverse())
        if (item.user !== "luis") fresh.set(item.id, item);
      expect(ranked(worn)).toEqual(ranked(fresh));
      expect(ranked(worn, embeddedQuery)).toEqual(ranked(fresh, embeddedQuery));
    }),
    { seed: 7, numRuns: 30 },
  );
});

it("filters before it ranks, so that better matches out of scope crowd nothing out", () => {
  const index = new TenantIndex();
  const wanted = itemWith(["invoice", "flight", "office", "lease"]);
  const others = Array.from({ length: 300 }, (_, n) => itemWith(["invoice", `n${n}`]));
  for (const item of [...others, wanted]) index.set(item.id, item);
  const found = rankEntries(index.partitionsOf(undefined), ({ id }) => id === wanted.id, "invoice");
  expect(found.map(({ entry }) => entry.id)).toEqual([wanted.id]);
});
