/* oxlint-disable vitest/expect-expect -- `see` is an assertion, which waits for its text. */
import { describe, expect, it } from "vitest";
import { questionOf } from "../../../test/fakes/scripts.ts";
import { ENDLESS, gates, INVOICES, LIVE, PLANNED, STUCK } from "../scene.ts";
import {
  ask,
  call,
  choose,
  confirm,
  decide,
  dialog,
  dismiss,
  idInAddress,
  main,
  page,
  photograph,
  press,
  provider,
  region,
  see,
  visit,
} from "../visit.ts";

describe("a run", () => {
  it("shows a run live, and the same again after a reload", async () => {
    // The overrule binds later runs until it is lifted.
    const lifted = { finding: "f1", verdict: "supported", reason: "It is back." };
    await call("POST", `runs/${idInAddress()}-00001/overrule`, lifted);

    // The request arrives, and its reply does not.
    await page.route("**/v1/runs", (route) => route.fetch().then(() => route.abort()), {
      times: 1,
    });
    await ask(LIVE, { "Most for each question": 0.3 });
    await see(page.getByRole("alert"), "cannot be reached");
    await page.keyboard.press("Enter");
    await page.waitForURL(/runs\//);
    const { runs } = await call("GET", "runs");
    expect(runs.filter(({ question }) => question === LIVE)).toHaveLength(1);

    for (const again of [false, true]) {
      if (again) await page.reload();
      await see(region("Findings"), /seven years.*Supported.*9 years.*Contradicted/s);
      await see(region("Model and tool calls"), /search.*Done.*In flight/s);
      const spent = () => page.getByRole("meter").evaluate(({ value }) => value);
      await expect.poll(spent, { timeout: 10_000 }).toBeGreaterThan(0);
    }
    await photograph("live");
    // A draft may come and go between two looks, so the page keeps it.
    await page.evaluate(`new MutationObserver(() => {
      window.drafted = document.querySelector(".draft")?.textContent ?? window.drafted;
    }).observe(document.body, { subtree: true, childList: true, characterData: true })`);
    gates.revision.open();
    await see(region("Answer"), INVOICES);
    await see(region("Left out"), /9 years.*Contradicted/s);
    expect(await page.evaluate("window.drafted")).toMatch(/Unchecked draft.*Thinking it over/s);
    expect(await region("Unchecked draft").count()).toBe(0);
  });

  it("follows up under the same cap, and explains the cost of a stop", async () => {
    await see(main(), "at most US$0.30");
    const isAsked = () => provider.calls.some(({ request }) => questionOf(request) === STUCK);
    await page.getByLabel("Ask a follow-up question").fill(STUCK);
    await page.keyboard.press("Enter");
    await see(main(), "of US$0.30");
    await expect.poll(isAsked, { timeout: 60_000 }).toBe(true);
    await press("Stop");
    await see(dialog(), "charged at the most that it could cost");
    await confirm("Stop");
    await see(main(), /Cancelled.*of the cost is for calls that were cut short/s);
  });

  it("shows a plan live, and each call that a step needs approved", async () => {
    await ask(PLANNED, { Strategy: "plan" });
    await see(region("Plan"), /applies to invoices.*Answered.*Who signs.*Needs review/s);
    await see(page.locator(".page-head"), "Needs review");
    await see(region("Findings"), /seven years.*Supported/s);
    await see(region("Model and tool calls"), /0 \+ 100.*Sent for approval/s);
    await photograph("plan");
    await visit("Runs");
    await see(page.getByRole("listitem").filter({ hasText: PLANNED }), "Needs review");
    await page.getByRole("link", { name: PLANNED }).click();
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

  it("keeps a reviewer's dialog and its text when another person decides first", async () => {
    await ask(ENDLESS);
    await see(main(), "Needs review");
    const id = idInAddress();
    await photograph("paused");
    await press("Reject");
    await dialog().getByLabel("Reason").fill("Enough.");
    await call("POST", `reviews/${id}/approve`, { reason: "One more try." });
    await see(main(), /operator let the run go on:\s+One more try/);
    expect(await dialog().getByLabel("Reason").inputValue()).toBe("Enough.");
    await dismiss();

    await visit("Review");
    await see(main(), /Which invoices.*Cycle limit/s);
    await photograph("review");
    await press("Approve");
    await dialog().getByLabel("Reason").fill("Worth more.");
    await dialog().getByRole("spinbutton").fill("2000000");
    await press("Approve", dialog());
    await see(dialog(), "Add to its budget (USD): at most 1,000,000.");

    await call("POST", `reviews/${id}/reject`, { reason: "It goes in circles." });
    await see(main(), "No run is waiting");
    expect(await dialog().getByLabel("Reason").inputValue()).toBe("Worth more.");
    await dismiss();
  });

  it("shows both sides of a conflict, with their dates", async () => {
    await visit("Documents");
    await choose("Choose files", "receipts-2019.md", "receipts-2025.md");
    await see(main(), "Read 2 of 2 files");
    await ask("How long are receipts stored?", { Mode: "extractive" });
    const sides = region("Sources disagree").getByRole("link");
    await see(sides, /2019\s+Receipts are stored for three/);
    await see(
      region("Sources disagree"),
      /receipts-20\d\d\.md says \w+ months, but receipts-20\d\d\.md says/,
    );
    await sides
      .filter({ hasText: /2025Receipts/ })
      .first()
      .click();
    await see(page.locator("mark"), "six months");
  });

  it("opens a pasted link, follows another person's overrule, and gives its reasons' codes", async () => {
    const [link, id] = [page.url(), idInAddress()];
    await visit("Runs");
    await page.getByLabel("Open a run").fill(link);
    await page.keyboard.press("Enter");
    await see(page.locator("mark"), "six months");

    const { result } = await call("GET", `runs/${id}?withCodes=true`);
    expect(result.confidence.reasonCodes).toMatchObject([{ code: "confidence_disputed" }]);
    const { id: finding } = result.findings.find(({ claim }) => claim.includes("three"));
    await call("POST", `runs/${id}/overrule`, {
      finding,
      verdict: "unsupported",
      reason: "Out of date.",
    });
    await see(main(), /operator changed the verdict on .*three months.* to Unsupported/);
    await see(region("Left out"), "three months");
    await see(page.locator("mark"), "six months");

    await page.goto(link.replace(/show=.*/, "show=gone.gone"));
    await see(main(), "The quote in that link is no longer in this answer");
    expect(await page.locator("mark").count()).toBe(0);
  });
});
