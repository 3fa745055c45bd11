// Times the console in Chromium with many runs and a long source: `bench:console [RUNS] [PAGES]`.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { MongoClient } from "mongodb";
import { launchChromium } from "../../console/test/chromium.ts";
import { cotejo, folderWith, launch } from "../support/command.ts";
import { pdfOf } from "../support/documents.ts";

const [RUNS = 10_000, PAGES = 1_000] = process.argv.slice(2).map(Number);
const LINES_PER_PAGE = 36;
const TURNS = 15;
const QUOTE = "The lighthouse keeper is paid on Fridays.";

const line = (page, n) =>
  `Clause ${n} of section ${page} covers item${(page * 31 + n * 7) % 900}, as agreed between the client and the firm.`;
const pages = Array.from({ length: PAGES }, (_, page) =>
  Array.from({ length: LINES_PER_PAGE }, (_, n) => line(page, n)),
);
pages.at(-1)[LINES_PER_PAGE / 2] = QUOTE;
const folder = folderWith({ "long.pdf": await pdfOf(pages) });
const env = { COTEJO_HOME: join(folder, "home") };
const up = launch(["up", "--json"], env);
const browser = await launchChromium();

async function succeed(...args) {
  const { code, stderr } = await cotejo(args, env);
  if (code !== 0) throw new Error(stderr);
}

/** The list is filled with copies of one real run, a minute apart. */
async function copyRun(url) {
  const mongo = new MongoClient(url);
  const runs = mongo.db().collection("gatekeeper_runs");
  const real = await runs.findOne({ id: "real" });
  const copy = (n) => ({
    ...real,
    _id: `default:copy-${n}`,
    id: `copy-${n}`,
    request: { ...real.request, question: `Question number ${n}?` },
    acceptedAt: real.acceptedAt - n * 60_000,
    finishedAt: real.finishedAt - n * 60_000,
  });
  await runs.insertMany(Array.from({ length: RUNS - 1 }, (_, n) => copy(n + 1)));
  await mongo.close();
}

try {
  const urls = await up.ready();
  await succeed(
    "ask",
    "--id",
    "real",
    "--docs",
    join(folder, "long.pdf"),
    "When is the lighthouse keeper paid?",
  );
  await copyRun(urls.mongodb);

  const page = await browser.newPage({ locale: "en-US" });
  await page.addInitScript(`
    window.longest = 0;
    new PerformanceObserver((list) => {
      for (const { duration } of list.getEntries()) longest = Math.max(longest, duration);
    }).observe({ type: "longtask" });`);
  await page.goto(urls.console);
  await page.getByText("Recent runs").waitFor();

  /** From a script's start to the frame after the text appears, by the page's own clock. */
  const timed = (script, text) =>
    page.evaluate(`(async () => {
      const startedAt = performance.now();
      ${script};
      while (!document.querySelector("main").textContent.includes(${JSON.stringify(text)})) {
        if (performance.now() - startedAt > 60000) throw new Error("It never appeared.");
        await new Promise(requestAnimationFrame);
      }
      await new Promise(requestAnimationFrame);
      return Math.round(performance.now() - startedAt);
    })()`);
  const open = (path, text) => timed(`location.hash = "#/${path}"`, text);
  const click = (selector, text) => timed(`document.querySelector('${selector}').click()`, text);
  async function median(count, turn) {
    const times = [];
    for (let n = 1; n <= count; n++) times.push(await turn(n));
    return times.sort((a, b) => a - b)[Math.floor(count / 2)];
  }

  const figures = {
    runs: RUNS,
    pages: PAGES,
    firstPageOfRunsMs: await open("runs", "number 49?"),
    nextPageOfRunsMs: await median(Math.min(TURNS, RUNS / 50 - 1), (n) =>
      click("main nav a:last-child", `number ${n * 50 + 49}?`),
    ),
    lastPageOfRunsMs: await open(`runs?after=copy-${RUNS - 30}`, `number ${RUNS - 1}?`),
    operationsMs: await open("operations", "Availability"),
    quoteOnLastPageMs: await open("runs/real", line(PAGES - 1, 0)),
    turnOfPageMs: await median(Math.min(TURNS, PAGES - 1), (n) =>
      click(".turner button", line(PAGES - 1 - n, 0)),
    ),
    longestTaskMs: Math.round(await page.evaluate("longest")),
  };

  const bundle = join(folder, "bundle.json");
  await succeed("runs", "export", "real", "--output", bundle);
  const startedAt = performance.now();
  await succeed("verify", bundle);
  console.log(JSON.stringify({ ...figures, verifyMs: Math.round(performance.now() - startedAt) }));
} finally {
  await Promise.all([browser.close(), up.stop()]);
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
