import { freshDatabase, startEmbedded } from "../../support/servers.ts";
import { startChild } from "./child.ts";
import { install } from "./installation.ts";

/** New servers, the fake provider and an installation that is yet to start, all stopped afterwards. */
export async function withStage({ memory = false }, play) {
  const [nats, mongod, provider] = await Promise.all([
    startEmbedded("nats-server"),
    startEmbedded("mongod"),
    startChild("provider.ts"),
  ]);
  const cotejo = await install({ nats, mongodbUrl: freshDatabase(mongod.url), provider, memory });
  try {
    return await play({ nats, mongod, provider, cotejo });
  } finally {
    await Promise.all([cotejo.stop(), provider.stop()]);
    await Promise.all([nats.stop(), mongod.stop()]);
  }
}
