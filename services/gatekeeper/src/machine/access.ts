// What a caller may know of a run.
import { WITHHELD, withoutPrivateWords, type Access, type Result } from "#contracts";
import type { Run } from "../kinds/table.ts";
import { privateTo } from "../run/run.ts";
import { hasPassed, withoutModelWords } from "../run/trail-words.ts";

export type Asker = Pick<Run["request"], "user" | "limitedTo">;

/** A run with no limits may have recalled or followed anything, whatever documents it named. */
export function mayRead({ user, limitedTo }: Asker, access: Access | undefined): boolean {
  if (access?.ownRuns && user !== access.user) return false;
  const allowed = access?.collections;
  return !allowed || (limitedTo?.collections?.every((name) => allowed.includes(name)) ?? false);
}

/** A caller with no `access` has the tenant's own credentials, which stand for all its users. */
export const readsWhole = (run: Run, access: Access | undefined) =>
  !access || (privateTo(run) ?? access.user) === access.user;

export const resultFor = (run: Run, result: Result, access: Access | undefined) =>
  readsWhole(run, access) ? result : withoutPrivateWords(result);

/** As with a private memory itself, even the tenant must name the user. */
export const trailFor = (run: Run, user: string | undefined) =>
  (privateTo(run) ?? user) === user
    ? run.trail
    : run.trail.map((entry) => withoutModelWords(entry, WITHHELD, hasPassed));
