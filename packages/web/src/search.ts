import { unescape } from "node:querystring";
import pLimit from "p-limit";
import { Client, EnvHttpProxyAgent } from "undici";
import { WEB_LIMITS, type WebProvider } from "#contracts";
import { decodeText } from "#runtime";
import { isPassing, networkFaultOf, retryAfter, WebError } from "./failures.ts";
import type { Provider, ProviderReply, Search } from "./provider.ts";
import { brave } from "./providers/brave.ts";
import { searxng } from "./providers/searxng.ts";
import { tavily } from "./providers/tavily.ts";
import { wikipedia } from "./providers/wikipedia.ts";
import type { WebSettings } from "./settings.ts";
import { readUpTo } from "./streams.ts";
import { sourceOf, webUrlOf } from "./urls.ts";

const PROVIDERS: Record<WebProvider, Provider> = { tavily, brave, searxng, wikipedia };
const MAX_REPLY_BYTES = 2 * 1024 * 1024;

/** Gives addresses, best first, or rejects with a `WebError`. It sends one request at most. */
export type WebSearch = (search: Search) => Promise<string[]>;

export function openSearch(
  settings: WebSettings,
  timeoutMs: number = WEB_LIMITS.searchMs,
): WebSearch {
  const provider = PROVIDERS[settings.provider];
  const inTurn = pLimit(provider.callsAtOnce);
  return async (asked) => {
    const search = { ...asked, query: provider.phrase(asked) };
    if (!search.query) return [];
    const base = new URL(settings.searchUrl.replaceAll("{language}", search.language));
    base.pathname = base.pathname.replace(/\/*$/, "/");

    const signal = AbortSignal.timeout(timeoutMs);
    const reply = await inTurn(() => send(provider, settings, base, search, signal));
    const urls = provider.read(reply, new URL(base.pathname, base.origin));
    if (reply.status !== 200 || !urls) throw failureOf(provider, reply);
    return [...new Set(urls.filter(isFetchable).map(sourceOf))].slice(0, search.limit);
  };
}

/**
 * The operator chose this server, so the address guard does not apply. Redirects are not followed:
 * they would be a second request, and would take the key elsewhere.
 */
async function send(
  provider: Provider,
  { apiKey = "", userAgent }: WebSettings,
  base: URL,
  search: Search,
  signal: AbortSignal,
): Promise<ProviderReply> {
  const { path, parameters, headers, json } = provider.request(search, apiKey);
  const login = unescape(`${base.username}:${base.password}`);
  // A connection of its own tells for certain whether the request can have left.
  let connected = false;
  const client = new EnvHttpProxyAgent({
    factory: (origin, options) =>
      new Client(origin, options).once("connect", () => (connected = true)),
  });
  // A request's own signal is not heard until it is connected.
  const hangUp = () => void client.destroy();
  signal.addEventListener("abort", hangUp);
  try {
    signal.throwIfAborted();
    const response = await client.request({
      origin: base.origin,
      method: json ? "POST" : "GET",
      path:
        base.pathname + path + (parameters ? `?${new URLSearchParams(parameters).toString()}` : ""),
      headers: {
        accept: "application/json",
        "user-agent": userAgent,
        ...(login !== ":" && { authorization: `Basic ${Buffer.from(login).toString("base64")}` }),
        ...(json && { "content-type": "application/json" }),
        ...headers,
      },
      body: json ? JSON.stringify(json) : null,
    });
    const { bytes } = await readUpTo(response.body, MAX_REPLY_BYTES);
    const header = (name: string) => response.headers[name]?.toString();
    return { status: response.statusCode, text: decodeText(bytes), header };
  } catch (error) {
    const what = connected ? "gave no whole reply" : "cannot be reached";
    const why = signal.aborted ? "timeout" : networkFaultOf(error).code;
    const advice = { retry: true, billed: connected, outage: true };
    throw new WebError(`${provider.title} ${what} (${why}).`, advice);
  } finally {
    signal.removeEventListener("abort", hangUp);
    await client.destroy();
  }
}

/** What a reply means when the provider gives it no meaning of its own. */
function failureOf({ title }: Provider, { status, header }: ProviderReply): WebError {
  const later = retryAfter(header("retry-after"));
  if (status === 429) return new WebError(`${title} is limiting the rate of searches.`, later);
  // In these two cases the search may have run, although we have nothing to show for it.
  const outage = { ...later, billed: true, outage: true };
  if (isPassing(status)) return new WebError(`${title} is failing (HTTP ${status}).`, outage);
  if (status < 300) return new WebError(`${title} gave a reply that is not a result.`, outage);
  if (status < 400 || status === 404) {
    return new WebError(`${title} is not at the URL in the settings (HTTP ${status}).`);
  }
  return new WebError(`${title} refused the search (HTTP ${status}).`);
}

function isFetchable(url: string): boolean {
  try {
    return Boolean(webUrlOf(url));
  } catch {
    return false;
  }
}
