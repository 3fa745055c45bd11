import { afterEach, expect, it, vi } from "vitest";

afterEach(() => vi.unstubAllGlobals());

/** The console's session in a tab of its own. Tabs that are given one `stored` share it. */
async function openTab(stored, hash = "") {
  vi.resetModules();
  vi.stubGlobal("localStorage", {
    getItem: (key) => stored.get(key) ?? null,
    setItem: (key, value) => stored.set(key, value),
    removeItem: (key) => stored.delete(key),
  });
  vi.stubGlobal("document", { URL: `http://console.test/${hash}` });
  vi.stubGlobal("location", { origin: "http://console.test", pathname: "/" });
  vi.stubGlobal("history", { replaceState() {} });
  vi.stubGlobal("fetch", async (_, { headers }) => ({
    ok: headers.authorization.includes("good"),
  }));
  const tab = await import("../console/src/session.ts");
  await tab.signInFromLink();
  return tab;
}

it("signs every tab out together", async () => {
  const stored = new Map([["token", "good"]]);
  const [one, other] = [await openTab(stored), await openTab(stored)];
  one.signOut();
  other.followOtherTabs();
  expect(other.session.value.token).toBeNull();
});

it("keeps a session when a link's token is bad, and replaces it when it is good", async () => {
  const stored = new Map([["token", "good"]]);
  const { session } = await openTab(stored, "#token=wrong");
  expect([session.value, stored.get("token")]).toEqual([{ token: "good", badLink: true }, "good"]);
  await openTab(stored, "#token=good-too");
  expect(stored.get("token")).toBe("good-too");
});
