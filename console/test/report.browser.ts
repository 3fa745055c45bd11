// A report, from its question to its Word file.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { expect, it, onTestFinished } from "vitest";
import { API_KEY, startMessagesApi } from "../../test/fakes/messages-api.ts";
import { DEAREST, documents, rentOf, scriptWith } from "../../test/fakes/leases.ts";
import { questionOf } from "../../test/fakes/scripts.ts";
import { cotejo, launch } from "../../test/support/command.ts";
import { scratch } from "../../test/support/system.ts";
import { launchChromium } from "./chromium.ts";

const ADDED = "Who repairs the roof?";

it("plans a report, takes an edit, shows its sections, opens a cell and exports it", async () => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const script = scriptWith();
  const provider = await startMessagesApi(async (request) => {
    if (questionOf(request) === ADDED) await released;
    return script(request);
  });
  const folder = scratch(documents);
  const env = {
    COTEJO_HOME: scratch(),
    COTEJO_LOCAL_MODELS: "off",
    ANTHROPIC_BASE_URL: provider.url,
    ANTHROPIC_API_KEY: API_KEY,
  };
  const up = launch(["up", "--json"], env);
  const [urls, browser] = await Promise.all([up.ready(), launchChromium()]);
  onTestFinished(async () => {
    release();
    await Promise.all([browser.close(), up.stop()]);
    provider.close();
  });
  await cotejo(["docs", "add", folder], env);
  const page = await browser.newPage({ locale: "en-GB", viewport: { width: 1280, height: 800 } });
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const region = (name) => page.getByRole("region", { name, exact: true });
  const see = (locator, text) =>
    expect.poll(() => locator.innerText(), { timeout: 60_000 }).toMatch(text);
  const photograph = (name) =>
    process.env.SCREENSHOTS &&
    page.screenshot({ path: join(process.env.SCREENSHOTS, `report-${name}.png`), fullPage: true });

  await page.goto(urls.console);
  await page.getByRole("link", { name: "Report", exact: true }).click();
  await page.getByLabel("Question").fill("Compare the leases.");
  await press("Plan an outline");
  const editor = page.getByLabel("Outline");
  await expect.poll(() => editor.inputValue(), { timeout: 60_000 }).toContain("## Parking");
  expect(provider.calls).toHaveLength(1);
  const planned = await editor.inputValue();
  await photograph("outline");

  await editor.fill(`${planned}### Roof`);
  await press("Write the report");
  await see(page.getByRole("alert"), /Line \d+ is neither/);
  await editor.fill(`${planned}\n## Roof\n\n- ${ADDED}\n`);
  await press("Write the report");
  await see(region("Terms"), /dock\.md, Rent\s+Answered/);
  await see(region("Roof"), /Running/);
  await photograph("progress");
  release();

  await page
    .getByRole("cell")
    .getByRole("link", { name: rentOf("south") })
    .click();
  await see(page.locator(".pane mark"), rentOf("south"));
  await page.getByRole("link", { name: DEAREST }).click();
  await see(page.locator(".premises"), /900 euros.*650 euros.*1250 euros/s);
  await photograph("result");
  expect(questionOf(provider.calls.findLast(({ request }) => request.tools).request)).toBe(
    "Compare the leases.",
  );

  await press("Español");
  await see(region("Lo que no se encontró"), ADDED);
  await press("Exportar");
  const [download] = await Promise.all([page.waitForEvent("download"), press("Descargar")]);
  const word = unzipSync(readFileSync(await download.path()));
  expect(strFromU8(word["word/document.xml"])).toMatch(/Resumen.*<w:tbl>/);
});
