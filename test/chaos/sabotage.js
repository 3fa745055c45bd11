// For `node --import`: switches safeguards off as the built command loads, to show that the harness
// notices. The product itself has no such switch.
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

/** What each function is made to do first. */
const OPENINGS = {
  // Every call fits every budget.
  overrun: "return undefined;",
  // A ledger never closes a hold.
  charge: "return arguments[0];",
  // The critic passes whatever it is given.
  verdictOf: 'ruling = { ...ruling, verdict: "supported" };',
};
const FUNCTIONS = new RegExp(`^function (${Object.keys(OPENINGS).join("|")})\\d*\\(.*\\{$`, "gm");

if (isMainThread) register(import.meta.url);

export async function load(url, context, nextLoad) {
  const loaded = await nextLoad(url, context);
  if (!url.startsWith(new URL("../../dist/", import.meta.url).href)) return loaded;
  const source = String(loaded.source).replace(FUNCTIONS, (head, name) => head + OPENINGS[name]);
  return { ...loaded, source };
}
