import { EnvHttpProxyAgent, fetch, type Dispatcher, type Response } from "undici";
import { WEB_LIMITS } from "#contracts";
import { hasProxy } from "#runtime";
import {
  isAllowed,
  publicOnly,
  refusePrivateLiteral,
  socketOptionsFor,
  type Resolver,
} from "./addresses.ts";
import { networkFaultOf, WebError } from "./failures.ts";
import type { WebSettings } from "./settings.ts";
import { readUpTo } from "./streams.ts";
import { webUrlOf } from "./urls.ts";

/** The most that Wikimedia allows, and polite anywhere. */
const CONNECTIONS_PER_SITE = 3;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const ACCEPT = "text/html, application/xhtml+xml, application/pdf, text/*;q=0.9, */*;q=0.1";

export interface Download {
  /** After redirects. */
  readonly url: URL;
  readonly status: number;
  readonly headers: Response["headers"];
  /** Empty unless the status is a success. */
  readonly bytes: Buffer;
  /** False when the body went on past the cap. */
  readonly whole: boolean;
}

interface Options {
  readonly maxBytes: number;
  readonly signal: AbortSignal;
  /** Runs before each request, and throws to prevent it. */
  readonly beforeHop?: (url: URL) => Promise<void>;
}

/** The only way to an address that a stranger chose. Every hop passes the address guard. */
export class GuardedClient {
  readonly #settings: WebSettings;
  /** Apart, so that a connection made for an allowed host can serve no other. */
  readonly #agents: { readonly public: Dispatcher; readonly allowed: Dispatcher };
  readonly #resolvePublic: Resolver;

  constructor(settings: WebSettings, resolve: Resolver) {
    const agentFor = (resolver: Resolver) =>
      new EnvHttpProxyAgent({
        connections: CONNECTIONS_PER_SITE,
        connect: socketOptionsFor(resolver),
      });
    this.#settings = settings;
    this.#resolvePublic = publicOnly(resolve);
    this.#agents = { public: agentFor(this.#resolvePublic), allowed: agentFor(resolve) };
  }

  async get(first: URL, { maxBytes, signal, beforeHop }: Options): Promise<Download> {
    let url = first;
    for (let redirects = 0; redirects <= WEB_LIMITS.redirects; redirects++) {
      await beforeHop?.(url);
      const download = await this.#hop(url, maxBytes, signal);
      const location = download.headers.get("location");
      if (!REDIRECT_STATUSES.has(download.status) || !location) return download;
      // Headers arrive as Latin-1, and browsers read this one as UTF-8.
      url = webUrlOf(Buffer.from(location, "latin1").toString(), url);
    }
    throw new WebError(`The site redirected more than ${WEB_LIMITS.redirects} times.`);
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.#agents).map((agent) => agent.destroy()));
  }

  /** A proxy looks the name up itself, and on many networks only it can. So a failure here is no refusal. */
  async #refusePrivateName({ hostname }: URL): Promise<void> {
    await this.#resolvePublic(hostname).catch((error: unknown) => {
      if (error instanceof WebError) throw error;
    });
  }

  async #hop(url: URL, maxBytes: number, signal: AbortSignal): Promise<Download> {
    const allowed = isAllowed(url, this.#settings.allowHosts);
    if (!allowed) refusePrivateLiteral(url);
    if (!allowed && hasProxy()) await this.#refusePrivateName(url);
    try {
      const { ok, status, headers, body } = await fetch(url, {
        dispatcher: allowed ? this.#agents.allowed : this.#agents.public,
        headers: { "user-agent": this.#settings.userAgent, accept: ACCEPT },
        redirect: "manual",
        signal,
      });
      // A body that nobody reads does not matter, even if it is broken.
      if (!ok) await body?.cancel().catch(() => {});
      return { url, status, headers, ...(await readUpTo(ok ? body : null, maxBytes)) };
    } catch (error) {
      if (error instanceof Error && error.cause instanceof WebError) throw error.cause;
      if (signal.aborted) throw tooSlow();
      const { code, passing } = networkFaultOf(error);
      throw new WebError(`The connection to the site failed (${code}).`, { retry: passing });
    }
  }
}

export const tooSlow = () => new WebError("The site took too long to answer.", { retry: true });
