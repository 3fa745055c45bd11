// Times recovery from one death, before the other faults begin and could blur it.
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "./child.ts";

const WORKERS = ["researcher", "critic"];
/** By then the provider has seen a dead worker's connections close. */
const HANG_UP_MS = 1_000;
const secondsBetween = (from, to) => (to - from) / 1_000;

/** Kills a worker of each kind in the middle of its calls, and leaves it dead until they are repeated. */
async function timeTakeover({ deployment, provider, faults, ask }, runs) {
  runs.forEach(ask);
  const held = () => provider.log.filter((entry) => entry.held);
  await until("the calls that a kill will interrupt", () => held().length === runs.length);
  const interrupted = (role) => held().filter((one) => one.role === role && one.call.abandoned);
  const repeatOf = (first) => provider.log.find((one) => one.step === first.step && one !== first);
  const seconds = WORKERS.map(async (role) => {
    const group = deployment.services.find(({ kind }) => kind === role);
    // The bus chooses who gets the jobs, and may have given a replica none.
    for (const member of group.members) {
      const { from, revive } = await faults.killUntilRevived({
        group,
        name: role,
        find: () => member,
      });
      try {
        await sleep(HANG_UP_MS);
        if (interrupted(role).length === 0) continue;
        await until(`the ${role}'s calls to be repeated`, () => interrupted(role).every(repeatOf));
        return secondsBetween(
          from,
          Math.max(...interrupted(role).map((one) => repeatOf(one).call.at)),
        );
      } finally {
        revive();
      }
    }
    throw new Error(`No ${role} had a call in flight.`);
  });
  return Math.max(...(await Promise.all(seconds).finally(provider.releaseHeld)));
}

/** Kills a leader in each cluster at once, and leaves both dead until new runs have finished. */
async function timeFailover({ deployment: { nats, mongo }, client, faults, ask }, runs) {
  await until("the earlier runs", () => client.countOpen() === 0);
  const kills = await Promise.all(
    [nats, mongo].map((group) => faults.killUntilRevived({ group, ...group.leaders[0] })),
  );
  try {
    runs.forEach(ask);
    await until("runs to finish without the dead leaders", () => client.countOpen() === 0);
    return secondsBetween(Math.min(...kills.map(({ from }) => from)), Date.now());
  } finally {
    for (const { revive } of kills) revive();
  }
}

export async function timeRecoveries(parts, askers) {
  const time = async (drill, timer) => {
    const runs = askers.filter((run) => run.drill === drill);
    await parts.faults.repaired();
    return runs.length > 0 ? timer(parts, runs) : undefined;
  };
  return {
    resumeSeconds: await time("takeover", timeTakeover),
    failoverSeconds: await time("failover", timeFailover),
  };
}
