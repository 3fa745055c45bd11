// One analyst's visit, in order: each test goes on from the page that the last one left.
/* oxlint-disable vitest/expect-expect -- `see` is an assertion, which waits for its text. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "csv-parse/sync";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { readQuestionnaire } from "#checklists";
import { API_KEY, startMessagesApi } from "../../test/fakes/messages-api.ts";
import {
  finding,
  isJudge,
  questionOf,
  submit,
  textOf,
  turnOf,
  use,
  verdicts,
} from "../../test/fakes/scripts.ts";
import { cotejo, folderWith, launch } from "../../test/support/command.ts";
import { pdfOf, xlsxOf } from "../../test/support/documents.ts";
import { launchChromium } from "./chromium.ts";

const MARKUP = "<img src=x onerror=window.ran=1>";
const SCRIPT = "<script>window.ran=1</script>";
const INVOICES = "Invoices are kept for seven years.";
const VISITORS = `Visitors sign the book ${SCRIPT} at reception.`;
const CHECKLIST = [
  ["id", "question"],
  ["A1", "How long are invoices kept?"],
  ["=1+1", `Where do visitors sign the book? ${MARKUP.replace("<", "&lt;")}`],
  ["A3", "What colour is the moon's helicopter?"],
];
const MOORINGS = [
  ["Berth", "Summer", "Winter"],
  ["Dinghy", "120", "45"],
  ["Sloop", "310", "95"],
  ["Ketch", "480", "160"],
];
const LIVE = "For how long are invoices kept, exactly?";
const ENDLESS = "Which invoices are kept the longest?";

const PLANNED = "What do we keep, and who signs?";
const STEPS = ["What period applies to invoices?", "Who signs the book?"];

const gate = () => {
  let open;
  return { opened: new Promise((resolve) => (open = resolve)), open };
};
const revision = gate();

async function script(request) {
  if (isJudge(request)) return verdicts(request);
  if (request.tools?.[0]?.name === "submit_plan") {
    return use("submit_plan", {
      steps: STEPS.map((question) => ({ question, reason: "Asked." })),
      more: false,
    });
  }
  const turn = turnOf(request);
  if (questionOf(request) === PLANNED) return submit([]);
  if (questionOf(request) === STEPS[1]) return use("calculate", { expression: `${turn} + 100` });
  if (questionOf(request) === ENDLESS)
    return use("search", { query: ["visitors", "flights", "invoices"][turn % 3] });
  const passage = /<passage id="(p\d+)">(?:(?!<\/passage>)[^])*seven years/.exec(
    textOf(request.messages[0]),
  )?.[1];
  const right = finding(INVOICES, INVOICES, passage);
  if (questionOf(request) === STEPS[0]) return submit([right]);
  if (turn === 0)
    return submit([right, finding("Invoices are kept for 9 years.", INVOICES, passage)]);
  await revision.opened;
  const { content } = submit([right]);
  return {
    content: [{ type: "text", text: `Thinking it over ${MARKUP}` }, ...content],
    paceMs: 60,
  };
}

let provider, up, urls, env, folder, browser, page;
const complaints = [];

beforeAll(async () => {
  folder = folderWith({
    "policies/retention.pdf": await pdfOf([
      ["Records policy"],
      ["Contracts are archived.", INVOICES],
    ]),
    [`policies/${MARKUP}.txt`]: `😀 Welcome.\n\n${VISITORS}\n`,
    "policies/travel/flights.md": "# Travel\n\nFlights over 1,200 euros need a director.\n",
    "policies/scan.pdf": await pdfOf([["picture"]]),
    "policies/.gitignore": "*.log\n",
    "policies/debug.log": "Invoices are kept for ever.",
    "checklist.xlsx": xlsxOf({ Audit: CHECKLIST }),
    "receipts-2019.md": "Receipts are stored for three months.",
    "receipts-2025.md": "Receipts are stored for six months.",
    "north/lease.md": "The lease runs for two years.",
    "south/lease.md": "The lease runs for nine years.",
    "flights.md": "Flights over 900 euros need a director.",
    "renewed.md": "The lease runs for five years.",
    "moorings.pdf": await pdfOf([
      MOORINGS.flatMap((row, y) => row.map((text, x) => [text, 60 + 130 * x, 700 - 18 * y])),
    ]),
    "headless.csv": "a,b\n1,2\n",
    "home/policy.json": JSON.stringify({
      defaults: { run: { cycles: 2 } },
      tools: { calculate: { approval: true } },
    }),
  });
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
  context.setDefaultTimeout(60_000);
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
  revision.open();
  await Promise.all([browser?.close(), up?.stop()]);
  provider?.close();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

async function photograph(name) {
  const { SCREENSHOTS } = process.env;
  if (SCREENSHOTS)
    await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`), fullPage: true });
}

const press = (name, within = page) => within.getByRole("button", { name, exact: true }).click();
const visit = (name) =>
  page.getByRole("navigation").getByRole("link", { name, exact: true }).click();
const dialog = () => page.getByRole("dialog");
const see = (locator, text) =>
  expect
    .poll(async () => (await locator.allInnerTexts()).join("\n"), { timeout: 60_000 })
    .toMatch(text);
const region = (name) => page.getByRole("region", { name, exact: true });
const main = () => page.locator("main");

async function choose(button, ...paths) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(button)]);
  await chooser.setFiles(paths.map((path) => join(folder, path)));
}

async function exported(format) {
  await press("Export");
  await dialog().getByRole("radio", { name: format }).check();
  const [download] = await Promise.all([page.waitForEvent("download"), press("Download")]);
  const path = join(folder, download.suggestedFilename());
  await download.saveAs(path);
  return path;
}

async function decide(decision) {
  await press(decision);
  await dialog().getByLabel("Reason").fill("I have looked at it.");
  await press(decision, dialog());
}

async function ask(question, options = {}) {
  await visit("Ask");
  await see(main(), /Agent mode.*can spend at most/);
  await page.getByText("Options").click();
  for (const [label, value] of Object.entries(options))
    await page.getByLabel(label).selectOption(value);
  await page.getByRole("textbox", { name: "Question" }).fill(question);
  await page.keyboard.press("Enter");
}

it("refuses a wrong token, and signs in by the link of `up`", async () => {
  const response = await page.goto(new URL(urls.console).origin);
  expect(response.headers()["content-security-policy"]).toMatch(/^(?!.*unsafe)default-src 'none'/);
  await page.getByLabel("Access token").fill("wrong");
  await press("Sign in");
  await see(page.getByRole("alert"), "That token is wrong");
  await photograph("sign-in");

  await page.goto(urls.console);
  await see(main(), "No runs yet");
  expect(page.url()).not.toContain("token");

  const other = await page.context().newPage();
  await other.goto(`${new URL(urls.console).origin}/#token=wrong`);
  await see(other.getByRole("main"), /still signed in.*No runs yet/s);
  await other.getByRole("button", { name: "Sign out" }).click();
  await see(main(), "Access token");
  await other.close();
  await page.goto(urls.console);
  await see(main(), "No runs yet");
});

it("uploads a folder, and says what it could not read", async () => {
  await choose("Choose a folder", "policies");
  await see(
    main(),
    /Read 3 of 4 files in full. Left out 2 hidden.*scan\.pdf.*no text that OCR.*Not read/s,
  );
  await visit("Documents");
  await see(region("Library"), "travel/flights.md");
  await press(`${MARKUP}.txt`);
  await see(dialog(), VISITORS);
  await page.keyboard.press("Escape");
});

it("runs a checklist as one batch", async () => {
  await visit("Ask");
  await page.getByText("Options").click();
  await page.getByLabel("Mode").selectOption("extractive");
  await choose("Upload a checklist", "headless.csv");
  await see(page.getByRole("alert"), 'no column headed "question"');

  await choose("Upload a checklist", "checklist.xlsx");
  await see(dialog(), "It costs nothing.");
  await press("Ask 3 questions");
  await see(main(), "3 questions ·");
  await page.reload();

  const rows = page.getByRole("list", { name: "Runs" });
  await see(rows, /A1.*seven years.*Answered.*=1\+1.*at reception.*Answered.*A3.*No evidence/s);
  await see(rows, MARKUP);
  expect(provider.calls).toEqual([]);
});

async function openRow(name) {
  await page.getByRole("button", { name }).click();
  await page.getByRole("link", { name: "See the run" }).click();
}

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
  expect(await evidence.getByRole("spinbutton", { name: "Page" }).inputValue()).toBe("2");
  await press("Previous");
  await see(evidence.getByRole("document"), "Records policy");
  await press("Back to the quote");
  await see(evidence.locator("mark"), INVOICES);
});

it("overrules a finding, under the token's name", async () => {
  await press("Overrule");
  await dialog().getByLabel("Reason").fill(`That policy was withdrawn. ${MARKUP}`);
  await press("Record the verdict");
  await see(region("Left out"), /seven years.*withdrawn.*By operator.*Unsupported/s);
  await see(region("Answer"), "do not answer this question");
  await page.getByText("Audit trail").click();
  await see(main(), "supported to unsupported");
});

it("exports the checklist, with text as text", async () => {
  await page.getByRole("link", { name: "checklist.xlsx" }).click();
  const csv = readFileSync(await exported("Spreadsheet"), "utf8");
  expect(parse(csv, { bom: true, columns: true })).toMatchObject([
    { Ref: "A1", "Left out": expect.stringContaining("withdrawn") },
    { Ref: "'=1+1", Answer: `${VISITORS} [1]` },
    { Ref: "A3", Status: "No evidence" },
  ]);
  const batch = /checklists\/(\w+)/.exec(page.url())[1];
  expect((await cotejo(["runs", "export", "--batch", batch, "--format", "csv"], env)).stdout).toBe(
    csv,
  );
  expect(readFileSync(await exported("Markdown"), "utf8")).toMatch(/&lt;script&gt;.*\[\^2\]/);

  const report = await page.context().newPage();
  await report.goto(pathToFileURL(await exported("Web page")).href);
  await see(report.locator("body"), VISITORS);
  expect(await report.locator("img, script").count()).toBe(0);
  if (process.env.SCREENSHOTS)
    await report.screenshot({ path: join(process.env.SCREENSHOTS, "report.png"), fullPage: true });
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
  const batch = /checklists\/(\w+)/.exec(page.url())[1];
  await see(selected, /A1/);
  await page.keyboard.press("j");
  await see(selected.locator("mark"), VISITORS);
  await page.keyboard.press("a");
  await see(selected, "helicopter");
  await page.keyboard.press("e");
  await page.keyboard.type("Grey");
  await cotejo(["review", "edit", `${batch}-00003`, "--answer", "Red", "--by", "bo"], env);
  await page.keyboard.press("Enter");
  await see(dialog(), 'bo answered "Red"');
  await page.keyboard.press("Escape");
  await see(selected, /Red.*Answered by bo/s);
  await page.keyboard.press("e");
  await page.keyboard.type("Grey\n");
  await see(rows, /Accepted.*Grey.*Own answer/s);

  await page.getByRole("button", { name: "Approved 2" }).click();
  await visit("Runs");
  expect(await page.getByRole("link", { name: "helicopter" }).count()).toBe(0);
  await page.getByRole("link", { name: "checklist.xlsx" }).click();
  await see(selected, "helicopter");
  expect(await rows.getByRole("listitem").count()).toBe(2);

  await press("Filled file");
  const [file] = await Promise.all([page.waitForEvent("download"), press("Download")]);
  const { questions } = readQuestionnaire(readFileSync(await file.path()), "filled.xlsx");
  expect(questions[2].typed).toMatchObject({
    answer: "Grey",
    comment: expect.stringContaining("Answered by operator"),
  });
});

it("shows a run live, and the same again after a reload", async () => {
  // The overrule binds later runs until it is lifted.
  const [{ batch }] = (await cotejo(["runs", "list", "--json"], env)).json;
  const lifted = ["--verdict", "supported", "--reason", "It is back."];
  await cotejo(["review", "overrule", `${batch}-00001`, "f1", ...lifted], env);
  await ask(LIVE);
  for (const again of [false, true]) {
    if (again) await page.reload();
    await see(region("Findings"), /seven years.*Supported.*9 years.*Contradicted/s);
    await see(region("Model and tool calls"), /search.*Done.*In flight/s);
    const spent = () => page.getByRole("meter").evaluate(({ value }) => value);
    await expect.poll(spent, { timeout: 10_000 }).toBeGreaterThan(0);
  }
  revision.open();
  await see(region("Unchecked draft"), "Thinking it over");
  await photograph("live");
  await see(region("Answer"), INVOICES);
  await see(region("Left out"), /9 years.*Contradicted/s);
  expect(await region("Unchecked draft").count()).toBe(0);
});

it("shows a plan live, and each call that a step needs approved", async () => {
  await ask(PLANNED, { Strategy: "plan" });
  await see(region("Plan"), /applies to invoices.*Answered.*Who signs.*Waiting for review/s);
  await see(region("Findings"), /seven years.*Supported/s);
  await photograph("plan");
  for (const [call, decision] of [
    ["0 + 100", "Approve"],
    ["1 + 100", "Reject"],
  ]) {
    await see(page.getByRole("status"), call);
    await decide(decision);
  }
  await see(region("Answer"), INVOICES);
  await see(region("Plan"), /Who signs.*Partly answered/s);
});

it("shows both sides of a conflict, with their dates", async () => {
  await visit("Documents");
  await choose("Choose files", "receipts-2019.md", "receipts-2025.md");
  await see(main(), "Read 2 of 2 files");
  await ask("How long are receipts stored?", { Mode: "extractive" });
  const sides = region("Sources disagree").getByRole("link");
  await see(sides, /2019\s+Receipts are stored for three/);
  await sides
    .filter({ hasText: /2025Receipts/ })
    .first()
    .click();
  await see(page.locator("mark"), "six months");
});

it("ends a paused run from the review queue", async () => {
  await ask(ENDLESS);
  await see(main(), "Waiting for review");
  await photograph("paused");
  await visit("Review");
  await see(main(), /Which invoices.*Cycle limit/s);
  await photograph("review");
  await decide("Reject");
  await see(main(), "No run is waiting");
});

it("searches, corrects and forgets a memory", async () => {
  const memory = (text) => page.getByRole("listitem").filter({ hasText: text });
  await visit("Memory");
  await press("Add a note");
  await dialog().getByRole("textbox").fill("The archive is in Lugo.");
  await press("Save");
  await see(main(), "Lugo");
  await photograph("memory");
  await page.getByRole("searchbox").fill("archive");
  await press("Search");
  await page.waitForURL(/q=archive/);
  await press("Correct", memory("Lugo"));
  await dialog().getByRole("textbox").fill("The archive is in Vigo.");
  await press("Save");
  await press("Forget", memory("Vigo").filter({ hasNot: dialog() }));
  await press("Forget", dialog());
  await see(main(), "Nothing matches");
});

it("charts the service levels once an outage is over, and sets the budget", async () => {
  await page.route("**/v1/stats?*", (route) => route.abort());
  await visit("Operations");
  await see(page.getByRole("alert"), "cannot be reached");
  await page.unroute("**/v1/stats?*");
  await see(page.getByRole("figure"), /Availability\s+100%.*Cost per answer\s+US\$0\.\d*[1-9]/s);
  await press("Change");
  await dialog().getByRole("spinbutton").fill("12");
  await press("Save");
  await see(region("Daily budget"), "of US$12.00");
  await see(region("Breakers"), "None has opened");
});

const listed = (text) => region("Library").getByRole("listitem").filter({ hasText: text });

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
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press("Replace", south)]);
  await chooser.setFiles(join(folder, "renewed.md"));
  await see(main(), "Replaced: 1.");
  await press("[south]/lease.md");
  await see(dialog(), "five years");
  await page.keyboard.press("Escape");

  await press("Remove from the collection south");
  await press("Remove from this collection");
  await south.locator(".tag").waitFor({ state: "detached" });
  await press("lease.md");
  await see(dialog(), "two years");
  await page.keyboard.press("Escape");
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
  await page.keyboard.press("Escape");
});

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

it("draws a PDF's page, and marks the cell that answers", async () => {
  await choose("Choose files", "moorings.pdf");
  await see(region("Library"), "moorings.pdf");
  await ask("What is the winter price for a sloop?", { Mode: "extractive" });
  await region("Answer").getByRole("link", { name: /95/ }).first().click();
  await see(page.locator(".setting"), /Row\s+Sloop\s+Column\s+Winter\s+Cell\s+95/);
  expect(await inkUnder(page.locator(".box.cell"))).toBeGreaterThan(0.05);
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
  expect(await inkUnder(page.locator(".box").first())).toBeGreaterThan(0.05);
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

it("follows a Spanish, dark and narrow browser, with no sideways scroll", async () => {
  page = await browser.newPage({
    locale: "es-ES",
    colorScheme: "dark",
    viewport: { width: 360, height: 740 },
  });
  await page.goto(urls.http);
  await see(main(), "Pregunta a tus documentos");
  expect(await page.evaluate("document.URL")).not.toContain("@");
  const overflow = () => page.evaluate("document.documentElement.scrollWidth - innerWidth");
  for (const [name, text] of [
    ["Preguntar", "Respondida"],
    ["Comprobar", "Pega una fuente"],
    ["Documentos", "No leído"],
    ["Memoria", "Comprobado"],
    ["Operaciones", "Disponibilidad"],
    ["Ejecuciones", LIVE],
  ]) {
    await visit(name);
    await see(main(), text);
    expect(await overflow()).toBe(0);
    await photograph(`narrow-${name}`);
  }
  await page.getByRole("link", { name: LIVE }).click();
  await region("Respuesta").getByRole("link", { name: INVOICES }).click();
  await see(page.locator("mark"), INVOICES);
  await photograph("narrow-quote");
  expect(await page.getByRole("button", { name: "Exportar" }).count()).toBe(0);
  await page.getByRole("button", { name: "Anterior" }).press("Enter");
  await page.keyboard.press("Escape");
  await page.locator("mark").waitFor({ state: "hidden" });
  expect(await page.evaluate("document.activeElement.textContent")).toBe(INVOICES);

  await press("English");
  await page.reload();
  await see(region("Answer"), INVOICES);
});
