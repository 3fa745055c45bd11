import { GetResult, Result } from "#contracts";
import { CotejoError } from "#runtime";
import type { Caller } from "./caller.ts";

/** The result itself, or all of it if it came abridged. */
export async function wholeResult(caller: Caller, result: Result): Promise<Result> {
  if (!result.abridged) return result;
  let [json, cursor]: [string, string | undefined] = ["", undefined];
  try {
    do {
      const page: { json: string; next?: string | undefined } = await caller.call(GetResult, {
        id: result.id,
        cursor,
      });
      [json, cursor] = [json + page.json, page.next];
    } while (cursor !== undefined);
  } catch (error) {
    // A person amended it between two pages.
    if (json && error instanceof CotejoError && error.code === "conflict")
      return wholeResult(caller, result);
    throw error;
  }
  return Result.parse(JSON.parse(json));
}
