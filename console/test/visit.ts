// The one stack and browser that all steps share, and what a step does with them.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { API_KEY, startMessagesApi } from "../../test/fakes/messages-api.ts";
import { folderWith, launch } from "../../test/support/command.ts";
import { launchChromium } from "./chromium.ts";
import { filesOfVisit, gates, script } from "./scene.ts";

const PATIENCE_MS = 60_000;

export let provider, urls, env, folder, browser, page;
let up;
const complaints = [];

beforeAll(async () => {
  folder = folderWith(await filesOfVisit());
  provider = await startMessagesApi(script);
  env = {
    COTEJO_HOME: join(folder, "home"),
    ANTHROPIC_BASE_URL: provider.url,
    ANTHROPIC_API_KEY: API_KEY,
  };
  up = launch(["up", "--json"], env);
  [urls, browser] = await Promise.all([up.ready(), launchChromium()]);
  const context = await browser.newContext({
    locale: "en-GB",
    viewport: { width: 1280, height: 800 },
  });
  context.setDefaultTimeout(PATIENCE_MS);
  context.on("weberror", (error) => complaints.push(error.error().stack));
  context.on(
    "console",
    (message) => /Content Security Policy/.test(message.text()) && complaints.push(message.text()),
  );
  context.on("request", (request) => {
    const { protocol, host } = new URL(request.url());
    if (protocol !== "file:" && host !== new URL(urls.console).host) complaints.push(request.url());
  });
  page = await context.newPage();
});

/** No markup ran or became an element, nothing broke the policy, and no other host was called. */
async function expectNoHarm() {
  expect(await page.evaluate("window.ran")).toBeUndefined();
  expect(await page.locator("main img, main script").count()).toBe(0);
  expect(complaints).toEqual([]);
}

afterEach(async ({ task }) => {
  await photograph(
    task.result?.state === "fail" ? "failure" : task.name.split(" ").slice(0, 3).join("-"),
  );
  await expectNoHarm();
});

afterAll(async () => {
  for (const { open } of Object.values(gates)) open();
  await Promise.all([browser?.close(), up?.stop()]);
  provider?.close();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

export async function photograph(name) {
  const { SCREENSHOTS } = process.env;
  if (SCREENSHOTS)
    await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`), fullPage: true });
}

export const press = (name, within = page) =>
  within.getByRole("button", { name, exact: true }).click();
export const visit = (name) =>
  page.getByRole("navigation").getByRole("link", { name, exact: true }).click();
export const dialog = () => page.getByRole("dialog");
export const see = (locator, text) =>
  expect
    .poll(async () => (await locator.allInnerTexts()).join("\n"), { timeout: PATIENCE_MS })
    .toMatch(text);
export const region = (name) => page.getByRole("region", { name, exact: true });
export const main = () => page.locator("main");

export async function choose(button, ...paths) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(button)]);
  await chooser.setFiles(paths.map((path) => join(folder, path)));
}

/** A dialog closes once its page shows what it did. Until then, the page is out of reach. */
export async function confirm(button) {
  await press(button, dialog());
  await dialog().waitFor({ state: "detached" });
}

export async function exported(format) {
  await press("Export");
  await dialog().getByRole("radio", { name: format }).check();
  const [download] = await Promise.all([page.waitForEvent("download"), press("Download")]);
  const path = join(folder, download.suggestedFilename());
  await download.saveAs(path);
  await dialog().waitFor({ state: "detached" });
  return path;
}

export async function decide(decision) {
  await press(decision);
  await dialog().getByLabel("Reason").fill("I have looked at it.");
  await confirm(decision);
}

export async function ask(question, options = {}) {
  await visit("Ask");
  await see(main(), /Agent mode.*can spend at most/);
  await page.getByText("Options").click();
  for (const [label, value] of Object.entries(options)) {
    const field = page.getByLabel(label, { exact: label === "Collection" });
    await (typeof value === "number" ? field.fill(String(value)) : field.selectOption(value));
  }
  await page.getByRole("textbox", { name: "Question" }).fill(question);
  await page.keyboard.press("Enter");
}

/** Goes on in a browser with other settings. */
export async function openPage(settings) {
  page = await browser.newPage(settings);
}

/** Calls the API behind the page's back, with its token. */
export async function call(method, path, body) {
  const { origin, password } = new URL(urls.http);
  const response = await fetch(`${origin}/v1/${path}`, {
    method,
    headers: { authorization: `Bearer ${password}`, "content-type": "application/json" },
    ...(body && { body: JSON.stringify(body) }),
  });
  const reply = await response.json();
  expect(reply).not.toHaveProperty("detail");
  return reply;
}

export const idInAddress = () => /(?:runs|checklists)\/([\w-]+)/.exec(page.url())[1];

/** Closes the dialog, whose `close` event comes a task later. */
export async function dismiss() {
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
}
