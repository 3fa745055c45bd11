/* oxlint-disable vitest/expect-expect -- `see` is an assertion, which waits for its text. */
import { describe, expect, it } from "vitest";
import { MARKUP, VISITORS } from "../scene.ts";
import {
  call,
  choose,
  confirm,
  dialog,
  dismiss,
  main,
  page,
  photograph,
  press,
  region,
  see,
  urls,
  visit,
} from "../visit.ts";

describe("a first visit", () => {
  it("refuses a wrong token, and signs in by the link of `up`", async () => {
    const response = await page.goto(new URL(urls.console).origin);
    expect(response.headers()["content-security-policy"]).toMatch(
      /^(?!.*unsafe)default-src 'none'/,
    );
    await page.getByLabel("Access token").fill("wrong");
    await press("Sign in");
    await see(page.getByRole("alert"), "That token is wrong");
    await photograph("sign-in");

    await page.goto(urls.console);
    await see(main(), "Fill a questionnaire");
    expect(page.url()).not.toContain("token");

    const other = await page.context().newPage();
    await other.goto(`${new URL(urls.console).origin}/#token=wrong`);
    await see(other.getByRole("main"), /still signed in.*Fill a questionnaire/s);
    await other.getByRole("button", { name: "Sign out" }).click();
    await see(main(), "Access token");
    await other.close();
    await page.goto(urls.console);
    await see(main(), "Fill a questionnaire");
  });

  it("offers the samples, and forgets a filter along with the last file", async () => {
    // Reading the scan and the PDF would take seconds, and other steps do that.
    await page.route("**/samples.json", async (route) => {
      const json = await (await route.fetch()).json();
      const documents = json.documents.filter(([name]) => name.endsWith(".md"));
      await route.fulfill({ json: { ...json, documents } });
    });
    await press("Fill the sample questionnaire");
    await see(dialog(), /questionnaire\.xlsx.*Ask \d+ questions/s);
    await dismiss();
    await see(main(), /Read (\d+) of \1 files in full/);
    await photograph("samples");
    await visit("Report");
    await press("Use the sample outline");
    await expect
      .poll(() => page.getByLabel("Outline").inputValue(), { timeout: 60_000 })
      .toContain("## Backups");
    await visit("Check");
    await press("Use the sample text");
    await page.getByRole("checkbox", { name: /\.md/, checked: true }).first().waitFor();
    expect(await page.getByLabel("Text to check").inputValue()).not.toBe("");

    await page.unroute("**/samples.json");

    const [last, ...others] = (await call("GET", "documents")).files;
    for (const { origin } of others) await call("DELETE", `documents?source=${origin}`);
    await visit("Documents");
    await see(region("Library"), "1 file in the library");
    await page.getByRole("searchbox").fill(last.source);
    await press("Remove");
    await confirm("Remove");
    await see(main(), "Add the sample documents");
  });

  it("uploads a folder, and says what it could not read", async () => {
    await choose("Choose a folder", "policies");
    await see(
      main(),
      /Read 3 of 4 files in full. Left out 2 hidden.*scan\.pdf.*no text that OCR.*Not read/s,
    );
    await see(region("Library"), "travel/flights.md");
    await press(`${MARKUP}.txt`);
    await see(dialog(), VISITORS);
    await dismiss();
  });
});
