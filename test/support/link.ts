import { once } from "node:events";
import { connect, createServer } from "node:net";

/**
 * A way to a server on this machine that can fall silent, as a failed switch does: nothing passes
 * and nothing is refused. What was sent meanwhile arrives when it is mended.
 */
export async function openLink(serverUrl) {
  const url = new URL(serverUrl);
  const [host, port] = [url.hostname, Number(url.port)];
  const sockets = new Set();
  let held;
  let silentFrom;

  function pass(from, to, pair) {
    const send = (deliver) => (held ?? pair.held)?.push(deliver) ?? deliver();
    sockets.add(from.setNoDelay());
    from.on("error", () => {});
    from.on("data", (bytes) => {
      if (silentFrom && bytes.includes(silentFrom)) pair.held ??= [];
      send(() => to.write(bytes));
    });
    from.on("close", () => {
      sockets.delete(from);
      send(() => to.end());
    });
  }

  const relay = createServer((client) => {
    const [server, pair] = [connect(port, host), {}];
    pass(client, server, pair);
    pass(server, client, pair);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  url.host = `127.0.0.1:${relay.address().port}`;
  return {
    url: url.href,
    cut: () => void (held ??= []),
    /** Silences each connection for good, from when it carries this text. */
    cutAt: (text) => void (silentFrom = text),
    mend() {
      const due = held ?? [];
      held = undefined;
      for (const deliver of due) deliver();
    },
    close() {
      relay.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
