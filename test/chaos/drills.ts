// Times recovery from one death, before the other faults begin and could blur it.
import { until } from "./child.ts";

const WORKERS = ["researcher", "critic"];
const secondsSince = (from, to) => (to - from) / 1_000;

/** Kills a worker of each kind in the middle of its calls, and leaves it dead until they are repeated. */
async function timeTakeover({ deployment, provider, faults, ask }, runs) {
  runs.forEach(ask);
  const held = () => provider.log.filter((entry) => entry.held);
  await until("the calls that a kill will interrupt", () => held().length === runs.length);
  const interrupted = (role) => held().filter((one) => one.role === role && one.call.abandoned);
  const repeatOf = (first) => provider.log.find((one) => one.step === first.step && one !== first);
  const seconds = WORKERS.map(async (role) => {
    const group = deployment.services.find(({ kind }) => kind === role);
    const [member] = group.members;
    const resumed = until(
      `the ${role}'s calls to be repeated`,
      () => interrupted(role).length > 0 && interrupted(role).every(repeatOf),
    );
    const kill = { group, name: role, find: () => member, signal: "SIGKILL", downUntil: resumed };
    const { from } = await faults.inflict(kill);
    await resumed;
    return secondsSince(from, Math.max(...interrupted(role).map((one) => repeatOf(one).call.at)));
  });
  return Math.max(...(await Promise.all(seconds).finally(provider.releaseHeld)));
}

/** Kills a leader in each cluster at once, and leaves both dead until new runs have finished. */
async function timeFailover({ deployment: { nats, mongo }, client, faults, ask }, runs) {
  await until("the earlier runs", () => client.countOpen() === 0);
  let revive;
  const downUntil = new Promise((resolve) => (revive = resolve));
  const kills = [nats, mongo].map((group) =>
    faults.inflict({ group, ...group.leaders[0], signal: "SIGKILL", downUntil }),
  );
  try {
    const [{ from }] = await Promise.all(kills);
    runs.forEach(ask);
    await until("runs to finish without the dead leaders", () => client.countOpen() === 0);
    return secondsSince(from, Date.now());
  } finally {
    revive();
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
