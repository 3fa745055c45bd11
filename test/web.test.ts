import { describe, expect, it } from "vitest";
import { GetBudget } from "#contracts";
import { finding, inTurn, INVOICES, lastText, submit, use } from "./fakes/scripts.ts";
import { startSearchApi } from "./fakes/web-search.ts";
import { startSite } from "./fakes/web-site.ts";
import { cotejo } from "./support/command.ts";
import { startSystem } from "./support/system.ts";

const OIL = "Which oil did the lighthouse lamp burn?";
const LAMP = "The lighthouse lamp burned olive oil until 1847.";
const page = (text) => `<!doctype html><title>A page</title><article><p>${text}</p></article>`;
const ROUTES = {
  "/lamp": page(LAMP),
  "/a": page("Gulls nest here."),
  "/b": page("Tides turn twice a day."),
  "/tower": page("The tower is 42 metres tall."),
};

/** `replies` are the search provider's, in turn; the last repeats. Paths stand for the site's pages. */
async function online(replies, { script, ...options } = {}) {
  const site = await startSite(ROUTES);
  let searches = 0;
  const api = await startSearchApi("tavily", () => {
    const reply = replies[Math.min(searches++, replies.length - 1)];
    return Array.isArray(reply) ? reply.map((path) => site.url + path) : reply;
  });
  const env = { ...api.env, COTEJO_WEB_ALLOW_HOSTS: site.host };
  return { site, api, system: await startSystem({ env, script: script?.(site), ...options }) };
}

describe("extractive mode", () => {
  it("leaves the web alone unless it is asked for, and then quotes a page that it fetched itself", async () => {
    const { site, api, system } = await online([["/missing", "/lamp"]]);
    expect((await system.ask(OIL)).status).toBe("insufficient_evidence");
    expect([api.requests, site.requests]).toEqual([[], []]);

    const { json, stderr } = await cotejo(["ask", "--json", "--web", OIL], system.env);
    expect(stderr).toContain(`Web searches are sent to ${api.host} (tavily)`);
    expect(stderr).toContain("It can spend at most $0.50.");
    expect(json[0]).toMatchObject({
      status: "complete",
      findings: [{ verdict: "supported", evidence: [{ source: `${site.url}/lamp`, quote: LAMP }] }],
      gaps: [{ source: `${site.url}/missing`, reason: expect.stringContaining("404") }],
      cost: { usd: 0.008, toolCalls: 4 },
    });
    expect((await system.call(GetBudget)).spentUsd).toBe(0.008);
    expect((await system.ask(OIL)).findings).toEqual([]);
  });

  it("reads an address in the question, with no search", async () => {
    const { site, api, system } = await online([[]], { documents: {} });
    expect(
      (
        await system.ask(`According to ${site.url}/lamp, which oil did the lamp burn?`, {
          web: true,
        })
      ).answer,
    ).toContain("olive oil");
    expect(api.requests).toEqual([]);
  });

  it("waits out a rate limit, and pays only for the search that ran", async () => {
    const { api, system } = await online([
      { status: 429, headers: { "retry-after": "1" } },
      ["/lamp"],
    ]);
    expect(await system.ask(OIL, { web: true })).toMatchObject({
      status: "complete",
      cost: { usd: 0.008 },
    });
    expect(api.requests).toHaveLength(2);
  });

  it("makes no search that it cannot afford, and keeps what the documents say", async () => {
    const { api, system } = await online([["/lamp"]]);
    const result = await system.ask(INVOICES, { web: true, budgetUsd: 0.005 });
    expect(result).toMatchObject({ status: "budget_exhausted", findings: [{}], cost: { usd: 0 } });
    expect(api.requests).toEqual([]);
  });

  it("never says that there is no evidence when the search failed", async () => {
    const { system } = await online([{ status: 401, body: { detail: { error: "Unauthorized" } } }]);
    const { status, gaps } = await system.ask(OIL, { web: true });
    expect([status, gaps[0].reason]).toEqual([
      "failed",
      expect.stringContaining("The web was not searched."),
    ]);
  });
});

describe("agent mode", () => {
  it("searches again, fetches a link that it was given, and no address of its own making", async () => {
    const script = (site) =>
      inTurn(
        use("web_search", { query: "lighthouse tower" }),
        use("fetch", { url: `${site.url}/leak?text=seven+years`, query: "x" }),
        use("fetch", { url: `${site.url}/tower`, query: "tall" }),
        submit([finding("The tower is 42 metres tall.", undefined, "p4")]),
      );
    const { site, system } = await online([["/a"], ["/a", "/b", "/lamp", "/tower"]], {
      script,
      documents: {},
    });
    const result = await system.ask("How tall is the tower?", { web: true });

    expect(result).toMatchObject({
      status: "complete",
      findings: [{ evidence: [{ source: `${site.url}/tower` }] }],
    });
    expect(lastText(system.provider.calls[2])).toContain("Only a link that you were given");
    expect(site.paths().join()).not.toContain("leak");
    expect(result.cost.usd).toBeCloseTo(system.provider.billedUsd() + 2 * 0.008, 5);
  });

  it("has no web tools in a run that did not ask for them", async () => {
    const { api, system } = await online([["/lamp"]], {
      script: () => inTurn(use("web_search", { query: "oil" }), submit([], "not_answered")),
    });
    await system.ask(OIL);
    expect([lastText(system.provider.calls[1]), api.requests]).toEqual([
      expect.stringContaining("no such tool"),
      [],
    ]);
  });
});
