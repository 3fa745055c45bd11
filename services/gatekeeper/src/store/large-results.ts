// A result that is too large for a message is kept apart from its run, as pages of its JSON.
import type { Result, RunAddress } from "#contracts";
import { outage } from "#runtime";
import type { Run } from "../kinds/table.ts";
import { addressOf } from "../run/run.ts";
import type { GatekeeperStore, ResultPage } from "./port.ts";

/** A character of JSON text takes at most three bytes inside a JSON string. */
const PAGE_CHARS = 300_000;

export function pagesOf(result: Result): ResultPage[] {
  const json = JSON.stringify(result);
  const pages: ResultPage[] = [];
  for (let start = 0, end = 0; start < json.length; start = end) {
    end = start + PAGE_CHARS;
    // Half of a character could be neither stored nor sent.
    if (!json.slice(start, end).isWellFormed()) end--;
    pages.push({ json: json.slice(start, end), last: end >= json.length });
  }
  return pages;
}

export async function storeResult(
  { resultPages }: GatekeeperStore,
  address: RunAddress,
  version: number,
  result: Result,
): Promise<void> {
  await Promise.all(
    pagesOf(result).map((page, index) => resultPages.put(address, version, index, page)),
  );
}

/** A page of any result, wherever it is kept. */
export async function resultPage({ resultPages }: GatekeeperStore, run: Run, index: number) {
  const { result, amendments = 0 } = run;
  if (result?.abridged) return resultPages.get(addressOf(run), amendments, index);
  return result && pagesOf(result)[index];
}

export async function wholeResult(store: GatekeeperStore, run: Run): Promise<Result | undefined> {
  if (!run.result?.abridged) return run.result;
  for (let index = 0, json = ""; ; index++) {
    const page = await resultPage(store, run, index);
    if (!page) throw outage(`The result of run ${run.id} has just changed. Try again.`);
    json += page.json;
    if (page.last) return JSON.parse(json) as Result;
  }
}
