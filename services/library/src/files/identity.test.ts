import fc from "fast-check";
import { expect, it } from "vitest";
import { place } from "./identity.ts";

const addition = fc.record({
  origin: fc.constantFrom("a.md", "x/a.md", "/home/x/a.md"),
  original: fc.constantFrom("1", "2", "3"),
  collection: fc.constantFrom(undefined, "acme", "beta"),
});

function add(records, { origin, original, collection }, request) {
  const file = { name: "a.md", origin, original, reading: original, status: "read" };
  const context = {
    tenant: "t",
    request,
    acceptedAt: 0,
    now: 0,
    companions: new Set(),
    collection,
  };
  const decision = place(file, [...records.values()], context);
  records.set(decision.after.origin, decision.after);
  return decision;
}

it("replaces only a document of the file's origin and collection, says so, and can be repeated", () => {
  const property = fc.property(fc.array(addition, { maxLength: 12 }), (additions) => {
    const records = new Map();
    for (const [index, one] of additions.entries()) {
      const before = new Map(records);
      const { change, after } = add(records, one, `${index}`);

      const old = before.get(after.origin);
      expect(change).toBe(
        !old ? "added" : old.original === one.original ? "unchanged" : "replaced",
      );
      expect(after.addedAs ?? after.origin).toBe(one.origin);
      const isForeign = one.collection !== undefined && !old?.collections.includes(one.collection);
      expect(isForeign && change === "replaced").toBe(false);
      expect(add(records, one, `${index}`)).toMatchObject({ change, after });
      expect(add(records, one, "another")).toMatchObject({ change: "unchanged", after });
    }
  });
  fc.assert(property, { seed: 16, numRuns: 300 });
});
