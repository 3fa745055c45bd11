import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { leanFetch } from "./lean-fetch.ts";

it("answers as fetch does, for a reply, an error and a redirect", async () => {
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const headers = { location: "/200", "retry-after": "3", via: ["a", "b"] };
      response.writeHead(Number(request.url.slice(1)), headers);
      response.end(JSON.stringify([request.method, request.headers["x-key"], body]));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const init = { method: "POST", headers: new Headers({ "x-key": "k" }), body: "año" };

  for (const path of [200, 307, 429]) {
    const seen = [leanFetch, fetch].map(async (send) => {
      const reply = await send(`http://127.0.0.1:${server.address().port}/${path}`, init);
      const headers = ["retry-after", "via"].map((name) => reply.headers.get(name));
      return [reply.ok, reply.status, headers, await reply.json()];
    });
    expect(await seen[0]).toEqual(await seen[1]);
  }
});
