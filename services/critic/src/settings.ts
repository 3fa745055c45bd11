import { z } from "zod";
import { parseInput } from "#runtime";

const Environment = z.object({
  COTEJO_JUDGE: z.enum(["uncertain", "all"], "must be uncertain or all").default("uncertain"),
  COTEJO_CRITIC_STRICT: z.enum(["on", "off"], "must be on or off").default("off"),
});

export function readCriticSettings(variables: NodeJS.ProcessEnv) {
  const env = parseInput(Environment, variables, "setting");
  return { judgeAll: env.COTEJO_JUDGE === "all", strict: env.COTEJO_CRITIC_STRICT === "on" };
}
export type CriticSettings = ReturnType<typeof readCriticSettings>;
