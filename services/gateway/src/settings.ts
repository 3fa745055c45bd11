import { z } from "zod";
import { parseInput } from "#runtime";

const error = "must be a positive whole number";
// Compose passes a variable that is not set as an empty one.
const count = (usual: number) =>
  z.preprocess((text) => text || usual, z.coerce.number({ error }).int(error).positive(error));

const Environment = z.object({
  COTEJO_HTTP_RATE: count(3_000),
  COTEJO_HTTP_STREAMS: count(2_000),
});

export type GatewaySettings = ReturnType<typeof readGatewaySettings>;

export function readGatewaySettings(variables: Record<string, string | undefined>) {
  const env = parseInput(Environment, variables, "setting");
  return { requestsPerMinute: env.COTEJO_HTTP_RATE, streamsPerToken: env.COTEJO_HTTP_STREAMS };
}
