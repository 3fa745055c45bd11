// A company's web proxy. Whatever is asked for, it connects to one port on loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { onTestFinished } from "vitest";

export async function startProxy(target) {
  const asked = [];
  const server = createServer().on("connect", ({ url }, client) => {
    asked.push(url);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(client, connect(new URL(target).port, "127.0.0.1"), client, () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}
