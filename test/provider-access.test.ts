// How a company reaches the outside: through its proxy, and in its own workspace and region.
import { expect, it, onTestFinished, vi } from "vitest";
import { Pages } from "../packages/web/src/pages.ts";
import { openSearch } from "../packages/web/src/search.ts";
import { readWebSettings } from "../packages/web/src/settings.ts";
import { API_KEY, startMessagesApi } from "./fakes/messages-api.ts";
import { startProxy } from "./fakes/proxy.ts";
import { EXACT, inTurn, INVOICES, submit } from "./fakes/scripts.ts";
import { startSite } from "./fakes/web-site.ts";
import { cotejo } from "./support/command.ts";
import { HANDBOOK, scratch, startSystem } from "./support/system.ts";

it("calls Claude through the proxy, in the workspace, and charges the region that it reports", async () => {
  const workspace = { id: "wrkspc_01", region: "us" };
  const provider = await startMessagesApi(inTurn(submit([EXACT])), { workspace });
  onTestFinished(() => provider.close());
  const proxy = await startProxy(provider.url);
  const {
    json: [json],
  } = await cotejo(["ask", "--json", "--docs", scratch(HANDBOOK), INVOICES], {
    COTEJO_HOME: scratch({}),
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: provider.url,
    ANTHROPIC_WORKSPACE_ID: workspace.id,
    HTTP_PROXY: proxy.url,
  });
  expect(json.status).toBe("complete");
  expect(proxy.asked).toContain(new URL(provider.url).host);
  const billed = provider.calls.reduce((sum, { microUsd }) => sum + microUsd, 0);
  expect(json.cost.usd).toBeCloseTo(billed / 1e6, 5);
});

it("keeps calls to the region that is set", async () => {
  const env = { COTEJO_INFERENCE_GEO: "us" };
  const system = await startSystem({ script: inTurn(submit([EXACT])), env });
  const { cost } = await system.ask(INVOICES);
  const [{ request, microUsd }] = system.provider.calls;
  expect(request.inference_geo).toBe("us");
  expect(cost.usd).toBeCloseTo(microUsd / 1e6, 5);
});

it("searches and fetches through the proxy, which is no way round the address guard", async () => {
  const found = { results: [{ url: "http://news.test/page" }] };
  const site = await startSite({ "/search": { body: found }, "/page": "News." });
  const proxy = await startProxy(site.url);
  vi.stubEnv("HTTP_PROXY", proxy.url);
  const settings = readWebSettings({ SEARXNG_URL: site.url });
  const search = () => openSearch(settings)({ query: "news", language: "en", limit: 3 });
  const pages = new Pages(settings, async (name) => {
    if (name === "inside.test") return [{ address: "127.0.0.1", family: 4 }];
    throw new Error("Only the proxy knows this name.");
  });
  onTestFinished(() => pages.close());

  const [url] = await search();
  expect(String((await pages.fetch("default", url)).bytes)).toBe("News.");
  await expect(pages.fetch("default", "http://inside.test/page")).rejects.toThrow("public");
  expect(new Set(proxy.asked)).toEqual(new Set([site.host, "news.test:80"]));

  vi.stubEnv("NO_PROXY", "127.0.0.1");
  proxy.asked.length = 0;
  expect([await search(), proxy.asked]).toEqual([[url], []]);
});
