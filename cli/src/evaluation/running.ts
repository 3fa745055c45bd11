import type { Command } from "commander";
import type { Context } from "../command.ts";

/** Test data, and what is remembered from it, stay out of the user's library. */
export function inOwnTenant(context: Context, command: Command): Context {
  const named = command.getOptionValueSourceWithGlobals("tenant") === "cli";
  return named ? context : { ...context, tenant: "eval" };
}

type Figure = string | number | boolean | null | readonly number[];

export const renderFigures = (figures: Record<string, Figure>) =>
  Object.entries(figures)
    .map(([name, value]) => {
      const shown = Array.isArray(value) ? value.join(" to ") : String(value ?? "not measured");
      return `${name.padEnd(24)}${shown}`;
    })
    .join("\n");
