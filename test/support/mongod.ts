// A mongod with flags that the embedded stack never sets. It ends with the test that started it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { MongoClient } from "mongodb";
import { expect, onTestFinished } from "vitest";
import { choosePort } from "../../cli/src/stack/ports.ts";
import { programOf } from "./servers.ts";
import { eventually, scratch } from "./system.ts";

export async function startMongod(...flags) {
  const [port, folder] = [await choosePort("127.0.0.1"), scratch()];
  const args = [`--dbpath=${folder}`, `--port=${port}`, "--bind_ip=127.0.0.1", "--nounixsocket"];
  const child = spawn(await programOf("mongod"), [...args, ...flags], { stdio: "ignore" });
  const exited = once(child, "exit");
  onTestFinished(() => child.kill("SIGKILL") && exited);
  const host = `127.0.0.1:${port}`;
  const client = await MongoClient.connect(`mongodb://${host}/?directConnection=true`);
  onTestFinished(() => client.close());
  return { host, admin: client.db("admin") };
}

/** The primary of a replica set, `rs`, that has no other member. */
export async function startPrimary() {
  const { host, admin } = await startMongod("--replSet=rs");
  await admin.command({ replSetInitiate: { _id: "rs", members: [{ _id: 0, host }] } });
  await eventually(async () =>
    expect(await admin.command({ hello: 1 })).toMatchObject({ isWritablePrimary: true }),
  );
  return { host, admin };
}
