import { expect, it } from "vitest";
import { readAs } from "../../../../test/support/reading.ts";

it("leaves out what is struck or hidden, and draws a form's values", async () => {
  const { lines } = await readAs(
    "a.html",
    `<style>.c3{text-decoration:line-through}</style>
    <p>Bring <del>one</del> <span class=c3>two</span> <b style="text-decoration: line-through">six</b> three oars.
    <p hidden>Or none.<p><input type=checkbox> Sail <input type=checkbox checked> Motor
    <p>Seats: <input value=12> Pier: <select><option>West<option selected>East</select>`,
  );
  expect(lines).toEqual(["Bring three oars.", "☐ Sail ☒ Motor", "Seats: 12 Pier: East"]);
});

it.each(["a.html", "a.md"])("reads a table that leaves out its end tags, in %s", async (name) => {
  const { lines } = await readAs(
    name,
    `<table><thead><tr><th rowspan=2>Boat<th colspan=2>Trips<tr><th>May<th>June
    <tbody><tr><th colspan=3>East<tr><td><p>Tern<td><td>6<tr><td>Gull<td>2<td>(3)</table>`,
  );
  expect(lines).toContainEqual(expect.stringMatching(/East.*Tern \| Trips \/ June: 6 \|$/));
});

it("reads the cells of a table that lays out a page as its paragraphs", async () => {
  const page =
    "<table><tr><td>Menu<td><h2>Piers</h2><ol start=3 type=A><li>East is shut.</ol></table>";
  expect((await readAs("a.html", page)).sectionOf("East")).toEqual(["Piers", "C"]);
});

it("reads a deeply nested page, and refuses one past the limit", async () => {
  const nested = (depth) => readAs("a.html", `${"<div>".repeat(depth)}East is shut.`);
  expect((await nested(2_000)).text).toBe("East is shut.");
  expect((await nested(100_000)).reason).toContain("nested over");
});

it("does not take a first row of measures for more of the header", async () => {
  const page =
    "<table><tr><td><td>Tern<td>Gull<tr><td>Length<td>9 m<td>14 m<tr><td>Berths<td>2<td>6</table>";
  expect((await readAs("a.html", page)).lines).toContain("| Berths | Tern: 2 | Gull: 6 |");
});
