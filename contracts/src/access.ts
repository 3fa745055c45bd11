// On whose behalf a call is made. The gateway sends this with each of its calls, from the token.
import { z } from "zod";
import { Name } from "./subjects.ts";

/** The header of a call that holds an `Access`, as JSON. Without it, the caller is the tenant. */
export const ACCESS_HEADER = "cotejo-access";

/** Strict, because a misspelt limit would otherwise be no limit. */
export const AccessLimits = z.strictObject({
  collections: z
    .array(Name)
    .min(1)
    .max(50)
    .optional()
    .describe("It reads only their documents, and only runs that were held to them"),
  ownRuns: z.boolean().optional().describe("It reads only its user's runs"),
});
export type AccessLimits = z.infer<typeof AccessLimits>;

export const Access = AccessLimits.extend({ user: Name });
export type Access = z.infer<typeof Access>;

/** Nothing, for a caller who may see all of the tenant. */
export function limitsOf({ collections, ownRuns }: AccessLimits = {}): AccessLimits | undefined {
  if (!collections && !ownRuns) return undefined;
  return { ...(collections && { collections }), ...(ownRuns && { ownRuns }) };
}
