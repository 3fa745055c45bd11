// The SDK's way to the network. Node's `fetch` puts each request and each reply through web streams,
// which took a fifth of a busy researcher's time. This uses the same connections and proxies.
import { request } from "undici";

/**
 * As much of `fetch` as the SDK uses: a body that is a string, and a reply that is read once. A later
 * SDK may use more, so package.json pins its version.
 */
export async function leanFetch(url: string | URL | Request, init: RequestInit = {}) {
  const { method = "GET", body, signal = null } = init;
  if (url instanceof Request || typeof body !== "string") return fetch(url, init);
  const sent = [...new Headers(init.headers), ["accept-encoding", "identity"]].flat();
  const reply = await request(url, { method, body, signal, headers: sent });
  const { statusCode: status, body: stream } = reply;
  if (status >= 300 && status < 400) {
    // A redirect bills nothing, and `fetch` has the rules for following one.
    await stream.dump();
    return fetch(url, init);
  }
  const headers = new Headers();
  for (const [name, value] of Object.entries(reply.headers))
    for (const one of [value ?? []].flat()) headers.append(name, one);
  const response = {
    ok: status < 300,
    status,
    headers,
    url: String(url),
    body: stream,
    text: () => stream.text(),
    json: () => stream.json(),
  };
  return response as unknown as Response;
}
