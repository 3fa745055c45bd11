import { z } from "zod";
import { parseInput } from "#runtime";

const Switch = z.enum(["on", "off"], "must be on or off").default("off");

const Environment = z.object({
  COTEJO_JUDGE: z
    .enum(["reworded", "uncertain", "all"], "must be reworded, uncertain or all")
    .default("reworded"),
  COTEJO_CRITIC_STRICT: Switch,
  COTEJO_CRITIC_FAST: Switch,
});

export function readCriticSettings(variables: NodeJS.ProcessEnv) {
  const env = parseInput(Environment, variables, "setting");
  return {
    judge: env.COTEJO_JUDGE,
    strict: env.COTEJO_CRITIC_STRICT === "on",
    fast: env.COTEJO_CRITIC_FAST === "on",
  };
}
export type CriticSettings = ReturnType<typeof readCriticSettings>;
