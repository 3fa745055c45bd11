import { NoResponder, type Bus } from "#bus";
import {
  FetchPage,
  LookUpWebProvider,
  SearchWeb,
  WEB_LIMITS,
  type Effects,
  type Gap,
  type Passage,
  type WebFailure,
  type WebProvider,
} from "#contracts";
import { Failure, type LeaseClient } from "#model";
import { allSettled, retryOnOutage } from "#runtime";
import { languageOf } from "#search";
import { sourceOf } from "#web";

const URLS_PER_SEARCH = 8;
/** A search gives only addresses, so its first pages are always read. */
const PAGES_READ_AT_ONCE = 3;
const PASSAGES_PER_PAGE = 3;
/** On top of the library's own limits, for reading a page's bytes and for a busy replica. */
const SLACK_MS = { search: 10_000, fetch: 90_000 };

const READS_OUTSIDE: Effects = { destructive: false, reach: "external", reversible: true };

const URLS = /https?:\/\/[^\s<>"]*[^\s<>".,;:!?)]/g;

export const withoutUrls = (question: string) => question.replace(URLS, "").trim() || question;

export interface Pages {
  readonly passages: Passage[];
  /** For each term of the query, as the first page that was read weighs it. */
  readonly rarity: number[] | undefined;
  readonly gaps: Gap[];
}

/** The web, as one run may use it. Each search and each fetch has a lease of its own. */
export class Web {
  readonly #bus: Bus;
  readonly #leases: LeaseClient;
  readonly #question: string;
  /** How each kind of call is described to the gatekeeper. */
  readonly uses;

  private constructor(bus: Bus, leases: LeaseClient, question: string, provider: WebProvider) {
    this.#bus = bus;
    this.#leases = leases;
    this.#question = question;
    this.uses = {
      search: { name: "web_search", effects: READS_OUTSIDE, provider, attempts: 3 },
      fetch: { name: "fetch", effects: READS_OUTSIDE, attempts: 1 },
    };
  }

  static async open(bus: Bus, leases: LeaseClient, question: string): Promise<Web> {
    const { tenant, draining } = leases.job;
    const { provider } = await retryOnOutage(() => bus.call(LookUpWebProvider, tenant, {}), {
      signal: draining,
    });
    return new Web(bus, leases, question, provider);
  }

  /** The addresses that the user wrote in the question. */
  get asked(): string[] {
    const urls = this.#question.match(URLS) ?? [];
    return urls.filter((url) => URL.canParse(url)).slice(0, PAGES_READ_AT_ONCE);
  }

  /** One attempt, for a caller that holds a lease. */
  async search(query: string): Promise<string[]> {
    const request = { query, language: languageOf(this.#question), limit: URLS_PER_SEARCH };
    const reply = await this.#bus
      .call(SearchWeb, this.#leases.job.tenant, request, WEB_LIMITS.searchMs + SLACK_MS.search)
      .catch((error: unknown) => {
        if (!(error instanceof NoResponder)) throw error;
        throw new Failure({ kind: "tool", reason: error.message, retry: true, billed: false });
      });
    if (reply.outcome === "failed") throw failureOf(reply);
    return reply.urls;
  }

  /** One attempt, for a caller that holds a lease. */
  async fetch(url: string, query: string): Promise<Pages> {
    const request = { url, query, limit: PASSAGES_PER_PAGE };
    const reply = await this.#bus.call(
      FetchPage,
      this.#leases.job.tenant,
      request,
      WEB_LIMITS.fetchMs + SLACK_MS.fetch,
    );
    // One site's wish for a pause must not hold back every other fetch.
    if (reply.outcome === "failed") throw failureOf({ ...reply, retryAfterMs: undefined });
    const { passages, rarity, source, gap } = reply;
    return { passages, rarity, gaps: gap ? [{ source, reason: gap }] : [] };
  }

  /** Fetches the first of some addresses. A page that cannot be read is a gap. */
  async readFirst(urls: readonly string[], query: string): Promise<Pages> {
    const pages = await allSettled(
      urls.slice(0, PAGES_READ_AT_ONCE).map(async (url): Promise<Pages> => {
        const source = sourceOf(url);
        this.#leases.report("fetch", source);
        try {
          return await this.#leases.tool({ ...this.uses.fetch, input: { url: source } }, () =>
            this.fetch(url, query),
          );
        } catch (error) {
          if (!(error instanceof Failure)) throw error;
          return { passages: [], rarity: undefined, gaps: [{ source, reason: error.message }] };
        }
      }),
    );
    return {
      passages: pages.flatMap(({ passages }) => passages),
      rarity: pages.find(({ rarity }) => rarity)?.rarity,
      gaps: pages.flatMap(({ gaps }) => gaps),
    };
  }
}

const failureOf = ({ reason, retry, retryAfterMs, billed, outage }: WebFailure) =>
  new Failure({
    kind: "tool",
    reason,
    retry,
    retryAfterMs,
    billed,
    outage: outage ? "erring" : undefined,
  });
