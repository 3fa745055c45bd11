/* oxlint-disable vitest/expect-expect -- `see` is an assertion, which waits for its text. */
import { readFileSync } from "node:fs";
import { strFromU8, unzipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { DEAREST, rentOf } from "../../../test/fakes/leases.ts";
import { questionOf } from "../../../test/fakes/scripts.ts";
import { gates, ROOF } from "../scene.ts";
import {
  ask,
  call,
  choose,
  main,
  page,
  photograph,
  press,
  provider,
  region,
  see,
  visit,
} from "../visit.ts";

const TITLE = "Contratos de años";

describe("a collection and its report", () => {
  it("takes a collection's title, offers it from past the first page of files, and keeps it", async () => {
    // These come first in the library's order, and a page has 200.
    const files = Array.from({ length: 200 }, (_, n) => ({ name: `0/${n}.md`, text: "Blank." }));
    await call("POST", "documents", { files });
    await visit("Documents");
    const title = page.getByRole("textbox", { name: /collection/i });
    await title.fill("a/b");
    await see(page.getByRole("alert"), "Collection: use letters");
    await title.fill(TITLE);
    await choose("Choose a folder", "leases");
    await see(main(), "Read 3 of 3 files");

    await ask("What is the dock rent?", { Mode: "extractive", Collection: TITLE });
    await see(page.locator(".page-head"), `Collection: ${TITLE}`);
    await visit("Ask");
    await see(page.locator("[name=collection] :checked"), TITLE);
  });

  it("plans a report, takes an edit, shows its sections, opens a cell and exports it", async () => {
    const calls = provider.calls.length;
    await visit("Report");
    await see(main(), "Plan an outline");
    await page.getByLabel("Question").fill("Compare the leases.");
    await press("Plan an outline");
    const editor = page.getByLabel("Outline");
    await expect.poll(() => editor.inputValue(), { timeout: 60_000 }).toContain("## Parking");
    expect(provider.calls).toHaveLength(calls + 1);
    const planned = await editor.inputValue();
    await photograph("report-outline");

    await editor.fill(`${planned}### Roof`);
    await press("Write the report");
    await see(page.getByRole("alert"), /Line \d+ is neither/);
    await editor.fill(`${planned}\n## Roof\n\n- ${ROOF}\n`);
    await press("Write the report");
    await see(region("Terms"), /dock\.md, Rent\s+Answered/);
    await see(region("Roof"), /Running/);
    await photograph("report-progress");
    gates.roof.open();

    await page
      .getByRole("cell")
      .getByRole("link", { name: rentOf("south") })
      .click();
    await see(page.locator(".pane mark"), rentOf("south"));
    await page.getByRole("link", { name: DEAREST }).click();
    await see(page.locator(".premises"), /900 euros.*650 euros.*1250 euros/s);
    await see(page.locator(".page-head"), TITLE);
    await photograph("report-result");
    expect(questionOf(provider.calls.findLast(({ request }) => request.tools).request)).toBe(
      "Compare the leases.",
    );

    await press("Español");
    await see(region("Lo que no se encontró"), `${ROOF} — No consta en los documentos.`);
    await press("Exportar");
    const [download] = await Promise.all([page.waitForEvent("download"), press("Descargar")]);
    const word = unzipSync(readFileSync(await download.path()));
    expect(strFromU8(word["word/document.xml"])).toMatch(/Resumen.*<w:tbl>/);
    await press("English");
  });
});
