import {
  FetchPage,
  GetWebProvider,
  LookUpWebProvider,
  SearchWeb,
  type WebFailure,
} from "#contracts";
import { stopAll, type Stop } from "#runtime";
import { openWeb, searchHostOf, sourceOf, WebError, type Web } from "#web";
import type { Library } from "./library.ts";
import { WebPages } from "./web-pages.ts";

/** How researchers find pages and read them. The caller leases each call, and decides on retries. */
export async function serveWeb(library: Library): Promise<Stop[]> {
  const { bus, log } = library.worker;
  const settings = library.settings.web;
  const { provider } = settings;
  let opened: Promise<Web> | undefined;
  const web = () => (opened ??= openWeb(settings));
  const pages = new WebPages(library, web);

  const stops = [
    ...[GetWebProvider, LookUpWebProvider].map((call) =>
      bus.serve(call, () => ({ provider, host: searchHostOf(settings) })),
    ),
    bus.serve(SearchWeb, async (search, tenant) => {
      try {
        return { outcome: "found" as const, urls: await (await web()).search(search) };
      } catch (error) {
        const failure = failureIn(error);
        log.warn({ tenant, provider, reason: failure.reason }, "a web search failed");
        return failure;
      }
    }),
    bus.serve(FetchPage, async ({ url, query, limit }, tenant) => {
      try {
        return { outcome: "read" as const, ...(await pages.search(tenant, url, query, limit)) };
      } catch (error) {
        const failure = failureIn(error);
        // A path can tell what was asked, so the log has only the host.
        const host = URL.parse(url)?.host;
        log.info({ tenant, host, reason: failure.reason }, "a web page was not read");
        return { ...failure, source: sourceOf(url) };
      }
    }),
  ];
  return [
    async () => {
      await stopAll(stops);
      await (await opened)?.pages.close();
    },
  ];
}

/** The web's failures are data. Cotejo's own, such as a lost database, stay errors. */
function failureIn(error: unknown): WebFailure {
  if (error instanceof WebError) return error.failure;
  throw error;
}
