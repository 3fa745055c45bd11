// On whose behalf a call is made. The gateway sends this with each of its calls, from the token.
import { z } from "zod";
import { Name } from "./subjects.ts";

/** The header of a call that holds an `Access`, as JSON. Without it, the caller is the tenant. */
export const ACCESS_HEADER = "cotejo-access";

/** Strict, because a misspelt limit would otherwise be no limit. */
export const Access = z.strictObject({ user: Name });
export type Access = z.infer<typeof Access>;
