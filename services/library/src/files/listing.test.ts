import fc from "fast-check";
import { expect, it } from "vitest";
import { Listing } from "./listing.ts";

const listingOf = (files) =>
  new Listing(
    files.map(([name, origin]) => ({ name, origin, status: "read" })),
    () => Promise.reject(new Error("These files have no rows.")),
  );

it("finds a file by an older, longer name, but never by a part of its name", async () => {
  const listing = listingOf([["sub/año.md", "/home/docs/sub/año.md"]]);
  expect((await listing.find("docs/sub/año.md".normalize("NFD"))).source).toBe("sub/año.md");
  await expect(listing.find("año.md")).rejects.toThrow(/no document "año.md"/);
});

it("gives each file a source that finds that file and no other", async () => {
  const path = fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 3 });
  const file = fc
    .tuple(path, path)
    .map(([top, rest]) => [rest.join("/"), ["", ...top, ...rest].join("/")]);
  const property = fc.asyncProperty(fc.array(file, { maxLength: 12 }), async (files) => {
    const listing = listingOf(files);
    for (const listed of listing.files)
      expect((await listing.find(listed.source)).file).toBe(listed);
  });
  await fc.assert(property, { seed: 4, numRuns: 300 });
});

it("finds a collection's file by the name that it was added under, beside one in no collection", async () => {
  const files = [
    { name: "a.md", origin: "a.md", collections: [] },
    { name: "[beta]/a.md", origin: "[beta]/a.md", addedAs: "a.md", collections: ["beta"] },
  ];
  const found = await new Listing(files, async () => []).findMember("a.md", "beta");
  expect(found.origin).toBe("[beta]/a.md");
});
