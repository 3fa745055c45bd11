/* oxlint-disable vitest/expect-expect -- `see` is an assertion, which waits for its text. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "csv-parse/sync";
import { describe, expect, it } from "vitest";
import { readQuestionnaire } from "#checklists";
import { cotejo } from "../../../test/support/command.ts";
import { INVOICES, MARKUP, VISITORS } from "../scene.ts";
import {
  choose,
  confirm,
  dialog,
  dismiss,
  env,
  exported,
  folder,
  idInAddress,
  main,
  page,
  press,
  provider,
  region,
  see,
  visit,
} from "../visit.ts";

async function openRow(name) {
  await page.getByRole("button", { name }).click();
  await page.getByRole("link", { name: "See the run" }).click();
}

describe("a checklist", () => {
  it("runs a checklist as one batch", async () => {
    await visit("Ask");
    await choose("Upload a checklist", "headless.csv");
    await see(page.getByRole("alert"), 'no column headed "question"');

    await choose("Upload a checklist", "checklist.xlsx");
    await see(dialog(), "can spend at most");
    await dialog().getByRole("radio", { name: "Extractive" }).check();
    await see(dialog(), "It costs nothing. It finds the quotes");
    await press("Ask 3 questions");
    await see(main(), "3 questions ·");
    await page.reload();

    const rows = page.getByRole("list", { name: "Runs" });
    await see(rows, /A1.*seven years.*Answered.*=1\+1.*at reception.*Answered.*A3.*No evidence/s);
    await see(rows, MARKUP);
    expect(provider.calls).toEqual([]);

    await visit("Ask");
    await see(main(), /Recent runs.*checklist\.xlsx.*Check what a model wrote/s);
    await page.getByRole("link", { name: "checklist.xlsx" }).click();
  });

  it("highlights a sentence's quote in its source, by mouse and by keyboard", async () => {
    const evidence = page.getByRole("complementary", { name: "Evidence" });
    await openRow("Where do visitors");
    await region("Answer").getByRole("link", { name: VISITORS }).click();
    await expect.poll(() => evidence.locator("mark").innerText()).toBe(VISITORS);
    await see(evidence, `${MARKUP}.txt`);
    await see(region("Gaps"), "scan.pdf");

    await page.getByRole("link", { name: "checklist.xlsx" }).click();
    await openRow("How long are invoices");
    await region("Answer").getByRole("link", { name: INVOICES }).press("Enter");
    await see(evidence.locator("mark"), INVOICES);
    // The page is drawn anew once its sentence is selected.
    await page.locator(".pane.chosen .box").first().waitFor();
    expect(await evidence.getByRole("spinbutton", { name: "Page" }).inputValue()).toBe("2");
    await press("Previous");
    await see(evidence.getByRole("document"), "Records policy");
    await press("Back to the quote");
    await see(evidence.locator("mark"), INVOICES);
    await press("Previous");
    await see(evidence.getByRole("document"), "Records policy");
    await region("Answer").getByRole("link", { name: INVOICES }).click();
    await see(evidence.locator("mark"), INVOICES);
  });

  it("overrules a finding, under the token's name", async () => {
    await press("Overrule");
    await dialog().getByLabel("Reason").fill(`That policy was withdrawn. ${MARKUP}`);
    await confirm("Record the verdict");
    await see(region("Left out"), /seven years.*withdrawn.*By operator.*Unsupported/s);
    await see(region("Answer"), "do not answer this question");
    await see(page.locator(".pane.chosen"), /Unsupported.*seven years/s);
    await page.getByText("Audit trail").click();
    await see(main(), "supported to unsupported");
  });

  it("exports the checklist, with text as text", async () => {
    await page.getByRole("link", { name: "checklist.xlsx" }).click();
    await see(region("Selected row"), "How long are invoices");
    const csv = readFileSync(await exported("Spreadsheet"), "utf8");
    expect(parse(csv, { bom: true, columns: true })).toMatchObject([
      { Ref: "A1", "Left out": expect.stringContaining("withdrawn") },
      { Ref: "'=1+1", Answer: `${VISITORS} [1]` },
      { Ref: "A3", Status: "No evidence" },
    ]);
    const batch = idInAddress();
    expect(
      (await cotejo(["runs", "export", "--batch", batch, "--format", "csv"], env)).stdout,
    ).toBe(csv);
    expect(readFileSync(await exported("Markdown"), "utf8")).toMatch(/&lt;script&gt;.*\[\^2\]/);

    const report = await page.context().newPage();
    await report.goto(pathToFileURL(await exported("Web page")).href);
    await see(report.locator("body"), VISITORS);
    expect(await report.locator("img, script").count()).toBe(0);
    if (process.env.SCREENSHOTS)
      await report.screenshot({
        path: join(process.env.SCREENSHOTS, "report.png"),
        fullPage: true,
      });
    await report.close();
  });

  it("gives a bundle that verifies with no server, until one character changes", async () => {
    const path = await exported("Evidence bundle");
    const altered = join(folder, "altered.json");
    writeFileSync(altered, readFileSync(path, "utf8").replace("Records policy", "Records police"));
    const offline = { COTEJO_HOME: join(folder, "nowhere") };
    const [good, bad] = await Promise.all(
      [path, altered].map((file) => cotejo(["verify", file], offline)),
    );
    expect(good).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Verified: .* 2 sources, in 3 runs/),
    });
    expect(bad).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("retention.pdf has changed"),
    });
  });

  it("reviews rows by keyboard, keeps its place, and gives the workbook back", async () => {
    const [rows, selected] = [page.getByRole("list", { name: "Runs" }), region("Selected row")];
    const batch = idInAddress();
    await see(selected, /A1/);
    await page.keyboard.press("j");
    await see(selected.locator("mark"), VISITORS);
    await page.keyboard.press("a");
    await see(selected, "helicopter");
    await page.keyboard.press("e");
    await dialog().waitFor();
    await page.keyboard.type("Grey");
    await cotejo(["review", "edit", `${batch}-00003`, "--answer", "Red", "--by", "bo"], env);
    await page.keyboard.press("Enter");
    await see(dialog(), 'bo answered "Red"');
    await dismiss();
    await see(selected, /Red.*Answered by bo/s);
    await page.keyboard.press("e");
    await dialog().waitFor();
    await page.keyboard.type("Grey\n");
    await dialog().waitFor({ state: "detached" });
    await see(rows, /Accepted.*Grey.*Own answer/s);

    await page.getByRole("button", { name: "Approved 2" }).click();
    await visit("Runs");
    await see(main(), "3 of 3 questions");
    expect(await page.getByRole("link", { name: "helicopter" }).count()).toBe(0);
    await page.getByRole("link", { name: "checklist.xlsx" }).click();
    await see(selected, "helicopter");
    expect(await rows.getByRole("listitem").count()).toBe(2);

    await press("Filled file");
    await see(dialog(), "With quotes but no answer: 1 row.");
    const [file] = await Promise.all([page.waitForEvent("download"), press("Download")]);
    const { questions } = readQuestionnaire(readFileSync(await file.path()), "filled.xlsx");
    expect(questions[2].typed).toMatchObject({
      answer: "Grey",
      comment: expect.stringContaining("Answered by operator"),
    });
  });
});
