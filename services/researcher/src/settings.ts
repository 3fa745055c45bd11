import { join } from "node:path";
import { z } from "zod";
import { CHEAP_MODEL, CLAUDE_MODELS, DEFAULT_MODEL, type RoleModels } from "#model";
import { parseInput } from "#runtime";
import { readServers } from "./mcp/config.ts";

const SECONDS = "must be a number of seconds from 1 to 300";

const Environment = z.object({
  COTEJO_MODEL: z.string().default(DEFAULT_MODEL),
  COTEJO_PLAN_MODEL: z.string().optional(),
  COTEJO_SUMMARY_MODEL: z.string().optional(),
  COTEJO_STREAM_IDLE_SECONDS: z.coerce.number(SECONDS).min(1, SECONDS).max(300, SECONDS).optional(),
  COTEJO_MCP_SERVERS: z.string().optional(),
});

export function readResearcherSettings(variables: NodeJS.ProcessEnv, home: string) {
  const env = parseInput(Environment, variables, "setting");
  // A server that runs some other model has no Claude to offer.
  const cheap = Object.hasOwn(CLAUDE_MODELS, env.COTEJO_MODEL) ? CHEAP_MODEL : undefined;
  const models: RoleModels = {
    plan: env.COTEJO_PLAN_MODEL,
    summary: env.COTEJO_SUMMARY_MODEL ?? cheap,
  };
  return {
    models,
    streamIdleMs: env.COTEJO_STREAM_IDLE_SECONDS && env.COTEJO_STREAM_IDLE_SECONDS * 1_000,
    mcpServers: readServers(env.COTEJO_MCP_SERVERS, join(home, "mcp.json")),
  };
}
export type ResearcherSettings = ReturnType<typeof readResearcherSettings>;
