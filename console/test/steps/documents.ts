/* oxlint-disable vitest/expect-expect -- `see` is an assertion, which waits for its text. */
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { INVOICES, VISITORS } from "../scene.ts";
import {
  ask,
  browser,
  call,
  choose,
  confirm,
  dialog,
  dismiss,
  folder,
  main,
  page,
  photograph,
  press,
  region,
  see,
  visit,
} from "../visit.ts";

const listed = (text) => region("Library").getByRole("listitem").filter({ hasText: text });

/** The share of dark pixels that the drawn page has under a mark. */
const inkUnder = (mark) =>
  mark.evaluate(({ offsetLeft, offsetTop, offsetWidth, offsetHeight, offsetParent }) => {
    const canvas = offsetParent.querySelector("canvas");
    const scaled = [offsetLeft, offsetTop, offsetWidth, offsetHeight].map(
      (length) => (length * canvas.width) / canvas.clientWidth,
    );
    const { data } = canvas.getContext("2d").getImageData(...scaled);
    return data.filter((value, at) => at % 4 === 0 && value < 128).length / (data.length / 4);
  });

describe("documents", () => {
  it("keeps namesakes in two collections, replaces one, and takes it out of its collection", async () => {
    await visit("Documents");
    const collection = page.getByRole("textbox", { name: /collection/i });
    for (const name of ["north", "south"]) {
      await collection.fill(name);
      await choose("Choose files", `${name}/lease.md`);
      await see(listed("lease.md"), name);
    }
    await collection.fill("");
    expect(await listed("lease.md").count()).toBe(2);

    const south = listed("[south]");
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser"),
      press("Replace", south),
    ]);
    await chooser.setFiles(join(folder, "renewed.md"));
    await see(main(), "Replaced: 1.");
    await press("[south]/lease.md");
    await see(dialog(), "five years");
    await dismiss();

    await press("Remove from the collection south");
    await confirm("Remove from this collection");
    expect(await south.locator(".tag").count()).toBe(0);
    await press("lease.md");
    await see(dialog(), "two years");
    await dismiss();
  });

  it("asks whether a file that is picked alone is a new version", async () => {
    await choose("Choose files", "flights.md");
    await see(main(), "Is flights.md a new version, or another document?");
    await photograph("doubt");
    await press("Replace policies/travel/flights.md");
    await see(main(), "Replaced: 1.");
    expect(await listed("flights.md").count()).toBe(1);
    await press("travel/flights.md");
    await see(dialog(), "900 euros");
    await dismiss();
  });

  it("marks a run whose source has changed, and shows what it now says", async () => {
    await ask("Which flights need a director?", { Mode: "extractive" });
    await see(region("Answer"), "900 euros");
    const text = "Flights over 700 euros need a director.";
    await call("POST", "documents", {
      files: [{ name: "flights.md", replaces: "travel/flights.md", text }],
    });
    await visit("Runs");
    const listing = page.getByRole("listitem").filter({ hasText: "Which flights" });
    await see(listing, "Source changed");
    await listing.getByRole("link").click();
    await see(main(), /Changed since this answer.*It now says:\s+Flights over 700/s);
  });

  it("draws a PDF's page, and marks the cell that answers", async () => {
    await visit("Documents");
    await choose("Choose files", "moorings.pdf");
    await see(region("Library"), "moorings.pdf");
    await ask("What is the winter price for a sloop?", { Mode: "extractive" });
    await region("Answer").getByRole("link", { name: /95/ }).first().click();
    await see(page.locator(".setting"), /Row\s+Sloop\s+Column\s+Winter\s+Cell\s+95/);
    expect(await inkUnder(page.locator(".chosen .box.cell"))).toBeGreaterThan(0.05);
    await photograph("cell");
    await press("Show text");
    await see(page.locator("mark"), "Winter: 95");
  });

  it("marks a quote on a scan, and says that it was read by OCR", async () => {
    const sheet = await browser.newPage({ viewport: { width: 900, height: 400 } });
    await sheet.setContent(
      '<body style="font: 28px sans-serif; margin: 60px"><p>Welcome to the island.<p>The ferry leaves at noon on Sundays.',
    );
    await sheet.screenshot({ path: join(folder, "notice.png") });
    await sheet.close();
    await visit("Documents");
    await choose("Choose files", "notice.png");
    await see(region("Library"), "notice.png");
    await ask("When does the ferry leave on Sundays?", { Mode: "extractive" });
    await region("Answer").getByRole("link", { name: /noon/ }).click();
    await see(main(), "by OCR");
    expect(await inkUnder(page.locator(".chosen .box").first())).toBeGreaterThan(0.05);
  });

  it("checks a pasted text, and marks each sentence beside its evidence", async () => {
    await visit("Check");
    const text = `😀 Here is a summary in 20 words:\n\n- ${INVOICES}\n- ${VISITORS}\n- Parking costs 9 euros a day.`;
    await page.getByLabel("Text to check").fill(text);
    await press("Check");
    await see(main(), "Paste a source, or choose a document.");
    await page.getByLabel("Paste a source").fill(`Parking costs 4 euros a day. ${VISITORS}`);
    await page.getByLabel(/retention\.pdf/).check();
    await page.getByLabel("Send no text to the judge").check();
    await photograph("check-form");
    await press("Check");
    await see(main(), "2 of 3 claims passed.");
    expect(await page.locator(".checked").textContent()).toBe(text);
    await see(page.locator(".judged.bad .fault"), /^9 euros$/);
    await see(page.locator(".pane"), "Parking costs 4 euros a day.");
    await photograph("check-failed");
    await page.locator(".judged.good").first().click();
    await see(page.locator(".pane"), "retention.pdf");
    await press("Edit the text");
    expect(await page.getByLabel("Text to check").inputValue()).toBe(text);
  });
});
