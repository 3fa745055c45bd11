import { z } from "zod";
import { AccessLimits, limitsOf, Name, type Access } from "#contracts";

/** Each role may do all that the earlier ones may. */
export const TokenRole = z.enum(["reader", "asker", "reviewer", "operator"]);
export type TokenRole = z.infer<typeof TokenRole>;

/** Whom a token stands for. */
export const Bearer = z.object({
  id: Name.describe("The token's id, which is no secret"),
  tenant: Name,
  user: Name,
  role: TokenRole,
  ...AccessLimits.shape,
});
export type Bearer = z.infer<typeof Bearer>;

export const mayActAs = (held: TokenRole, needed: TokenRole) =>
  TokenRole.options.indexOf(held) >= TokenRole.options.indexOf(needed);

export const accessOf = (bearer: Bearer): Access => ({ user: bearer.user, ...limitsOf(bearer) });
